"""Go on from a fitted tagger, with new words and new tags."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._encoding.inputs import UNKNOWN
from .._encoding.tagset import TagSet
from .._encoding.tokens import TokenEncoder
from .._encoding.word_features import check_word_features
from ._defaults import has_vectors
from ._predictor import Predictor

# The axes of a weight that run over tags.
_TAG_AXES = {
    "scores/kernel": [1],
    "scores/bias": [0],
    "crf/transitions": [0, 1],
    "crf/start": [0],
    "mean_scores/kernel": [1],
}


def refuse_other_shape(
    earlier: Predictor, network: Mapping[str, Any], params: Mapping[str, Any]
) -> None:
    fitted, wanted = dict(earlier.network), dict(network)
    fitted["word_column"], wanted["word_column"] = (
        earlier.encoder.word_column,
        params["word_column"],
    )
    fitted["word_vectors"] = bool(earlier.encoder.pretrained_inputs)
    wanted["word_vectors"] = has_vectors(params)
    if spelling := earlier.encoder.spelling_inputs:
        fitted["embedding_size"], wanted["embedding_size"] = (
            spelling[0].width,
            spelling[0].width if params["embedding_size"] == "auto" else params["embedding_size"],
        )
        fitted["word_features"] = [source.name for source in spelling[1:]]
        wanted["word_features"] = check_word_features(params["word_features"])
    for name, value in fitted.items():
        if wanted.get(name) != value:
            raise ValueError(
                f"{name} has changed since the tagger was fitted, so training cannot go on from "
                "its weights. Set it back, or call fit with warm_start=False."
            )


def grown_weights(earlier: Predictor, encoder: TokenEncoder, tagset: TagSet) -> dict[str, Any]:
    """A new word starts as the unknown word that it was, and a new tag as the least likely."""
    weights = dict(earlier.weights)
    for source in encoder.tables:
        table = weights[name := f"{source.name}_table/embeddings"]
        weights[name] = np.vstack([table, np.tile(table[UNKNOWN], (source.size - len(table), 1))])
    places = [tagset.tags.index(tag) for tag in earlier.tagset.tags]
    for name, axes in _TAG_AXES.items():
        for axis in axes if name in weights else ():
            old = np.moveaxis(weights[name], axis, 0)
            start = old.min() if name == "scores/bias" else 0
            new = np.full((len(tagset.tags), *old.shape[1:]), start, np.float32)
            new[places] = old
            weights[name] = np.moveaxis(new, 0, axis)
    return weights
