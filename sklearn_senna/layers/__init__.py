"""Keras layers. Importing this module registers them, so ``.keras`` files that use them load."""

from . import _backend  # noqa: F401  (first, as it prepares TensorFlow's import)
from ._crf import CRF
from ._inputs import BagEmbedding, ByteDropout, LearnedPadding

__all__ = ["CRF", "BagEmbedding", "ByteDropout", "LearnedPadding"]
