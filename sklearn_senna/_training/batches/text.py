"""Shuffled windows of running text, with the other words that each loss compares them to."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..._encoding.spool import Spool
from ..._encoding.text import END, UNKNOWN, sentence_numbers, windows
from ..._utils.types import Arrays
from . import Batch

# Turns (windows, weights) into a batch's arrays.
Finish = Callable[[np.ndarray, np.ndarray, np.random.Generator], Arrays]

# Windows are shuffled within this many blocks, drawn from all over the text: about a million words.
_BUFFER_BLOCKS = 64


@dataclass
class WindowBatches:
    """A language model's batches. Called with a pass's number, it always gives the same ones."""

    spool: Spool  # the text's word ids, in blocks in a temporary file
    steps: np.ndarray  # the position of each word of a window, relative to the predicted word
    keep_rates: np.ndarray  # how often each word is predicted where it occurs
    unknown_rates: np.ndarray  # how often it is shown as unknown
    sentence_weights: np.ndarray | None
    batch_size: int
    finish: Finish
    seed: int

    def __call__(self, number: int) -> Iterator[Batch]:
        rng = np.random.default_rng([self.seed, number])
        n_buffers = math.ceil(len(self.spool) / _BUFFER_BLOCKS)
        buffers = np.array_split(rng.permutation(len(self.spool)), n_buffers)
        for n_done, blocks in enumerate(buffers):
            ids, numbers = self._read(blocks)
            kept = rng.random(len(ids)) < self.keep_rates[ids]
            if self.sentence_weights is not None:
                kept &= self.sentence_weights[numbers] > 0
            places = rng.permutation(np.flatnonzero(kept))
            ids[rng.random(len(ids)) < self.unknown_rates[ids]] = UNKNOWN
            for start in range(0, len(places), self.batch_size):
                chosen = places[start : start + self.batch_size]
                # A last batch is filled up at no weight, since compiled code wants one shape.
                filled = np.resize(chosen, self.batch_size)
                weights = (np.arange(self.batch_size) < len(chosen)).astype(np.float32)
                if self.sentence_weights is not None:
                    weights *= self.sentence_weights[numbers[filled]]
                arrays = self.finish(windows(ids, numbers, filled, self.steps), weights, rng)
                done = (n_done + (start + len(chosen)) / len(places)) / len(buffers)
                yield Batch(arrays, float(weights.sum()), done)

    def _read(self, blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the word ids of some blocks of the spool, and each word's sentence number."""
        parts = [self.spool.read(block) for block in blocks]
        numbers = [sentence_numbers(ids) + first for ids, first in parts]
        return np.concatenate([ids for ids, _ in parts]), np.concatenate(numbers)


def inclusion_rates(frequencies: np.ndarray, n_samples: int) -> np.ndarray:
    """Give probabilities in proportion to ``frequencies``, but at most 1, that sum to n_samples."""
    if n_samples >= len(frequencies):
        return np.ones(len(frequencies))
    ordered = np.sort(frequencies)[::-1]
    # The scale that follows if the first 0, 1, 2... words are certain.
    scales = (n_samples - np.arange(n_samples)) / np.cumsum(ordered[::-1])[::-1][:n_samples]
    return np.minimum(frequencies * scales[np.argmax(scales * ordered[:n_samples] <= 1)], 1)


def with_candidates(counts: np.ndarray, n_samples: int) -> Finish:
    """Give the ``Finish`` of a sampled softmax, which draws distinct words for each batch."""
    rates = inclusion_rates((counts + 1.0) ** 0.75, n_samples)
    bounds, log_rates = np.cumsum(rates), np.log(rates).astype(np.float32)
    points = np.arange(min(n_samples, len(rates)))

    def finish(ids: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Arrays:
        # Evenly spaced points, so that each word is drawn at its rate and never twice.
        drawn = np.searchsorted(bounds[:-1], points + rng.random(), side="right").astype(np.int32)
        return {
            "context": ids[:, :-1],
            "targets": ids[:, -1],
            "weights": weights,
            "candidates": drawn,
            "log_rates": log_rates[drawn],
        }

    return finish


def with_corrupt_words(counts: np.ndarray, n_corrupt: int, power: float) -> Finish:
    """Give the ``Finish`` of a ranking loss: groups of ``n_corrupt`` windows and corrupt words.

    A corrupt word is a random stand-in for the middle word, drawn by ``counts**power``. A group's
    windows share theirs, so each costs one more lookup, however many words it is ranked against.
    """
    shares = np.where(counts > 0, counts**power, 0.0)
    shares[END] = 0
    bounds = np.cumsum(shares) / shares.sum()

    def finish(ids: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Arrays:
        n_idle = -len(ids) % n_corrupt
        weights = np.pad(weights, (0, n_idle)).reshape(-1, n_corrupt)
        drawn = np.searchsorted(bounds[:-1], rng.random(weights.shape), side="right")
        return {
            "windows": np.pad(ids, [(0, n_idle), (0, 0)]).reshape(*weights.shape, -1),
            "corrupt": drawn.astype(np.int32),
            "weights": weights,
        }

    return finish
