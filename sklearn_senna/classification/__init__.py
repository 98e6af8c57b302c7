"""Classifiers of whole texts. The public names are in ``sklearn_senna``."""

from ._convolutional import ConvolutionalClassifier
from ._feed_forward import FeedForwardClassifier

__all__ = ["ConvolutionalClassifier", "FeedForwardClassifier"]
