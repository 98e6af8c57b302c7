"""redact"""

from collections.abc import Callable, Collection, Iterator
from functools import cache

from sklearn.base import BaseEstimator

from .._finding import checked_wanted, finder_of
from .._finding.ready_patterns import PATTERNS
from .._finding.terms import Terms
from .._saving.ready import shared_model
from .._utils.messages import brief
from ..exceptions import Argument, InputError
from ..tagging._rules import RuleTagger
from ..tags import Entity

Replacement = str | Callable[[Entity], str]

_PEOPLE = ("PER", "PERSON")
_SHORTEST_NAME = 3  # of the parts of a person's name that are sought on their own


def personal_patterns() -> dict[str, str | list[str]]:
    return {label: PATTERNS[label] for label in ("EMAIL", "URL", "IBAN", "CARD", "IP", "PHONE")}


@cache
def _default_tagger() -> RuleTagger:
    return RuleTagger(patterns=personal_patterns(), tagger=shared_model("en_entities"))


def _repeats(text: str, entities: list[Entity]) -> Iterator[Entity]:
    """Give the other places of the names that were found, as they are spelled or in capitals."""
    terms = Terms()
    for name, label in dict.fromkeys((entity.text, entity.label) for entity in entities):
        names = [name]
        if label.upper() in _PEOPLE:
            parts = (part for part in name.split() if len(part.strip(".")) >= _SHORTEST_NAME)
            names += (part for part in parts if part[0].isupper())
        if any(map(str.isalnum, name)):
            terms.add([*names, *map(str.upper, names)], label)
    return terms.find(text)


def _covers(text: str, entities: list[Entity]) -> Iterator[Entity]:
    """Join the spans that overlap. The longest gives its label, or of equals the first given."""
    ranked = sorted(enumerate(entities), key=lambda pair: pair[1].start)
    at = 0
    while at < len(ranked):
        first, (start, end) = at, ranked[at][1][:2]
        while at < len(ranked) and ranked[at][1].start < end:
            end, at = max(end, ranked[at][1].end), at + 1
        _, longest = min(ranked[first:at], key=lambda pair: (pair[1].start - pair[1].end, pair[0]))
        yield longest._replace(start=start, end=end, text=text[start:end])


def _writer(replacement: Replacement) -> Callable[[Entity], str]:
    if callable(replacement):
        return replacement
    try:
        replacement.format(label="PER")
    except (AttributeError, LookupError, ValueError):
        raise ValueError(
            f"the replacement {brief(replacement)} must be text in which only {{label}} is filled "
            "in. Write any other brace twice."
        ) from None
    return lambda entity: replacement.format(label=entity.label)


class Redactor:
    """Called with a batch of texts, and the first one's number."""

    def __init__(
        self,
        estimator: BaseEstimator | None,
        labels: Collection[str] | None,
        replacement: Replacement,
        threshold: float | None,
    ) -> None:
        self._wanted = checked_wanted(threshold, "keep")
        self._write = _writer(replacement)
        self.finder = finder_of(_default_tagger() if estimator is None else estimator)
        self._labels = (
            None if labels is None else {labels} if isinstance(labels, str) else {*labels}
        )
        known = self.finder.labels
        if self._labels is not None and known is not None and (unknown := self._labels - known):
            raise InputError(
                f"the tagger has no label {min(unknown, key=str)!r}, so nothing of that kind would "
                "be redacted.",
                *("Choose ", Argument("labels"), f" among {', '.join(sorted(known))}."),
            )

    def __call__(self, texts: list[str], first: int) -> list[str]:
        batch = self.finder.batch_of_texts(texts, first)
        return list(
            map(self._redacted, texts, batch.entities(self.finder.find(batch, self._wanted)))
        )

    def _redacted(self, text: str, entities: list[Entity]) -> str:
        entities = [e for e in entities if self._labels is None or e.label in self._labels]
        entities.sort(key=lambda entity: -entity.probability)
        parts: list[str] = []
        done = 0
        for cover in _covers(text, [*entities, *_repeats(text, entities)]):
            parts += text[done : cover.start], self._write(cover)
            done = cover.end
        return "".join([*parts, text[done:]])
