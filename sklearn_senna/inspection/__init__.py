"""See what a tagger gets wrong, what to label next, and which labels to look at again."""

from ._classes import ClassError, ClassErrorReport
from ._displays import SpanConfusionDisplay, SpanPrecisionRecallDisplay, TransitionDisplay
from ._errors import ErrorReport, SpanError, error_report
from ._gains import compare_by_folds
from ._html import Html, render_spans
from ._review import Suspect, rank_by_uncertainty, suspect_labels
from ._scores import ScoreReport, score_files

__all__ = [
    "ClassError",
    "ClassErrorReport",
    "ErrorReport",
    "Html",
    "ScoreReport",
    "SpanConfusionDisplay",
    "SpanError",
    "SpanPrecisionRecallDisplay",
    "Suspect",
    "TransitionDisplay",
    "compare_by_folds",
    "error_report",
    "rank_by_uncertainty",
    "render_spans",
    "score_files",
    "suspect_labels",
]
