"""Many spans as arrays, counted in characters or in tokens, and which of them a caller wants."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, repeat
from typing import NamedTuple, Self, TypeVar

import numpy as np

from .._utils.parameters import check_argument, number, one_of
from ..tags import Entity, Span
from ..tags._span_lists import without_clashes

THRESHOLD = one_of(None) | number(lambda least: 0 < least <= 1, "above 0 and at most 1")

# One sentence's spans, each with its probability.
ScoredSpans = list[tuple[Span, float]]
Item = TypeVar("Item")
Fields = TypeVar("Fields", bound=tuple)


class Wanted(NamedTuple):
    """Which spans to give: those of the best tag sequence, or all that reach a ``threshold``."""

    threshold: float | None = None
    keeps_overlaps: bool = False


BEST_PATH = Wanted()


def checked_wanted(threshold: float | None, overlap: str) -> Wanted:
    """Check the ``threshold`` and ``overlap`` arguments of a public function."""
    if threshold is None and overlap == "likeliest":
        return BEST_PATH
    check_argument("threshold", threshold, THRESHOLD)
    check_argument("overlap", overlap, one_of("likeliest", "keep"))
    return Wanted(None if threshold is None else float(threshold), overlap == "keep")


def object_array(items: Sequence[Item]) -> np.ndarray:
    """Give a vector of any objects, even of lists that have one length."""
    return np.fromiter(items, object, len(items))


def named_tuples(kind: type[Fields], *columns: Iterable[object]) -> Iterator[Fields]:
    """Make a named tuple of each row of the columns."""
    # The class's constructor runs in Python, and takes three times as long.
    return map(tuple.__new__, repeat(kind), zip(*columns, strict=True))


def batch_positions(documents: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Give numbers that sort as the pairs (document, offset in it) do."""
    return (documents.astype(np.int64) << 40) + offsets


class TokenSpans(NamedTuple):
    """Spans counted through the tokens of sentences that are laid end to end."""

    starts: np.ndarray
    ends: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def of(cls, by_sentence: Sequence[ScoredSpans], offsets: np.ndarray) -> Self:
        """Gather each sentence's spans. Sentence ``i`` starts at token ``offsets[i]``."""
        pairs = list(chain.from_iterable(by_sentence))
        shifts = offsets[:-1].repeat(list(map(len, by_sentence)))
        return cls(
            shifts + np.array([span[0] for span, _ in pairs], np.int64),
            shifts + np.array([span[1] for span, _ in pairs], np.int64),
            object_array([span[2] for span, _ in pairs]),
            np.array([probability for _, probability in pairs], float),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Put several sets of spans one after the other."""
        if len(parts) < 2:
            return parts[0] if parts else cls.of([], np.zeros(1, np.int64))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(column[rows] for column in self))

    def shifted(self, n_tokens: int) -> Self:
        if not n_tokens:
            return self
        return self._replace(starts=self.starts + n_tokens, ends=self.ends + n_tokens)

    def in_order(self) -> Self:
        """Sort from left to right, with a span before those that it holds."""
        return self.take(np.lexsort((self.labels, -self.ends, self.starts)))

    def as_tuples(self) -> list[Span]:
        columns = self.starts.tolist(), self.ends.tolist(), self.labels.tolist()
        return list(named_tuples(Span, *columns))

    def likeliest(self, overlaps: Sequence[str] = (), decimals: int = 12) -> Self:
        """Keep each span once, and of two that clash the likelier, or else the longer.

        ``overlaps`` are the kinds of overlap that are no clash. Probabilities are compared to so
        many ``decimals``.
        """
        if (self.starts[1:] >= self.ends[:-1]).all():
            return self
        ranking = np.lexsort((self.starts - self.ends, -self.probabilities.round(decimals)))
        rows: dict[Span, int] = {}
        for span, row in zip(self.take(ranking).as_tuples(), ranking.tolist(), strict=True):
            rows.setdefault(span, row)
        kept = [rows[span] for span in without_clashes(rows, overlaps)]
        return self.take(np.array(kept)).in_order()

    def by_sentence(self, offsets: np.ndarray) -> list[ScoredSpans]:
        """Split sorted spans by sentence, counting tokens from the start of each sentence."""
        bounds = np.searchsorted(self.starts, offsets)
        shifts = np.repeat(offsets[:-1], np.diff(bounds))
        spans = self._replace(starts=self.starts - shifts, ends=self.ends - shifts).as_tuples()
        pairs = list(zip(spans, self.probabilities.tolist(), strict=True))
        return [pairs[first:stop] for first, stop in pairwise(bounds.tolist())]


class Spans(NamedTuple):
    """What a finder gives: spans in characters, each with its document's place in the batch."""

    documents: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def of(cls, by_document: Sequence[Sequence[Entity]]) -> Self:
        """Gather each document's entities, in the order in which they are given."""
        entities = list(chain.from_iterable(by_document))
        return cls(
            np.arange(len(by_document)).repeat(list(map(len, by_document))),
            np.array([entity.start for entity in entities], np.int64),
            np.array([entity.end for entity in entities], np.int64),
            object_array([entity.label for entity in entities]),
            np.array([entity.probability for entity in entities], float),
        )

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(column[rows] for column in self))

    def in_order(self) -> Self:
        """Sort by document and from left to right, with a span before those that it holds."""
        return self.take(np.lexsort((self.labels, -self.ends, self.starts, self.documents)))

    def merged_with(self, others: Self) -> Self:
        """Give both sets in order. A span that is in both keeps its probability in ``self``."""
        both = type(self)(*map(np.concatenate, zip(self, others, strict=True))).in_order()
        is_new = np.ones(len(both.starts), bool)
        is_new[1:] = np.any([column[1:] != column[:-1] for column in both[:4]], axis=0)
        return both.take(is_new)

    def clear_of(self, taken: Self) -> Self:
        """Keep the spans that overlap none of ``taken``, which must be sorted and disjoint."""
        if not len(taken.starts):
            return self
        taken_starts = batch_positions(taken.documents, taken.starts)
        taken_ends = batch_positions(taken.documents, taken.ends)
        n_begun = np.searchsorted(taken_starts, batch_positions(self.documents, self.ends))
        n_ended = np.searchsorted(taken_ends, batch_positions(self.documents, self.starts), "right")
        return self.take(n_begun == n_ended)
