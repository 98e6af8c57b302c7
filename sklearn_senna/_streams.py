"""Answer an iterator of any length, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any


def _batches(records: Iterable[Any], batch_size: int) -> Iterator[list[Any]]:
    batch, size = [], 0
    try:
        for record in records:
            batch.append(record.copy() if type(record) is list else record)  # it may be reused
            size += 1 + (len(record) if isinstance(record, Sized) else 0)
            if size >= batch_size:
                yield batch
                batch, size = [], 0
    except Exception:  # what the source gave before it failed is still answered
        yield batch
        raise
    yield batch


def answer_stream(
    records: Iterable[Any], batch_size: int, answer: Callable[[list[Any], int], Iterable[Any]]
) -> Iterator[Any]:
    """``answer`` takes a batch and its first position. ``batch_size`` sums records' lengths."""
    first = 0
    for batch in _batches(records, batch_size):
        try:
            answers = answer(batch, first)
        except ValueError:  # go one at a time, so that all before the bad record come out
            answers = (a for at, one in enumerate(batch, first) for a in answer([one], at))
        yield from answers
        first += len(batch)
