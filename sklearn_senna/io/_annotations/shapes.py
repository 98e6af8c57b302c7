"""Find spans in any JSON value by their shape: two offsets and a label.

No key name is required: a key's words only hint at its role, such as start or label. The values
around the offsets are "names": each may be the label, or the quote (the text that the span covers).
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..._utils.messages import brief
from ..._utils.types import Json
from .documents import as_whole_number, is_list

# What a key is likely to hold, by the first pattern that its words match.
_ROLES = {
    "label": r"\b(labels?|taxonomy)\b(?! (text|source))",
    "type": r"\b(types?|categor(y|ies)|class|tags?|group|slot|alias|infons)\b",
    "start": r"\b(start|begin|beg|from|first)\b(?! id)|^(char )?offset$",
    "end": r"\b(end|stop|to|last)\b(?! id)",
    "length": r"\b(length|len|size)\b",
    "other": r"\b(ids?|uuid|hash|score|confidence|probability|answer|value)\b",
    "quote": r"^text$",
    "name": r"\b(entity|name|role)\b",
}
# The role with the lowest rank gives the label. "key" is a dict's own key, as in {"PER": [...]}.
_LABEL_RANKS = {"label": 0, "type": 1, "name": 2, "key": 3, "": 4}
_NO_LABEL_KEY = re.compile(
    r"(?i)(span|offset|range|label|annotation|value)s?|indices|positions|entities|ents|ner"
)
# How far a quote may lie from its offsets, which may count other units than Python does.
_QUOTE_SLACK = 200
_LONGEST_SPAN_LIST = 6

# A rank, and what may be a label, a list of labels or the span's own text.
_Name = tuple[int, Any]


class GivenSpan(NamedTuple):
    """A span as the file has it, before it is known what its offsets count."""

    start: int
    end: int
    labels: list[Any]
    quote: str | None  # the text that it is said to cover
    is_rejected: bool = False
    sentence: int | None = None  # in which its offsets count, where each sentence starts anew


def key_words(key: Any) -> str:
    """Give a key's words in lower case: "start offset" for startOffset or start_offset."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", str(key)).strip().lower()


@lru_cache(maxsize=2**12)
def _role(key: Any) -> str:
    words = key_words(key)
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, words)), "")


def is_container(value: Any) -> bool:
    return isinstance(value, Mapping) or is_list(value)


def is_rejected(fields: Json) -> bool:
    """Tell whether a person has turned down a record or a span."""
    verdicts = str(fields.get("answer")).lower(), str(fields.get("status"))
    is_cancelled = fields.get("was_cancelled") is True or fields.get("skipped") is True
    return is_cancelled or verdicts[0] in ("reject", "ignore") or verdicts[1] == "discarded"


def named_offsets(fields: Json) -> tuple[int, int] | None:
    """Give a dict's start and end, if its keys say which numbers those are."""
    numbers: dict[str, int] = {}
    for key, value in fields.items():
        role = _role(key)
        is_wanted = role in ("start", "end", "length")
        # Where a span has both, characters go before tokens.
        is_second = role in numbers and re.search("(?i)token|word", str(key))
        if is_wanted and not is_second and (number := as_whole_number(value)) is not None:
            numbers[role] = number
    if "end" in numbers:  # Protocol Buffers leave out a start of 0
        has_start = "start" in numbers or all(_role(key) != "start" for key in fields)
        return (numbers.get("start", 0), numbers["end"]) if has_start else None
    if "start" in numbers and "length" in numbers:
        return numbers["start"], numbers["start"] + numbers["length"]
    return None


def _unnamed_offsets(fields: Json) -> tuple[int, int] | None:
    """Give the only two numbers of a dict, or the first and last of its run of token indices."""
    unknown = [value for key, value in fields.items() if not _role(key)]
    numbers = [value for value in unknown if type(value) is int]
    for run in unknown:
        if isinstance(run, list) and run and type(run[0]) is int:
            is_run = run == list(range(run[0], run[0] + len(run)))
            return (run[0], run[-1]) if is_run and not numbers else None
    return (min(numbers), max(numbers)) if len(numbers) == 2 else None


def _names_in(fields: Json) -> Iterator[_Name]:
    """Give the values of a dict that could be a span's label, each with its rank."""
    for key, value in fields.items():
        role = _role(key)
        inner = value[0] if isinstance(value, list) and len(value) == 1 else value
        if role in ("label", "type") and isinstance(inner, Mapping) and not named_offsets(inner):
            yield from _names_in(inner)
        elif role == "label" and is_list(value) and not any(isinstance(v, Mapping) for v in value):
            # Of a taxonomy's path, the last step is the label.
            yield 0, [path[-1] if is_list(path) and len(path) else path for path in value]
        elif role in ("label", "type") and value is not None and not is_container(value):
            # A label's name goes before its number.
            yield _LABEL_RANKS[role] + 2 * (as_whole_number(value) is not None), value
        elif role in _LABEL_RANKS and isinstance(value, str) and as_whole_number(value) is None:
            yield _LABEL_RANKS[role], value


def rows_of_columns(fields: Json) -> list[Json] | None:
    """Turn a dict of equally long lists into a list of dicts. Any other dict gives None."""
    if len(fields) < 2 or not all(map(is_list, fields.values())):
        return None
    if len(set(map(len, fields.values()))) > 1:
        return None
    return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]


class SpanSearch:
    """Finds the spans in one record's values. Its texts and tokens tell a quote from a label."""

    def __init__(self, texts: Mapping[str, str], tokens: Sequence[str]) -> None:
        self.texts = texts
        self.tokens = tokens

    def spans_under(self, key: Any, value: Any) -> tuple[list[GivenSpan], str | None]:
        """Give the spans in a field, and a complaint if it also holds what is no span."""
        names = [] if _NO_LABEL_KEY.fullmatch(str(key)) else [(len(_LABEL_RANKS), str(key))]
        spans: list[GivenSpan] = []
        complaint = None
        for member in value if is_list(value) else [value]:
            found = list(self._search(member, names, is_member=member is not value))
            spans += found
            is_whole = found and all(span.labels or span.quote for span in found)
            if not (is_whole or complaint or is_vacant(member)):
                complaint = f"{brief(member)} in {brief(key)} is no span."
        return spans, complaint

    def _search(self, value: Any, names: list[_Name], is_member: bool) -> Iterator[GivenSpan]:
        """Give the spans in a value. ``is_member`` says that the value is an item of a list."""
        if isinstance(value, Mapping):
            yield from self._search_dict(value, names, is_member)
        elif is_list(value):
            yield from self._search_list(list(value), names, is_member)

    def _search_list(
        self, items: list[Any], names: list[_Name], is_member: bool
    ) -> Iterator[GivenSpan]:
        """Read a list as one span if it has two numbers, and else search its members."""
        numbers = [number for number in map(as_whole_number, items) if number is not None]
        strings = [item for item in items if isinstance(item, str)]
        words = [string for string in strings if as_whole_number(string) is None]
        if len(numbers) < 2 or len(items) > _LONGEST_SPAN_LIST:
            names = [*((_LABEL_RANKS["name"], word) for word in reversed(words)), *names]
            for item in filter(is_container, items):
                yield from self._search(item, names, is_member=True)
        elif words:
            quotes = [string for string in strings if self._is_quote(string, *numbers[:2])]
            label = next((word for word in words if word not in quotes), words[0])
            quote = next((quote for quote in quotes if quote is not label), None)
            yield GivenSpan(numbers[0], numbers[1], [label], quote)
        elif len(items) == 2:
            yield self._span(numbers[0], numbers[1], names)
        elif len(items) == 3 and is_member:  # with a numbered label, or a list of labels
            labels = list(items[2]) if is_list(items[2]) else items[2:]
            yield GivenSpan(numbers[0], numbers[1], labels, None)

    def _search_dict(
        self, fields: Json, names: list[_Name], is_member: bool
    ) -> Iterator[GivenSpan]:
        """Read a dict as one span, or search its values. ``names`` come from those around it."""
        if "start" in map(_role, fields) and (rows := rows_of_columns(fields)) is not None:
            yield from self._search_list(rows, names, is_member)
            return
        direct_names = list(_names_in(fields))
        names = [*direct_names, *names]
        offsets = named_offsets(fields)
        if offsets is None and is_member and direct_names:
            offsets = _unnamed_offsets(fields)
        spans: list[GivenSpan] = []
        # Offsets with no label beside them may be those of a region, which has spans inside.
        if offsets is None or not direct_names:
            is_labelled = any(rank < _LABEL_RANKS["name"] for rank, _ in direct_names)
            is_keyed_by_label = all(v is None or is_container(v) for v in fields.values())
            for key, value in fields.items():
                is_label = is_keyed_by_label and not _NO_LABEL_KEY.fullmatch(str(key))
                inner = [(_LABEL_RANKS["key"], str(key)), *names] if is_label else names
                spans += self._search(value, inner, is_member=False)
                if spans and is_labelled:  # any further offsets are the same span's again
                    break
        if offsets is not None and not spans:
            spans = [self._span(*offsets, names)]
        for span in spans:
            if len(spans) == 1 and isinstance(quote := fields.get("text"), str) and quote:
                span = span._replace(quote=quote)
            if "sent_id" in fields:
                span = span._replace(sentence=as_whole_number(fields["sent_id"]))
            yield span._replace(is_rejected=True) if is_rejected(fields) else span

    def _span(self, start: int, end: int, names: list[_Name]) -> GivenSpan:
        """Make a span of its offsets and the names around them, the nearest first."""
        labels, quote = None, None
        for rank, name in sorted(names, key=lambda name: name[0]):
            may_be_quote = rank >= _LABEL_RANKS["name"] and quote is None and len(names) > 1
            if may_be_quote and self._is_quote(name, start, end):
                quote = name
            elif labels is None:
                labels = name if isinstance(name, list) else [name]
        return GivenSpan(start, end, labels or [], quote)

    def _is_quote(self, name: Any, start: int, end: int) -> bool:
        if not isinstance(name, str) or not name or start < 0:
            return False
        first, last = max(0, start - _QUOTE_SLACK), end + _QUOTE_SLACK
        has_its_length = len(name) - (end - start) in (0, 1)
        if has_its_length and any(name in text[first:last] for text in self.texts.values()):
            return True
        covered = ("".join(self.tokens[start:stop]) for stop in (end, end + 1))
        return "".join(name.split()) in covered


def is_vacant(value: Any) -> bool:
    """Tell what is empty, or has an empty list where its spans would be."""
    if isinstance(value, Mapping):
        lists = list(filter(is_container, value.values()))
        return all(inner is None for inner in value.values()) or any(map(is_vacant, lists))
    return all(map(is_vacant, value)) if is_list(value) else value is None or value == ""
