"""A ``Tokenizer`` as TensorFlow operations, for an exported graph.

It uses the Python tokenizer's regular expressions. Those run over a copy of the text in which each
character is replaced by one ASCII "stand-in" for its class, such as q for "é". A match's byte
offsets in that copy are then offsets in characters in the text.
"""

from typing import NamedTuple

import tensorflow as tf
import tensorflow_text

from .._encoding.normal_form import INVISIBLE
from .._encoding.patterns import CLITICS, FIRST_SPLIT, LAST_LETTER, PATTERNS, stand_in
from ..text import Tokenizer
from ..text._tensorflow import wordpiece_tokenizer
from ._characters import decoded, encoded, lowered, string_table, translated


class GraphTokens(NamedTuple):
    """The words of some texts and their offsets in characters, each as (texts, tokens)."""

    words: tf.RaggedTensor
    starts: tf.RaggedTensor
    ends: tf.RaggedTensor


def _moved(offsets: tf.RaggedTensor, text_starts: tf.Tensor) -> tf.Tensor:
    """Flatten offsets within each text into offsets from the start of the first text."""
    return offsets.values + tf.gather(text_starts, offsets.value_rowids())


def _in_characters(texts: tf.Tensor, offsets: tf.RaggedTensor) -> tf.RaggedTensor:
    """Turn offsets in bytes, as tensorflow-text gives them, into offsets in characters."""
    first_bytes = tf.cumsum(tf.cast(tf.strings.length(texts), tf.int64), exclusive=True)
    codes, character_starts = tf.strings.unicode_decode_with_offsets(texts, "UTF-8")
    # An offset in characters is the number of characters that start before that byte.
    character_starts, wanted = _moved(character_starts, first_bytes), _moved(offsets, first_bytes)
    places = tf.searchsorted(character_starts, wanted, out_type=tf.int64)
    return offsets.with_values(places - tf.gather(codes.row_starts(), offsets.value_rowids()))


def _by_pattern(texts: tf.Tensor, method: str) -> GraphTokens:
    """Split texts by one of ``_encoding.patterns``, over their characters' stand-ins."""
    codes = decoded(texts)
    symbols = encoded(translated(codes, stand_in))
    if method == "words":
        # First mark the dot that ends "hepatitis B. They", and clitics such as "n't" and "'s".
        for pattern, marks in [LAST_LETTER, *CLITICS]:
            symbols = tf.strings.regex_replace(symbols, pattern, marks)
    # Tokens are the delimiters that are kept; the other delimiters are the spaces between them.
    pattern = f"{PATTERNS[method]}|[ \n]+"
    _, starts, ends = tensorflow_text.regex_split_with_offsets(symbols, pattern, "(?s)[^ \n].*")
    # Cut each token out of the real text, by the positions of its characters.
    places = tf.ragged.range(*(_moved(part, codes.row_starts()) for part in (starts, ends)))
    words = encoded(places.with_values(tf.gather(codes.values, places.values)))
    return GraphTokens(starts.with_values(words), starts, starts.with_values(ends.values))


def _split_further(
    tokens: GraphTokens, splitter: tensorflow_text.TokenizerWithOffsets
) -> GraphTokens:
    """Split each token into the parts that a tensorflow-text tokenizer finds."""
    words = tokens.words.values
    pieces, *offsets = splitter.tokenize_with_offsets(words)
    starts = tf.gather(tokens.starts.values, pieces.value_rowids())
    flat = [pieces.values, *(_in_characters(words, part).values + starts for part in offsets)]
    splits = tf.gather(pieces.row_splits, tokens.words.row_splits)
    return GraphTokens(*(tf.RaggedTensor.from_row_splits(part, splits) for part in flat))


class GraphTokenizer(tf.Module):
    """Splits a vector of texts as a ``Tokenizer`` does."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__()
        self._method, self._lowercase = tokenizer.method, tokenizer.lowercase
        self._stop_words = string_table(sorted(tokenizer._stop_words()), 0, -1)
        if self._method == "wordpiece":
            self._pieces = string_table(tokenizer.vocabulary_, 0, -1, tf.int64)

    def __call__(self, texts: tf.Tensor) -> GraphTokens:
        # "script" and "wordpiece" split further the tokens of another method.
        tokens = _by_pattern(texts, FIRST_SPLIT.get(self._method, self._method))
        if self._method == "script":
            tokens = _split_further(tokens, tensorflow_text.UnicodeScriptTokenizer())
        flat = tokens.words.values
        # Drop stop words, and tokens that have only invisible characters.
        kept = tokens.words.with_values(self._stop_words.lookup(lowered(flat)) < 0)
        kept &= kept.with_values(~tf.strings.regex_full_match(flat, f"{INVISIBLE}+"))
        if self._lowercase:
            # "İ" alone lowers to two characters, which would shift the offsets of a word's pieces.
            flat = tf.strings.regex_replace(flat, "İ", "i") if self._method == "wordpiece" else flat
            tokens = tokens._replace(words=tokens.words.with_values(lowered(flat)))
        tokens = GraphTokens(*(tf.ragged.boolean_mask(part, kept) for part in tokens))
        if self._method == "wordpiece":
            return _split_further(tokens, wordpiece_tokenizer(self._pieces))
        return tokens
