"""A score for each label of each span, so that spans may overlap in any way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ..._encoding.grid import spread
from ..._encoding.soft import SoftSpans
from ..._encoding.span_labels import SpanLabels
from ..._encoding.tagset import TagSet
from ..._utils.bags import Bags
from ..._utils.parameters import or_automatic
from ..._utils.types import Arrays, State
from ..operations import (
    SPAN_FIRSTS,
    SPAN_LASTS,
    Dropout,
    Ids,
    Loss,
    Losses,
    Operations,
    Table,
    Value,
)
from .base import TaggerHead, TagTargets

_SPAN_UNITS = 64
_LONGEST_BY_DEFAULT = 64
_SPAN_LENGTHS = "span_lengths"
_N_LENGTHS = 8  # longer spans share the last row of their table
# A wrong span of n tokens is in a batch with a probability of 1 / n, times this for each end that
# it shares with a true span.
_NEAR_MISS = 4.0


def span_inputs(firsts: np.ndarray, lasts: np.ndarray) -> Arrays:
    """Name spans by their first and last positions, with all rows laid end to end."""
    lengths = np.minimum(lasts - firsts, _N_LENGTHS - 1)
    named = {SPAN_FIRSTS: firsts, SPAN_LASTS: lasts, _SPAN_LENGTHS: lengths}
    return {name: values.astype(np.int32) for name, values in named.items()}


@dataclass(frozen=True, kw_only=True)
class SpanTargets(TagTargets):
    """The true spans. ``ids`` counts, at each token, the spans that also hold the one before."""

    # The spans that start at each token, as (length - 1) * n_labels + label, with probabilities.
    spans: Bags
    n_labels: int
    max_length: int

    def could_start(self, tagset: TagSet) -> np.ndarray:
        return self.ids == 0

    def in_batch(self, tokens: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> Arrays:
        """Give every true span, and a sample of the others, weighted to stand for them all.

        ``tokens`` indexes the tokens that fill the true cells of the (rows, width) ``mask``.
        """
        positions = np.flatnonzero(mask)
        goes_on = np.append(np.diff(positions) == 1, False) & ((positions + 1) % mask.shape[1] > 0)
        sentence_ends = np.flatnonzero(~goes_on)
        # How many tokens follow each one in its sentence.
        room = sentence_ends.repeat(np.diff(sentence_ends, prepend=-1)) - np.arange(len(tokens))

        true = self.spans[tokens]
        firsts = np.arange(len(tokens)).repeat(true.sizes)
        extents, labels = np.divmod(true.ids, self.n_labels)  # an extent is a length less one
        fits = extents <= room[firsts]  # a soft span may cross a cut in a long sentence
        firsts, extents, labels = firsts[fits], extents[fits], labels[fits]
        probabilities = true.weights[fits]

        rates = self._sampling_rates(firsts, extents, room)
        is_drawn = rng.random(rates.shape, np.float32) < rates
        drawn, drawn_extents = np.nonzero(is_drawn)
        targets = np.zeros((len(drawn), self.n_labels), np.float32)
        rows = is_drawn.cumsum().reshape(rates.shape) - 1
        targets[rows[firsts, extents], labels] = probabilities

        edges = np.zeros((len(tokens), 3, self.n_labels), np.float32)  # first, last, inside
        np.add.at(edges[:, 0], (firsts, labels), probabilities)
        np.add.at(edges[:, 1], (firsts + extents, labels), probabilities)
        edges[:, 2] = (edges[:, 0] - edges[:, 1]).cumsum(axis=0) + edges[:, 1]
        return span_inputs(positions[drawn], positions[drawn] + drawn_extents) | {
            "targets": targets,
            "span_weights": 1 / rates[is_drawn],
            "token_targets": spread(edges.reshape(len(tokens), -1).clip(0, 1), mask),
        }

    def _sampling_rates(
        self, firsts: np.ndarray, extents: np.ndarray, room: np.ndarray
    ) -> np.ndarray:
        """Give (n_tokens, n_extents) probabilities that each span is drawn into the batch."""
        every_extent = np.arange(min(self.max_length, room.max() + 1))
        as_first, as_last = np.ones((2, len(room) + len(every_extent)), np.float32)
        as_first[firsts] = as_last[firsts + extents] = _NEAR_MISS
        by_last = np.lib.stride_tricks.sliding_window_view(as_last, len(every_extent))
        rates = as_first[: len(room), None] * by_last[: len(room)]
        rates = np.minimum(rates / (every_extent + 1).astype(np.float32), 1)
        rates[every_extent > room[:, None]] = 0
        rates[firsts, extents] = 1
        return rates


@dataclass(frozen=True)
class SpanHead(TaggerHead):
    """Scores each label of each span.

    A token is scored as a span's first, last and inner token. A span's score is the sum of those,
    and of a small network that sees both ends together.
    """

    # With no transitions to join the tokens of a long span, a recurrence does that.
    architecture = "recurrent"
    changed_defaults: ClassVar[State] = {
        "hidden_layer_sizes": (128,),
        "n_epochs": 9,
        "word_dropout": 0.05,
    }
    tagset_type = SpanLabels

    tagset: SpanLabels
    max_length: int
    n_span_units: int

    @classmethod
    def restore(cls, description: State, tagset: TagSet) -> Self:
        assert isinstance(tagset, SpanLabels)
        longest = min(max(tagset.lengths, default=1), _LONGEST_BY_DEFAULT)
        max_length = int(or_automatic(description["max_length"], longest))
        return cls(tagset, max_length, description.get("n_span_units", _SPAN_UNITS))

    def forward(self, ops: Operations[Value], hidden: Value, dropout: Dropout) -> Value:
        return self.span_scores(ops, *self._by_token(ops, hidden, dropout))

    def before_decoding(self, ops: Operations[Value], hidden: Value, dropout: Dropout) -> Value:
        """Give each token's values, from which the decoder scores the spans that it chooses."""
        return ops.concatenate(*self._by_token(ops, hidden, dropout))

    def _by_token(self, ops: Operations[Value], hidden: Value, dropout: Dropout) -> list[Value]:
        hidden = ops.dropout(hidden, dropout)
        return [
            ops.dense("edges", hidden, 3 * len(self.tagset.tags), is_output=True),
            ops.dense("span_parts", hidden, 3 * self.n_span_units),
        ]

    def span_scores(self, ops: Operations[Value], edges: Value, parts: Value) -> Value:
        """Give (n_spans, n_labels) scores from each token's edge scores and span units."""
        table = Table("length_table", _N_LENGTHS, self.n_span_units)
        units = ops.add(ops.over_spans(parts), ops.lookup(table, Ids(_SPAN_LENGTHS, ())))
        units = ops.activate(units, "relu")
        scores = ops.dense("scores", units, len(self.tagset.tags), is_output=True)
        return ops.add(scores, ops.over_spans(edges))

    def check_learnable(self) -> None:
        self.tagset.check_learnable(self.max_length)

    def targets(self, y: Sequence[Any], offsets: np.ndarray, is_partial: bool) -> TagTargets:
        """Index the spans of ``y`` by their first token, leaving out those over ``max_length``."""
        label_ids = {label: index for index, label in enumerate(self.tagset.tags)}
        rows = []
        n_going_on = np.zeros(offsets[-1] + 1, int)
        for spans, shift in zip(y, offsets.tolist(), strict=False):
            is_soft = isinstance(spans, SoftSpans)
            scored = spans.probabilities if is_soft else dict.fromkeys(spans, 1.0)
            for (start, end, label), probability in scored.items():
                if end - start <= self.max_length and label in label_ids:
                    span_id = (end - start - 1) * len(label_ids) + label_ids[label]
                    rows.append((shift + start, span_id, probability))
            for start, end, _ in spans:
                n_going_on[shift + start + 1] += 1
                n_going_on[shift + end] -= 1
        starts, ids, weights = np.array(sorted(rows)).reshape(-1, 3).T
        bounds = np.searchsorted(starts, np.arange(offsets[-1] + 1))
        return SpanTargets(
            n_going_on.cumsum()[:-1],
            spans=Bags(bounds, ids.astype(int), weights.astype(np.float32)),
            n_labels=len(label_ids),
            max_length=self.max_length,
        )

    def loss(self, losses: Losses[Loss]) -> Loss:
        return losses.spans("edges")

    def description(self) -> State:
        sizes = {"max_length": self.max_length, "n_span_units": self.n_span_units}
        return sizes | {"overlaps": self.tagset.overlaps}
