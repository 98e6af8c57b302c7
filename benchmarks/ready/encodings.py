"""A slow encoder reads each text once, and its vectors are kept in a file."""

import pickle
from collections.abc import Callable
from itertools import accumulate, pairwise
from pathlib import Path

import joblib
import numpy as np

from .corpus import Sentences


def kept(path: Path, make: Callable[[], object]) -> object:
    """Load what an earlier run made, or else make it and keep it."""
    if path.exists():
        return joblib.load(path)
    made = make()
    path.parent.mkdir(parents=True, exist_ok=True)
    (partial := path.with_suffix(".partial")).write_bytes(pickle.dumps(made))  # much the quicker
    partial.replace(path)
    print("made", path.name, flush=True)
    return made


def by_sentence(X: Sentences, rows: np.ndarray) -> list[np.ndarray]:
    return [np.asarray(rows[a:b]) for a, b in pairwise([0, *accumulate(map(len, X))])]


def with_vectors(X: Sentences, vectors: np.ndarray) -> list[list[dict]]:
    """Give the tokens that a teacher's tagger reads."""
    return [
        [{"word": word, "transformer": row} for word, row in zip(words, rows, strict=True)]
        for words, rows in zip(X, by_sentence(X, vectors.astype(np.float32)), strict=True)
    ]
