"""SpanTagger on nested entities, beside a flat tagger of the outer spans."""

from pathlib import Path
from statistics import mean

import numpy as np

from sklearn_senna import SennaTagger, SpanTagger
from sklearn_senna.io import read_conll
from sklearn_senna.metrics import span_f1_score, span_recall_score
from sklearn_senna.tags import spans_to_tags

from .corpora import data_path
from .documents import print_growth, rates
from .measure import Fit, fit_once, in_new_process, print_row, seconds

ROWS = ("genia_nested", "ewt_nested", "ewt_nested:4000", "speed")
_N_TURNS = 5


def read_layers(corpus: str, split: str) -> tuple[list, list]:
    path = data_path(f"{corpus}/{split}.tsv")
    with path.open(encoding="utf-8") as file:
        n_layers = file.readline().count("\t")
    return read_conll(path, word=0, tag=range(1, n_layers + 1))


def _inner(spans: list) -> list:
    return [a for a in spans if any(b != a and b.start <= a.start < a.end <= b.end for b in spans)]


def _outer_tags(corpus: str) -> tuple[list, list]:
    if corpus == "ewt_nested":
        return read_conll(data_path("ewt_nested/train.tsv"), word=0, tag=1)
    X, y = read_layers(corpus, "train")
    pairs = zip(X, y, strict=True)
    return X, [spans_to_tags(set(spans) - set(_inner(spans)), len(x)) for x, spans in pairs]


def _prepare(name: str, setting: str, seed: int) -> tuple:
    """A name with a colon trains on so many sentences, drawn at random."""
    corpus, _, size = name.partition(":")
    X, y = read_layers(corpus, "train") if setting == "SpanTagger" else _outer_tags(corpus)
    if size:
        drawn = np.random.default_rng(seed).permutation(len(X))[: int(size)]
        X, y = [X[i] for i in drawn], [y[i] for i in drawn]
    return (SpanTagger if setting == "SpanTagger" else SennaTagger)(random_state=seed), X, y


def _fit(folder: Path, corpus: str, setting: str, seed: int) -> Fit:
    return fit_once(folder, f"{corpus}-{setting}-{seed}", _prepare, corpus, setting, seed)


def _scores(folder: Path, corpus: str, split: str, n_seeds: int) -> None:
    X, y = read_layers(corpus.partition(":")[0], split)
    for setting in "flat", "SpanTagger":
        fits = [_fit(folder, corpus, setting, seed) for seed in range(n_seeds)]
        found = [fit.model().predict(X) for fit in fits]
        scores = [100 * span_f1_score(y, spans) for spans in found]
        recall = mean(100 * span_recall_score(list(map(_inner, y)), spans) for spans in found)
        cells = f"{mean(scores):.2f}", f"{min(scores):.2f}-{max(scores):.2f}", f"{recall:.1f}"
        print_row(f"{corpus}, {setting}", *cells, f"{fits[0].seconds:.0f}")


def _speed(folder: Path, split: str) -> None:
    from .crfsuite import CRFsuiteTagger

    X, path = (
        read_layers("genia_nested", split)[0],
        _fit(folder, "genia_nested", "SpanTagger", 0).path,
    )
    # Its speed hardly depends on how much it has learned, and if anything falls with more.
    peer = CRFsuiteTagger().fit(*(part[:2000] for part in _outer_tags("genia_nested")))
    turns = [
        (sum(map(len, X)) / seconds(peer.predict, X), in_new_process(rates, path, X)[0])
        for _ in range(_N_TURNS)
    ]
    theirs, ours = np.median(turns, axis=0)
    print_row(
        "first pass: CRFsuite, SpanTagger",
        f"{theirs:,.0f}",
        f"{ours:,.0f}",
        f"{ours / theirs:.1f}x",
    )
    print_growth(path, X)


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split", "F1", "range", "inner recall", "fit seconds")
    for name in names:
        if name == "speed":
            _speed(folder, split)
        else:
            _scores(folder, name, split, n_seeds)
