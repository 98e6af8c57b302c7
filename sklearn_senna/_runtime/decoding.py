"""Viterbi decoding: the best tag paths of sentences laid end to end.

``scores`` is (n_tokens, n_tags) and sentence ``i`` is ``offsets[i]:offsets[i + 1]``. The kernels
work on ``LANES`` floats at a time, and ``load`` and ``store`` index an array as if it were flat.
"""

from typing import NamedTuple, Self

import numpy as np

from .._encoding.tagset import LegalTransitions
from .jit import inlined_kernel, kernel
from .lanes import LANES, add, filled, larger, largest, load, place_of, spread, store

# The score of a forbidden tag or transition. Finite, as kernels assume, and so are sums of it.
FORBIDDEN = np.float32(-1e30)


class Chain(NamedTuple):
    """The scores of transitions: from tag to tag, into a sentence and out of it."""

    transitions: np.ndarray
    start: np.ndarray
    end: np.ndarray

    @classmethod
    def among(
        cls,
        legal: LegalTransitions,
        transitions: np.ndarray | float = 0.0,
        start: np.ndarray | float = 0.0,
    ) -> Self:
        """Give these scores where ``legal`` allows them, and ``FORBIDDEN`` elsewhere."""
        return cls(
            np.where(legal.between, np.float32(transitions), FORBIDDEN),
            np.where(legal.starts, np.float32(start), FORBIDDEN),
            np.where(legal.ends, np.float32(0), FORBIDDEN),
        )


# With no more tags than this, trying every transition is quicker than choosing which to try.
_FEW_TAGS = 3 * LANES


@kernel
def _pruning_bounds(transitions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each tag the range that holds its legal successors, and its worst and best transition.

    Take two tags with the same successors. If one with its best transition still trails the other
    with its worst, it is on no best path, and Viterbi can skip it. Most tags have the successors
    of the last tag. The others get bounds so wide that they neither skip nor are skipped.
    """
    n_tags = len(transitions)
    successors = np.zeros((n_tags, 2), np.int64)
    worst, best = np.full(n_tags, -FORBIDDEN), np.full(n_tags, FORBIDDEN)
    for tag in range(n_tags):
        is_like_last = True
        for following in range(n_tags):
            score = transitions[tag, following]
            is_like_last &= (score > FORBIDDEN) == (transitions[-1, following] > FORBIDDEN)
            if score > FORBIDDEN:
                if successors[tag, 1] == 0:
                    successors[tag, 0] = following
                successors[tag, 1] = following + 1
                worst[tag], best[tag] = min(worst[tag], score), max(best[tag], score)
        if not is_like_last or successors[tag, 1] == 0:
            worst[tag], best[tag] = 2 * FORBIDDEN, -2 * FORBIDDEN
    return successors, worst, best


@inlined_kernel
def _best_sum(a: np.ndarray, a_row: int, b: np.ndarray, b_row: int) -> int:
    """Give the first column at which the sum of a row of ``a`` and a row of ``b`` is largest."""
    n_tags, top, best = a.shape[1], np.float32(4) * FORBIDDEN, 0
    for tag in range(0, n_tags, LANES):
        n_left = n_tags - tag
        sums = add(load(a, a_row * n_tags + tag, n_left), load(b, b_row * n_tags + tag, n_left))
        most = largest(sums)
        if most > top:
            best, top = tag + place_of(filled(most), sums), most
    return min(best, n_tags - 1)


@inlined_kernel
def _add_start(scores: np.ndarray, offsets: np.ndarray, start: np.ndarray) -> None:
    for sentence in range(len(offsets) - 1):
        if offsets[sentence] < offsets[sentence + 1]:
            for tag in range(len(start)):
                scores[offsets[sentence], tag] += start[tag]


@kernel
def _forward_over_few(
    scores: np.ndarray, offsets: np.ndarray, transitions: np.ndarray, start: np.ndarray
) -> None:
    """Run Viterbi's forward pass in place, trying every transition, a vector at a time."""
    _add_start(scores, offsets, start)
    n_tags = len(transitions)
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence] + 1, offsets[sentence + 1]):
            before, tops = (token - 1) * n_tags, filled(FORBIDDEN)
            for tag in range(0, n_tags, LANES):
                tops = larger(tops, load(scores, before + tag, n_tags - tag))
            # Relative to the best, so that a long sentence loses no precision.
            behind = filled(-largest(tops))
            for tag in range(0, n_tags, LANES):
                n_left, cell = n_tags - tag, token * n_tags + tag
                incoming = filled(FORBIDDEN)
                for previous in range(n_tags):
                    onward = load(transitions, previous * n_tags + tag, n_left)
                    incoming = larger(incoming, add(spread(scores, before + previous), onward))
                store(scores, cell, n_left, add(add(incoming, behind), load(scores, cell, n_left)))


@kernel
def _forward_over_many(
    scores: np.ndarray, offsets: np.ndarray, transitions: np.ndarray, start: np.ndarray
) -> None:
    """Run Viterbi's forward pass in place, skipping tags that ``_pruning_bounds`` rules out."""
    _add_start(scores, offsets, start)
    n_tags = len(transitions)
    incoming = np.empty(n_tags, np.float32)
    successors, worst, best_case = _pruning_bounds(transitions)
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
                behind = before[previous] - top
                low, high = successors[previous]
                onward, into = transitions[previous, low:high], incoming[low:high]
                for tag in range(len(onward)):
                    into[tag] = max(into[tag], behind + onward[tag])
            for tag in range(n_tags):
                scores[token, tag] += incoming[tag]


def viterbi(
    scores: np.ndarray,
    offsets: np.ndarray,
    transitions: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    class_after: np.ndarray,
) -> np.ndarray:
    """Give each token's class on the best path, overwriting ``scores``.

    ``class_after[previous tag, tag]`` is the class to write; its last row is for a first token.
    ``scores`` become those of the best paths into each tag, up to a constant for each token.
    """
    # Chosen here, so that only the kernel which a tagger needs is ever compiled.
    forward = _forward_over_few if len(start) <= _FEW_TAGS else _forward_over_many
    forward(scores, offsets, transitions, start)
    classes = np.empty(len(scores), np.intp)  # NumPy would convert any other to index with it
    _trace_back(scores, offsets, transitions, end, class_after, classes)
    return classes


@kernel
def _trace_back(
    scores: np.ndarray,
    offsets: np.ndarray,
    transitions: np.ndarray,
    end: np.ndarray,
    class_after: np.ndarray,
    classes: np.ndarray,
) -> None:
    """Follow each sentence's best path from its end, and write the tags' ``classes``."""
    n_tags = len(end)
    # Row k has the transitions into tag k, and the last row those out of the sentence. A row is
    # filled when it is first needed.
    links, is_filled = np.empty((n_tags + 1, n_tags), np.float32), np.empty(n_tags + 1, np.float32)
    for tag in range(n_tags + 1):
        is_filled[tag] = False
    for sentence in range(len(offsets) - 1):
        first, stop, following = offsets[sentence], offsets[sentence + 1], n_tags
        for token in range(stop - 1, first - 1, -1):
            if not is_filled[following]:
                for tag in range(n_tags):
                    is_end = following == n_tags
                    links[following, tag] = end[tag] if is_end else transitions[tag, following]
                is_filled[following] = True
            best = _best_sum(scores, token, links, following)
            if following < n_tags:
                classes[token + 1] = class_after[best, following]
            following = best
        if first < stop:
            classes[first] = class_after[n_tags, following]
