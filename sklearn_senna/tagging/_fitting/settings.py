"""A tagger's parameters, and what ``"auto"`` means for each of them, given the corpus.

A network is a *backbone*, which reads the tokens, and a *head*, which scores tags or spans.
``has_predicate`` means semantic role labelling, where each sample marks its predicate.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np

from ..._encoding.context import sentences_per_document
from ..._encoding.tagset import TagSet
from ..._encoding.tokens import TokenEncoder
from ..._networks.backbones import BACKBONES, TaggerBackbone
from ..._networks.backbones.base import Defaults
from ..._networks.network import TaggerNetwork, TokenNetwork
from ..._training.batches.samples import BatchSize
from ..._utils.parameters import from_fields, or_automatic
from ..._utils.types import Sentence, State
from .._decoding.predictor import Predictor
from .._parameters import BackboneParameters

_PAPER_RATE = 0.01  # the learning rate of Collobert et al. (2011)
# The size of corpus for which a backbone states its batches and epochs.
_USUAL_TOKENS = 200_000
_FEWEST_STEPS = 200
_MOST_EPOCHS = 40
_LEAST_DOCUMENT = 3  # sentences, on average
_MOST_BATCH_TOKENS = 4096


class Recipe(NamedTuple):
    """How one task is trained, with every ``"auto"`` settled."""

    dropout: float
    word_dropout: float
    solver: str
    learning_rate: float
    weight_decay: float
    batch_size: BatchSize
    n_epochs: int


@dataclass(kw_only=True)
class Settings(BackboneParameters):
    """The parameters that every tagger has, and the network and recipe that follow from them."""

    predictor_type: type[Predictor]
    params: State  # all of them, from which the backbone and the head take their own
    tag_scheme: str
    context: str = "sentence"

    @classmethod
    def of(cls, params: State, predictor_type: type[Predictor]) -> Self:
        return from_fields(cls, params | {"params": params, "predictor_type": predictor_type})

    def as_before(self, description: State) -> Self:
        """Let "auto" mean what it did for a fitted network, even if it has changed since."""
        kept = {name: v for name, v in description.items() if self.params.get(name) == "auto"}
        return self.of(self.params | kept, self.predictor_type)

    @property
    def has_vectors(self) -> bool:
        return self.word_vectors not in (None, [], ())

    def reads_documents(self, sentences: Sequence[Sentence]) -> bool:
        """Settle ``context``: tell whether the network reads whole documents."""
        if self.context == "auto":
            return sentences_per_document(sentences) >= _LEAST_DOCUMENT
        return self.context == "document"

    def backbone_type(self, has_predicate: bool) -> type[TaggerBackbone]:
        """Settle ``architecture``."""
        automatic = "recurrent" if has_predicate else self.predictor_type.head_type.architecture
        return BACKBONES[or_automatic(self.architecture, automatic)]

    def defaults(self, backbone: type[TaggerBackbone]) -> Defaults:
        """Give a backbone's default sizes and rates, as this tagger's head adjusts them."""
        head = self.predictor_type.head_type
        if backbone.architecture != head.architecture:
            return backbone.defaults
        return replace(backbone.defaults, **head.changed_defaults)

    def word_width(self, has_predicate: bool) -> int:
        """Settle ``embedding_size``."""
        automatic = self.defaults(self.backbone_type(has_predicate)).embedding_size
        return int(or_automatic(self.embedding_size, automatic))

    def network(self, encoder: TokenEncoder, tagset: TagSet, sees_alone: bool) -> TaggerNetwork:
        """Describe the network. With ``sees_alone``, a default one looks at no neighbours."""
        has_predicate = encoder.predicate_input is not None
        backbone_type = self.backbone_type(has_predicate)
        defaults = self.defaults(backbone_type)
        sizes = or_automatic(self.hidden_layer_sizes, defaults.hidden_layer_sizes)
        # A network that is asked for by name is that network alone.
        is_default = self.architecture == "auto" and not has_predicate
        adds_mean = is_default and not sees_alone
        window_size = 1 if is_default and sees_alone else defaults.window_size
        values = self.params | {
            "window_size": or_automatic(self.window_size, window_size),
            "hidden_layer_sizes": np.atleast_1d(sizes),
            "sentence_mean": or_automatic(self.params.get("sentence_mean"), adds_mean),
        }
        for name in values.keys() & {field.name for field in fields(backbone_type)}:
            values[name] = np.asarray(values[name]).tolist()  # Python's own numbers and lists
        backbone = backbone_type.restore(values)
        head = self.predictor_type.head_type.restore(values, tagset)
        return TokenNetwork(encoder, backbone.with_predicate() if has_predicate else backbone, head)

    def recipe(self, backbone: TaggerBackbone, n_sentences: int, n_tokens: int) -> Recipe:
        """Settle how to train. A small corpus gets more passes and smaller batches."""
        defaults, scale = self.defaults(type(backbone)), n_tokens / _USUAL_TOKENS
        dropout, word_dropout = defaults.dropout, defaults.word_dropout
        if self.has_vectors and defaults.dropouts_with_vectors:
            dropout, word_dropout = defaults.dropouts_with_vectors

        n_epochs = int(np.clip(round(defaults.n_epochs * scale**-0.35), 3, _MOST_EPOCHS))
        if self.max_iter == "long":
            n_epochs = min(2 * n_epochs, _MOST_EPOCHS)
        elif self.max_iter != "auto":
            n_epochs = int(self.max_iter)

        # A short fit shrinks its batches to get enough steps, and uses Adam, which learns sooner.
        usual_floor, lowest_floor = defaults.fewest_batch_tokens
        floor = np.clip(n_tokens * n_epochs // _FEWEST_STEPS, lowest_floor, usual_floor)
        solver = "adam" if floor < usual_floor else defaults.solver
        batch_tokens = np.clip(defaults.batch_tokens * scale**0.5, floor, _MOST_BATCH_TOKENS)
        batch_sentences = or_automatic(self.batch_size, batch_tokens * n_sentences / n_tokens)

        rate = _PAPER_RATE if self.solver == "fan_in_sgd" else defaults.learning_rate
        return Recipe(
            dropout=or_automatic(self.dropout, dropout),
            word_dropout=or_automatic(self.word_dropout, word_dropout),
            solver=or_automatic(self.solver, solver),
            learning_rate=float(or_automatic(self.learning_rate_init, rate)),
            weight_decay=float(or_automatic(self.weight_decay, defaults.weight_decay)),
            batch_size=BatchSize(batch_sentences, is_automatic=self.batch_size == "auto"),
            n_epochs=n_epochs,
        )
