"""Best paths, for sentences laid end to end.

``scores`` is (n_tokens, n_tags) and sentence ``i`` is ``offsets[i]:offsets[i + 1]``.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from .jit import kernel
from .lanes import LANES, add, filled, larger, largest, load, place_of, spread, store

# What a forbidden tag or move scores. It is finite, as kernels assume, and so are sums of several.
FORBIDDEN = np.float32(-1e30)


class Chain(NamedTuple):
    """The scores of moves: from tag to tag, into a sentence and out of it."""

    transitions: np.ndarray
    start: np.ndarray
    end: np.ndarray

    @classmethod
    def among(cls, legal: Sequence[np.ndarray], transitions: Any = 0, start: Any = 0) -> Self:
        """Forbid what ``legal``, which has flags for each of the three, does not allow."""
        moves = zip(legal, (transitions, start, 0), strict=True)
        return cls(*(np.where(flags, np.float32(score), FORBIDDEN) for flags, score in moves))


# With no more tags than this, trying every move is quicker than choosing which to try.
_FEW_TAGS = 3 * LANES


@kernel
def _survey(transitions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each tag the range that holds its legal successors, and its worst and best move.

    Most tags have the same successors as the last tag. Among those, one whose best move trails
    another's worst is on no best path. The rest get bounds that prove nothing.
    """
    n_tags = len(transitions)
    legal = np.zeros((n_tags, 2), np.int64)
    worst, best = np.full(n_tags, -FORBIDDEN), np.full(n_tags, FORBIDDEN)
    for tag in range(n_tags):
        is_usual = True
        for following in range(n_tags):
            move = transitions[tag, following]
            is_usual &= (move > FORBIDDEN) == (transitions[-1, following] > FORBIDDEN)
            if move > FORBIDDEN:
                legal[tag, 0] = legal[tag, 0] if legal[tag, 1] else following
                legal[tag, 1] = following + 1
                worst[tag], best[tag] = min(worst[tag], move), max(best[tag], move)
        if not (is_usual and legal[tag, 1]):
            worst[tag], best[tag] = 2 * FORBIDDEN, -2 * FORBIDDEN
    return legal, worst, best


@kernel(inline="always")
def _best_sum(a: np.ndarray, a_row: int, b: np.ndarray, b_row: int) -> int:
    """Give the first place of the largest sum of two rows."""
    n_tags, top, best = a.shape[1], np.float32(4) * FORBIDDEN, 0
    for tag in range(0, n_tags, LANES):
        left = n_tags - tag
        sums = add(load(a, a_row * n_tags + tag, left), load(b, b_row * n_tags + tag, left))
        most = largest(sums)
        best, top = (tag + place_of(filled(most), sums), most) if most > top else (best, top)
    return min(best, n_tags - 1)


@kernel
def _forward_over_few(scores: np.ndarray, offsets: np.ndarray, transitions: np.ndarray) -> None:
    n_tags = len(transitions)
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence] + 1, offsets[sentence + 1]):
            before, tops = (token - 1) * n_tags, filled(FORBIDDEN)
            for tag in range(0, n_tags, LANES):
                tops = larger(tops, load(scores, before + tag, n_tags - tag))
            # Relative to the best, so that a long sentence loses no precision.
            behind = filled(-largest(tops))
            for tag in range(0, n_tags, LANES):
                left, at = n_tags - tag, token * n_tags + tag
                incoming = filled(FORBIDDEN)
                for previous in range(n_tags):
                    moves = load(transitions, previous * n_tags + tag, left)
                    incoming = larger(incoming, add(spread(scores, before + previous), moves))
                store(scores, at, left, add(add(incoming, behind), load(scores, at, left)))


@kernel
def _forward_over_many(scores: np.ndarray, offsets: np.ndarray, transitions: np.ndarray) -> None:
    n_tags = len(transitions)
    incoming = np.empty(n_tags, np.float32)
    legal, worst, best_case = _survey(transitions)
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence] + 1, offsets[sentence + 1]):
            before, top, assured = scores[token - 1], FORBIDDEN, FORBIDDEN
            for tag in range(n_tags):
                top = max(top, before[tag])
                assured = max(assured, before[tag] + worst[tag])
                incoming[tag] = FORBIDDEN
            for previous in range(n_tags):
                if before[previous] + best_case[previous] < assured:
                    continue
                behind, (low, high) = before[previous] - top, legal[previous]
                moves, into = transitions[previous, low:high], incoming[low:high]
                for tag in range(len(moves)):
                    into[tag] = max(into[tag], behind + moves[tag])
            for tag in range(n_tags):
                scores[token, tag] += incoming[tag]


@kernel
def viterbi(
    scores: np.ndarray,
    offsets: np.ndarray,
    transitions: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    class_after: np.ndarray,
) -> np.ndarray:
    """Give the best path as ``class_after[previous tag, tag]``, overwriting ``scores``.

    They become the scores of the best paths into each tag, up to a constant for each token.
    """
    n_tags = len(start)
    for sentence in range(len(offsets) - 1):
        for tag in range(n_tags if offsets[sentence] < offsets[sentence + 1] else 0):
            scores[offsets[sentence], tag] += start[tag]
    if n_tags <= _FEW_TAGS:
        _forward_over_few(scores, offsets, transitions)
    else:
        _forward_over_many(scores, offsets, transitions)
    # Row k has the moves into tag k, and is filled when first needed; the last has those out.
    links, is_filled = np.empty((n_tags + 1, n_tags), np.float32), np.zeros(n_tags + 1, np.bool_)
    classes = np.empty(len(scores), np.intp)  # NumPy would convert any other to index with it
    for sentence in range(len(offsets) - 1):
        first, stop, following = offsets[sentence], offsets[sentence + 1], n_tags
        for token in range(stop - 1, first - 1, -1):
            for tag in range(0 if is_filled[following] else n_tags):
                links[following, tag] = (
                    transitions[tag, following] if following < n_tags else end[tag]
                )
            is_filled[following] = True
            best = _best_sum(scores, token, links, following)
            if following < n_tags:
                classes[token + 1] = class_after[best, following]
            following = best
        if first < stop:
            classes[first] = class_after[n_tags, following]
    return classes
