"""Warm starts: grow a fitted tagger's weights to take new words and new tags."""

import numpy as np

from ..._encoding.inputs import UNKNOWN
from ..._encoding.word_features import check_word_features
from ..._networks.network import TaggerNetwork
from ..._networks.weights import Role, Weight
from ..._utils.parameters import or_automatic
from ..._utils.types import Arrays, Weights
from .settings import Settings


def refuse_other_shape(earlier: TaggerNetwork, network: TaggerNetwork, settings: Settings) -> None:
    """Refuse to go on training if a parameter that shapes the weights has changed."""
    encoder, wanted = earlier.encoder, network.description()
    # Each parameter's value as it was fitted, and as it is now.
    values = {name: (value, wanted.get(name)) for name, value in earlier.description().items()}
    values["word_column"] = encoder.word_column, settings.word_column
    values["word_vectors"] = bool(encoder.pretrained_inputs), settings.has_vectors
    context = "document" if encoder.reads_documents else "sentence"
    values["context"] = context, or_automatic(settings.context, context)
    if encoder.spelling_inputs:
        words, *features = encoder.spelling_inputs
        values["embedding_size"] = words.width, or_automatic(settings.embedding_size, words.width)
        names = [feature.name for feature in features]
        values["word_features"] = names, check_word_features(settings.word_features)
    for name, (before, now) in values.items():
        if before != now:
            raise ValueError(
                f"{name} has changed since the tagger was fitted, so training cannot go on from "
                "its weights. Set it back, or call fit with warm_start=False."
            )


def _with_new_rows(table: np.ndarray, weight: Weight) -> np.ndarray:
    """Add rows to an embedding table. Each starts as a copy of the unknown word's row."""
    return np.vstack([table, np.tile(table[UNKNOWN], (weight.shape[0] - len(table), 1))])


def _with_new_tags(values: np.ndarray, weight: Weight, places: list[int]) -> np.ndarray:
    """Add tags to a weight, as the least likely. ``places`` are the old tags' new indices."""
    grown = np.full(weight.shape, values.min() if weight.role is Role.BIAS else 0, np.float32)
    sizes = zip(values.shape, weight.shape, strict=True)
    grown[np.ix_(*(range(old) if old == new else places for old, new in sizes))] = values
    return grown


def grown_weights(earlier: TaggerNetwork, weights: Weights, network: TaggerNetwork) -> Arrays:
    """Give starting weights for ``network`` from those of an ``earlier`` one, which is smaller."""
    places = [network.head.tagset.tags.index(tag) for tag in earlier.head.tagset.tags]
    grown = dict(weights)
    for path, weight in network.weights.items():
        if weights[path].shape == weight.shape:
            continue
        if weight.role is Role.TABLE:
            grown[path] = _with_new_rows(weights[path], weight)
        else:
            grown[path] = _with_new_tags(weights[path], weight, places)
    return grown
