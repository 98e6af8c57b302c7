"""See what a tagger gets wrong, what to label next, and which labels to look at again."""

from ._displays import SpanConfusionDisplay, TransitionDisplay
from ._errors import ErrorReport, SpanError, error_report
from ._html import Html, render_spans
from ._review import Suspect, rank_by_uncertainty, suspect_labels

__all__ = [
    "ErrorReport",
    "Html",
    "SpanConfusionDisplay",
    "SpanError",
    "Suspect",
    "TransitionDisplay",
    "error_report",
    "rank_by_uncertainty",
    "render_spans",
    "suspect_labels",
]
