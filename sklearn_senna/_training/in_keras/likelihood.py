"""The CRF's loss and its gradient, computed outside TensorFlow for training on a CPU.

There TensorFlow's loop over positions costs a third of a window network's step, and must be
compiled again for each shape. The CRF layer has the same loss for a GPU.

A path is one tag for each token of a sentence. In the ``_of_`` functions, ``scores`` is (n_tokens,
n_tags), sentence ``i`` is ``offsets[i]:offsets[i + 1]``, ``chain`` holds the start and transition
scores, and ``weights`` repeats each sentence's weight at its tokens.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from tensorflow import Tensor

from ..._encoding.grid import spread
from ..._encoding.tagset import LegalTransitions
from ..._runtime.decoding import FORBIDDEN, Chain
from ..._runtime.lattice import Lattice
from ...layers import CRF

_LEAST_MASS = 1e-9


class _Counts(NamedTuple):
    """The log-sum-exp of some paths' scores, and its gradient: their expected counts."""

    logadd: float
    by_tag: np.ndarray  # (n_tokens, n_tags)
    by_transition: np.ndarray  # (n_tags, n_tags), from the row's tag to the column's


def _of_all_paths(
    scores: np.ndarray, offsets: np.ndarray, chain: Chain, weights: np.ndarray
) -> _Counts:
    lattice = Lattice(scores, offsets, chain)
    logadd = lattice.log_partition() @ weights[offsets[:-1]]
    return _Counts(logadd, *lattice.expected_counts(weights))


def _of_one_path(
    scores: np.ndarray, offsets: np.ndarray, chain: Chain, weights: np.ndarray, tags: np.ndarray
) -> _Counts:
    """Give the true path's weighted score, and its counts of each tag and transition."""
    n_tags, firsts = scores.shape[1], offsets[:-1]
    chosen = np.arange(len(tags)), tags
    incoming = np.append(0, chain.transitions[tags[:-1], tags[1:]])
    incoming[firsts] = chain.start[tags[firsts]]
    by_tag = np.zeros_like(scores)
    by_tag[chosen] = weights
    transition_weights = weights.copy()
    transition_weights[firsts] = 0
    by_transition = np.bincount(tags[:-1] * n_tags + tags[1:], transition_weights[1:], n_tags**2)
    total = ((scores[chosen] + incoming) * weights).sum()
    return _Counts(total, by_tag, by_transition.reshape(n_tags, n_tags))


def _of_marginals(
    scores: np.ndarray,
    offsets: np.ndarray,
    chain: Chain,
    weights: np.ndarray,
    marginals: np.ndarray,
) -> _Counts:
    """Give the expected score and counts under a teacher's (n_tokens, n_tags) tag probabilities.

    Transitions are estimated: a tag's probability is split among its legal successors, in
    proportion to theirs. For spans that is nearly exact, as neighbours must agree on an open span.
    """
    legal, firsts = (chain.transitions > FORBIDDEN).astype(np.float32), offsets[:-1]
    by_tag = marginals * weights[:, None]
    following = marginals[1:].copy()
    following[firsts[1:] - 1] = 0
    shares = by_tag[:-1] / np.maximum(following @ legal.T, _LEAST_MASS)
    by_transition = legal * (shares.T @ following)
    total = (
        np.vdot(by_tag, scores)
        + np.vdot(by_transition, chain.transitions * legal)
        + by_tag[firsts].sum(axis=0) @ np.where(chain.start > FORBIDDEN, chain.start, 0)
    )
    return _Counts(total, by_tag, by_transition)


@np.errstate(all="ignore")  # a diverged loss is reported by the training loop
def _loss_and_gradients(
    legal: LegalTransitions,
    scores: np.ndarray,
    transitions: np.ndarray,
    start: np.ndarray,
    tags: np.ndarray,
    mask: np.ndarray,
    weights: np.ndarray,
) -> list[np.ndarray]:
    """Give a batch's CRF loss, and its gradients by the scores, the transitions and the start."""
    opens = mask.copy()
    opens[:, 1:] &= ~mask[:, :-1]
    offsets = np.flatnonzero(np.append(opens[mask], True))
    scores, tags, weights = scores[mask], tags[mask], weights[mask]
    chain = Chain.among(legal, transitions, start)
    if tags.dtype == bool:
        true = _of_all_paths(np.where(tags, scores, FORBIDDEN), offsets, chain, weights)
    elif tags.ndim > 1:
        true = _of_marginals(scores, offsets, chain, weights, tags)
    else:
        true = _of_one_path(scores, offsets, chain, weights, tags)
    expected = _of_all_paths(scores, offsets, chain, weights)
    by_tag = expected.by_tag - true.by_tag
    results = [
        expected.logadd - true.logadd,
        spread(by_tag, mask),
        expected.by_transition - true.by_transition,
        by_tag[offsets[:-1]].sum(axis=0),
    ]
    return [np.asarray(result, np.float32) for result in results]


def lattice_loss(crf: CRF, scores: Tensor, tags: Tensor, mask: Tensor, weights: Tensor) -> Tensor:
    """Give a batch's weighted negative log-likelihood, from (rows, positions, n_tags) ``scores``.

    ``tags`` holds the true tags' ids; or, shaped as ``scores``, booleans for the allowed tags or a
    teacher's probabilities. ``mask`` is false at padding, which parts the sentences of one row.
    """
    legal = LegalTransitions(crf.allowed_transitions, crf.allowed_starts, crf.allowed_ends)
    trained = list(map(tf.convert_to_tensor, (scores, crf.transitions, crf.start)))
    inputs = [*map(tf.stop_gradient, trained), tags, mask, weights]
    function = partial(_loss_and_gradients, legal)
    total, *gradients = tf.numpy_function(function, inputs, [tf.float32] * 4, stateful=False)
    # This sum has those gradients. tf.custom_gradient would keep every fit's graph alive.
    pairs = zip(trained, gradients, strict=True)
    linear = tf.add_n([tf.reduce_sum(x * tf.ensure_shape(slope, x.shape)) for x, slope in pairs])
    return tf.ensure_shape(total, ()) + (linear - tf.stop_gradient(linear))
