"""The tokenizers of tensorflow-text. Importing this module loads TensorFlow."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np

from .. import layers  # noqa: F401  (first, as it prepares TensorFlow's import)
from .._encoding.patterns import Extent
from ._methods import PartFinder, Parts

import tensorflow as tf  # isort: skip
import tensorflow_text  # isort: skip

_UNKNOWN_PIECE = "[UNK]"


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")  # a lone surrogate becomes one other character


def _in_characters(
    texts: Sequence[bytes], starts: tf.RaggedTensor, ends: tf.RaggedTensor
) -> list[list[Extent]]:
    """Turn each text's token offsets in UTF-8 bytes into ``(start, end)`` in characters."""
    extents = []
    for text, *offsets in zip(texts, starts.to_list(), ends.to_list(), strict=True):
        if not text.isascii():
            opens_character = np.frombuffer(text, np.uint8) & 0xC0 != 0x80
            offsets = np.r_[0, opens_character.cumsum()][np.array(offsets, int)].tolist()
        extents.append(list(zip(*offsets, strict=True)))
    return extents


def _parts(splitter: tensorflow_text.TokenizerWithOffsets, words: Sequence[Sequence[str]]) -> Parts:
    """Give the extents of the parts of each different word."""
    distinct = list(dict.fromkeys(chain.from_iterable(words)))
    encoded = list(map(_utf8, distinct))
    _, *offsets = splitter.tokenize_with_offsets(tf.constant(encoded, tf.string))
    return dict(zip(distinct, _in_characters(encoded, *offsets), strict=True))


def script_parts(words: Sequence[Sequence[str]]) -> Parts:
    """Give the extents of each distinct word's parts, cut where the Unicode script changes."""
    return _parts(tensorflow_text.UnicodeScriptTokenizer(), words)


def learn_pieces(words: Counter[str], n_pieces: int) -> list[str]:
    """Learn a WordPiece vocabulary of about ``n_pieces`` from the counts of words."""
    counts = [(_utf8(word).decode(), count) for word, count in words.items()]
    # Imported here, since it is not in the library's reference: saved tokenizers do without it.
    from tensorflow_text.tools.wordpiece_vocab import wordpiece_tokenizer_learner_lib

    pieces = wordpiece_tokenizer_learner_lib.learn(
        counts, n_pieces, [_UNKNOWN_PIECE], lower_thresh=2, max_unique_chars=n_pieces // 3
    )
    return list(dict.fromkeys(pieces))


def wordpiece_tokenizer(table: tf.lookup.StaticHashTable) -> tensorflow_text.WordpieceTokenizer:
    """Make a WordPiece tokenizer from a table of pieces."""
    # A word that cannot be spelled stays whole, since an unknown token would get wrong offsets.
    return tensorflow_text.WordpieceTokenizer(table, token_out_type=tf.string, unknown_token=None)


def piece_splitter(pieces: Sequence[str]) -> PartFinder:
    """Make a function that gives the extents of each distinct word's pieces."""
    initializer = tf.lookup.KeyValueTensorInitializer(list(pieces), np.arange(len(pieces)))
    table = tf.lookup.StaticHashTable(initializer, -1, experimental_is_anonymous=True)
    return partial(_parts, wordpiece_tokenizer(table))
