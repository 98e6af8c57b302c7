"""Fit and tag CoNLL-2003 on the CPU, and on a GPU if TensorFlow sees one."""

import os
from pathlib import Path

from sklearn_senna import SennaTagger

from .corpora import load
from .measure import in_new_process, print_row, seconds

ROWS = ("window", "dilated")


def _measure(architecture: str, split: str, device: str) -> list[str]:
    if device == "CPU":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    from sklearn_senna._training.device import has_gpu

    if device == "GPU" and not has_gpu():
        return ["none seen"]
    X, y, *test = load("conll2003", split)
    tagger = SennaTagger(architecture=architecture, random_state=0)
    cells = [f"{seconds(tagger.fit, X, y):.0f}", f"{100 * tagger.score(*test):.2f}"]
    for engine in ("numpy", "keras"):
        tagger.set_params(engine=engine).predict(X)
        cells.append(f"{sum(map(len, X)) / seconds(tagger.predict, X):,.0f}")
    return cells


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split", "fit seconds", "F1", "numpy tok/s", "keras tok/s")
    for name in names:
        for device in ("CPU", "GPU"):
            print_row(f"{name}, {device}", *in_new_process(_measure, name, split, device))
