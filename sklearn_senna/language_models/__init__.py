"""Models of unlabelled text."""

from ._feed_forward import FeedForwardLanguageModel
from ._interpolated import InterpolatedLanguageModel
from ._ngram import NGramLanguageModel
from ._ranking import RankingLanguageModel

__all__ = [
    "FeedForwardLanguageModel",
    "InterpolatedLanguageModel",
    "NGramLanguageModel",
    "RankingLanguageModel",
]
