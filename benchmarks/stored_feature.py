"""A frozen encoder's vectors are the same for every draw, so each corpus is encoded once."""

from functools import cache
from itertools import accumulate, chain
from pathlib import Path

import joblib
import numpy as np

from sklearn_senna import TransformerFeature


def encode_once(stem: Path, model_name: str, sentences: list, precision: str = "int8") -> None:
    if stem.with_suffix(".places").exists():
        return
    distinct = list(dict.fromkeys(map(tuple, sentences)))
    feature = TransformerFeature(model_name, precision=precision)
    ends = list(accumulate(map(len, distinct)))
    vectors = np.lib.format.open_memmap(stem.with_suffix(".npy"), "w+", "float16", (ends[-1], 768))
    for first in range(0, len(distinct), 4000):
        tokens = chain.from_iterable(feature.transform(distinct[first : first + 4000]))
        rows = np.array([token["transformer"] for token in tokens])
        start = ends[first - 1] if first else 0
        vectors[start : start + len(rows)] = rows
    vectors.flush()
    joblib.dump(dict(zip(distinct, ends, strict=True)), stem.with_suffix(".places"))


@cache
def stored(stem: str) -> tuple[dict, np.ndarray]:
    return joblib.load(f"{stem}.places"), np.asarray(np.load(f"{stem}.npy", mmap_mode="r"))


class StoredFeature(TransformerFeature):
    """Looks sentences up in what ``encode_once`` wrote."""

    def __init__(self, model_name: str, stems: tuple[str, ...] = ()) -> None:
        super().__init__(model_name)
        self.stems = stems

    def fit(self, X: list, y: None = None) -> "StoredFeature":
        return self

    def _transform(self, X: list, caller: str = "transform") -> list:
        return [self._sentence(tuple(words)) for words in X]

    def _sentence(self, words: tuple[str, ...]) -> list[dict]:
        places, vectors = next(pair for pair in map(stored, self.stems) if words in pair[0])
        rows = vectors[places[words] - len(words) : places[words]].astype(np.float32)
        return [{"word": word, self.column: row} for word, row in zip(words, rows, strict=True)]
