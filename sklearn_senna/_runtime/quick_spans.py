"""Spans and their probabilities in one kernel, in float32, for a chain of few tags.

It repeats ``lattice`` and ``likely_spans`` a sentence at a time, so that its arrays stay in the
processor's cache, and gives up where float32 would not do. Tests hold the two equal. The tags are
B, I, E and S for each label in turn, and then O. "Odds" are as in ``lattice``.
"""

import numpy as np

from .jit import kernel
from .lanes import (
    LANES,
    add,
    exponential,
    filled,
    larger,
    largest,
    load,
    multiply_add,
    spread,
    store,
)
from .lattice import ChainOdds

_BEGIN, _INSIDE, _END, _SINGLE = range(4)
_MOST_TAGS = 64  # with more, the lattice's sparse transitions are quicker
# Smaller odds are taken for zero. That is safe while each token's paths keep the least total.
_LEAST_LOG_ODDS, _LEAST_TOTAL = -60.0, 1e-9
_NO_PATH = np.empty(0, np.intp)


@kernel
def _fill_odds(scores: np.ndarray, edges: np.ndarray, scale: float, odds: np.ndarray) -> None:
    """Write one sentence's odds. ``edges`` has the scores of starting, and those of ending."""
    n_tags, width = scores.shape[1], odds.shape[1]
    zero, least = filled(np.float32(0)), filled(np.float32(_LEAST_LOG_ODDS))
    for token in range(len(scores)):
        tops = filled(np.float32(-3e38))
        for tag in range(0, width, LANES):
            row = load(scores, token * n_tags + tag, n_tags - tag)
            if token == 0:
                row = add(row, load(edges, tag, n_tags - tag))
            if token == len(scores) - 1:
                row = add(row, load(edges, n_tags + tag, n_tags - tag))
            store(odds, token * width + tag, LANES, row)
            tops = larger(tops, row)
        behind = filled(-largest(tops))
        for cell in range(token * width, (token + 1) * width, LANES):
            gaps = multiply_add(add(load(odds, cell, LANES), behind), filled(scale), zero)
            store(odds, cell, LANES, exponential(gaps, least))


@kernel
def _sweep(
    odds: np.ndarray, moves: np.ndarray, step: int, incoming: np.ndarray, totals: np.ndarray
) -> bool:
    """Sum the paths into each tag, forwards (``step`` 1) or backwards. Tell if that was safe."""
    width = odds.shape[1]
    token, last = (0, len(odds) - 1) if step > 0 else (len(odds) - 1, 0)
    shares = np.empty(width, np.float32)
    for tag in range(width):
        incoming[token, tag] = 1
    while True:
        total = np.float32(0)
        for tag in range(width):
            shares[tag] = incoming[token, tag] * odds[token, tag]
            total += shares[tag]
        totals[token] = total
        if total < _LEAST_TOTAL or token == last:
            return bool(total >= _LEAST_TOTAL)
        token, scale, zero = token + step, filled(np.float32(1) / total), filled(np.float32(0))
        for tag in range(0, width, LANES):
            into = zero
            for source in range(len(moves)):
                onward = load(moves, source * width + tag, LANES)
                into = multiply_add(spread(shares, source), onward, into)
            store(incoming, token * width + tag, LANES, multiply_add(into, scale, zero))


@kernel
def _find(
    scores: np.ndarray,
    offsets: np.ndarray,
    edges: np.ndarray,
    moves: np.ndarray,
    scale: float,
    path: np.ndarray,
    least: float,
    spans: np.ndarray,
    probabilities: np.ndarray,
) -> int:
    """Write the start, end and last tag of each span that reaches ``least``, and count them.

    With a ``path``, only its spans are tried. Give -1 on giving up.
    """
    outside, longest, n_found = scores.shape[1] - 1, 0, 0
    for sentence in range(len(offsets) - 1):
        longest = max(longest, offsets[sentence + 1] - offsets[sentence])
    room = np.zeros((3, longest, moves.shape[2]), np.float32)
    forward, backward, totals = room[1], room[2], np.empty(longest, np.float32)
    for sentence in range(len(offsets) - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        may_have_spans = len(path) == 0 and first < stop
        for token in range(first, min(stop, len(path))):
            may_have_spans |= path[token] != outside
        if not may_have_spans:
            continue
        odds = room[0][: stop - first]
        _fill_odds(scores[first:stop], edges, scale, odds)
        for side in range(2):  # the backward sweep's totals stay
            if not _sweep(odds, moves[side], 1 - 2 * side, room[1 + side], totals):
                return -1
        for start in range(len(odds)):
            if len(path) and path[first + start] == outside:
                continue
            everything = np.float32(0)
            for tag in range(odds.shape[1]):
                everything += forward[start, tag] * odds[start, tag] * backward[start, tag]
            if everything < _LEAST_TOTAL**2:
                return -1
            for opening in range(outside):
                is_opening = opening % 4 == _BEGIN or opening % 4 == _SINGLE
                if not is_opening or (len(path) and path[first + start] != opening):
                    continue
                # The odds of the span so far. Times ``backward``, they are its probability.
                so_far = np.float64(forward[start, opening] * odds[start, opening]) / everything
                tag, token, begin = opening, start, opening // 4 * 4
                while so_far * backward[token, tag] >= least:
                    closing, closed = tag, so_far
                    if tag % 4 != _SINGLE:
                        if token + 1 == len(odds):
                            break
                        token, closing, inside = token + 1, begin + _END, begin + _INSIDE
                        closed *= moves[0, tag, closing] * odds[token, closing] / totals[token]
                        so_far *= moves[0, tag, inside] * odds[token, inside] / totals[token]
                        tag = inside
                    probability = closed * backward[token, closing]
                    is_on_path = len(path) > 0 and path[first + token] == closing
                    if is_on_path or (len(path) == 0 and probability >= least):
                        if n_found == len(probabilities):
                            return -1
                        spans[0, n_found], spans[1, n_found] = first + start, first + token + 1
                        spans[2, n_found], probabilities[n_found] = closing, min(probability, 1.0)
                        n_found += 1
                    if is_on_path or closing % 4 == _SINGLE:
                        break
    return n_found


class QuickSpans:
    """Finds spans under one chain at one temperature."""

    def __init__(self, odds: ChainOdds) -> None:
        self.odds, n_tags = odds, len(odds.transitions)
        self._is_of_use = n_tags <= _MOST_TAGS and n_tags % 4 == 1
        kept = odds.transitions * (odds.transitions > np.exp(_LEAST_LOG_ODDS))
        both_ways = np.stack([kept, kept.T]) if self._is_of_use else np.zeros((2, 1, 1))
        self._moves = np.pad(both_ways, [(0, 0), (0, 0), (0, -n_tags % LANES)]).astype(np.float32)
        self._edges = np.stack([odds.chain.start, odds.chain.end]).astype(np.float32)

    def __call__(
        self, scores: np.ndarray, offsets: np.ndarray, path: np.ndarray | None, least: float
    ) -> tuple[np.ndarray, ...] | None:
        """Give the starts, ends, last tags and probabilities, or None where the lattice must."""
        if not self._is_of_use or scores.dtype != np.float32 or not scores.flags.c_contiguous:
            return None
        path = _NO_PATH if path is None else path.astype(np.intp, copy=False)
        spans, probabilities = np.empty((3, 2 * len(scores)), np.intp), np.empty(2 * len(scores))
        chain = self._edges, self._moves, 1 / self.odds.temperature
        n_found = _find(scores, offsets, *chain, path, least, spans, probabilities)
        return None if n_found < 0 else (*spans[:, :n_found], probabilities[:n_found])
