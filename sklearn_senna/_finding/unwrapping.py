"""Get an estimator's ``Finder``: the one interface by which any tagger finds spans in texts."""

from collections.abc import Hashable

from sklearn.base import BaseEstimator

from .._estimators.composition import fitted_tagger, steps_and_tagger
from ..text._tokenizer import Tokenizer
from .finder import Finder
from .function import FunctionFinder

PLAIN_TAGS = "this tagger's tags are plain and mark no spans; use predict and predict_proba."


def finder_of(
    estimator: BaseEstimator, name: str = "estimator", *, allows_plain: bool = False
) -> Finder:
    """Give the finder of a fitted tagger, or of a pipeline or search that ends in one.

    ``name`` is that of the caller's argument, for messages. Unless ``allows_plain``, the tagger's
    tags must mark spans.
    """
    steps, tagger = steps_and_tagger(estimator)
    if hasattr(tagger, "predict_spans") and not hasattr(type(tagger), "_finder"):
        finder: Finder = FunctionFinder.over(tagger)
    else:
        finder = fitted_tagger(tagger, name)._finder()
    if finder.scheme is None and not allows_plain:
        raise ValueError(PLAIN_TAGS)
    return finder.after(*tokenizer_and_features(steps)) if steps else finder


def finders_by_task(estimator: BaseEstimator, name: str = "estimator") -> dict[Hashable, Finder]:
    """Give a finder for each task of a ``MultiTaskTagger``, or else ``{None: finder}``."""
    steps, tagger = steps_and_tagger(estimator)
    if not hasattr(tagger, "taggers_"):
        return {None: finder_of(estimator, name, allows_plain=True)}
    return {
        task: member._finder().after(*tokenizer_and_features(steps))
        for task, member in tagger.taggers_.items()
    }


def tokenizer_and_features(
    steps: list[BaseEstimator],
) -> tuple[Tokenizer | None, list[BaseEstimator]]:
    """Part a pipeline's steps into the tokenizer that opens it, if any, and those on tokens."""
    if any(isinstance(step, Tokenizer) for step in steps[1:]):
        raise ValueError(
            f"the step {type(steps[0]).__name__} changes texts before the Tokenizer splits them, "
            "so spans cannot be placed in your texts. Apply it to them first, or use "
            "Tokenizer(lowercase=True), or move it after the Tokenizer, where it is given tokens."
        )
    if steps and isinstance(steps[0], Tokenizer):
        return steps[0], steps[1:]
    return None, steps
