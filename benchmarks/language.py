"""Perplexity on the Penn Treebank."""

from pathlib import Path

from sklearn.frozen import FrozenEstimator

from sklearn_senna import FeedForwardLanguageModel, InterpolatedLanguageModel, NGramLanguageModel
from sklearn_senna.io import TextCorpus

from .corpora import data_path
from .measure import fit_once, print_row

ROWS = ("kneser-ney", "feed-forward")


def _text(split: str) -> TextCorpus:
    return TextCorpus(data_path(f"ptb_lm/{split.replace('dev', 'valid')}.txt"))


def _prepare(name: str, seed: int) -> tuple:
    if name == "kneser-ney":
        return NGramLanguageModel(order=5), _text("train")
    return FeedForwardLanguageModel(order=5, random_state=seed), _text("train")


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split", "perplexity", "fit seconds", "fit peak MB")
    for seed in range(n_seeds):
        fits = {
            name: fit_once(folder, f"ptb-{name}-{seed}", _prepare, name, seed) for name in names
        }
        for name, fit in fits.items():
            perplexity = fit.model().perplexity(_text(split))
            print_row(name, f"{perplexity:.1f}", f"{fit.seconds:.1f}", f"{fit.megabytes:,.0f}")
        if len(fits) > 1:
            members = [(name, FrozenEstimator(fit.model())) for name, fit in fits.items()]
            mixture = InterpolatedLanguageModel(members).fit(_text("dev"))
            label = f"interpolated, weights {mixture.weights_.round(2)} from dev"
            print_row(label, f"{mixture.perplexity(_text(split)):.1f}")
