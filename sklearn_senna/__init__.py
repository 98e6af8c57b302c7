"""Neural sequence taggers behind the scikit-learn API, after Collobert et al. (2011)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import presets
    from ._persistence import load, save
    from ._pretrained import load_pretrained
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
    "load_pretrained",
    "presets",
    "save",
]

# Names are imported on first use, so that `senna --help` does not wait for scikit-learn.
_HOMES = (
    *("tags", "vectors", "_persistence", "_pretrained", "text", "tagging", "features"),
    *("classification", "language_models"),
)
_MODULES = ("datasets", "export", "inspection", "io", "layers", "metrics", "presets", "tags")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f".{home}", __name__), name):
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
