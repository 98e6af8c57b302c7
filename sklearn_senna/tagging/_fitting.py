"""From a checked corpus to a tagger's fitted attributes."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .._encoding.partial import is_partial
from .._encoding.predicates import PREDICATE_COLUMN, warn_of_misplaced_v
from .._encoding.sentences import Tokens
from .._encoding.tagset import PREVIOUS_TAGS, TagSet
from .._encoding.tokens import TokenEncoder
from .._encoding.word_features import check_word_features
from ..vectors import loaded_vectors
from ._constraints import refuse_contradictions
from ._corpus import Corpus
from ._defaults import describe_network, embedding_size, resolve_settings
from ._growing import grown_weights, refuse_other_shape
from ._predictor import Predictor, build_predictor


def stops_early(params: Mapping[str, Any], has_validation: bool) -> bool:
    return has_validation if params["early_stopping"] == "auto" else bool(params["early_stopping"])


def learn_encoder(params: Mapping[str, Any], tokens: Tokens) -> TokenEncoder:
    return TokenEncoder.learn(
        tokens,
        word_features=check_word_features(params["word_features"]),
        embedding_size=embedding_size(params, tokens.has(PREDICATE_COLUMN)),
        word_vectors=loaded_vectors(params["word_vectors"]),
        fine_tune_vectors=params["fine_tune_vectors"],
    )


class Task:
    """One set of tags to learn. All its input is checked before TensorFlow is imported."""

    def __init__(
        self,
        params: Mapping[str, Any],
        corpus: Corpus,
        validation: Corpus | None,
        holds_out: bool,
        rng: np.random.Generator,
        earlier: Predictor | None = None,
    ) -> None:
        learn = earlier.tagset.grown if earlier else TagSet.learn
        self.tagset = learn(corpus.tags, params["tag_scheme"])
        self.corpus, self.validation = corpus.without_idle(), validation
        if holds_out:
            self.corpus, self.validation = self.corpus.split(params["validation_fraction"], rng)
        self.settings = dict(params)
        self._has_own_batch_size = params["batch_size"] != "auto"
        # What "auto" once meant stays, even if a later release would choose otherwise.
        for name, value in earlier.network.items() if earlier else ():
            if params.get(name) == "auto":
                self.settings[name] = value

    def read(self, tokens: Tokens, encoder: TokenEncoder) -> None:
        """Encode the training tokens, and settle every ``"auto"``."""
        has_predicate = encoder.predicate_input is not None
        sizes = len(self.corpus.tags), len(tokens)
        self.settings = resolve_settings(self.settings, *sizes, has_predicate)
        self.network = describe_network(self.settings, has_predicate)
        self.encoder = encoder
        self._encoded = encoder.encode(tokens)
        self._read_tags()
        if "n_tags" in self.network:
            previous = self.tagset.previous(
                self._tags, self._encoded.offsets, self.network["n_tags"]
            )
            self._encoded.by_token[PREVIOUS_TAGS] = previous
        if has_predicate and self._choices is None:
            warn_of_misplaced_v(tokens, self._tags, self.tagset)
        if isinstance(self.corpus.sentences[0][0], tuple):
            warnings.warn(
                "A token that is a tuple is read as a bag of features with no word. For rows such "
                "as (word, pos, tag), pass {'word': word, 'pos': pos} and keep the tag out of X.",
                stacklevel=4,
            )
        # A sentence is a sample once for each predicate, which makes its words no more common.
        self._repeats = 1.0
        if has_predicate and encoder.spelling_inputs:
            self._repeats = len(tokens) / sum(map(len, set(tokens.texts())))
        if self.validation is not None:
            self.validation.check_against(encoder, self.tagset)

    def _read_tags(self) -> None:
        """With partial labels, a token's tag is a row of ``_choices``."""
        self._choices: np.ndarray | None = None
        if not is_partial(self.corpus.tags):
            self._tags = self.tagset.encode(self.corpus.tags)
            return
        if "n_tags" in self.network:
            raise ValueError(
                "GreedyTagger learns from the true tags before each token, so it needs them all. "
                "Use SennaTagger for partly labelled sentences."
            )
        self._tags, self._choices = choices = self.tagset.choices(self.corpus.tags)
        refuse_contradictions(choices, self._encoded.offsets, self.tagset, self.corpus.numbers)

    def _could_start(self) -> np.ndarray:
        _, starts, ends = self.tagset.legal_moves()
        if self._choices is None:
            return starts[self._tags]
        # Only where each side has a legal path whatever the other does.
        is_free = np.take(self._choices.all(axis=1), self._tags)
        opens, closes = (
            ~(self._choices & ~legal).any(axis=1)[self._tags] for legal in (starts, ends)
        )
        return opens | (is_free & np.roll(is_free | closes, 1))

    def build(self, rng: np.random.Generator, shared: Any = None) -> tuple[Any, Any]:
        """Give the Keras model and its loss."""
        from .._training.networks import build_tagger
        from .._training.tagging import tagging_loss

        seed, dropout = int(rng.integers(2**31)), self.settings["dropout"]
        model = build_tagger(self.network, self.encoder, self.tagset, dropout, seed, shared)
        return model, tagging_loss(model, self.settings["likelihood"], self._choices)

    def batches(self, rng: np.random.Generator, weight: float = 1.0) -> Callable[[], Iterator[Any]]:
        from .._training.batches import SentenceBatches, cut_long_sentences
        from .._training.device import automatic_batches
        from .._training.networks import gap_between_sentences

        encoded, weights = self._encoded, self.corpus.weights / self.corpus.weights.mean() * weight
        if self.network["architecture"] != "sentence" and not self.encoder.predicate_input:
            could_start = self._could_start()
            encoded.offsets, weights = cut_long_sentences(encoded.offsets, weights, could_start)
        n_batches = max(1, len(self.corpus.tags) / self.settings["batch_size"])
        n_batches = n_batches if self._has_own_batch_size else automatic_batches(n_batches)
        gap = gap_between_sentences(self.network)
        hiding = self._repeats, self.settings["word_dropout"]
        return SentenceBatches(encoded, self._tags, weights, n_batches, gap, rng, *hiding)

    def validate(self, weights: Mapping[str, np.ndarray]) -> float:
        assert self.validation is not None
        predictor = build_predictor(self.network, self.encoder, self.tagset, weights)
        return self.validation.score(predictor, "numpy")

    def attributes(self) -> dict[str, Any]:
        return {
            "classes_": self.tagset.classes.copy(),
            "tag_scheme_": self.tagset.scheme,
            "transition_tags_": self.tagset.tags,
            "network_": self.network,
            "encoder_": self.encoder.state(),
            "temperature_": 1.0,
        }


def fit_tagger(
    params: Mapping[str, Any],
    corpus: Corpus,
    validation: Corpus | None,
    rng: np.random.Generator,
    keras_callbacks: Sequence[Any],
    earlier: Predictor | None = None,
) -> dict[str, Any]:
    """Train a new network, or go on from an ``earlier`` one, which is not changed."""
    stops = stops_early(params, validation is not None)
    task = Task(params, corpus, validation, stops and validation is None, rng, earlier)
    tokens = task.corpus.tokens()
    if earlier is None:
        task.read(tokens, learn_encoder(params, tokens))
    else:
        earlier.encoder.refuse_lacking(corpus.sentences)
        task.read(tokens, earlier.encoder.grown(tokens))
        refuse_other_shape(earlier, task.network, params)
    del tokens

    from .._training.loop import train
    from .._training.stepper import Schedule
    from .._training.weights import initialise, set_weights

    model, loss = task.build(rng)
    batches = task.batches(rng)
    if earlier is None:
        initialise(model, rng, as_paper=params["solver"] == "fan_in_sgd")
    else:
        set_weights(model, grown_weights(earlier, task.encoder, task.tagset))
    return task.attributes() | train(
        model,
        [loss],
        lambda epoch: batches(),
        Schedule.from_settings(task.settings, stops),
        None if task.validation is None else task.validate,
        keras_callbacks,
    )
