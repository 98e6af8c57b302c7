"""Neural sequence taggers behind the scikit-learn API, after Collobert et al. (2011)."""

from . import presets
from .features import ParseFeature
from .language_models import (
    FeedForwardLanguageModel,
    InterpolatedLanguageModel,
    NGramLanguageModel,
    RankingLanguageModel,
)
from .tagging import SennaTagger
from .tags import Span
from .vectors import WordVectors

__version__ = "0.1.0"

__all__ = [
    "FeedForwardLanguageModel",
    "InterpolatedLanguageModel",
    "NGramLanguageModel",
    "ParseFeature",
    "RankingLanguageModel",
    "SennaTagger",
    "Span",
    "WordVectors",
    "presets",
]
