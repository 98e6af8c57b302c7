"""The labelling loop on ncbi_disease: least-sure picks against random ones, from 100 sentences."""

from pathlib import Path

import numpy as np

from sklearn_senna import SennaTagger
from sklearn_senna.inspection import rank_by_uncertainty

from .corpora import load
from .measure import print_row

ROWS = ("least sure", "random")
PLOT = Path(__file__).parents[1] / "docs" / "guide" / "loop.svg"
_SIZES = (100, 200, 300, 500, 800)


def _curve(way: str, split: str, seed: int) -> list[tuple[float, int]]:
    """Give the F1 and the number of labelled tokens at each size."""
    X, y, *test = load("ncbi_disease", split)
    pool, chosen, curve = np.random.default_rng(seed).permutation(len(X)).tolist(), [], []
    for size in _SIZES:
        n_more = size - len(chosen)
        chosen, pool = chosen + pool[:n_more], pool[n_more:]
        tagger = SennaTagger(random_state=seed).fit([X[i] for i in chosen], [y[i] for i in chosen])
        curve.append((100 * tagger.score(*test), sum(len(X[i]) for i in chosen)))
        if way == "least sure":
            pool = [pool[at] for at in rank_by_uncertainty(tagger, [X[i] for i in pool])]
    return curve


def _plot(curves: dict[str, np.ndarray]) -> None:
    import matplotlib.pyplot as plt

    figure, both = plt.subplots(1, 2, figsize=(8, 3.4), sharey=True, layout="constrained")
    for (way, curve), colour in zip(curves.items(), ("#1565c0", "#777"), strict=True):
        scores = curve[..., 0]
        for axes, spent in zip(both, (_SIZES, curve[..., 1].mean(axis=0)), strict=True):
            axes.plot(spent, scores.mean(axis=0), color=colour, marker="o", label=way)
            axes.fill_between(spent, scores.min(0), scores.max(0), color=colour, alpha=0.15, lw=0)
            axes.grid(alpha=0.3)
    both[0].set(xlabel="labelled sentences", ylabel="F1")
    both[1].set(xlabel="labelled tokens")
    both[0].legend(loc="lower right")
    figure.savefig(PLOT, metadata={"Date": None})


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split: F1 (tokens)", *_SIZES)
    curves = {way: np.array([_curve(way, split, s) for s in range(n_seeds)]) for way in names}
    for way, curve in curves.items():
        print_row(way, *(f"{f1:.1f} ({tokens:,.0f})" for f1, tokens in curve.mean(axis=0)))
    if split == "test" and len(curves) == len(ROWS):
        _plot(curves)
