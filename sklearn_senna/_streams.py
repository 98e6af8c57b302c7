"""Answer an iterator of any length, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sized
from copy import copy
from typing import TypeVar

from ._encoding.context import DocumentSentence, share_document

Record = TypeVar("Record")
Answer = TypeVar("Answer")
# Answers a batch, given its first record's position.
Answerer = Callable[[list[Record], int], Iterable[Answer]]


def _batches(records: Iterable[Record], batch_size: int) -> Iterator[list[Record]]:
    batch: list[Record] = []
    size = 0
    try:
        for record in records:
            if size >= batch_size and not share_document(batch[-1], record):
                yield batch
                batch, size = [], 0
            batch.append(copy(record) if type(record) is list else record)  # it may be reused
            size += 1 + (len(record) if isinstance(record, Sized) else 0)
            if size >= batch_size and type(record) is not DocumentSentence:
                yield batch
                batch, size = [], 0
    except Exception:  # what the source gave before it failed is still answered
        yield batch
        raise
    yield batch


def answer_batch(
    batch: list[Record], first: int, answer: Answerer[Record, Answer]
) -> Iterator[Answer]:
    """Where a record is bad, go one at a time, so that all before it come out."""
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


def answer_stream(
    records: Iterable[Record], batch_size: int, answer: Answerer[Record, Answer]
) -> Iterator[Answer]:
    """``batch_size`` is the sum of the records' lengths."""
    first = 0
    for batch in _batches(records, batch_size):
        yield from answer_batch(batch, first, answer)
        first += len(batch)
