"""The text classifiers beside LinearSVC and MLPClassifier."""

from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from sklearn_senna import ConvolutionalClassifier, FeedForwardClassifier

from .corpora import VECTORS, data_path
from .measure import fit_once, print_row
from .texts import NAMES, load

ROWS = (*NAMES, "convolutional:mr", "convolutional:trec")
_OVER_TFIDF = {"svc": LinearSVC, "mlp": MLPClassifier, "feed-forward": FeedForwardClassifier}


def tfidf(name: str, split: str) -> tuple[Any, list, Any, list]:
    """Words and pairs of words, or in Chinese of characters; in the larger corpora, if repeated."""
    X, y, X_test, y_test = load(name, split)
    vectorizer = TfidfVectorizer(
        analyzer="char" if name == "thucnews" else "word",
        token_pattern=None if name == "thucnews" else r"\w+|[^\w\s]",
        ngram_range=(1, 2),
        sublinear_tf=True,
        min_df=1 if name in ("trec", "mr") else 2,
        dtype=np.float32,
    )
    return vectorizer.fit_transform(X), y, vectorizer.transform(X_test), y_test


def _prepare(kind: str, name: str, split: str, seed: int) -> tuple:
    if kind in _OVER_TFIDF:
        # There ten epochs already take minutes.
        capped = {"max_iter": 10} if (kind, name) == ("mlp", "thucnews") else {}
        return _OVER_TFIDF[kind](random_state=seed, **capped), *tfidf(name, split)[:2]
    vectors = data_path(VECTORS) if kind == "with-vectors" else None
    return ConvolutionalClassifier(word_vectors=vectors, random_state=seed), *load(name, split)[:2]


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    for row in names:
        network, _, name = row.rpartition(":")
        kinds = ("no-vectors", "with-vectors") if network else _OVER_TFIDF
        test, cells = (load if network else tfidf)(name, split)[2:], []
        for kind in kinds:
            fits = [
                fit_once(folder, f"{name}-{split}-{kind}-{seed}", _prepare, kind, name, split, seed)
                for seed in range(1 if kind in ("svc", "mlp") else n_seeds)
            ]
            score = mean(100 * fit.model().score(*test) for fit in fits)
            cells.append(f"  {kind} {score:.2f} ({mean(fit.seconds for fit in fits):.1f} s)")
        print_row(f"{row}, {split} accuracy (fit)", *cells)
