"""Neural sequence taggers behind the scikit-learn API, after Collobert et al. (2011)."""

from . import presets
from .features import (
    FunctionFeature,
    GazetteerFeature,
    ParseFeature,
    TaggerFeature,
    VectorizerFeature,
)
from .language_models import (
    FeedForwardLanguageModel,
    InterpolatedLanguageModel,
    NGramLanguageModel,
    RankingLanguageModel,
)
from .tagging import EnsembleTagger, GreedyTagger, MultiTaskTagger, SennaTagger
from .tags import Entity, Span
from .text import Tokenizer
from .vectors import WordVectors

__version__ = "0.1.0"

__all__ = [
    "EnsembleTagger",
    "Entity",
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
    "TaggerFeature",
    "Tokenizer",
    "VectorizerFeature",
    "WordVectors",
    "presets",
]
