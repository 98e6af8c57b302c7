"""Probabilities of tags, spans and paths, by the forward-backward algorithm.

``scores`` is (n_tokens, n_tags) and sentence ``i`` is ``offsets[i]:offsets[i + 1]``. A chain holds
the scores of transitions. The sums are over "odds": exponentials of scores, relative to the best
one so that they cannot overflow.
"""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .decoding import FORBIDDEN, Chain
from .jit import kernel

# A legal tag or transition counts as at most this far below the best, so no product underflows.
_RANGE = 150.0
_NEGLIGIBLE = 1e-9
_IMPOSSIBLE = -1e4  # log odds whose exponential is 0; kernels know no infinity
_LARGE_BLOCK = 2**16


@kernel
def _legal_ranges(transitions: np.ndarray) -> np.ndarray:
    """Give each row the range outside which it is zero."""
    ranges = np.zeros((len(transitions), 2), np.uint64)
    for tag in range(len(transitions)):
        for other in range(len(transitions)):
            if transitions[tag, other] > 0:
                if ranges[tag, 1] == 0:
                    ranges[tag, 0] = other
                ranges[tag, 1] = other + 1
    return ranges


class _Moves(NamedTuple):
    """The odds of the legal transitions, in two parts.

    Among span tags, any that closes a span leads to any that opens one: that is the dense block.
    The others lead to two tags each, and are listed.
    """

    block_sources: np.ndarray
    block_targets: np.ndarray
    block: np.ndarray  # (n_targets, n_sources)
    sources: np.ndarray
    targets: np.ndarray
    odds: np.ndarray

    @classmethod
    def of(cls, transitions: np.ndarray) -> Self:
        """Split a matrix of odds, in which 0 marks an illegal transition."""
        is_legal = transitions > 0
        has_many = is_legal.sum(axis=1) > 2
        rows, columns = np.flatnonzero(has_many), np.flatnonzero(is_legal[has_many].any(axis=0))
        block = np.ascontiguousarray(transitions[rows][:, columns].T)
        # Reading a large block takes longer than the sums do.
        if block.size > _LARGE_BLOCK and block[block > 0].min() > 1e-30:
            block = block.astype(np.float32)
        sources, targets = np.nonzero(is_legal & ~has_many[:, None])
        # With unsigned indices, Numba need not look out for negative ones.
        tags = [each.astype(np.uint32) for each in (rows, columns, sources, targets)]
        return cls(tags[0], tags[1], block, tags[2], tags[3], transitions[sources, targets])


@kernel
def _sum_paths(
    odds: np.ndarray,
    offsets: np.ndarray,
    moves: _Moves,
    step: int,
    incoming: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Fill ``incoming`` and ``totals`` for ``_sweep``, forwards (``step`` 1) or backwards (-1)."""
    block_sources, block_targets, block, sources, targets, listed = moves
    n_tags = odds.shape[1]
    shares, into_block = np.empty(n_tags), np.empty(len(block_sources))
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        first, last = (first, last) if step > 0 else (last, first)
        for tag in range(n_tags):
            incoming[first, tag] = 1
        for position in range(first, last + step, step):
            token, following, total = np.uint64(position), np.uint64(position + step), 0.0
            for tag in range(n_tags):
                shares[tag] = incoming[token, tag] * odds[token, tag]
                total += shares[tag]
            totals[token] = total
            if position == last or total == 0:
                break
            scale = 1 / total
            for row in range(len(block_sources)):
                into_block[row] = shares[block_sources[row]] * scale
            for column in range(len(block_targets)):
                total = 0.0
                for row in range(len(block_sources)):
                    total += into_block[row] * block[column, row]
                incoming[following, block_targets[column]] = total
            for move in range(len(listed)):
                incoming[following, targets[move]] += shares[sources[move]] * scale * listed[move]


def _sweep(
    odds: np.ndarray, offsets: np.ndarray, moves: _Moves, step: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give the odds of all paths into each tag from one side, and each token's divisor."""
    incoming, totals = np.zeros(odds.shape), np.zeros(len(odds))
    _sum_paths(odds, offsets, moves, step, incoming, totals)
    return incoming, totals


@kernel
def _count(
    odds: np.ndarray,
    offsets: np.ndarray,
    transitions: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Give the weighted marginals of each token's tags, and their sum for each transition."""
    n_tags, ranges = len(transitions), _legal_ranges(transitions)
    by_tag, by_transition = np.empty(odds.shape, np.float32), np.zeros(transitions.shape)
    onward = np.empty(n_tags)
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence + 1] - 1, offsets[sentence] - 1, -1):
            everything = so_far = 0.0
            for tag in range(n_tags):
                so_far += forward[token, tag] * odds[token, tag]
                everything += forward[token, tag] * odds[token, tag] * backward[token, tag]
            scale = weights[token] / everything
            for tag in range(n_tags):
                before = forward[token, tag] * odds[token, tag]
                by_tag[token, tag] = marginal = before * backward[token, tag] * scale
                # The transitions out of a tag are together as likely as the tag.
                if token + 1 < offsets[sentence + 1] and marginal > _NEGLIGIBLE * weights[token]:
                    share = before / so_far
                    for other in range(ranges[tag, 0], ranges[tag, 1]):
                        by_transition[tag, other] += share * onward[other]
            for tag in range(n_tags):
                onward[tag] = odds[token, tag] * backward[token, tag] * scale
    return by_tag, by_transition * transitions


@kernel
def _behind_best(
    scores: np.ndarray, offsets: np.ndarray, start: np.ndarray, end: np.ndarray, temperature: float
) -> tuple[np.ndarray, np.ndarray]:
    """Give the log odds of each tag against its token's best, and each token's best score."""
    n_tags, scale = scores.shape[1], 1 / temperature
    behind, tops = np.empty(scores.shape), np.empty(len(scores))
    row = np.empty(n_tags, np.float32)
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        for position in range(first, last + 1):
            token, top = np.uint64(position), np.float32(4) * FORBIDDEN
            is_first, is_last = np.float32(position == first), np.float32(position == last)
            for tag in range(n_tags):
                row[tag] = scores[token, tag] + is_first * start[tag] + is_last * end[tag]
                top = row[tag] if row[tag] > top else top
            tops[token] = top
            for tag in range(n_tags):
                gap = max((np.float64(row[tag]) - top) * scale, -_RANGE)
                behind[token, tag] = gap if row[tag] > FORBIDDEN / 2 else _IMPOSSIBLE
    return behind, tops


class ChainOdds:
    """The odds of a chain's transitions, with all scores divided by ``temperature``."""

    def __init__(self, chain: Chain, temperature: float = 1.0) -> None:
        self.chain = chain
        self.temperature = float(temperature)
        self.best = float(chain.transitions.max())
        behind = np.subtract(chain.transitions, self.best, dtype=float) / temperature
        self.transitions = np.exp(np.maximum(behind, -_RANGE)) * (chain.transitions > FORBIDDEN / 2)
        self.forward = _Moves.of(self.transitions)
        self.backward = _Moves.of(self.transitions.T)


class Lattice:
    """The probability distribution over the tag paths of some sentences."""

    def __init__(self, scores: np.ndarray, offsets: np.ndarray, chain: Chain | ChainOdds) -> None:
        self._chain = odds = chain if isinstance(chain, ChainOdds) else ChainOdds(chain)
        self._has_tokens = offsets[1:] > offsets[:-1]
        self._bounds = bounds = np.append(offsets[:-1][self._has_tokens], offsets[-1])
        behind, self._tops = _behind_best(
            np.ascontiguousarray(scores), bounds, odds.chain.start, odds.chain.end, odds.temperature
        )
        self._odds = np.exp(behind, out=behind)
        self._transitions = odds.transitions
        self._forward, self._totals = _sweep(self._odds, bounds, odds.forward, 1)

    @cached_property
    def _backward(self) -> tuple[np.ndarray, np.ndarray]:
        return _sweep(self._odds, self._bounds, self._chain.backward, -1)

    def by_sentence(self, terms: np.ndarray) -> np.ndarray:
        """Sum (n_tokens,) ``terms`` over each sentence."""
        sums = np.zeros(len(self._has_tokens))
        sums[self._has_tokens] = np.add.reduceat(terms, self._bounds[:-1])
        return sums

    def log_partition(self) -> np.ndarray:
        """Give each sentence's log-sum-exp of all path scores, or ``-inf`` if it has no path."""
        entering = np.full(len(self._tops), self._chain.best)
        entering[self._bounds[:-1]] = 0
        # The odds are relative to the best tag and transition, which are added back here.
        taken_out = (self._tops + entering) / self._chain.temperature
        with np.errstate(divide="ignore"):
            return self.by_sentence(np.log(self._totals) + taken_out)

    def marginals(self) -> np.ndarray:
        """Give (n_tokens, n_tags): the probability that each token has each tag."""
        joint = self._forward * self._odds * self._backward[0]
        return joint / joint.sum(axis=1, keepdims=True)

    def expected_counts(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give each token's tag marginals, and the sum of its transition marginals, weighted."""
        sweeps = self._forward, self._backward[0]
        return _count(self._odds, self._bounds, self._transitions, *sweeps, weights)

    def log_run_probabilities(
        self, path: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        """Give the log probability that ``starts[i]:ends[i]`` has the tags of a legal ``path``.

        It is the first tag's marginal, times the probability of each next tag given the one before.
        """
        n_steps = ends - starts - 1
        runs = np.arange(len(starts)).repeat(n_steps)
        tokens = np.arange(len(runs)) + (ends - 1 - n_steps.cumsum())[runs]
        steps = np.log(self.next_tag_probabilities(tokens, path[tokens], path[tokens + 1]))
        joint = self._forward[starts] * self._odds[starts] * self._backward[0][starts]
        first = np.log(joint[np.arange(len(starts)), path[starts]] / joint.sum(axis=1))
        return np.minimum(first + np.bincount(runs, steps, len(starts)), 0)

    def next_tag_probabilities(
        self, tokens: np.ndarray, tags: np.ndarray, next_tags: np.ndarray
    ) -> np.ndarray:
        """Give the probability of ``next_tags`` after ``tokens``, given that they have ``tags``."""
        backward, totals = self._backward
        onward = self._odds[tokens + 1, next_tags] * backward[tokens + 1, next_tags]
        onward *= self._transitions[tags, next_tags] / totals[tokens + 1]
        return onward / backward[tokens, tags]

    def log_path_probabilities(self, path: np.ndarray) -> np.ndarray:
        """Give the log probability of each sentence's whole ``path``."""
        logs = np.zeros(len(self._has_tokens))
        bounds = self._bounds[:-1], self._bounds[1:]
        logs[self._has_tokens] = self.log_run_probabilities(path, *bounds)
        return logs
