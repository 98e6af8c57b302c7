"""Map a function over an iterator of any length, a batch at a time, keeping the order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from typing import TypeVar

from joblib import effective_n_jobs

from .parameters import N_JOBS, check_argument

Record = TypeVar("Record")
Answer = TypeVar("Answer")
# Gives one result (answer) for each record of a batch, given the first one's index in the stream.
Answerer = Callable[[list[Record], int], Iterable[Answer]]


def _document_of(record: object) -> object:
    """Give the document of a sentence that knows one, or else None."""
    return getattr(record, "document", None) if isinstance(record, list) else None


def _batches(records: Iterable[Record], batch_size: int) -> Iterator[list[Record]]:
    """Group records. No batch ends inside a document, which would then be read twice."""
    batch: list[Record] = []
    size = 0
    try:
        for record in records:
            document = _document_of(record)
            if size >= batch_size and document is not _document_of(batch[-1]):
                yield batch
                batch, size = [], 0
            batch.append(copy(record) if type(record) is list else record)  # it may be reused
            size += 1 + (len(record) if isinstance(record, Sized) else 0)
            if size >= batch_size and document is None:
                yield batch
                batch, size = [], 0
    except Exception:  # what the source gave before it failed is still answered
        yield batch
        raise
    yield batch


def answer_batch(
    batch: list[Record], first: int, answer: Answerer[Record, Answer]
) -> Iterator[Answer]:
    """Answer a batch. If a record is bad, go one at a time, so that all before it come out."""
    try:
        answers = answer(batch, first)
    except ValueError:
        if len(batch) == 1:
            raise
    else:
        yield from answers
        return
    for position, record in enumerate(batch, first):
        yield from answer([record], position)


def _numbered(batches: Iterable[list[Record]]) -> Iterator[tuple[list[Record], int]]:
    """Give each batch with its first record's position."""
    first = 0
    for batch in batches:
        yield batch, first
        first += len(batch)


def in_threads(
    work: Callable[[Record], Answer], jobs: Iterable[Record], n_jobs: int | None
) -> Iterator[Answer]:
    """Map in order, reading only a few jobs ahead."""
    if n_jobs is not None:
        check_argument("n_jobs", n_jobs, N_JOBS)
    if n_jobs is None or (n_threads := effective_n_jobs(n_jobs)) == 1:
        yield from map(work, jobs)
        return
    with ThreadPoolExecutor(n_threads) as pool:
        started: deque[Future[Answer]] = deque()
        source = iter(jobs)
        while True:
            try:
                started.append(pool.submit(work, next(source)))
            except StopIteration:
                break
            except Exception:  # what the source gave before it failed is still answered
                yield from (future.result() for future in started)
                raise
            if len(started) > 2 * n_threads:
                yield started.popleft().result()
        yield from (future.result() for future in started)


def answer_stream(
    records: Iterable[Record],
    batch_size: int,
    answer: Answerer[Record, Answer],
    n_jobs: int | None = None,
) -> Iterator[Answer]:
    """Give each record's answer in order, working on batches in ``n_jobs`` threads.

    ``batch_size`` is about the sum of the lengths of a batch's records.
    """

    def work(job: tuple[list[Record], int]) -> tuple[list[Answer], ValueError | None]:
        answers: list[Answer] = []
        try:
            for record_answer in answer_batch(*job, answer):
                answers.append(record_answer)
        except ValueError as error:
            return answers, error
        return answers, None

    for answers, error in in_threads(work, _numbered(_batches(records, batch_size)), n_jobs):
        yield from answers
        if error is not None:
            raise error
