"""Tell a batch's tokens from its padding."""

from functools import cache

import keras
from keras import ops

from ._backend import Tensor
from ._control import require, shift

UNKNOWN = (
    "the CRF cannot tell tokens from padding. Use Embedding(mask_zero=True); if Conv1D or pooling "
    "then drops the mask, pass mask= or lengths=. If nothing is padded, use CRF(padded=False)."
)


class _MaskReader(keras.layers.Layer):
    """Gives a tensor's mask, which Keras shows only to a layer that is called on it."""

    def call(self, scores: Tensor, mask: Tensor | None = None) -> Tensor | None:
        return mask

    def compute_mask(self, scores: Tensor, previous_mask: Tensor | None = None) -> None:
        return None


@cache
def _reader() -> _MaskReader:
    return _MaskReader(name="mask_reader", autocast=False)


def keras_mask(scores: Tensor) -> Tensor | None:
    return _reader()(scores) if ops.is_tensor(scores) else None


def _checked(mask: Tensor, scores: Tensor) -> Tensor:
    mask = ops.cast(mask, "bool")
    if not fits_positions(mask, scores):
        raise ValueError(
            f"mask must have the shape (batch, time), here {tuple(scores.shape[:2])}, not "
            f"{tuple(mask.shape)}."
        )
    return mask


def fits_positions(values: Tensor, scores: Tensor) -> bool:
    """Whether there is one value for each position, as far as the shapes are known."""
    sizes = zip(values.shape, scores.shape, strict=False)
    return len(values.shape) == 2 and all(a is None or b is None or a == b for a, b in sizes)


def _has_no_gap(mask: Tensor) -> Tensor:
    return ops.sum(ops.cast(mask & ~shift(mask, 1), "int32"), 1) <= 1


def _checked_lengths(lengths: Tensor, scores: Tensor) -> Tensor:
    """Give one length a sentence as int32, refusing a mask or a length that does not fit."""
    lengths = ops.convert_to_tensor(lengths)
    if len(lengths.shape) == 2 and lengths.shape[1] == 1:
        lengths = lengths[:, 0]
    if keras.backend.standardize_dtype(lengths.dtype) == "bool" or len(lengths.shape) != 1:
        raise ValueError(
            "lengths must hold one number for each sentence, its count of tokens. "
            "A mask is not accepted there: pass it as mask=."
        )
    lengths, (batch, time) = ops.cast(lengths, "int32"), ops.shape(scores)[:2]
    require(
        ops.all((lengths >= 0) & (lengths <= time)) & ops.equal(ops.shape(lengths)[0], batch),
        "lengths must hold one number for each sentence of scores, from 0 to its time axis.",
    )
    return lengths


def token_mask(scores: Tensor, lengths: Tensor | None, mask: Tensor | None, padded: bool) -> Tensor:
    """Give (batch, time) booleans, with one run of true values in each row."""
    if lengths is not None:
        lengths = _checked_lengths(lengths, scores)
        first_positions = ops.arange(ops.shape(scores)[1], dtype="int32") < lengths[:, None]
        if mask is None:
            return first_positions
        # The lengths decide how many tokens there are, and a mask that agrees says where.
        mask = _checked(mask, scores)
        agrees = _has_no_gap(mask) & ops.equal(ops.sum(ops.cast(mask, "int32"), 1), lengths)
        return ops.where(agrees[:, None], mask, first_positions)
    if mask is None:
        if padded:
            raise ValueError(UNKNOWN)
        return ops.ones_like(scores[..., 0], "bool")
    mask = _checked(mask, scores)
    require(
        _has_no_gap(mask),
        "a sentence's mask has a gap, and a CRF needs its tokens side by side. With "
        "mask_zero=True, keep id 0 for padding and give unknown words another.",
    )
    return mask
