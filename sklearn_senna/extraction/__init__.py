"""Find the spans of raw texts, and score them."""

from ._evaluate import evaluate
from ._extract import extract, extract_iter

__all__ = ["evaluate", "extract", "extract_iter"]
