"""String operations for an exported TensorFlow graph, which treat Unicode as Python does."""

import sys
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
import tensorflow as tf

_NO_CHARACTER = "\U0010ffff"


@cache
def _runs(replacement: Callable[[int], str]) -> tuple[np.ndarray, np.ndarray]:
    """Tabulate a replacement as runs of code points: their starts, and their results (-1: kept)."""
    codes = np.arange(sys.maxunicode + 1, dtype=np.int32)
    replaced = np.fromiter(map(ord, map(replacement, range(len(codes)))), np.int32)
    replaced[replaced == codes] = -1
    starts = np.flatnonzero(np.diff(replaced, prepend=-2))
    return codes[starts], replaced[starts]


def translated(codes: tf.RaggedTensor, replacement: Callable[[int], str]) -> tf.RaggedTensor:
    """Replace each code point as ``replacement`` says, as ``str.translate`` would."""
    starts, replaced = _runs(replacement)
    flat = codes.flat_values
    found = tf.gather(replaced, tf.searchsorted(starts, flat, side="right") - 1)
    return codes.with_flat_values(tf.where(found < 0, flat, found))


def decoded(strings: tf.Tensor) -> tf.RaggedTensor:
    return tf.strings.unicode_decode(strings, "UTF-8")


def encoded(codes: tf.RaggedTensor) -> tf.Tensor:
    return tf.strings.unicode_encode(codes, "UTF-8")


def lowered(strings: tf.Tensor) -> tf.Tensor:
    # TensorFlow stops lowering at a NUL, so a code point that is never assigned stands in for it.
    lower = tf.strings.lower(tf.strings.regex_replace(strings, r"\x00", _NO_CHARACTER), "utf-8")
    return tf.strings.regex_replace(lower, _NO_CHARACTER, "\0")


def string_table(
    keys: Iterable[str], first: int, default: int, dtype: tf.DType = tf.int32
) -> tf.lookup.StaticHashTable:
    """Give a table that numbers ``keys`` from ``first`` on, and gives others ``default``."""
    # No UTF-8 text holds 0xff, so that key matches nothing; a table cannot be empty.
    strings = [*(key.encode(errors="surrogatepass") for key in keys), b"\xff"]
    rows = tf.range(first, first + len(strings), dtype=dtype)
    initializer = tf.lookup.KeyValueTensorInitializer(tf.constant(strings), rows)
    return tf.lookup.StaticHashTable(initializer, default)
