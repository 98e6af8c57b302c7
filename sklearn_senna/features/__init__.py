"""Transformers that add columns to each token."""

from ._function import FunctionFeature
from ._gazetteer import GazetteerFeature
from ._parse import ParseFeature
from ._tagger import TaggerFeature
from ._transformer import TransformerFeature
from ._vectorizer import VectorizerFeature

__all__ = [
    "FunctionFeature",
    "GazetteerFeature",
    "ParseFeature",
    "TaggerFeature",
    "TransformerFeature",
    "VectorizerFeature",
]
