"""Tell a teacher that costs money, such as an LLM, that ``distill`` is asking it for labels.

It can then cache its answers, and report the documents that it fails on rather than raise.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from .._utils.types import FilePath


class Labelling(NamedTuple):
    """The labelling of one batch for a student."""

    cache: FilePath | None  # the folder in which to keep each answer
    # The teacher adds the places in the batch of documents that it could not label, and goes on.
    unanswered: list[int]


# A context variable reaches a teacher even inside rules or a pipeline. None outside ``distill``.
current_labelling: ContextVar[Labelling | None] = ContextVar("labelling", default=None)


@contextmanager
def labelling(cache: FilePath | None) -> Iterator[Labelling]:
    """Announce that a batch is being labelled for a student."""
    before = current_labelling.set(job := Labelling(cache, []))
    try:
        yield job
    finally:
        current_labelling.reset(before)
