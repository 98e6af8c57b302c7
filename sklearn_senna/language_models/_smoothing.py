"""Count n-grams and turn the counts into probabilities.

``ids`` holds each sentence's word ids and then ``END``. A level is the table of the n-grams of one
length. A word's probability is its n-gram's ``own`` share, plus its context's ``backoff`` times its
probability one level down.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._encoding.text import END
from .._runtime.ngrams import ABSENT, Level, contexts_of

# For counts of 1, 2, and 3 or more, where the text is too small to estimate them.
_USUAL_DISCOUNTS = (0.5, 1.0, 1.5)


class _Counts(NamedTuple):
    """The distinct n-grams of one length, with an entry in each array for each."""

    keys: np.ndarray  # context * n_words + last word; context indexes the level below
    n_contexts: int
    occurrences: np.ndarray
    suffixes: np.ndarray  # the place one level down of each n-gram without its first word
    opens_sentence: np.ndarray  # whether it starts with the mark before a sentence


def _count(ids: np.ndarray, n_words: int, order: int) -> Iterator[_Counts]:
    """Count the n-grams of each length from 1 to ``order``, or to the longest that the text has."""
    words, places = np.arange(n_words), ids.astype(np.int64)
    counts = _Counts(words, 1, np.bincount(ids, minlength=n_words), 0 * words, words < 0)
    yield counts
    for length in range(2, order + 1):
        contexts = contexts_of(ids, places, length)
        fitting = np.flatnonzero(contexts != ABSENT)
        if not len(fitting):
            return
        keys, inverse, occurrences = np.unique(
            contexts[fitting] * n_words + ids[fitting], return_inverse=True, return_counts=True
        )
        suffixes = np.empty(len(keys), np.int64)
        suffixes[inverse] = places[fitting]
        opens = keys // n_words == END if length == 2 else counts.opens_sentence[keys // n_words]
        counts = _Counts(keys, len(counts.keys), occurrences, suffixes, opens)
        yield counts
        places = np.full(len(ids), ABSENT)
        places[fitting] = inverse


def _discounts(counts: np.ndarray) -> np.ndarray:
    """Estimate Chen and Goodman's three discounts, after a zero for a count of zero."""
    n = np.bincount(counts.clip(max=5), minlength=6)[1:5]
    if n.all():
        estimates = np.arange(1, 4) - np.arange(2, 5) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
        if (estimates > 0).all():
            return np.array([0, *estimates])
    return np.array([0, *_USUAL_DISCOUNTS])


def _level(counts: _Counts, n_words: int, kept: np.ndarray, freed: np.ndarray | float) -> Level:
    """Normalise a level. ``kept`` weighs each n-gram; ``freed`` is each context's backoff mass."""
    contexts = counts.keys // n_words
    totals = np.bincount(contexts, kept, counts.n_contexts) + freed
    backoff = np.divide(freed, totals, out=np.ones(len(totals)), where=totals > 0)
    return {"keys": counts.keys, "own": kept / totals[contexts], "backoff": backoff}


def kneser_ney(ids: np.ndarray, n_words: int, order: int) -> list[Level]:
    """Give the levels of an interpolated modified Kneser-Ney model."""
    counted, levels = list(_count(ids, n_words, order)), []
    for counts, longer in zip(counted, [*counted[1:], None], strict=True):
        adjusted = counts.occurrences
        if longer is not None:
            # A shorter n-gram counts once for each word seen before it, where one can be.
            n_before = np.bincount(longer.suffixes, minlength=len(adjusted))
            adjusted = np.where(counts.opens_sentence, adjusted, n_before)
        discounts = _discounts(adjusted)[adjusted.clip(max=3)]
        freed = np.bincount(counts.keys // n_words, discounts, counts.n_contexts)
        levels.append(_level(counts, n_words, adjusted - discounts, freed))
    return levels


def add_k(ids: np.ndarray, n_words: int, order: int, k: float) -> list[Level]:
    """Give the levels of an add-k model, where only a word's longest context has counts."""
    return [
        _level(c, n_words, c.occurrences * (c.opens_sentence | (length == order)), k * n_words)
        for length, c in enumerate(_count(ids, n_words, order), 1)
    ]
