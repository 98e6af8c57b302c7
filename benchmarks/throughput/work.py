"""The text and the models that the timings use."""

import gzip
from itertools import islice
from pathlib import Path

from sklearn.pipeline import make_pipeline

from sklearn_senna import SennaTagger, Tokenizer, TransformerFeature, WordVectors, presets

from .. import tagging
from ..corpora import BERT, VECTORS, data_path, load
from ..measure import fit_once

N_LINES, _LINES_A_TEXT = 40_000, 10
# Prediction costs the same however long a network was trained.
_WITH_TABLES = {
    "ACCURATE": presets.ACCURATE | {"max_iter": 1},
    # The shape of the student that the suite few_labels fits with all the labels.
    "student": {"hidden_layer_sizes": 256, "max_iter": 1},
}


def lines() -> list[str]:
    """Give a million tokens of news, a sentence a line, which no ready model has learned from."""
    with gzip.open(data_path("unlabelled/news_lm1b.txt.gz"), "rt", encoding="utf-8") as file:
        return [line.strip() for line in islice(file, N_LINES)]


def texts() -> list[str]:
    every = lines()
    return [" ".join(every[i : i + _LINES_A_TEXT]) for i in range(0, N_LINES, _LINES_A_TEXT)]


def sentences(texts: list[str]) -> list[list[str]]:
    return [list(words) for words in Tokenizer()._splits(texts).sentences()]


def _prepare(name: str) -> tuple:
    if name == "teacher":
        X, y = load("conll2003", "test")[:2]
        encoder = TransformerFeature(BERT, precision="int8")
        return make_pipeline(encoder, SennaTagger(max_iter=1)), X[:100], y[:100]
    tables = [WordVectors.load(data_path(VECTORS)), WordVectors.from_hub(BERT)]
    tagger = SennaTagger(word_vectors=tables, random_state=0, **_WITH_TABLES[name])
    return tagger, *load("conll2003", "test")[:2]


def model_path(folder: Path, name: str) -> Path:
    """Give the file of a model of CoNLL-2003, which is fitted if the folder lacks it."""
    if name == "defaults":
        return tagging.fit_default(folder, "conll2003", "test", 0).path
    if name == "CRFsuite":
        return tagging.fit_crfsuite(folder, "conll2003", "test").path
    return fit_once(folder, f"timed-{name}", _prepare, name).path
