"""Neural sequence taggers behind the scikit-learn API, after Collobert et al. (2011)."""

from . import presets
from ._persistence import load, save
from .classification import ConvolutionalClassifier, FeedForwardClassifier
from .features import (
    FunctionFeature,
    GazetteerFeature,
    ParseFeature,
    TaggerFeature,
    TransformerFeature,
    VectorizerFeature,
)
from .language_models import (
    FeedForwardLanguageModel,
    InterpolatedLanguageModel,
    NGramLanguageModel,
    RankingLanguageModel,
)
from .tagging import (
    EnsembleTagger,
    GreedyTagger,
    MultiTaskTagger,
    SennaTagger,
    extract,
    extract_iter,
)
from .tags import Entity, Span
from .text import StyleVectorizer, Tokenizer
from .vectors import WordVectors

__version__ = "0.1.0"

__all__ = [
    "ConvolutionalClassifier",
    "EnsembleTagger",
    "Entity",
    "FeedForwardClassifier",
    "FeedForwardLanguageModel",
    "FunctionFeature",
    "GazetteerFeature",
    "GreedyTagger",
    "InterpolatedLanguageModel",
    "MultiTaskTagger",
    "NGramLanguageModel",
    "ParseFeature",
    "RankingLanguageModel",
    "SennaTagger",
    "Span",
    "StyleVectorizer",
    "TaggerFeature",
    "Tokenizer",
    "TransformerFeature",
    "VectorizerFeature",
    "WordVectors",
    "extract",
    "extract_iter",
    "load",
    "presets",
    "save",
]
