"""Document context on CoNLL-2003: accuracy, speed, and growth with a document's length."""

import gc
from itertools import chain, pairwise
from pathlib import Path
from statistics import mean, median

import joblib
import numpy as np

from sklearn_senna import SennaTagger, TransformerFeature, WordVectors, in_documents, presets
from sklearn_senna.io import read_conll

from . import machine, tagging
from .corpora import BERT, VECTORS, data_path
from .measure import fit_once, in_new_process, peak_megabytes, print_row, seconds

ROWS = ("defaults", "accurate", "transformer", "speed")
_N_TURNS = 7


def read_documents(split: str) -> tuple[list, list]:
    X, y, groups = read_conll(data_path(f"conll2003/{split}.txt"), return_groups=True)
    return in_documents(X, groups), y


def encoded_in_context(folder: Path, split: str) -> tuple[list, list]:
    """The vectors are the same for every seed, so they are kept."""
    X, y, groups = read_conll(data_path(f"conll2003/{split}.txt"), return_groups=True)
    if not (path := folder / f"conll2003-{split}-in-context.npy").exists():
        feature = TransformerFeature(BERT, precision="int8", context=64)
        cuts = [*np.flatnonzero(np.diff(groups, prepend=-1))[::50], len(X)]
        parts = (feature.transform(in_documents(X[a:b], groups[a:b])) for a, b in pairwise(cuts))
        tokens = chain.from_iterable(chain.from_iterable(parts))
        np.save(path, np.array([token["transformer"].astype(np.float16) for token in tokens]))
    rows = iter(np.load(path).astype(np.float32))
    X = [[{"word": word, "transformer": next(rows)} for word in words] for words in X]
    return in_documents(X, groups), y


def _data(folder: Path, setting: str, split: str) -> tuple[list, list]:
    return encoded_in_context(folder, split) if setting == "transformer" else read_documents(split)


def _prepare(folder: Path, setting: str, seed: int) -> tuple:
    params = {}
    if setting == "accurate":
        vectors = [WordVectors.load(data_path(VECTORS)), WordVectors.from_hub(BERT)]
        params = presets.ACCURATE | {"word_vectors": vectors}
    tagger = SennaTagger(context="document", random_state=seed, **params)
    return tagger, *_data(folder, setting, "train")


def _fit(folder: Path, setting: str, seed: int) -> Path:
    return fit_once(folder, f"documents-{setting}-{seed}", _prepare, folder, setting, seed).path


def _scores(folder: Path, setting: str, split: str, n_seeds: int) -> None:
    X, y = _data(folder, setting, split)
    taggers = [joblib.load(_fit(folder, setting, seed)) for seed in range(n_seeds)]
    inputs = {setting: X}
    if setting == "defaults":
        inputs["  on lone sentences"] = list(map(list, X))
    for name, sentences in inputs.items():
        scores = [100 * tagger.score(sentences, y) for tagger in taggers]
        print_row(name, f"{mean(scores):.2f}", f"{min(scores):.2f}-{max(scores):.2f}")


def rates(path: Path, X: list) -> tuple[float, float]:
    """Give tokens a second on one thread: in a first pass, and repeated."""
    tagger = joblib.load(path)
    tagger.predict([["Ready", "now"], ["ready"]])

    def rate() -> float:
        gc.collect()
        return sum(map(len, X)) / seconds(tagger.predict, X)

    with machine.threads(1):
        return rate(), median(rate() for _ in range(3))


def growth(path: Path, X: list) -> list[str]:
    """Give seconds and added peak MB, for ``X`` as one document and as one sentence."""
    tagger, cells = joblib.load(path), []
    tagger.predict(X)
    before = peak_megabytes()
    for shaped in in_documents(X, [0] * len(X)), [list(chain.from_iterable(X))]:
        cells.append(f"{min(seconds(tagger.predict, shaped) for _ in range(3)):.2f} s")
    return [*cells, f"{peak_megabytes() - before:.0f} MB"]


def print_growth(path: Path, X: list) -> None:
    for times in 1, 10:
        label = f"{times * sum(map(len, X)):,} tokens: one document, sentence"
        print_row(label, *in_new_process(growth, path, list(map(list, X)) * times))


def _speed(folder: Path, split: str) -> None:
    X = read_documents(split)[0]
    paths = tagging.fit_default(folder, "conll2003", split, 0).path, _fit(folder, "defaults", 0)
    turns = np.array([[in_new_process(rates, path, X) for path in paths] for _ in range(_N_TURNS)])
    for name, (alone, ours) in zip(("first pass", "repeated"), np.median(turns, 0).T, strict=True):
        print_row(
            f"{name}: sentences, documents", f"{alone:,.0f}", f"{ours:,.0f}", f"{ours / alone:.2f}"
        )
    print_growth(paths[1], X)


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    for name in names:
        if name == "speed":
            _speed(folder, split)
        else:
            _scores(folder, name, split, n_seeds)
