"""Batches for the classifiers, where a sample has one label."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._encoding.grid import PADDING, grid_inputs, one_sentence_a_row
from .._encoding.inputs import Bags
from .._encoding.tokens import EncodedTokens
from .device import automatic_batches
from .rarity import Hider
from .stepper import Batch

LONGEST_TEXT = 20_000
# Texts are sorted by length within this many batches, so that little is padding.
_POOL = 16

Labels = dict[str, np.ndarray]


def _n_batches(n_samples: int, settings: Mapping[str, Any]) -> int:
    n_batches = n_samples / settings["batch_size"]
    return int(
        np.ceil(n_batches if settings["has_own_batch_size"] else automatic_batches(n_batches))
    )


def _batch(inputs: dict[str, np.ndarray], labels: Labels, rows: np.ndarray, done: float) -> Batch:
    weights = labels["sample_weights"][rows].astype(np.float32)
    arrays = inputs | {"targets": labels["targets"][rows], "sample_weights": weights}
    return Batch(arrays, float(weights.sum()), done)


def row_batches(
    matrix: Bags | np.ndarray,
    scale: float,
    dropout: float,
    labels: Labels,
    settings: Mapping[str, Any],
    rng: np.random.Generator,
) -> Callable[[], Iterator[Batch]]:
    def inputs(rows: np.ndarray) -> dict[str, np.ndarray]:
        if not isinstance(matrix, Bags):
            return {"features": matrix[rows]}
        # All samples share one row of the model's inputs, so none is padded.
        bags = matrix[rows]
        kept = rng.random(len(bags.ids), np.float32) >= dropout
        return {
            "features": bags.ids[None, kept],
            "features_weights": bags.weights[None, kept] * np.float32(scale / (1 - dropout)),
            "features_positions": np.arange(len(rows), dtype=np.int32).repeat(bags.sizes)[
                None, kept
            ],
            "mask": np.ones((1, len(rows)), bool),
        }

    def epoch() -> Iterator[Batch]:
        order = rng.permutation(len(labels["targets"]))
        groups = np.array_split(order, _n_batches(len(order), settings))
        for index, rows in enumerate(groups, 1):
            yield _batch(inputs(rows), labels, rows, index / len(groups))

    return epoch


def _in_pieces(tokens: EncodedTokens, labels: Labels) -> tuple[EncodedTokens, Labels]:
    lengths = np.diff(tokens.offsets)
    n_pieces = np.maximum(-(-lengths // LONGEST_TEXT), 1)
    owners = np.arange(len(lengths)).repeat(n_pieces)
    places = np.arange(len(owners)) - np.searchsorted(owners, owners)
    starts = tokens.offsets[owners] + lengths[owners] * places // n_pieces[owners]
    weights = (labels["sample_weights"] / n_pieces)[owners]
    pieces = replace(tokens, offsets=np.append(starts, tokens.offsets[-1]))
    return pieces, {"targets": labels["targets"][owners], "sample_weights": weights}


def text_batches(
    tokens: EncodedTokens, labels: Labels, settings: Mapping[str, Any], rng: np.random.Generator
) -> Callable[[], Iterator[Batch]]:
    tokens, labels = _in_pieces(tokens, labels)
    lengths, hide_rare_values = np.diff(tokens.offsets), Hider(tokens, rng)
    size = -(-len(lengths) // _n_batches(len(lengths), settings))
    # Length can tell the class, so a small corpus is not sorted, or its batches would never mix.
    pool_size = size * np.clip(len(lengths) // size // 8, 1, _POOL)

    def groups() -> Iterator[np.ndarray]:
        order = rng.permutation(len(lengths))
        for start in range(0, len(order), pool_size):
            waiting = order[start : start + pool_size]
            waiting = waiting[np.argsort(-lengths[waiting], kind="stable")]
            while len(waiting):
                fitting = max(1, 2 * LONGEST_TEXT // max(lengths[waiting[0]], 1))
                group, waiting = np.split(waiting, [min(size, fitting)])
                yield group

    def epoch() -> Iterator[Batch]:
        rng.shuffle(batches := list(groups()))
        for index, rows in enumerate(batches, 1):
            grid = one_sentence_a_row(tokens.offsets, rows)
            mask = grid != PADDING
            inputs = grid_inputs(hide_rare_values(tokens.take(grid[mask])), mask)
            yield _batch(inputs, labels, rows, index / len(batches))

    return epoch
