"""The CRF's likelihood as a loss for ``compile``."""

import traceback
import weakref
from collections.abc import Callable

import keras
from keras import ops

from ._backend import Tensor, register
from ._chain import FORBIDDEN
from ._control import require

# The documented methods of a Keras model that compute a loss, and the steps that they take.
RUNS = ("fit", "train_on_batch", "evaluate", "test_on_batch")
_STEPS = ("train_step", "test_step")

# Keras hands a loss only the model's output. By that tensor's id, the layer leaves here a function
# from true tags to their log-likelihood, so a saved model needs no link between layer and loss.
_LIKELIHOODS: dict[int, Callable[[Tensor], Tensor]] = {}


def offer_likelihood(output: Tensor, likelihood: Callable[[Tensor], Tensor]) -> None:
    """Leave the likelihood that belongs to a CRF's output where ``CRFLoss`` will find it."""
    _LIKELIHOODS[id(output)] = likelihood
    weakref.finalize(output, _LIKELIHOODS.pop, id(output), None)


def _is_finding_shapes() -> bool:
    """Tell whether Keras is calling the loss just to find shapes, before a run's first step."""
    callers = {frame.f_code.co_name for frame, _ in traceback.walk_stack(None)}
    return not callers.isdisjoint(RUNS) and not any(name.endswith(_STEPS) for name in callers)


def sentence_weights(sample_weight: Tensor) -> Tensor:
    """Check that there is one weight for each sentence, and give them as a vector."""
    weights = ops.cast(sample_weight, "float32")
    if tuple(weights.shape[1:]) not in ((), (1,)):
        raise ValueError(
            f"sample_weight has the shape {tuple(weights.shape)}, but a CRF scores whole "
            "sentences. Give one weight for each, and mark padding with a mask."
        )
    return ops.reshape(weights, (-1,))


@register
class CRFLoss(keras.losses.Loss):
    """The negative log-likelihood of each sentence's tags, for a model that ends in a ``CRF``.

    The layer's ``output`` must be ``"tags"`` or ``"marginals"``. ``y`` holds a tag's number for
    each position, padded as ``x`` is, with any value. ``sample_weight`` has one weight a sentence.

    Parameters
    ----------
    reduction : str, default="sum_over_batch_size"
        As for any Keras loss. The default is the mean over sentences.
    name : str, default="crf_loss"
        The loss's name.

    Examples
    --------
    >>> from sklearn_senna.layers import CRF
    >>> tags = CRF(2, output="tags", padded=False)(ops.zeros((1, 3, 2)))
    >>> round(float(CRFLoss()([[0, 1, 1]], tags)), 3)  # one of eight equal paths
    2.079
    """

    def __init__(self, reduction: str = "sum_over_batch_size", name: str = "crf_loss") -> None:
        super().__init__(name=name, reduction=reduction, dtype="float32")

    def __call__(
        self, y_true: Tensor, y_pred: Tensor, sample_weight: Tensor | None = None
    ) -> Tensor:
        likelihood = _LIKELIHOODS.get(id(y_pred))
        if likelihood is None and _is_finding_shapes():
            return ops.full((), float("nan"))  # which would show if it were ever used
        if likelihood is None:
            raise ValueError(
                "CRFLoss needs the very output of CRF(n_tags, output='tags') or "
                "output='marginals', with no layer after it."
            )
        losses = -likelihood(y_true)
        require(
            ~(losses > -FORBIDDEN / 2),
            "some true tags take a transition, start or end that the CRF does not allow. "
            "Check that y is padded on the same side as x, and is in the CRF's tag scheme.",
        )
        weights = None if sample_weight is None else sentence_weights(sample_weight)
        return super().__call__(y_true, losses, weights)

    def call(self, y_true: Tensor, y_pred: Tensor) -> Tensor:
        return y_pred  # the losses, which the base class weighs and reduces

    def get_config(self) -> dict[str, str]:
        return {"reduction": self.reduction, "name": self.name}
