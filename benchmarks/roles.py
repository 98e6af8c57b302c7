"""Semantic roles on the English Web Treebank, with the predicates given."""

from itertools import cycle, islice
from pathlib import Path

import joblib
from sklearn.pipeline import make_pipeline

from sklearn_senna import ParseFeature, SennaTagger
from sklearn_senna.io import read_props
from sklearn_senna.tags import predicate_samples

from .corpora import VECTORS, data_path
from .measure import fit_once, in_new_process, peak_megabytes, print_row, seconds

ROWS = {
    "auto": {},
    "dilated": {"architecture": "dilated"},
    "sentence": {"architecture": "sentence"},
    "sentence-word-level": {"architecture": "sentence", "likelihood": "word"},
    "dilated-gold-parse": {"architecture": "dilated", "max_iter": 2},
}
_LONG_SENTENCES = (500, 2000, 8000)


def _read(name: str, split: str) -> tuple[list, list]:
    columns = {"parse": 2} if name.endswith("parse") else None
    return read_props(data_path(f"srl_ewt/{split}.txt"), columns=columns)


def prepare(name: str, seed: int) -> tuple:
    model = SennaTagger(word_vectors=data_path(VECTORS), random_state=seed, **ROWS[name])
    if name.endswith("parse"):
        model = make_pipeline(ParseFeature(), model)
    return model, *_read(name, "train")


def _score(name: str, split: str, path: Path) -> tuple[float, float]:
    X, y = _read(name, split)
    model = joblib.load(path)
    model.predict(X[:1])
    return len(X) / seconds(model.predict, X), model.score(X, y)


def _tag_long_sentence(name: str, split: str, path: Path, length: int) -> tuple[float, float]:
    words = [token["word"] for sample in _read(name, split)[0] for token in sample]
    X = predicate_samples([list(islice(cycle(words), length))], [[length // 2]])
    tagger = joblib.load(path)
    tagger.predict(X)
    return min(seconds(tagger.predict, X) for _ in range(3)), peak_megabytes()


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split", "F1", "fit minutes", "fit peak MB", "predicates/s")
    for name in names:
        for seed in range(n_seeds):
            fit = fit_once(folder, f"roles-{name}-{seed}", prepare, name, seed)
            speed, f1 = in_new_process(_score, name, split, fit.path)
            cells = f"{fit.seconds / 60:.1f}", f"{fit.megabytes:,.0f}", f"{speed:,.0f}"
            print_row(f"{name}, seed {seed}", f"{100 * f1:.2f}", *cells)
        for length in _LONG_SENTENCES if name in ("auto", "dilated", "sentence") else ():
            duration, megabytes = in_new_process(_tag_long_sentence, name, split, fit.path, length)
            print(f"  {length} tokens: {duration * 1000:.0f} ms, peak {megabytes:.0f} MB")
