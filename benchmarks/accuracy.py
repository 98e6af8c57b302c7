"""The settings that trade speed for accuracy: ``presets.ACCURATE``, and a frozen transformer."""

from pathlib import Path
from statistics import mean

from sklearn.pipeline import make_pipeline

from sklearn_senna import SennaTagger, TransformerFeature, WordVectors, presets

from . import tagging
from .corpora import BERT, VECTORS, data_path, load
from .measure import Fit, fit_once, print_row

# The corpus and the setting.
ROWS = {
    **{name: (name, "accurate") for name in ("conll2003", "conll2000", "ud_ewt", "srl_ewt")},
    "transformer": ("conll2003", "transformer"),
}


def _prepare(corpus: str, setting: str, split: str, seed: int) -> tuple:
    if setting == "transformer":
        model = make_pipeline(TransformerFeature(BERT), SennaTagger(random_state=seed))
        return model, *load(corpus, split)[:2]
    vectors = [WordVectors.load(data_path(VECTORS)), WordVectors.from_hub(BERT)]
    return tagging.prepare(corpus, split, seed, presets.ACCURATE | {"word_vectors": vectors})


def fit_setting(folder: Path, corpus: str, setting: str, split: str, seed: int) -> Fit:
    name, arguments = f"{corpus}-{split}-{setting}-{seed}", (corpus, setting, split, seed)
    # In one process, the transformer encodes each sentence once for all seeds.
    return fit_once(folder, name, _prepare, *arguments, is_apart=setting != "transformer")


def scores_of(fits: list[Fit], corpus: str, split: str) -> list[float]:
    """Each is kept beside its model, as a transformer takes minutes over a split."""
    paths = [fit.path.with_suffix(f".{split}") for fit in fits]
    for fit, path in zip(fits, paths, strict=True):
        if not path.exists():
            path.write_text(str(tagging.score(fit, corpus, split)))
    return [float(path.read_text()) for path in paths]


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split", "mean", "range", "fit minutes")
    for corpus, setting in map(ROWS.get, names):
        fits = [fit_setting(folder, corpus, setting, split, seed) for seed in range(n_seeds)]
        scores = scores_of(fits, corpus, split)
        cells = f"{mean(scores):.2f}", f"{min(scores):.2f}-{max(scores):.2f}"
        print_row(f"{corpus}, {setting}", *cells, f"{fits[0].seconds / 60:.1f}")
