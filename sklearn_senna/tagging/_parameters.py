"""The parameters that network taggers share, with their ranges. ``SennaTagger`` describes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from .._estimators.training import SHARE, TrainingParameters
from .._networks.backbones import BACKBONES, CausalBackbone
from .._utils.parameters import (
    AUTO,
    FEATURE_NAMES,
    FLAG,
    N_JOBS,
    NOT_NEGATIVE,
    SIZES,
    SOLVER,
    STRING,
    Rule,
    one_of,
    whole,
)
from .._utils.types import Auto
from ..tags import SCHEMES
from ..text._tokenizer import TOKENIZER, GivenTokenizer
from ..vectors import GivenVectors

CONTEXT = one_of("sentence", "document", "auto")
TAG_SCHEME = one_of("auto", "plain", "IO", *SCHEMES)


def _architectures() -> Rule:
    """Look at ``BACKBONES`` when asked, so that a backbone defined later counts too."""

    def now() -> Rule:
        return one_of("auto", *(name for name in BACKBONES if name != CausalBackbone.architecture))

    return Rule(lambda name: now().accepts(name), now().description)


@dataclass(eq=False, repr=False, kw_only=True)
class TaggerParameters(TrainingParameters):
    """Those of every network tagger: its inputs, its hidden layers and its training."""

    hidden_layer_sizes: Sequence[int] | int | Auto = "auto"
    activation: str = "relu"
    embedding_size: int | Auto = "auto"
    word_vectors: GivenVectors = None
    fine_tune_vectors: bool = False
    word_features: Sequence[str] | None = ("shape", "suffixes", "prefixes", "characters")
    word_column: str = "word"
    tokenizer: GivenTokenizer = None
    word_dropout: float | Auto = "auto"
    solver: str = "auto"
    weight_decay: float | Auto = "auto"
    max_iter: int | str = "auto"  # type: ignore[assignment]  # it may also be "long"

    _rules: ClassVar[dict[str, Rule]] = {
        **TrainingParameters._rules,
        "hidden_layer_sizes": AUTO | whole(1) | SIZES,
        "activation": one_of("relu", "hardtanh", "tanh"),
        "embedding_size": AUTO | whole(1),
        "fine_tune_vectors": FLAG,
        "word_features": FEATURE_NAMES,
        "word_column": STRING,
        "tokenizer": TOKENIZER,
        "word_dropout": SHARE,
        "solver": AUTO | SOLVER,
        "weight_decay": AUTO | NOT_NEGATIVE,
        "max_iter": one_of("auto", "long") | whole(1),
    }


@dataclass(eq=False, repr=False, kw_only=True)
class BackboneParameters(TaggerParameters):
    """Those of a tagger that has a choice of backbones."""

    architecture: str = "auto"
    window_size: int | Auto = "auto"
    pooling: str = "max"
    max_distance: int = 8
    dilations: Sequence[int] = (1, 2, 4, 1, 2, 4)
    n_layers: int = 4
    n_jobs: int | None = None

    _rules: ClassVar[dict[str, Rule]] = {
        **TaggerParameters._rules,
        "architecture": _architectures(),
        "window_size": AUTO
        | Rule(lambda n: whole(1).accepts(n) and n % 2, "an odd number above 0"),
        "pooling": one_of("max", "mean"),
        "max_distance": whole(1),
        "dilations": SIZES,
        "n_layers": whole(1),
        "n_jobs": N_JOBS,
    }


@dataclass(eq=False, repr=False, kw_only=True)
class ChainParameters(BackboneParameters):
    """Those of a tagger that also decodes whole paths of tags."""

    likelihood: str = "sentence"
    sentence_mean: bool | Auto = "auto"
    tag_scheme: str = "auto"

    _rules: ClassVar[dict[str, Rule]] = {
        **BackboneParameters._rules,
        "likelihood": one_of("sentence", "word"),
        "sentence_mean": AUTO | FLAG,
        "tag_scheme": TAG_SCHEME,
    }
