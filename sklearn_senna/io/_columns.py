"""Decide from all the rows of a table what each column is, and which hold the words and tags."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import chain, islice
from typing import Any

from .._utils.messages import warn
from ..exceptions import Argument, InputWarning, Place
from ..tags._spelling import (
    IO,
    OUTSIDE_TAGS,
    is_typed,
    looks_like_io,
    span_labels,
    split_tag,
    tag_counts,
)

_OTHER_OUTSIDE_TAGS = ("-", "_", "other", "out", "outside", "none", "null")
_PLACEHOLDERS = {"", "_", "-", "-X-"}
# A count, a range such as 1-2, a pair of offsets, or an id such as s3_12.
_NUMBER = re.compile(r"(?:[A-Za-z]++[ _.:]*+)?[0-9]++(?:[-_.:,][a-z]?[0-9]++)*+")
_CHUNK_LABELS = {"NP", "VP", "NC"}


class Kind(Enum):
    """What a column holds, judged from all of its values."""

    NOTHING = auto()  # placeholders alone
    NUMBER = auto()
    OUTSIDE = auto()  # O alone
    SPAN_TAGS = auto()
    TEXT = auto()  # words, plain tags, or something else


class Column:
    """One column of a file, with the counts of its values and what they show it to be.

    ``sentences`` is indexed by sentence, then row (one token), then cell. ``position`` is the
    index of this column's cell in each row.
    """

    def __init__(self, sentences: Sequence[Sequence[Sequence[str]]], position: int) -> None:
        self.position = position
        self._sentences = sentences

    @cached_property
    def counts(self) -> Counter[str]:
        position = self.position
        return Counter([cells[position].strip() for rows in self._sentences for cells in rows])

    @cached_property
    def kind(self) -> Kind:
        """What the column holds. Span tags may be prefixed (B-PER) or bare (PER, beside O)."""
        values = self.counts.keys() - _PLACEHOLDERS
        if not values:
            return Kind.NOTHING
        if all(map(_NUMBER.fullmatch, values)):
            return Kind.NUMBER
        if values <= {"O", "o"}:
            return Kind.OUTSIDE
        counts: Counter[Any] = self.counts.copy()
        if outside := _outside_tag(counts):
            counts["O"] = counts.pop(outside)
        has_bare_types = "O" in counts and looks_like_io(counts)
        return Kind.SPAN_TAGS if has_bare_types or self._has_span_tags(values) else Kind.TEXT

    def _has_span_tags(self, values: Collection[str]) -> bool:
        """Tell whether the values are prefixed span tags, such as B-PER.

        One cell, and one more in every hundred, may hold something else, so that a header or a
        slip does not change the answer.
        """
        n_filled, n_others = sum(self.counts[value] for value in values), 0
        for value, count in self.counts.items():
            if value in values and split_tag(value) is None:
                n_others += count
                if n_others > 1 + n_filled // 100:
                    return False
        inside = [parts for parts in map(split_tag, values) if parts and parts[0] != "O"]
        # "E-mail" and "U-turn" are words.
        is_typed = any(label and (prefix in "BI" or "O" in values) for prefix, label in inside)
        has_begin = any(prefix == "B" for prefix, _ in inside) and len(values) > 1 + n_others
        return n_filled > 2 * n_others and (is_typed or has_begin)

    @cached_property
    def labels(self) -> set[str]:
        """The span labels that its tags name, such as PER for B-PER."""
        return span_labels(self.counts.keys() - _PLACEHOLDERS, IO)

    @property
    def n_inside(self) -> int:
        """The number of tokens that its tags put inside a span."""
        return sum(
            n for tag, n in self.counts.items() if tag not in (*OUTSIDE_TAGS, *_PLACEHOLDERS)
        )

    @property
    def is_id(self) -> bool:
        """Whether it holds numbers, or is the same all through each sentence."""
        if self.counts.total() == 1:  # one row shows nothing, unless a count starts in it
            return self.counts.keys() <= {"0", "1"}
        longer = [rows for rows in self._sentences if len(rows) > 1]
        names_sentences = all(len({c[self.position] for c in rows}) == 1 for rows in longer)
        return self.kind is Kind.NUMBER or (bool(longer) and names_sentences)

    def repeats(self, other: "Column") -> bool:
        """Whether it mostly starts as the other does, as lemmas do beside their words."""
        rows = list(islice(chain.from_iterable(self._sentences), 1000))
        n_alike = sum(c[self.position][:3].lower() == c[other.position][:3].lower() for c in rows)
        return 2 * n_alike > len(rows) > 1


def columns_of(sentences: Sequence[Sequence[Sequence[str]]], width: int) -> list[Column]:
    """Give the columns of sentences whose rows have ``width`` cells."""
    return [Column(sentences, position) for position in range(width)]


def choose_tags(
    source: str, columns: Sequence[Column], taken: Collection[int], joins_layers: bool = False
) -> int:
    """Choose the column of tags: the last, unless what the columns hold says otherwise.

    Placeholders, offsets and lemmas at the end are passed over, and span tags are preferred to
    plain ones. Of just two columns, the first is chosen if the words seem to come second.

    ``source`` names the file in warnings. ``taken`` has the positions of columns that already have
    a use. ``joins_layers`` says whether the reader accepts a list of tag columns, so that a
    warning may suggest one. The result is the column's position.
    """
    free = [column for column in columns if column.position not in taken] or list(columns)
    filled = [column for column in free if column.kind is not Kind.NOTHING] or free
    while len(filled) > 2 and _holds_no_tags(filled[-1], filled[:-1]):
        filled.pop()
    last = filled[-1]
    if last.kind in (Kind.SPAN_TAGS, Kind.OUTSIDE):
        return _best_layer(source, filled, joins_layers).position
    if spans := [
        column for column in filled if column.kind is Kind.SPAN_TAGS and column.counts.total() > 1
    ]:
        best = _best_layer(source, filled[: filled.index(spans[-1]) + 1], joins_layers)
        has_words_before = filled[0].kind is Kind.TEXT and filled[0] is not last
        if has_words_before and last.kind is Kind.TEXT and not last.counts.keys() & _PLACEHOLDERS:
            problem = f"the tags are read from column {best.position}, since they mark spans."
            advice = "For the last column's, pass ", Argument("tag", last.position), "."
            warn(InputWarning(problem, *advice, where=Place(source)))
        return best.position
    is_swapped = len(filled) == 2 and not taken and _are_swapped(*filled)
    return filled[0].position if is_swapped else last.position


def _holds_no_tags(column: Column, others: Sequence[Column]) -> bool:
    """Tell whether a column looks like offsets or lemmas, which may stand after the tags."""
    if column.kind is Kind.NUMBER:
        has_text = sum(other.kind is not Kind.NUMBER for other in others) > 1
        n_values = len(column.counts)
        return has_text and (n_values > 50 or 2 * n_values > column.counts.total() > 2)
    return column.kind is Kind.TEXT and any(map(column.repeats, others))


def _are_swapped(first: Column, last: Column) -> bool:
    """Tell whether ``first`` holds the tags and ``last`` the words, against the usual order.

    Words have far more distinct values than tags, or are mostly lower case beside capital tags.
    """
    if first.kind is not Kind.TEXT or len(first.counts) >= len(last.counts):
        return False
    if len(last.counts) > 10 * len(first.counts) + 20:
        return True
    has_small = sum(value != value.upper() for value in last.counts)
    are_capitals = all(value == value.upper() and value.isascii() for value in first.counts)
    return are_capitals and 2 * has_small > len(last.counts)


def _best_layer(source: str, columns: Sequence[Column], joins_layers: bool) -> Column:
    """Choose among the adjacent columns of span tags that end ``columns``, and warn of the rest.

    Such columns are "layers": a corpus with nested spans has one for each depth. The one with the
    most tokens inside spans is chosen, unless the last seems to be a separate annotation.
    """
    layers = [columns[-1]]
    for column in reversed(columns[1:-1]):
        if column.kind not in (Kind.SPAN_TAGS, Kind.OUTSIDE) or column.labels & _CHUNK_LABELS:
            break
        layers.insert(0, column)
    last = best = layers[-1]
    fullest = max(layers, key=lambda layer: layer.n_inside)
    # The last is kept if it shares no label with the fullest and is at least a third as full.
    if fullest.labels & last.labels or fullest.n_inside > 3 * last.n_inside:
        best = fullest
    if others := [layer.position for layer in layers if layer is not best]:
        problem = f"there are further layers of tags, in columns {others}, which are not read."
        advice: list[str | Argument] = ["Choose with, say, ", Argument("tag", others[0])]
        if joins_layers:
            advice += ", or join them with ", Argument("tag", [c.position for c in layers])
        warn(InputWarning(problem, *advice, ".", where=Place(source)))
    return best


def choose_words(columns: Sequence[Column], taken: Collection[int]) -> int:
    """Choose the column of words: the first that is neither a count, an id nor span tags."""
    free = [column for column in columns if column.position not in taken] or list(columns)
    if len(free) > 1:
        for column in free:
            are_tags = column.kind is Kind.SPAN_TAGS and column.counts.total() > 1
            # A column of "_" alone is the words of a treebank shipped without its text. Choose it,
            # to be refused later, or the parts of speech would be taken for the words.
            if not (column.is_id or are_tags) or column.counts.keys() == {"_"}:
                return column.position
    return free[0].position


def _outside_tag(counts: Mapping[Any, int]) -> str | None:
    """Give what a corpus of spans writes in place of O, such as "-" or OTHER."""
    spelled = [tag for tag in counts if str(tag).lower() in _OTHER_OUTSIDE_TAGS]
    if not spelled or "O" in counts:
        return None
    outside = max(spelled, key=counts.__getitem__)
    others = {tag: count for tag, count in counts.items() if tag != outside}
    are_typed = others and all(is_typed(tag) or tag in _PLACEHOLDERS for tag in others)
    # In a column of lemmas or features, a placeholder is no tag.
    is_most = outside.isalpha() and counts[outside] > sum(others.values())
    are_bare = is_most and looks_like_io({**others, "O": counts[outside]})
    return outside if are_typed or are_bare else None


def cleaned_tags(y: list[list[Any]]) -> list[list[Any]]:
    """Strip any white space from tags, and write O for another name of the outside tag."""
    counts = tag_counts(y)
    cleaned = {tag: tag.strip() or tag for tag in counts if isinstance(tag, str)}
    if outside := _outside_tag(counts):
        cleaned |= dict.fromkeys((outside, "-", "_"), "O")
    if all(old == new for old, new in cleaned.items()):
        return y
    return [[cleaned.get(tag, tag) for tag in tags] for tags in y]
