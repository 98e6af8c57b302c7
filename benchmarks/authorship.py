"""Authors told by style alone: the Federalist papers, and 50 journalists."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_senna import StyleVectorizer

from .measure import print_row
from .texts import lines, load

ROWS = ("federalist", "c50")


def _model(tagger: str | None = None) -> object:
    classifier = LogisticRegression(class_weight="balanced", max_iter=1000)
    return make_pipeline(StyleVectorizer(tagger=tagger), StandardScaler(), classifier)


def _federalist() -> None:
    papers = np.array([row.split("\t") for row in lines("federalist/papers.tsv")], object)
    _, authors, texts = papers.T
    known = np.isin(authors, ["Hamilton", "Madison"])
    right = cross_val_score(_model(), texts[known], authors[known], cv=LeaveOneOut())
    print_row("federalist, leave one out", f"{right.sum():.0f} of {len(right)}")
    verdicts = _model().fit(texts[known], authors[known]).predict(texts[authors == "disputed"])
    print_row("  disputed, to Madison", f"{(verdicts == 'Madison').sum()} of {len(verdicts)}")


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    if "federalist" in names:
        _federalist()
    if "c50" in names:
        X, y, *test = load("c50", split)
        for label, tagger in [("function words", None), ("and parts of speech", "en_upos")]:
            print_row(
                f"c50, {split}: {label}", f"{100 * _model(tagger).fit(X, y).score(*test):.2f}"
            )
