"""Span F1 on the English corpora's own tokens."""

from collections.abc import Callable, Iterable

from sklearn_senna.metrics import span_f1_score

from ..ready.corpus import THREE_TYPES, renamed, spans_of, tags_of
from .conventions import trimmed
from .labelled import WORLDWIDE, evaluation_corpora, worldwide

Predict = Callable[[list], Iterable[list[str]]]
SEVEN_TYPES = {label: label for label in WORLDWIDE.values()}


def _f1(X: list, y: list, found: Iterable, labels: dict[str, str], trims: bool = False) -> float:
    def comparable(words: list[str], tags: list[str]) -> list[str]:
        tags = renamed(list(tags), labels)
        spans = [trimmed(words, span) if trims else span for span in spans_of(tags)]
        return tags_of([span for span in spans if span.start < span.end], len(words))

    return 100 * span_f1_score(list(map(comparable, X, y)), list(map(comparable, X, found)))


def scores_of(predict: Predict, split: str) -> dict[str, float]:
    """Score three types. On worldwide, "the", "'s" and quotes at a span's ends are ignored."""
    corpora = dict(evaluation_corpora(split))
    X, y = next(iter(corpora.values()))
    for recase in (str.lower, str.upper):
        corpora[recase.__name__] = [list(map(recase, words)) for words in X], y
    return {
        name: _f1(X, y, predict(X), THREE_TYPES, trims=name == "worldwide")
        for name, (X, y) in corpora.items()
    }


def extended_scores(predict: Predict, split: str) -> dict[str, float]:
    """Score worldwide's seven types together, and each of those beyond the three."""
    X, y = worldwide(split)
    found = list(predict(X))
    groups = {label: {label: label} for label in SEVEN_TYPES if label not in THREE_TYPES}
    groups = {"seven": SEVEN_TYPES, **groups}
    return {name: _f1(X, y, found, labels, trims=True) for name, labels in groups.items()}
