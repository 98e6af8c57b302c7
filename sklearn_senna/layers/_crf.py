"""The sentence-level likelihood as a Keras layer."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import ArrayLike
from tensorflow import Tensor

from .._types import State
from . import _chain
from ._backend import Shape, register
from ._chain import FORBIDDEN


def _checked_flags(flags: ArrayLike | None, shape: tuple[int, ...], name: str) -> np.ndarray:
    checked = np.ones(shape, bool) if flags is None else np.asarray(flags)
    if checked.shape != shape or not np.isin(checked, (0, 1)).all():
        raise ValueError(
            f"{name} must be a boolean array of shape {shape}, true where allowed; "
            f"got {checked.dtype} of shape {checked.shape}."
        )
    return checked.astype(bool)


@register
class CRF(keras.layers.Layer):
    """A linear-chain conditional random field over tag scores.

    A path scores ``start[y[0]] + sum(scores[t, y[t]]) + sum(transitions[y[t - 1], y[t]])``.
    Sentences are padded on the right and given by their ``lengths``: Keras masks are not used,
    since convolution and pooling drop them. The arithmetic is float32 under any dtype policy.

    Calling the layer returns ``scores`` unchanged. Called with ``lengths`` and ``tags`` too, it
    adds the mean negative log-likelihood to the model's losses, so ``compile`` needs no loss.

    Parameters
    ----------
    n_tags : int
        The number of tags.
    allowed_transitions : array of bool, shape (n_tags, n_tags), optional
        Whether a tag (row) may be followed by another (column). By default all may.
    allowed_starts, allowed_ends : array of bool, shape (n_tags,), optional
        Whether a sentence may start, or end, with each tag.
    **kwargs
        Passed to ``keras.layers.Layer``.

    Attributes
    ----------
    transitions : variable of shape (n_tags, n_tags)
        The score of going from one tag (row) to the next (column).
    start : variable of shape (n_tags,)
        The score of starting with each tag.

    Examples
    --------
    >>> crf = CRF(2, allowed_transitions=[[True, False], [True, True]])
    >>> scores = [[[1.0, 0.0], [0.0, 3.0]]]
    >>> crf.decode(scores, lengths=[2]).numpy().tolist()
    [[1, 1]]
    """

    def __init__(
        self,
        n_tags: int,
        allowed_transitions: ArrayLike | None = None,
        *,
        allowed_starts: ArrayLike | None = None,
        allowed_ends: ArrayLike | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "dtype": "float32"})
        if not isinstance(n_tags, int | np.integer) or n_tags < 1:
            raise ValueError(f"n_tags must be a whole number of at least 1, not {n_tags!r}.")
        self.n_tags = int(n_tags)
        self.supports_masking = True
        tags, pairs = (self.n_tags,), (self.n_tags, self.n_tags)
        self.allowed_transitions = _checked_flags(allowed_transitions, pairs, "allowed_transitions")
        self.allowed_starts = _checked_flags(allowed_starts, tags, "allowed_starts")
        self.allowed_ends = _checked_flags(allowed_ends, tags, "allowed_ends")
        # Made here and not in build, so that the methods work on a layer that was never called.
        self.transitions = self.add_weight(pairs, initializer="zeros", name="transitions")
        self.start = self.add_weight(tags, initializer="zeros", name="start")

    def build(self, scores_shape: tuple[int | None, ...]) -> None:
        self._check_shape(scores_shape)

    def call(
        self, scores: Tensor, lengths: Tensor | None = None, tags: Tensor | None = None
    ) -> Tensor:
        if tags is not None:
            self.add_loss(-tf.reduce_mean(self.log_likelihood(scores, tags, lengths)))
        return tf.cast(scores, tf.float32)

    def compute_output_shape(self, scores_shape: Shape) -> Shape:
        return scores_shape

    def log_likelihood(self, scores: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
        """Give the log probability of each sentence's tags.

        Parameters
        ----------
        scores : tensor of shape (batch, time, n_tags)
            Whatever stands at padded positions is ignored.
        tags : tensor of int, shape (batch, time)
            Likewise.
        lengths : tensor of int, shape (batch,)
            Each sentence's number of tokens.

        Returns
        -------
        tensor of shape (batch,)
            It has first derivatives only. A forbidden path gets about -1e9.
        """
        scores, mask = self._prepare(scores, lengths)
        tags = tf.cast(tags, tf.int32)
        if tags.shape.rank == 3 and tags.shape[-1] == 1:
            tags = tags[..., 0]
        if not tags.shape.is_compatible_with(scores.shape[:2]):
            raise ValueError(
                f"tags must have the shape (batch, time), here {tuple(scores.shape[:2])}, not "
                f"{tuple(tags.shape)}. Take the argmax of one-hot tags."
            )
        tags = tf.where(mask, tags, 0)
        _require((tags >= 0) & (tags < self.n_tags), f"tags must be from 0 to {self.n_tags - 1}.")
        terms = _chain.log_likelihood_terms(
            scores, tags, mask, self._legal_transitions(), _chain.logadd_exactly
        )
        total = tf.reduce_sum(terms, axis=1)
        return total - tf.stop_gradient(tf.nn.relu(total))  # rounding may leave it above zero

    def decode(self, scores: Tensor, lengths: Tensor) -> Tensor:
        """Find each sentence's best path.

        Parameters
        ----------
        scores : tensor of shape (batch, time, n_tags)
            As for :meth:`log_likelihood`.
        lengths : tensor of int, shape (batch,)
            Each sentence's number of tokens.

        Returns
        -------
        tensor of int32, shape (batch, time)
            Zero at padded positions.
        """
        return _chain.viterbi(*self._prepare(scores, lengths), self._legal_transitions())

    def marginals(self, scores: Tensor, lengths: Tensor) -> Tensor:
        """Give the probability of each tag at each position.

        Parameters
        ----------
        scores : tensor of shape (batch, time, n_tags)
            As for :meth:`log_likelihood`.
        lengths : tensor of int, shape (batch,)
            Each sentence's number of tokens.

        Returns
        -------
        tensor of shape (batch, time, n_tags)
            Zero at padded positions. No gradient flows through it.
        """
        return _chain.marginals(*self._prepare(scores, lengths), self._legal_transitions())

    def packed_log_likelihood(self, scores: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """Give the likelihood in the fast form that the taggers train with.

        Logadd is a matrix product here. So that it cannot underflow, a forbidden transition, or
        any that scores over 45 below the best, counts as 45 below.

        Parameters
        ----------
        scores : tensor of shape (rows, time, n_tags)
            Several sentences may share a row, with padding between them.
        tags : tensor of int32, shape (rows, time)
            The true tags; or booleans shaped as ``scores``, true at each tag that a token may have;
            or floats of that shape, a teacher's marginals, for the expected log-likelihood.
        mask : tensor of bool, shape (rows, time)
            False at padding.

        Returns
        -------
        tensor of shape (rows, time)
            Terms that add up, over each sentence, to its log-likelihood.
        """
        transitions = self._legal_transitions()
        transitions -= tf.stop_gradient(tf.reduce_max(transitions))
        transitions = tf.maximum(transitions, -_chain.PRODUCT_RANGE)
        scores = self._with_sentence_ends(tf.cast(scores, tf.float32), mask)
        if tf.convert_to_tensor(tags).dtype.is_floating:
            return _chain.expected_terms(scores, tags, mask, transitions, self.allowed_transitions)
        return _chain.log_likelihood_terms(
            scores, tags, mask, transitions, _chain.logadd_by_product
        )

    def get_config(self) -> State:
        config = {**super().get_config(), "n_tags": self.n_tags}
        for name in ("allowed_transitions", "allowed_starts", "allowed_ends"):
            flags = getattr(self, name)
            config[name] = None if flags.all() else flags.tolist()
        return config

    def _check_shape(self, shape: Shape) -> None:
        if len(shape) != 3 or shape[-1] != self.n_tags or shape[1] == 0:
            raise ValueError(
                f"scores must have the shape (batch, time, {self.n_tags}), not {tuple(shape)}; "
                f"put Dense({self.n_tags}) before the CRF, and keep at least one position."
            )

    def _legal_transitions(self) -> Tensor:
        return tf.where(self.allowed_transitions, self.transitions, FORBIDDEN)

    def _with_sentence_ends(self, scores: Tensor, mask: Tensor) -> Tensor:
        """Fold the start scores, and the tags that may not start or end, into ``scores``."""
        first, last = (~_chain.shift(mask, steps)[..., None] for steps in (1, -1))
        scores = scores + tf.where(first, self.start, 0.0)
        forbidden = (first & ~self.allowed_starts) | (last & ~self.allowed_ends)
        scores = tf.where(mask[..., None], tf.maximum(scores, FORBIDDEN), 0.0)
        return tf.where(forbidden, FORBIDDEN, scores)

    def _prepare(self, scores: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        scores = tf.cast(scores, tf.float32)
        self._check_shape(scores.shape)
        lengths = None if lengths is None else tf.convert_to_tensor(lengths)
        if lengths is not None and lengths.shape.rank == 2 and lengths.shape[1] == 1:
            lengths = lengths[:, 0]
        if lengths is None or lengths.dtype == tf.bool or lengths.shape.rank != 1:
            raise ValueError(
                "lengths must hold one number for each sentence, its count of tokens. "
                "A mask is not accepted: pad on the right, and pass the mask's row sums."
            )
        lengths, (batch, time) = tf.cast(lengths, tf.int32), tf.unstack(tf.shape(scores)[:2])
        _require(
            tf.reduce_all((lengths >= 0) & (lengths <= time)) & (tf.size(lengths) == batch),
            "lengths must hold one number for each sentence of scores, from 0 to its time axis.",
        )
        mask = tf.range(time) < lengths[:, None]
        return self._with_sentence_ends(scores, mask), mask


def _require(condition: Tensor, message: str) -> None:
    if not tf.executing_eagerly():
        tf.debugging.Assert(tf.reduce_all(condition), [message])
    elif not tf.reduce_all(condition):
        raise ValueError(message)
