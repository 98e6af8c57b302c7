"""Keras layers. Importing this module registers them, so ``.keras`` files that use them load.

``CRF`` and ``CRFLoss`` run on TensorFlow, JAX and PyTorch, and the others on TensorFlow.
"""

from ._backend import BACKEND as _BACKEND  # first, as it prepares TensorFlow's import
from ._backend import require_tensorflow as _require_tensorflow
from ._crf import CRF
from ._crf_loss import CRFLoss

__all__ = [
    "CRF",
    "BagEmbedding",
    "ByteDropout",
    "CRFLoss",
    "GatedRecurrence",
    "LearnedPadding",
    "PairScores",
    "PredicateContext",
    "ProductConv1D",
    "RowEmbedding",
    "SentenceMean",
    "SentencePooling",
    "SparseDense",
    "TiedEmbedding",
]

if _BACKEND == "tensorflow":
    from . import _groups  # noqa: F401  (which registers layers that only our own networks use)
    from ._fast import ByteDropout, ProductConv1D, RowEmbedding
    from ._inputs import BagEmbedding, LearnedPadding, SparseDense
    from ._language import PairScores, TiedEmbedding
    from ._recurrence import GatedRecurrence
    from ._sentence import PredicateContext, SentenceMean, SentencePooling
else:
    _ON_TENSORFLOW, __all__ = __all__, ["CRF", "CRFLoss"]

    def __getattr__(name: str) -> None:
        if name in _ON_TENSORFLOW:
            _require_tensorflow(name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
