"""Find the spans of raw texts, and score them."""

from ..io._analyses.analysis import Analysis
from ._analyzer import Analyzer
from ._evaluate import evaluate
from ._extract import extract, extract_iter

__all__ = ["Analysis", "Analyzer", "evaluate", "extract", "extract_iter"]
