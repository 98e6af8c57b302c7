"""Find what to hide in a batch of fields.

Four sources search independently: the tagger; the caller's own rules; the ready patterns; and
clues, which are keys such as ``password`` that give their value away. The tagger's spans are
*guesses*, and those of the other three are exact *matches*. ``Field.settle`` joins them.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from functools import cache
from itertools import accumulate, chain

from sklearn.base import BaseEstimator

from .._encoding.sentences import LONGEST_TOKEN
from .._finding import Finder, Wanted, finder_of
from .._finding.terms import Terms
from .._saving.ready import shared_model
from ..exceptions import Argument, InputError
from ._clues import LABELS, value_at, values_in_text
from ._distant_clues import RECORD_SEPARATOR, distant_values
from ._fields import Field
from ._file_names import file_names
from ._gates import PERSONAL, ready_matches
from ._names import Names
from ._stretches import PEOPLE, Stretch, widened

_DEFAULT_MODEL = "personal_details"
# A tagger with these labels is one of personal details, which reads "key: value".
_DETAILS = {"BIRTH_DATE", "SECRET", "USERNAME"}
DEFAULT_THRESHOLD = 0.05
# By default a person is hidden on less evidence, and a place or a firm, which is no one, on more.
_THRESHOLDS = {"PER": 0.01, "USERNAME": 0.02, "SECRET": 0.02, "ORG": 0.25, "LOC": 0.25}
# A guess's repeats are hidden too only from this probability, or one doubtful word would spread.
_SURE = 0.2

# A dict's key or a table's heading is seldom data, and to change one breaks the reader's code. So
# there a guess must be this likely, and be no place or organisation: City must stay City.
_THRESHOLD_IN_KEYS = 0.8
_KEYS_OF_NAMES, _LONGEST_NAME = ("name", "key", "label", "field", "type"), 60
_KEYS_OF_PEOPLE = {"email", "phone", "age", "gender", "sex", "dob", "date of birth", "ssn"}
# What parts the fields of a record when they are joined. No pattern matches across it.
_FIELD_SEPARATOR = "\n\0\n"
_BLOB = re.compile(rf"(?<!\S)\S{{{LONGEST_TOKEN},}}")


@cache
def _default_finder() -> Finder:
    return finder_of(shared_model(_DEFAULT_MODEL))


def _without_blobs(text: str) -> str:
    """Put spaces in each run of characters that is too long for a token, such as an image."""
    if len(text) < LONGEST_TOKEN:
        return text
    step = LONGEST_TOKEN // 2
    return _BLOB.sub(lambda blob: re.sub(rf"(.{{1,{step}}}).", r"\1 ", blob[0]), text)


def _guess_bare_name(record: list[Field]) -> None:
    """Take a field called only "name" for a person's, if other fields describe a person."""
    if any(field.key in _KEYS_OF_PEOPLE for field in record):
        for field in record:
            if field.key == "name":
                # So unsure a guess leaves the label to the tagger, where that has found one.
                field.guesses.append(Stretch(0, len(field.view.text), "PER", DEFAULT_THRESHOLD))


def _telling_keys(record: list[Field]) -> Iterator[str]:
    """Give each field's key. In {"name": "PIN", "value": ...}, the field before has the key."""
    name = ""
    for field in record:
        yield name if name and field.key.endswith("value") else field.key
        name = field.text[-_LONGEST_NAME:] if field.key.endswith(_KEYS_OF_NAMES) else ""


class Search:
    """The sources that a ``Redactor``'s parameters choose. Several threads may share one.

    ``labels`` are all that the sources can give, and ``keep`` finds the words never to hide.
    """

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
        self._finders = [finder] if rules is None else [finder_of(rules, "rules"), finder]
        self._reads_keys = (finder.labels or set()) >= _DETAILS
        is_for_details = tagger is None or self._reads_keys
        self._has_patterns = is_for_details if patterns == "auto" else bool(patterns)
        self._thresholds = _THRESHOLDS if is_for_details and threshold is None else {}
        self._wanted = Wanted(min(self._thresholds.values(), default=threshold), True)
        self.n_jobs = finder.n_jobs
        # Any other tagger may have threads, connections or counts of its own.
        self.may_fork = is_for_details and not any(each.has_budget for each in self._finders)
        self.keep = Terms(lowercase=True)
        self.keep.add(keep, "")

        self.labels = {label for each in self._finders for label in each.labels or ()}
        if self._has_patterns:
            self.labels |= {label for label, _, _ in PERSONAL} | LABELS
        self._chosen_labels = None if labels is None else set(labels)
        knows_labels = all(each.labels is not None for each in self._finders)
        if knows_labels and (unknown := set(labels or ()) - self.labels):
            raise InputError(
                f"the tagger has no label {min(unknown, key=str)!r}, so nothing of that kind would "
                "be redacted.",
                *("Choose ", Argument("labels"), f" among {', '.join(sorted(self.labels))}."),
            )

    def search(self, records: list[list[Field]], first: int, are_lines: bool) -> list[list[Field]]:
        """Search the fields of some records, and settle each record's entities.

        ``first`` is the first record's number, for messages. Records that ``are_lines`` of one
        document are left unsettled, since that needs the names of the whole document.
        """
        fields = list(chain.from_iterable(records))
        for finder in self._finders:
            apply = self._apply_rules if finder.has_rules else self._apply_tagger
            apply(finder, fields, first)
        if self._has_patterns:
            self._apply_patterns_and_clues(records, are_lines)
        if self._reads_keys:
            self._apply_tagger_to_file_names(self._finders[-1], fields)
        if not are_lines:
            for record in records:
                if self._has_patterns and self._is_chosen("PER"):
                    _guess_bare_name(record)
                self.settle(record, Names())
        return records

    def settle(self, fields: list[Field], names: Names) -> None:
        """Add the fields' names to ``names``, and then decide what each field hides."""
        for field in fields:
            field.add_names_to(names)
        for field in fields:
            field.settle(names, self.keep)

    def _is_chosen(self, label: str) -> bool:
        return self._chosen_labels is None or label in self._chosen_labels

    def _spans(
        self, finder: Finder, texts: list[str], first: int
    ) -> Iterator[tuple[int, int, int, str, float]]:
        """Give the text's index, start, end, label and probability of each span of some texts."""
        batch = finder.batch_of_texts(map(_without_blobs, texts), first)
        rows = zip(*(column.tolist() for column in finder.find(batch, self._wanted)), strict=True)
        return (row for row in rows if self._is_chosen(row[3]))

    def _add_guess(
        self, field: Field, start: int, end: int, label: str, probability: float
    ) -> None:
        if self._thresholds and probability < self._thresholds.get(label, DEFAULT_THRESHOLD):
            return
        if field.is_key and (probability < _THRESHOLD_IN_KEYS or label in ("ORG", "LOC")):
            return
        field.guesses.append(guess := widened(field.view.text, start, end, label, probability))
        if probability >= _SURE or self._wanted.threshold is None:
            field.names.append(guess)

    def _apply_tagger(self, finder: Finder, fields: list[Field], first: int) -> None:
        """Add a tagger's guesses. One that was trained on keys is shown each before its value."""
        prefixes = [field.prefix if self._reads_keys else "" for field in fields]
        texts = [prefix + field.view.text for prefix, field in zip(prefixes, fields, strict=True)]
        for index, start, end, label, probability in self._spans(finder, texts, first):
            shift = len(prefixes[index])
            if end > shift:
                start, end = max(start - shift, 0), end - shift
                self._add_guess(fields[index], start, end, label, probability)

    def _apply_tagger_to_file_names(self, finder: Finder, fields: list[Field]) -> None:
        """Add the people in such names as lease_Ana_Ruiz.pdf, which the tagger took for a word."""
        found = [(field, name) for field in fields for name in file_names(field.view.text)]
        if not found:
            return
        texts = [name.spelled_out for _, name in found]
        for index, start, end, label, probability in self._spans(finder, texts, 0):
            if label in PEOPLE and probability >= _SURE:
                field, name = found[index]
                self._add_guess(field, *name.in_text(start, end), label, probability)

    def _apply_rules(self, finder: Finder, fields: list[Field], first: int) -> None:
        """Add the matches of the caller's rules, and the guesses of any tagger inside them."""
        # A rule may be written for an escape, such as %40, so it reads the undecoded texts too.
        encoded = [field for field in fields if not field.view.is_original]
        texts = [field.view.text for field in fields] + [field.text for field in encoded]
        owners = fields + encoded
        for index, start, end, label, probability in self._spans(finder, texts, first):
            field, is_undecoded = owners[index], index >= len(fields)
            if is_undecoded:
                start, end = field.view.in_view(start, end)
            if probability == 1:
                field.matches.append(Stretch(start, end, label))
                field.names.append(field.matches[-1])
            elif not is_undecoded:
                self._add_guess(field, start, end, label, probability)

    def _apply_patterns_and_clues(self, records: list[list[Field]], are_lines: bool) -> None:
        """Add the matches of the ready patterns and the clues, in one pass over all the fields."""
        fields, parts = list(chain.from_iterable(records)), []
        for record in records:
            # A number may be wrapped from one line of a document to the next.
            separator = "\n" if are_lines else RECORD_SEPARATOR
            for field in record:
                parts += [separator + field.prefix, field.view.text]
                separator = _FIELD_SEPARATOR
        text, bounds = "".join(parts), list(accumulate(map(len, parts)))
        starts, ends = bounds[::2], bounds[1::2]  # of each field in ``text``

        def add(start: int, end: int, label: str, is_name: bool) -> None:
            """Give a match in ``text`` to each field that it touches."""
            for index in range(bisect_right(ends, start), bisect_left(starts, end)):
                field, shift = fields[index], starts[index]
                stretch = Stretch(max(start - shift, 0), min(end, ends[index]) - shift, label)
                # A key says that a person's name starts here, but not where it ends.
                (field.guesses if label in PEOPLE else field.matches).append(stretch)
                if is_name:
                    field.names.append(stretch)

        values = [*values_in_text(text), *distant_values(text)]
        keys = chain.from_iterable(map(_telling_keys, records))
        for field, key, start, end in zip(fields, keys, starts, ends, strict=True):
            indent = len(field.view.text) - len(field.view.text.lstrip())
            if key and (value := value_at(text, key, start + indent, end)):
                values.append(value)
        # A pattern finds its own repeats, while a clue's value may come again without its key.
        found = [(*match, False) for match in ready_matches(text)]
        found += [(*value, True) for value in values]
        # Of two matches with the same bounds, the first gives the label. Any ten digits look like a
        # phone number, so those go last, and "account: 4155552671" is an ID.
        for start, end, label, is_name in sorted(found, key=lambda row: row[2] == "PHONE"):
            if self._is_chosen(label):
                add(start, end, label, is_name)
