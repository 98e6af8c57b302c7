"""From texts to spans: the batch of documents, and the finders that search it."""

from .batch import Batch, SentenceBatch, TextBatch
from .finder import Finder, Tagged
from .spans import BEST_PATH, Spans, Wanted, checked_wanted
from .unwrapping import finder_of, finders_by_task

__all__ = [
    "BEST_PATH",
    "Batch",
    "Finder",
    "SentenceBatch",
    "Spans",
    "Tagged",
    "TextBatch",
    "Wanted",
    "checked_wanted",
    "finder_of",
    "finders_by_task",
]
