"""Search the fields of a batch with the tagger, the ready patterns and the clues of keys."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import accumulate, chain
from numbers import Integral

from sklearn.base import BaseEstimator

from .._finding import Finder, Wanted, finder_of
from .._finding.terms import Terms
from .._saving.ready import shared_model
from ..exceptions import Argument, InputError
from ..tagging import RuleTagger
from ..tags import Entity
from ._clues import LABELS, value_at, values_in_text
from ._gates import PERSONAL, ready_matches
from ._names import Names
from ._stretches import PEOPLE, Stretch, covers, widened
from ._view import View

_DEFAULT_MODEL = "en_entities"
# A tagger with these labels is one of personal details, which reads "key: value".
_DETAILS = {"BIRTH_DATE", "SECRET", "USERNAME"}
DEFAULT_THRESHOLD = 0.1
# A guess is sought elsewhere only if it is so likely, or one doubtful word would spread.
_SURE = 0.4
_SURE_OF_KEY = 0.8
# What stands between the fields of a batch. No pattern reads across it.
_BETWEEN = "\n\0\n"
_LONGEST_TOKEN = 100_000
_BLOB = re.compile(rf"(?<!\S)\S{{{_LONGEST_TOKEN},}}")


class Field:
    """A text or a record's value, with its key in plain words, and what was found in its view."""

    def __init__(self, text: str, key: str = "", is_key: bool = False, value: object = "") -> None:
        self.text = text
        self.key = key
        self.prefix = f"{key}: " if key else ""
        self.is_key = is_key
        self.value = value
        self.view = View(text)
        self.matches: list[Stretch] = []  # of rules, which are exact
        self.guesses: list[Stretch] = []
        self.names: list[Stretch] = []  # those of either that are sought elsewhere too
        self.entities: list[Entity] = []  # what is hidden in the end, in the text itself

    def original(self, entity: Entity) -> str | int | float:
        """Give what an entity hides, which is a number where the value is one."""
        if isinstance(self.value, Integral):
            return int(self.value)
        return float(self.value) if isinstance(self.value, float) else entity.text


@cache
def _default_finder() -> Finder:
    return finder_of(shared_model(_DEFAULT_MODEL))


def _without_blobs(text: str) -> str:
    """Put a space in each run of characters that is too long for a token, such as an image."""
    if len(text) < _LONGEST_TOKEN:
        return text
    step = _LONGEST_TOKEN // 2
    return _BLOB.sub(lambda blob: re.sub(rf"(.{{1,{step}}}).", r"\1 ", blob[0]), text)


class Search:
    """What a ``Redactor`` looks for. Its methods may be called from several threads."""

    def __init__(
        self,
        tagger: BaseEstimator | None,
        rules: BaseEstimator | None,
        patterns: bool | str,
        labels: Collection[str] | None,
        keep: Collection[str],
        threshold: float | None,
    ) -> None:
        finder = _default_finder() if tagger is None else finder_of(tagger, "tagger")
        self._reads_keys = (finder.labels or set()) >= _DETAILS
        is_for_details = tagger is None or self._reads_keys
        self._has_patterns = is_for_details if patterns == "auto" else bool(patterns)
        self._wanted = Wanted(threshold or (DEFAULT_THRESHOLD if is_for_details else None), True)
        self._finders = [(finder, tagger)]
        if rules is not None:
            self._finders.insert(0, (finder_of(rules, "rules"), rules))
        self.n_jobs = finder.n_jobs
        # Any other tagger may have threads, connections or counts of its own.
        self.may_fork = is_for_details and isinstance(rules, RuleTagger | None)
        self.labels = {label for finder, _ in self._finders for label in finder.labels or ()}
        if self._has_patterns:
            self.labels |= {label for label, _, _ in PERSONAL} | LABELS
        self._chosen = None if labels is None else set(labels)
        knows_labels = all(finder.labels is not None for finder, _ in self._finders)
        if knows_labels and (unknown := (self._chosen or set()) - self.labels):
            raise InputError(
                f"the tagger has no label {min(unknown, key=str)!r}, so nothing of that kind would "
                "be redacted.",
                *("Choose ", Argument("labels"), f" among {', '.join(sorted(self.labels))}."),
            )
        self._kept = Terms(lowercase=True)
        self._kept.add(keep, "")

    def search(self, records: list[list[Field]], first: int, are_lines: bool) -> list[list[Field]]:
        """Search the fields of some records, of which ``first`` numbers the first in messages.

        If they ``are_lines`` of one document, a match may wrap over them, and they are left for
        :meth:`finish`, which needs all of the document's names.
        """
        fields = list(chain.from_iterable(records))
        for finder, estimator in self._finders:
            if isinstance(estimator, RuleTagger):
                self._apply_rules(finder, estimator, fields, first)
                continue
            shown = [field.prefix if self._reads_keys else "" for field in fields]
            texts = [prefix + field.view.text for prefix, field in zip(shown, fields, strict=True)]
            for index, start, end, label, probability in self._spans(finder, texts, first):
                if end > (shift := len(shown[index])):
                    self._guess(
                        fields[index], max(start - shift, 0), end - shift, label, probability
                    )
        if self._has_patterns:
            self._match(fields, "\n" if are_lines else _BETWEEN)
        for record in () if are_lines else records:
            self.remember(record, names := Names())
            self.finish(record, names)
        return records

    def _spans(
        self, finder: Finder, texts: list[str], first: int
    ) -> Iterator[tuple[int, int, int, str, float]]:
        """Give the text's number, start, end, label and probability of each wanted span."""
        batch = finder.batch_of_texts(map(_without_blobs, texts), first)
        rows = zip(*(column.tolist() for column in finder.find(batch, self._wanted)), strict=True)
        return rows if self._chosen is None else (row for row in rows if row[3] in self._chosen)

    def _guess(self, field: Field, start: int, end: int, label: str, probability: float) -> None:
        # A column that is called City must keep its name.
        if field.is_key and (probability < _SURE_OF_KEY or label in ("ORG", "LOC")):
            return
        field.guesses.append(guess := widened(field.view.text, start, end, label, probability))
        if probability >= _SURE or self._wanted.threshold is None:
            field.names.append(guess)

    def _apply_rules(
        self, finder: Finder, rules: RuleTagger, fields: list[Field], first: int
    ) -> None:
        """Match the caller's rules in each view, and in the text, whose escapes they may name."""
        exact = {*(rules.terms or ()), *(rules.patterns or ())}
        encoded = [field for field in fields if not field.view.is_original]
        texts = [field.view.text for field in fields] + [field.text for field in encoded]
        for index, start, end, label, probability in self._spans(finder, texts, first):
            field = fields[index] if index < len(fields) else encoded[index - len(fields)]
            is_match = label in exact and probability == 1
            if index >= len(fields):
                start, end = field.view.in_view(start, end)
            if is_match:
                field.matches.append(Stretch(start, end, label))
                field.names.append(field.matches[-1])
            elif index < len(fields):
                self._guess(field, start, end, label, probability)

    def _match(self, fields: list[Field], between: str) -> None:
        """Add the matches of the ready patterns and the clues, in one pass over the whole batch."""
        parts = [part for field in fields for part in (between + field.prefix, field.view.text)]
        text, bounds = "".join(parts), list(accumulate(map(len, parts)))
        starts, ends = bounds[::2], bounds[1::2]
        values = list(values_in_text(text))
        for field, start, end in zip(fields, starts, ends, strict=True):
            indent = len(field.view.text) - len(field.view.text.lstrip())
            if field.key and (value := value_at(text, field.key, start + indent, end)):
                values.append(value)
        # Plain digits are a phone number only where no key says that they are something else.
        found = [(*match, False) for match in ready_matches(text)]
        found += [(*value, True) for value in values]
        found.sort(key=lambda row: row[2] == "PHONE")
        for start, end, label, is_value in found:
            if self._chosen is not None and label not in self._chosen:
                continue
            for index in range(bisect_right(ends, start), bisect_left(starts, end)):
                field, shift = fields[index], starts[index]
                stretch = Stretch(max(start - shift, 0), min(end, ends[index]) - shift, label)
                (field.guesses if label in PEOPLE else field.matches).append(stretch)
                if is_value:
                    field.names.append(stretch)

    def remember(self, fields: Iterable[Field], names: Names) -> None:
        """Add the names that were found in some fields."""
        found = [
            (field.view.text[a:b], label) for field in fields for a, b, label, _ in field.names
        ]
        for name, label in dict.fromkeys(found):
            names.add(name, label)

    def finish(self, fields: Iterable[Field], names: Names) -> None:
        """Give each field its entities: what was found in it, and each place of the ``names``."""
        for field in fields:
            text, view = field.text, field.view
            guesses = [*field.guesses, *names.find(view.text, field.matches + field.guesses)]
            if not (guesses or field.matches):
                continue
            kept = [Stretch(*entity[:3]) for entity in self._kept.find(view.text)]
            hidden = covers(view.text, field.matches, guesses, kept)
            if hidden and not isinstance(field.value, str):  # a part of a number is no number
                hidden = [hidden[0]._replace(start=0, end=len(view.text))]
            field.matches, field.guesses, field.names, done = [], [], [], 0
            for start, end, label, probability in hidden:
                start, end = view.in_original(start, end)
                if (start := max(start, done)) < end:  # two may share an escape, such as &fjlig;
                    field.entities.append(Entity(start, end, label, text[start:end], probability))
                    done = end
