"""Sums over all paths, for sentences laid end to end as in ``decoding``."""

from functools import cached_property

import numpy as np

from .decoding import FORBIDDEN, Chain
from .jit import kernel

# A legal tag or transition counts as at most this far below the best, so no product underflows.
_RANGE = 150.0
_NEGLIGIBLE = 1e-9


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


@kernel
def _sweep(
    odds: np.ndarray, offsets: np.ndarray, transitions: np.ndarray, step: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give the odds of all paths into each tag from one side, and each token's divisor."""
    n_tags, ranges = len(transitions), _legal_ranges(transitions)
    incoming, totals = np.zeros(odds.shape), np.zeros(len(odds))
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        first, last = (first, last) if step > 0 else (last, first)
        incoming[first] = 1
        for token in range(first, last + step, step):
            for tag in range(n_tags):
                totals[token] += incoming[token, tag] * odds[token, tag]
            if token == last or totals[token] == 0:
                break
            following, scale = np.uint64(token + step), 1 / totals[token]
            for tag in range(n_tags):
                share = incoming[token, tag] * odds[token, tag] * scale
                for other in range(ranges[tag, 0], ranges[tag, 1]):
                    incoming[following, other] += share * transitions[tag, other]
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
                by_tag[token, tag] = chance = before * backward[token, tag] * scale
                # The transitions out of a tag are together as likely as the tag.
                if token + 1 < offsets[sentence + 1] and chance > _NEGLIGIBLE * weights[token]:
                    share = before / so_far
                    for other in range(ranges[tag, 0], ranges[tag, 1]):
                        by_transition[tag, other] += share * onward[other]
            for tag in range(n_tags):
                onward[tag] = odds[token, tag] * backward[token, tag] * scale
    return by_tag, by_transition * transitions


def _odds(scores: np.ndarray, top: np.ndarray, temperature: float) -> np.ndarray:
    behind = np.subtract(scores, top, dtype=float)
    behind /= temperature
    odds = np.exp(np.maximum(behind, -_RANGE, out=behind), out=behind)
    odds *= scores > FORBIDDEN / 2
    return odds


class Lattice:
    """The distribution over paths, with all scores divided by ``temperature``."""

    def __init__(
        self, scores: np.ndarray, offsets: np.ndarray, chain: Chain, temperature: float = 1.0
    ) -> None:
        self._has_tokens = offsets[1:] > offsets[:-1]
        self._bounds = bounds = np.append(offsets[:-1][self._has_tokens], offsets[-1])
        scores = scores.copy()
        scores[bounds[:-1]] += chain.start
        scores[bounds[1:] - 1] += chain.end
        tops, best_transition = scores.max(axis=1), chain.transitions.max()
        self._odds = _odds(scores, tops[:, None], temperature)
        self._transitions = _odds(chain.transitions, best_transition, temperature)
        self._forward, self._totals = _sweep(self._odds, bounds, self._transitions, 1)
        entering = np.full(len(tops), best_transition, float)
        entering[bounds[:-1]] = 0
        # The odds are relative to the best tag and transition; the partition adds those back.
        self._taken_out = (tops + entering) / temperature

    @cached_property
    def _backward(self) -> tuple[np.ndarray, np.ndarray]:
        return _sweep(self._odds, self._bounds, self._transitions.T.copy(), -1)

    def by_sentence(self, terms: np.ndarray) -> np.ndarray:
        sums = np.zeros(len(self._has_tokens))
        sums[self._has_tokens] = np.add.reduceat(terms, self._bounds[:-1])
        return sums

    def log_partition(self) -> np.ndarray:
        """Give each sentence's logadd of all path scores, which is ``-inf`` if it has no path."""
        with np.errstate(divide="ignore"):
            return self.by_sentence(np.log(self._totals) + self._taken_out)

    def marginals(self) -> np.ndarray:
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

        Paths are a Markov chain: it is the first tag's marginal times each next tag's chance.
        """
        backward, totals = self._backward
        chosen = np.arange(len(path)), path
        onward = self._odds[chosen] * backward[chosen]
        steps = np.ones(len(path))
        steps[1:] = self._transitions[path[:-1], path[1:]] * onward[1:] / totals[1:]
        steps[1:] /= backward[chosen][:-1]
        steps[self._bounds[:-1]] = 1
        so_far = np.log(steps).cumsum()
        everything = (self._forward[starts] * self._odds[starts] * backward[starts]).sum(axis=1)
        first = np.log(self._forward[starts, path[starts]] * onward[starts] / everything)
        return np.minimum(first + so_far[ends - 1] - so_far[starts], 0)

    def log_path_probabilities(self, path: np.ndarray) -> np.ndarray:
        logs = np.zeros(len(self._has_tokens))
        bounds = self._bounds[:-1], self._bounds[1:]
        logs[self._has_tokens] = self.log_run_probabilities(path, *bounds)
        return logs
