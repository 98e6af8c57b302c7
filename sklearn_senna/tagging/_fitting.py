"""From a checked corpus to a tagger's fitted attributes."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._encoding.predicates import PREDICATE_COLUMN, warn_of_misplaced_v
from .._encoding.tagset import TagSet
from .._encoding.tokens import TokenEncoder
from .._encoding.word_features import check_word_features
from ..vectors import loaded_vectors
from ._corpus import Corpus
from ._defaults import describe_network, resolve_settings
from ._predictor import Predictor


def fit_tagger(
    params: Mapping[str, Any],
    corpus: Corpus,
    validation: Corpus | None,
    rng: np.random.Generator,
    keras_callbacks: Sequence[Any],
) -> dict[str, Any]:
    tagset = TagSet.learn(corpus.tags, params["tag_scheme"])
    stops_early = params["early_stopping"]
    if stops_early == "auto":
        stops_early = validation is not None
    corpus = corpus.without_idle()
    if stops_early and validation is None:
        corpus, validation = corpus.split(params["validation_fraction"], rng)

    tokens = corpus.tokens()
    has_predicate = tokens.has(PREDICATE_COLUMN)
    settings = resolve_settings(params, len(corpus.tags), len(tokens), has_predicate)
    network = describe_network(settings, has_predicate)
    encoder = TokenEncoder.learn(
        tokens,
        word_features=check_word_features(params["word_features"]),
        embedding_size=int(params["embedding_size"]),
        word_vectors=loaded_vectors(params["word_vectors"]),
        fine_tune_vectors=params["fine_tune_vectors"],
    )
    encoded, tags = encoder.encode(tokens), tagset.encode(corpus.tags)
    if has_predicate:
        warn_of_misplaced_v(tokens, tags, tagset)
    if isinstance(corpus.sentences[0][0], tuple):
        warnings.warn(
            "A token that is a tuple is read as a bag of features with no word. For rows such as "
            "(word, pos, tag), pass {'word': word, 'pos': pos} and keep the tag out of X.",
            stacklevel=3,
        )
    # A sentence is a sample once for each predicate, which makes its words no more common.
    repeats = 1.0
    if has_predicate and encoder.spelling_inputs:
        repeats = len(tokens) / sum(map(len, set(tokens.texts())))
    del tokens
    if validation is not None:
        validation.check_against(encoder, tagset)

    def validate(weights: Mapping[str, np.ndarray]) -> float:
        assert validation is not None
        return validation.score(Predictor(network, encoder, tagset, weights), "numpy")

    # Bad input has been refused by now, without the wait for TensorFlow.
    from .._training.batches import SentenceBatches, cut_long_sentences
    from .._training.loop import train
    from .._training.networks import build_tagger, gap_between_sentences
    from .._training.stepper import Schedule
    from .._training.tagging import tagging_loss
    from .._training.weights import initialise

    model = build_tagger(network, encoder, tagset, settings["dropout"], int(rng.integers(2**31)))
    weights = corpus.weights / corpus.weights.mean()
    if network["architecture"] != "sentence" and not has_predicate:
        _, starts, _ = tagset.legal_moves()
        encoded.offsets, weights = cut_long_sentences(encoded.offsets, weights, starts[tags])
    n_batches = max(1, len(corpus.tags) / settings["batch_size"])
    batches = SentenceBatches(
        encoded, tags, weights, n_batches, gap_between_sentences(network), rng, repeats
    )
    initialise(model, rng, as_paper=params["solver"] == "fan_in_sgd")
    trained = train(
        model,
        [tagging_loss(model, params["likelihood"])],
        lambda epoch: batches(),
        Schedule.from_settings(settings, stops_early),
        None if validation is None else validate,
        keras_callbacks,
    )
    return {
        "classes_": tagset.classes.copy(),
        "tag_scheme_": tagset.scheme,
        "transition_tags_": tagset.tags,
        "network_": network,
        "encoder_": encoder.state(),
        **trained,
    }
