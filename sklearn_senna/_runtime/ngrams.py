"""An n-gram model's tables, and the probabilities that they give.

``ids`` holds the word ids of sentences laid end to end, each followed by ``END``.
"""

from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np

from .._encoding.text import END, sentence_numbers

ABSENT = -1


class Level(TypedDict):
    """The n-grams of one length.

    A word's probability is its n-gram's ``own`` share, plus its context's ``backoff`` times its
    probability one level down. An n-gram's key is ``context * n_words + word``, where ``context``
    is the index of its first n - 1 words in the level below. Level 1 has one context and all words.
    Saved models hold these names.
    """

    keys: np.ndarray  # sorted
    own: np.ndarray
    backoff: np.ndarray


def contexts_of(ids: np.ndarray, indices: np.ndarray, length: int) -> np.ndarray:
    """Give each token's context, from the ``indices`` of the n-grams one shorter than ``length``.

    A context reaches no farther back than the mark before its sentence.
    """
    if length == 1:
        return np.zeros(len(ids), np.int64)
    contexts = np.roll(indices, 1)  # the last token is END, as if before the first
    if length > 2:
        contexts[np.roll(ids, 1) == END] = ABSENT
    return contexts


def _walk(levels: Sequence[Level], ids: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Give the indices of each token's context and n-gram, at each level in turn."""
    n_words, indices = len(levels[0]["keys"]), ids
    for length, level in enumerate(levels, 1):
        contexts = contexts_of(ids, indices, length)
        keys = contexts * n_words + ids
        indices = np.searchsorted(level["keys"], keys)
        indices[level["keys"].take(indices, mode="clip") != keys] = ABSENT
        yield contexts, indices


def log_probabilities(levels: Sequence[Level], ids: np.ndarray) -> np.ndarray:
    """Give each token's log probability, given the tokens before it in its sentence."""
    probabilities = np.full(len(ids), 1 / len(levels[0]["keys"]))
    for level, (contexts, indices) in zip(levels, _walk(levels, ids), strict=True):
        probabilities *= np.where(contexts == ABSENT, 1, level["backoff"][contexts])
        probabilities += np.where(indices == ABSENT, 0, level["own"][indices])
    return np.log(probabilities)


def next_word_probabilities(levels: Sequence[Level], ids: np.ndarray) -> np.ndarray:
    """Give every word's probability in place of each ``END``."""
    n_words, ends = len(levels[0]["keys"]), ids == END
    probabilities = np.full((sentence_numbers(ids)[-1] + 1, n_words), 1 / n_words)
    for level, (contexts, _) in zip(levels, _walk(levels, ids), strict=True):
        for row, context in zip(probabilities, contexts[ends].tolist(), strict=True):
            if context != ABSENT:
                first_key = context * n_words
                seen = slice(*np.searchsorted(level["keys"], [first_key, first_key + n_words]))
                row *= level["backoff"][context]
                row[level["keys"][seen] - first_key] += level["own"][seen]
    return probabilities
