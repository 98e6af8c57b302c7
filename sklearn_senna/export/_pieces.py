"""A Hub model's table of word pieces in an exported graph, for a tokenizer like BERT's.

It repeats ``vectors._pieces``: a word's vector is the mean of those of its known pieces.
"""

import json

import numpy as np
import tensorflow as tf
import tensorflow_text

from .._encoding.pretrained import Pretrained
from .._encoding.word_features import symbol_of
from ..vectors._pieces import LONGEST_ACRONYM
from ._characters import decoded, encoded, lowered, string_table, translated

# What BERT's tokenizer drops, takes for a space, and splits off.
_CONTROL = r"[^\PC\t\n\r]|\x{fffd}"
_SPACE = r"[\s\pZ]"
_PUNCTUATION = r"([\pP!-/:-@\[-`{-~])"
_IDEOGRAPH = (
    r"([\x{3400}-\x{4dbf}\x{4e00}-\x{9fff}\x{f900}-\x{faff}\x{20000}-\x{2a6df}"
    r"\x{2a700}-\x{2b81f}\x{2b920}-\x{2ceaf}\x{2f800}-\x{2fa1f}])"
)


def _lower_case(code: int) -> str:
    return chr(code).lower()[0]


def _titled(words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Give words in title case, and which of them are in capitals and too long for acronyms."""
    codes = decoded(words)
    shapes = translated(codes, symbol_of)
    is_upper, is_lower = (tf.equal(shapes, ord(symbol)) for symbol in "Xx")
    is_first = tf.ragged.range(codes.row_lengths()).values == 0
    starts = tf.where(is_first | ~tf.roll(is_upper.values, 1, 0))[:, 0]
    # A run of capitals is lowered whole, since a sigma's lower case depends on its place.
    runs = tf.RaggedTensor.from_row_starts(codes.values, starts)
    heads = encoded(runs[:, :1])
    n_bytes = tf.strings.length(lowered(heads))
    tails = tf.strings.substr(lowered(encoded(runs)), n_bytes, -tf.ones_like(n_bytes))
    owners = tf.gather(codes.value_rowids(), starts)
    titled = tf.strings.unsorted_segment_join(heads + tails, owners, codes.nrows())
    is_in_capitals = tf.reduce_any(is_upper, 1) & ~tf.reduce_any(is_lower, 1)
    return titled, is_in_capitals & (codes.row_lengths() > LONGEST_ACRONYM)


class GraphPieces(tf.Module):
    """Gives words' inputs from a table of word pieces."""

    def __init__(self, source: Pretrained) -> None:
        super().__init__()
        assert source.vectors._pieces is not None
        tokenizer, pieces = json.loads(source.vectors._pieces.json), source.vectors.words
        self._name, self._options = source.name, tokenizer["normalizer"]
        self._longest = tokenizer["model"]["max_input_chars_per_word"]
        self._unknown = pieces.index(tokenizer["model"]["unk_token"])
        self._rows = string_table(pieces, 0, -1, tf.int64)
        self._splitter = tensorflow_text.WordpieceTokenizer(
            self._rows, max_bytes_per_word=4 * self._longest, unknown_token=pieces[self._unknown]
        )
        scaled = (source.vectors.vectors - source.mean) * np.float32(source.scale)
        self._table = tf.Variable(scaled, trainable=False)

    def __call__(self, words: tf.Tensor) -> dict[str, tf.Tensor]:
        rows = self._split(words)
        titled, is_in_capitals = _titled(words)
        titled_rows = self._split(titled)
        is_better = is_in_capitals & (titled_rows.row_lengths() < rows.row_lengths())
        is_better &= tf.reduce_all(tf.not_equal(titled_rows, self._unknown), 1)
        rows = self._split(tf.where(is_better, titled, words))
        known = tf.ragged.boolean_mask(rows, tf.not_equal(rows, self._unknown))
        vectors = tf.gather(self._table, known.values)
        means = tf.math.unsorted_segment_mean(vectors, known.value_rowids(), known.nrows())
        has_none = tf.cast(known.row_lengths() == 0, tf.float32)
        return {self._name: tf.concat([means, has_none[:, None]], 1)}

    def _split(self, words: tf.Tensor) -> tf.RaggedTensor:
        """Give the rows of each word's pieces."""
        options, replace = self._options, tf.strings.regex_replace
        if options["clean_text"]:
            words = replace(words, _CONTROL, "")
        if options["handle_chinese_chars"]:
            words = replace(words, _IDEOGRAPH, r" \1 ")
        if options["lowercase"] if options["strip_accents"] is None else options["strip_accents"]:
            words = replace(tensorflow_text.normalize_utf8(words, "NFD"), r"\p{Mn}", "")
        if options["lowercase"]:
            words = encoded(translated(decoded(words), _lower_case))
        parts = tf.strings.split(replace(replace(words, _PUNCTUATION, r" \1 "), _SPACE, " "))
        parts = tf.ragged.boolean_mask(
            parts, tf.strings.length(parts, "UTF8_CHAR") <= self._longest
        )
        return self._splitter.tokenize(parts).merge_dims(1, 2)
