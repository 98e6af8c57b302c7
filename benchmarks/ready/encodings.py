"""A slow encoder reads each text once, and its vectors are kept in a file."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from pathlib import Path

import joblib
import numpy as np

from .corpus import Sentences


def kept(path: Path, make: Callable[[], object], mmap_mode: str | None = None) -> object:
    """Load what an earlier run made, or else make it and keep it."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        joblib.dump(make(), partial := path.with_suffix(".partial"))
        partial.replace(path)
        print("made", path.name, flush=True)
    return joblib.load(path, mmap_mode=mmap_mode)


def by_sentence(X: Sentences, rows: np.ndarray) -> list[np.ndarray]:
    return [np.asarray(rows[a:b]) for a, b in pairwise([0, *accumulate(map(len, X))])]


def with_vectors(X: Sentences, vectors: np.ndarray) -> list[list[dict]]:
    """Give the tokens that a teacher's tagger reads."""
    return [
        [{"word": word, "transformer": row} for word, row in zip(words, rows, strict=True)]
        for words, rows in zip(X, by_sentence(X, vectors.astype(np.float32)), strict=True)
    ]
