"""Add a column of your own, search over settings on two cores, and save the winner."""

import tempfile
from pathlib import Path

import joblib
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_senna import SennaTagger
from sklearn_senna.datasets import load_sample


def mark_first_words(X):
    """A capital says less at the start of a sentence."""
    return [[{"word": word, "first": at == 0} for at, word in enumerate(words)] for words in X]


if __name__ == "__main__":
    X, y = load_sample()
    steps = [
        ("columns", FunctionTransformer(mark_first_words)),
        ("tagger", SennaTagger(max_iter=10, random_state=0)),
    ]
    search = GridSearchCV(Pipeline(steps), {"tagger__window_size": [3, 5]}, cv=2, n_jobs=2)
    search.fit(X, y)
    print(f"best: {search.best_params_}, cross-validated F1 {search.best_score_:.2f}")

    with tempfile.TemporaryDirectory() as folder:
        joblib.dump(search.best_estimator_, Path(folder) / "ner.joblib")
        loaded = joblib.load(Path(folder) / "ner.joblib")
    print(loaded.predict([["She", "moved", "to", "Tarnmouth", "."]])[0])
