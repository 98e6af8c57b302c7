"""The best few paths of one sentence."""

import heapq
from itertools import count

import numpy as np

from .decoding import FORBIDDEN, Chain
from .jit import kernel


@kernel
def _trace_back(best: np.ndarray, into: np.ndarray, path: np.ndarray, position: int) -> None:
    """Fill ``path`` before ``position`` with the best way to the tag that it has there."""
    for token in range(position - 1, -1, -1):
        path[token] = (best[token] + into[path[token + 1]]).argmax()


def best_paths(best: np.ndarray, chain: Chain, n: int) -> list[tuple[np.ndarray, float]]:
    """Give up to ``n`` legal paths, best first, each with how far it scores below the first.

    ``best`` is (n_tokens, n_tags): Viterbi's score of the best path into each tag. Each later path
    is a "detour" from one found before: it keeps that path after some token, changes the tag
    there, and takes the best way to the new tag. So each path that is found queues its cheapest
    detours, at the tokens before the detour that made it.
    """
    into, order = np.vstack([chain.transitions.T, chain.end]).astype(float), count()
    length, n_tags = best.shape
    # Each detour: how far behind it scores, a tie-breaker, the path it leaves, where, and by what.
    waiting: list[tuple[float, int, np.ndarray, int, int]] = [
        (0.0, next(order), np.full(length + 1, n_tags), length, n_tags)
    ]
    found: list[tuple[np.ndarray, float]] = []
    while waiting and len(found) < n:
        behind, _, parent, position, tag = heapq.heappop(waiting)
        path = parent.copy()
        path[position] = tag
        _trace_back(best, into, path, position)
        found.append((path[:-1], behind))
        options = best[:position] + into[path[1 : position + 1]]
        costs = options.max(axis=1, keepdims=True) - options
        costs[np.arange(position), path[:position]] = np.inf
        cheapest = np.argpartition(costs, n, None)[:n] if costs.size > n else range(costs.size)
        for cell in cheapest:
            if (cost := costs.item(cell)) < -FORBIDDEN / 2:
                token, tag = divmod(int(cell), n_tags)
                heapq.heappush(waiting, (behind + cost, next(order), path, token, tag))
    return found
