"""A 64-bit hash for each word, by which compiled code tells words apart.

Tables compare only these keys, so two words with one key would get each other's answers. The hash
is therefore keyed by a secret that each process draws: no one can work out such a pair, and by
chance a new word meets one of a full cache's 2**18 keys once in 2**44.
"""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._encoding.sentences import Word
from .._encoding.text_words import TextWords, code_points
from .jit import inlined_kernel, kernel

# A hash's first state, and its odd multiplier. Kernels take it as an argument, since Numba would
# compile a global into its cache on disk.
SECRET = np.uint64(secrets.randbits(64) | 1)
_NO_WORD = 2  # no word's key, as those are odd; nor is it 0, which marks a free slot


@inlined_kernel
def next_hash(secret: np.uint64, state: np.uint64, code: int) -> np.uint64:
    """Give a hash's state after one more character."""
    state = (state ^ np.uint64(code + 1)) * secret
    return state ^ (state >> np.uint64(32))


@inlined_kernel
def as_key(state: np.uint64) -> np.int64:
    return np.int64(state >> np.uint64(1)) | 1


@kernel
def _hash_each(
    secret: np.uint64, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, keys: np.ndarray
) -> None:
    for word in range(len(keys)):
        state = secret
        for offset in range(starts[word], ends[word]):
            state = next_hash(secret, state, codes[np.uint64(offset)])
        keys[word] = as_key(state)


@kernel
def _hash_terminated(secret: np.uint64, codes: np.ndarray, keys: np.ndarray) -> int:
    """Hash words that each end in a zero, and count them."""
    state, n_words = secret, 0
    for code in codes:
        if code:
            state = next_hash(secret, state, code)
        else:
            keys[min(n_words, len(keys) - 1)] = as_key(state)
            state, n_words = secret, n_words + 1
    return n_words


def joined(words: Sequence[str]) -> TextWords:
    """Lay words end to end in one text, with a zero after each."""
    text = "\0".join(words) + "\0"
    codes = code_points(text)
    ends = (codes == 0).nonzero()[0]
    if len(ends) != len(words):  # some word holds the separator
        ends = np.cumsum([len(word) + 1 for word in words], dtype=np.int64) - 1
    starts = np.zeros_like(ends)
    starts[1:] = ends[:-1] + 1
    return TextWords(text, codes, starts, ends)


def keys_of(words: Sequence[Word]) -> np.ndarray:
    """Give each word's key. None, for a token with no word, has a key that no word has."""
    keys = np.empty(len(words), np.int64)
    if isinstance(words, TextWords):
        located = words
    else:
        texts: Any = words  # joining them is the quickest check that none is None
        try:
            text = "\0".join(texts) + "\0"
        except TypeError:
            keys = keys_of([word or "" for word in words])
            keys[[word is None for word in words]] = _NO_WORD
            return keys
        if not words or _hash_terminated(SECRET, code_points(text), keys) == len(words):
            return keys
        located = joined(texts)
    _hash_each(SECRET, located.codes, located.starts, located.ends, keys)
    return keys
