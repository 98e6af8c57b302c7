"""The sentence-level likelihood as a Keras layer."""

from functools import partial
from typing import Any, Self

import keras
import numpy as np
from keras import KerasTensor, ops
from numpy.typing import ArrayLike

from .._utils.types import State
from . import _chain, _padding
from ._backend import Shape, Tensor, register
from ._chain import FORBIDDEN
from ._compiled import check_added_loss, check_compiled_loss
from ._control import require, shift
from ._crf_loss import offer_likelihood, sentence_weights

_DECODED = ("tags", "marginals")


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
    End a model with ``CRF(n_tags, output="tags")`` and compile it with :class:`CRFLoss`. The layer
    runs on TensorFlow, JAX and PyTorch, in float32 under any dtype policy.

    It is called as ``crf(scores, lengths=None, tags=None, mask=None, sample_weight=None)``. Padding
    may be on either side, and is known from the Keras mask of ``scores`` or from ``mask``. With
    ``lengths`` alone it must be on the right. Given the true ``tags``, the layer adds their mean
    negative log-likelihood to the model's losses, so that ``compile`` needs no loss.

    Parameters
    ----------
    n_tags : int
        The number of tags.
    allowed_transitions : array of bool, shape (n_tags, n_tags), optional
        Whether a tag (row) may be followed by another (column). By default all may.
    allowed_starts, allowed_ends : array of bool, shape (n_tags,), optional
        Whether a sentence may start, or end, with each tag.
    output : {"tags", "marginals", "scores"}, optional
        What a call gives: the result of :meth:`decode` or of :meth:`marginals`, or its input. By
        default the input, and a ``fit`` that could not train the transitions is refused.
    padded : bool, default=True
        With False, every position is a token unless a mask or lengths say otherwise.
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
    >>> ops.convert_to_numpy(crf.decode(scores, lengths=[2])).tolist()
    [[1, 1]]
    """

    def __init__(
        self,
        n_tags: int,
        allowed_transitions: ArrayLike | None = None,
        *,
        allowed_starts: ArrayLike | None = None,
        allowed_ends: ArrayLike | None = None,
        output: str | None = None,
        padded: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "dtype": "float32"})
        if not isinstance(n_tags, int | np.integer) or n_tags < 1:
            raise ValueError(f"n_tags must be a whole number of at least 1, not {n_tags!r}.")
        if output not in (None, "scores", *_DECODED):
            raise ValueError(f"output must be 'tags', 'marginals' or 'scores', not {output!r}.")
        self.n_tags = int(n_tags)
        self.output_kind = output  # Keras has a use for ``output``
        self.padded = padded
        self._adds_loss = False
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
        self,
        scores: Tensor,
        lengths: Tensor | None = None,
        tags: Tensor | None = None,
        mask: Tensor | None = None,
        sample_weight: Tensor | None = None,
        scores_mask: Tensor | None = None,  # Keras's name for the mask, beside other tensors
        output: str | None = None,
    ) -> Tensor:
        output = output or self.output_kind
        if tags is None:
            should_learn = output in (None, "tags") and self.trainable and not self._adds_loss
            check_compiled_loss(output, should_learn)
            if output not in _DECODED:
                return ops.cast(scores, "float32")
        chain = self._prepare(scores, lengths, scores_mask if mask is None else mask)
        if tags is not None:
            self._adds_loss = True
            check_added_loss(sample_weight is not None)
            weights = 1.0 if sample_weight is None else sentence_weights(sample_weight)
            self.add_loss(-ops.mean(self._log_likelihood(*chain, tags) * weights))
        if output not in _DECODED:
            return ops.cast(scores, "float32")
        result = _chain.viterbi(*chain) if output == "tags" else _chain.marginals(*chain)
        offer_likelihood(result, partial(self._log_likelihood, *chain))
        return result

    def compute_output_spec(
        self,
        scores: KerasTensor,
        lengths: KerasTensor | None = None,
        tags: KerasTensor | None = None,
        mask: KerasTensor | None = None,
        sample_weight: KerasTensor | None = None,
        scores_mask: KerasTensor | None = None,
        output: str | None = None,
    ) -> KerasTensor:
        output = output or self.output_kind
        self._adds_loss |= tags is not None
        is_unknown = self.padded and lengths is None and mask is None and scores_mask is None
        if is_unknown and (output in _DECODED or tags is not None):
            raise ValueError(_padding.UNKNOWN)
        if output == "tags":
            return KerasTensor(scores.shape[:2], "int32")
        return KerasTensor(scores.shape, "float32")

    def compute_output_shape(self, scores_shape: Shape) -> Shape:
        return scores_shape[:2] if self.output_kind == "tags" else scores_shape

    def log_likelihood(
        self,
        scores: Tensor,
        tags: Tensor,
        lengths: Tensor | None = None,
        *,
        mask: Tensor | None = None,
    ) -> Tensor:
        """Give the log probability of each sentence's tags.

        Parameters
        ----------
        scores : tensor of shape (batch, time, n_tags)
            Whatever stands at padded positions is ignored.
        tags : tensor of int, shape (batch, time)
            Likewise.
        lengths : tensor of int, shape (batch,), optional
            Each sentence's number of tokens.
        mask : tensor of bool, shape (batch, time), optional
            False at padding. By default the Keras mask of ``scores``.

        Returns
        -------
        tensor of shape (batch,)
            It has first derivatives only. A forbidden path gets about -1e9.
        """
        if keras.backend.is_keras_tensor(scores):
            raise ValueError(
                "log_likelihood takes no symbolic tensors. Compile the model with loss=CRFLoss(), "
                "or call the layer with tags=."
            )
        return self._log_likelihood(*self._prepare_with_keras_mask(scores, lengths, mask), tags)

    def decode(
        self, scores: Tensor, lengths: Tensor | None = None, *, mask: Tensor | None = None
    ) -> Tensor:
        """Find each sentence's best path.

        Parameters
        ----------
        scores, lengths, mask
            As for :meth:`log_likelihood`. They may be symbolic.

        Returns
        -------
        tensor of int32, shape (batch, time)
            Zero at padded positions.
        """
        if keras.backend.is_keras_tensor(scores):
            return self(scores, lengths=lengths, mask=mask, output="tags")
        return _chain.viterbi(*self._prepare_with_keras_mask(scores, lengths, mask))

    def marginals(
        self, scores: Tensor, lengths: Tensor | None = None, *, mask: Tensor | None = None
    ) -> Tensor:
        """Give the probability of each tag at each position.

        Parameters
        ----------
        scores, lengths, mask
            As for :meth:`log_likelihood`. They may be symbolic.

        Returns
        -------
        tensor of shape (batch, time, n_tags)
            Zero at padded positions.
        """
        if keras.backend.is_keras_tensor(scores):
            return self(scores, lengths=lengths, mask=mask, output="marginals")
        return _chain.marginals(*self._prepare_with_keras_mask(scores, lengths, mask))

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
        transitions = transitions - ops.stop_gradient(ops.amax(transitions))
        transitions = ops.maximum(transitions, -_chain.PRODUCT_RANGE)
        tags, mask = ops.convert_to_tensor(tags), ops.convert_to_tensor(mask)
        scores = self._with_sentence_ends(ops.cast(scores, "float32"), mask)
        if keras.backend.is_float_dtype(tags.dtype):
            true = _chain.expected_terms(scores, tags, mask, transitions, self.allowed_transitions)
        elif keras.backend.standardize_dtype(tags.dtype) == "bool":
            true = _chain.log_partition_terms(ops.where(tags, scores, FORBIDDEN), mask, transitions)
        else:
            true = _chain.path_terms(scores, tags, mask, transitions)
        return true - _chain.log_partition_terms(scores, mask, transitions)

    def get_config(self) -> State:
        config = {**super().get_config(), "n_tags": self.n_tags}
        for name in ("allowed_transitions", "allowed_starts", "allowed_ends"):
            flags = getattr(self, name)
            config[name] = None if flags.all() else flags.tolist()
        return config | {"output": self.output_kind, "padded": self.padded}

    @classmethod
    def from_config(cls, config: State) -> Self:
        """Make the layer that ``get_config`` described."""
        return cls(**{"output": "scores", **config})  # for files saved without "output"

    def _check_shape(self, shape: Shape) -> None:
        if len(shape) != 3 or shape[-1] != self.n_tags or shape[1] == 0:
            raise ValueError(
                f"scores must have the shape (batch, time, {self.n_tags}), not {tuple(shape)}; "
                f"put Dense({self.n_tags}) before the CRF, and keep at least one position."
            )

    def _legal_transitions(self) -> Tensor:
        return ops.where(
            self.allowed_transitions, ops.convert_to_tensor(self.transitions), FORBIDDEN
        )

    def _with_sentence_ends(self, scores: Tensor, mask: Tensor) -> Tensor:
        """Fold the start scores, and the tags that may not start or end, into ``scores``."""
        first, last = (~shift(mask, steps)[..., None] for steps in (1, -1))
        scores = scores + ops.where(first, ops.convert_to_tensor(self.start), 0.0)
        scores = ops.where(mask[..., None], ops.maximum(scores, FORBIDDEN), 0.0)
        for is_there, allowed in (first, self.allowed_starts), (last, self.allowed_ends):
            if not allowed.all():
                scores = ops.where(ops.logical_and(is_there, ~allowed), FORBIDDEN, scores)
        return scores

    def _prepare(
        self, scores: Tensor, lengths: Tensor | None, mask: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Give scores with start and end rules folded in, the token mask, and legal transitions."""
        scores = ops.cast(scores, "float32")
        self._check_shape(scores.shape)
        mask = _padding.token_mask(scores, lengths, mask, self.padded)
        return self._with_sentence_ends(scores, mask), mask, self._legal_transitions()

    def _prepare_with_keras_mask(
        self, scores: Tensor, lengths: Tensor | None, mask: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        return self._prepare(scores, lengths, _padding.keras_mask(scores) if mask is None else mask)

    def _log_likelihood(
        self, scores: Tensor, mask: Tensor, transitions: Tensor, tags: Tensor
    ) -> Tensor:
        tags = ops.cast(tags, "int32")
        if len(tags.shape) == 3 and tags.shape[-1] == 1:
            tags = tags[..., 0]
        if not _padding.fits_positions(tags, scores):
            raise ValueError(
                f"tags must have the shape (batch, time), here {tuple(scores.shape[:2])}, not "
                f"{tuple(tags.shape)}. Take the argmax of one-hot tags."
            )
        tags = ops.where(mask, tags, 0)
        require((tags >= 0) & (tags < self.n_tags), f"tags must be from 0 to {self.n_tags - 1}.")
        total = _chain.log_likelihood(scores, tags, mask, transitions)
        return total - ops.stop_gradient(ops.relu(total))  # rounding may leave it above zero
