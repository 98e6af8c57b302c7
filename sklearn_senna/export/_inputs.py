"""Turn words into a network's inputs with TensorFlow operations, for an exported graph.

The features must match those of ``_encoding.word_features``. A "bag" is a feature with several
values for each word, such as its suffixes. A word's "shape" has X for upper case, x for lower, a
for caseless letters and 0 for digits, with runs cut to two: "Orla" is "Xxx".
"""

import numpy as np
import tensorflow as tf
import tensorflow_text

from .._encoding.inputs import N_RESERVED, UNKNOWN, WeightedBag
from .._encoding.normal_form import INVISIBLE
from .._encoding.pretrained import Pretrained
from .._encoding.tokens import TokenEncoder
from .._encoding.word_features import LONGEST_SPELLING, MARK, symbol_of
from ._characters import decoded, encoded, lowered, string_table, translated
from ._pieces import GraphPieces


def _affix(folded: tf.RaggedTensor, name: str, size: int) -> tf.Tensor:
    return encoded(folded[:, -size:] if name.startswith("suffix") else folded[:, :size])


def _features(words: tf.Tensor, names: list[str]) -> dict[str, tf.Tensor | tf.RaggedTensor]:
    """Give each word's value of each named feature, or for a bag its members."""
    folded = decoded(lowered(words))
    is_digit = translated(folded, symbol_of).values == ord("0")
    folded = folded.with_values(tf.where(is_digit, ord("0"), folded.values))
    shape = encoded(translated(decoded(words)[:, :LONGEST_SPELLING], symbol_of))
    shape = tf.strings.regex_replace(shape, MARK, "")
    for symbol in "Xxa0":
        shape = tf.strings.regex_replace(shape, symbol + "{3,}", 2 * symbol)

    def feature(name: str) -> tf.Tensor | tf.RaggedTensor:
        if name in ("word", "shape"):
            return shape if name == "shape" else encoded(folded)
        if name == "case":
            has_upper, has_lower, is_title = (
                tf.strings.regex_full_match(shape, f"(?s){p}") for p in (".*X.*", ".*x.*", "X.*")
            )
            cased = tf.where(has_lower, tf.where(is_title, "title", "mixed"), "upper")
            return tf.where(has_upper, cased, "lower")
        if name == "characters":
            characters = folded[:, :LONGEST_SPELLING]
            return characters.with_values(encoded(characters.values[:, None]))
        if name in ("suffixes", "prefixes"):
            sizes = range(1, 5 if name == "suffixes" else 4)
            members = tf.stack([_affix(folded, name, size) for size in sizes], axis=1)
            return tf.RaggedTensor.from_tensor(members)
        return _affix(folded, name, int(name[-1]))

    return {name: feature(name) for name in names}


def _padded(rows: tf.RaggedTensor) -> tf.Tensor:
    """Pad rows to one length, which is at least 1, as the networks need."""
    padded = rows.to_tensor(shape=tf.maximum(rows.bounding_shape(), [0, 1, 0][: rows.shape.rank]))
    return tf.ensure_shape(padded, [None, None, *rows.shape[2:]])


class _GraphVectors(tf.Module):
    """Looks up words' pretrained vectors: as they are spelled, and else in lower case."""

    def __init__(self, source: Pretrained) -> None:
        super().__init__()
        words = list(source.vectors.words)
        self._rows = string_table(words, 0, len(words))
        self._n_words = len(words)
        # A made-up word, longer than any known one, gives the last row: that of unknown words.
        inputs = source.encode_words([*words, max(words, key=len).lower() * 2 + "?"])
        self._tables = {name: tf.Variable(np.asarray(t), False) for name, t in inputs.items()}

    def __call__(self, words: tf.Tensor) -> dict[str, tf.Tensor]:
        rows = self._rows.lookup(words)
        rows = tf.where(rows < self._n_words, rows, self._rows.lookup(lowered(words)))
        return {name: tf.gather(table, rows) for name, table in self._tables.items()}


class GraphEncoder(tf.Module):
    """Turns ragged sentences of words into the inputs of the Keras model."""

    def __init__(self, encoder: TokenEncoder) -> None:
        super().__init__()
        inputs = encoder.spelling_inputs
        self._tables = {s.name: string_table(s.vocabulary, N_RESERVED, UNKNOWN) for s in inputs}
        self._bag_scales = {
            source.name: source.scale for source in inputs if isinstance(source, WeightedBag)
        }
        self._vectors = [
            (GraphPieces if source.vectors._pieces else _GraphVectors)(source)
            for source in encoder.pretrained_inputs
        ]

    def __call__(self, sentences: tf.RaggedTensor) -> dict[str, tf.Tensor]:
        visible = tf.strings.regex_replace(sentences.values, INVISIBLE, "")
        words = tensorflow_text.normalize_utf8(visible, "NFC")
        inputs = {"mask": sentences.with_values(tf.ones_like(words, tf.bool))}
        positions = tf.cast(tf.ragged.range(sentences.row_lengths()).values, tf.int32)
        for name, values in _features(words, list(self._tables)).items():
            if name not in self._bag_scales:
                inputs[name] = sentences.with_values(self._tables[name].lookup(values))
                continue
            # A sentence's bags lie end to end, each member with its weight and its token's index.
            ids = self._tables[name].lookup(values.values)
            splits = tf.gather(values.row_splits, sentences.row_splits)
            inputs[name] = members = tf.RaggedTensor.from_row_splits(ids, splits)
            weights = tf.fill(tf.shape(ids), self._bag_scales[name])
            inputs[f"{name}_weights"] = members.with_values(weights)
            tokens = tf.gather(positions, values.value_rowids())
            inputs[f"{name}_positions"] = members.with_values(tokens)
        for vectors in self._vectors:
            inputs |= {name: sentences.with_values(rows) for name, rows in vectors(words).items()}
        return {name: _padded(rows) for name, rows in inputs.items()}
