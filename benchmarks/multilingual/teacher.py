"""The multilingual teacher: a tagger over the frozen middle layers of multilingual BERT."""

from functools import cache
from pathlib import Path

import numpy as np

from sklearn_senna import SennaTagger, TransformerFeature

from ..ready.corpus import Corpus, Sentences, joined, retokenized, sampled
from ..ready.encodings import kept, with_vectors
from ..ready.teaching import soft_tags
from ..ready.written import written_corpus
from .labelled import as_written, held_out
from .unlabelled import chosen_sentences

ENCODER = "google-bert/bert-base-multilingual-cased"
LAYERS = (6, 7, 8)
_TEMPERATURE = 1.3  # a network that is not calibrated is surer than it is right
# How many labelled tokens of each corpus the teacher learns from.
LABELS = {
    "de_germeval": 25_000,
    "pt_uner": 25_000,
    "hr_uner": 20_000,
    "sk_uner": 10_000,
    "da_uner": 15_000,
    "no_norne": 10_000,
    "zh_simplified_uner": 20_000,
}
WRITTEN = ("da", "de", "es", "fr", "it", "nl", "pl", "pt", "ru", "sv", "zh")


@cache
def _feature() -> TransformerFeature:
    return TransformerFeature(ENCODER, layer=LAYERS, precision="int8", verbose=False)


def _vectors(X: Sentences) -> np.ndarray:
    rows = [token["transformer"] for tokens in _feature().transform(X) for token in tokens]
    return np.array(rows, np.float16)


def encoded_text(folder: Path, name: str) -> tuple[Sentences, np.ndarray]:
    def encode() -> tuple:
        X = chosen_sentences(name)
        return X, _vectors(X)

    return kept(folder / "multilingual_bert" / f"{name}.joblib", encode)


def encoded_labels(folder: Path, name: str) -> tuple[Sentences, list, np.ndarray]:
    def encode() -> tuple:
        if name in LABELS:
            X, y = sampled(retokenized(as_written(name, "train")), LABELS[name])
        else:
            X, y = written_corpus(name.removesuffix("_written"))
        return X, y, _vectors(X)

    return kept(folder / "multilingual_bert" / f"{name}.joblib", encode)


def fitted_teacher(folder: Path) -> SennaTagger:
    def fit() -> SennaTagger:
        parts = []
        for name in [*LABELS, *(f"{language}_written" for language in WRITTEN)]:
            X, y, vectors = encoded_labels(folder, name)
            rows = zip(X, with_vectors(X, vectors), y, strict=True)
            rows = [row for row in rows if row[0] not in held_out()]
            parts.append(([row[1] for row in rows], [row[2] for row in rows]))
        tokens, y = joined(parts)
        # It has few labels in each language, so it must not lean on their spelling.
        teacher = SennaTagger(word_features=["case"], word_dropout=0.9, max_iter=4, random_state=0)
        teacher.fit(tokens, y)
        teacher._adopt({"temperature_": _TEMPERATURE})
        return teacher

    return kept(folder / "multilingual_teacher.joblib", fit)


def taught_corpus(folder: Path, name: str) -> Corpus:
    def teach() -> Corpus:
        X, vectors = encoded_text(folder, name)
        y = soft_tags(fitted_teacher(folder), with_vectors(X, vectors))
        return held_out().removed_from((X, y))

    return kept(folder / "multilingual_taught" / f"{name}.joblib", teach)
