"""Keras layers. Importing this module registers them, so ``.keras`` files that use them load."""

from . import (
    _backend,  # noqa: F401  (first, as it prepares TensorFlow's import)
    _groups,  # noqa: F401  (which registers layers that only our own networks use)
)
from ._crf import CRF
from ._fast import ByteDropout, ProductConv1D, RowEmbedding
from ._inputs import BagEmbedding, LearnedPadding, SparseDense
from ._language import PairScores, TiedEmbedding
from ._recurrence import GatedRecurrence
from ._sentence import PredicateContext, SentenceMean, SentencePooling

__all__ = [
    "CRF",
    "BagEmbedding",
    "ByteDropout",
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
