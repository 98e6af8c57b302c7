"""The sentence-level loss and its gradient from the compiled lattice, for training on a CPU.

There TensorFlow's loop over positions costs a third of a window network's step, and must be
compiled again for each shape. The CRF layer has the same loss for a GPU.
"""

from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from .._encoding.grid import spread
from .._runtime.decoding import FORBIDDEN, Chain
from .._runtime.lattice import Lattice


def _expected(
    scores: np.ndarray, offsets: np.ndarray, chain: Chain, weights: np.ndarray
) -> tuple[Any, np.ndarray, np.ndarray]:
    """Give the weighted logadd of all paths, and how often they use each tag and each move."""
    lattice = Lattice(scores, offsets, chain)
    return lattice.log_partition() @ weights[offsets[:-1]], *lattice.expected_counts(weights)


def _observed(
    scores: np.ndarray, offsets: np.ndarray, chain: Chain, weights: np.ndarray, tags: np.ndarray
) -> tuple[Any, np.ndarray, np.ndarray]:
    """The same for the one path ``tags``."""
    n_tags, chosen = scores.shape[1], (np.arange(len(tags)), tags)
    links = np.append(0, chain.transitions[tags[:-1], tags[1:]])
    links[offsets[:-1]] = chain.start[tags[offsets[:-1]]]
    by_tag, of_moves = np.zeros_like(scores), weights.copy()
    by_tag[chosen], of_moves[offsets[:-1]] = weights, 0
    by_move = np.bincount(tags[:-1] * n_tags + tags[1:], of_moves[1:], n_tags**2)
    return ((scores[chosen] + links) * weights).sum(), by_tag, by_move.reshape(n_tags, n_tags)


@np.errstate(all="ignore")  # a diverged loss is reported by the training loop
def _loss_and_gradients(
    legal: tuple[np.ndarray, ...],
    scores: np.ndarray,
    transitions: np.ndarray,
    start: np.ndarray,
    tags: np.ndarray,
    mask: np.ndarray,
    weights: np.ndarray,
) -> list[np.ndarray]:
    opens = mask.copy()
    opens[:, 1:] &= ~mask[:, :-1]
    offsets = np.flatnonzero(np.append(opens[mask], True))
    scores, tags, weights = scores[mask], tags[mask], weights[mask]
    chain = Chain.among(legal, transitions, start)
    if tags.dtype == bool:
        agreeing = _expected(np.where(tags, scores, FORBIDDEN), offsets, chain, weights)
    else:
        agreeing = _observed(scores, offsets, chain, weights, tags)
    loss, by_tag, by_move = map(np.subtract, _expected(scores, offsets, chain, weights), agreeing)
    results = loss, spread(by_tag, mask), by_move, by_tag[offsets[:-1]].sum(axis=0)
    return [np.asarray(result, np.float32) for result in results]


def lattice_loss(crf: Any, scores: Any, tags: Any, mask: Any, weights: Any) -> tf.Tensor:
    """Give minus the sum of ``crf.packed_log_likelihood`` times each token's sentence's weight."""
    legal = crf.allowed_transitions, crf.allowed_starts, crf.allowed_ends
    trained = list(map(tf.convert_to_tensor, (scores, crf.transitions, crf.start)))
    inputs = [*map(tf.stop_gradient, trained), tags, mask, weights]
    function = partial(_loss_and_gradients, legal)
    total, *gradients = tf.numpy_function(function, inputs, [tf.float32] * 4, stateful=False)
    # This sum has those gradients. tf.custom_gradient would keep every fit's graph alive.
    pairs = zip(trained, gradients, strict=True)
    linear = tf.add_n([tf.reduce_sum(x * tf.ensure_shape(slope, x.shape)) for x, slope in pairs])
    return tf.ensure_shape(total, ()) + (linear - tf.stop_gradient(linear))
