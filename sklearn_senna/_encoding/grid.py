"""Lay encoded tokens out in the rectangular arrays that a Keras network takes."""

import numpy as np

from .._utils.bags import Bags
from .._utils.types import Arrays
from .context import GROUP_INPUTS, renumbered
from .inputs import Encoded
from .tokens import EncodedTokens

PADDING = -1


def one_sentence_a_row(offsets: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    """Give a (rows, positions) grid of token indices, with ``PADDING`` after each sentence.

    ``sentences`` are indices; sentence ``i`` has the tokens ``offsets[i]:offsets[i + 1]``.
    """
    starts, ends = offsets[sentences], offsets[sentences + 1]
    grid = starts[:, None] + np.arange((ends - starts).max(initial=1))
    return np.where(grid < ends[:, None], grid, PADDING)


def spread(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Put one value at each true position of ``mask``, and zeros elsewhere."""
    grid = np.zeros(mask.shape + values.shape[1:], values.dtype)
    grid[mask] = values
    return grid


def grid_inputs(encoded: Encoded, mask: np.ndarray) -> Arrays:
    """Arrange the inputs of the tokens at the true positions of ``mask``.

    ``mask`` is (rows, positions). A bag input (several weighted ids a token) becomes three
    (rows, members) arrays that list each row's members: their ids, weights and positions. So
    one token with a huge bag does not widen the others.
    """
    inputs = {"mask": mask}
    for name, values in encoded.items():
        if not isinstance(values, Bags):
            inputs[name] = spread(renumbered(values) if name in GROUP_INPUTS else values, mask)
            continue
        rows, positions = (np.repeat(axis, values.sizes) for axis in np.nonzero(mask))
        n_members = np.bincount(rows, minlength=len(mask))
        filled = np.arange(n_members.max(initial=1)) < n_members[:, None]
        inputs[name] = spread(values.ids, filled)
        inputs[f"{name}_weights"] = spread(values.weights, filled)
        inputs[f"{name}_positions"] = spread(positions.astype(np.int32), filled)
    return inputs


def padded(encoded: EncodedTokens) -> Arrays:
    """Give the Keras inputs of all the sentences, with one sentence a row."""
    grid = one_sentence_a_row(encoded.offsets, np.arange(len(encoded.offsets) - 1))
    mask = grid != PADDING
    return grid_inputs(encoded.take(grid[mask]), mask)
