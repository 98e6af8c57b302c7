"""Best paths, for sentences laid end to end.

``scores`` is (n_tokens, n_tags) and sentence ``i`` is ``offsets[i]:offsets[i + 1]``.
"""

from typing import NamedTuple

import numpy as np

from .jit import kernel

# What a forbidden tag or move scores. It is finite, as kernels assume, and so are sums of several.
FORBIDDEN = np.float32(-1e30)


class Chain(NamedTuple):
    """The scores of moves: from tag to tag, into a sentence and out of it."""

    transitions: np.ndarray
    start: np.ndarray
    end: np.ndarray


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
    classes = np.empty(len(scores), np.int32)
    incoming = np.empty(n_tags, np.float32)
    legal, worst, best_case = _survey(transitions)
    for sentence in range(len(offsets) - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        if first == stop:
            continue
        for tag in range(n_tags):
            scores[first, tag] += start[tag]
        for token in range(first + 1, stop):
            before, top, assured = scores[token - 1], FORBIDDEN, FORBIDDEN
            for tag in range(n_tags):
                top = max(top, before[tag])
                assured = max(assured, before[tag] + worst[tag])
                incoming[tag] = FORBIDDEN
            for previous in range(n_tags):
                if before[previous] + best_case[previous] < assured:
                    continue
                # Relative to the best, so that a long sentence loses no precision.
                behind, (low, high) = before[previous] - top, legal[previous]
                moves, into = transitions[previous, low:high], incoming[low:high]
                for tag in range(len(moves)):
                    into[tag] = max(into[tag], behind + moves[tag])
            for tag in range(n_tags):
                scores[token, tag] += incoming[tag]
        following = -1
        for token in range(stop - 1, first - 1, -1):
            links = end if following < 0 else transitions[:, following]
            best, top = 0, scores[token, 0] + links[0]
            for tag in range(1, n_tags):
                if scores[token, tag] + links[tag] > top:
                    best, top = tag, scores[token, tag] + links[tag]
            if following >= 0:
                classes[token + 1] = class_after[best, following]
            following = best
        classes[first] = class_after[n_tags, following]
    return classes
