"""The paper's own settings, ensembles, multi-task learning, gazetteers and the greedy tagger."""

import random
from pathlib import Path
from statistics import mean

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

from sklearn_senna import (
    EnsembleTagger,
    GazetteerFeature,
    GreedyTagger,
    MultiTaskTagger,
    SennaTagger,
    presets,
)
from sklearn_senna.metrics import span_f1_score
from sklearn_senna.tags import tags_to_spans

from . import tagging
from .corpora import load, read_split
from .measure import fit_once, print_row, seconds


def _word_by_word(tagger: SennaTagger, X: list, y: list) -> float:
    """Score each word's best tag, with no search for a legal path."""
    best = tagger.to_keras().predict(tagger.encode(X), verbose=0).argmax(axis=-1)
    tags = np.array(tagger.transition_tags_)[best].tolist()
    return 100 * span_f1_score(y, [own[: len(words)] for own, words in zip(tags, X, strict=True)])


def _paper(folder: Path, split: str, seed: int) -> None:
    print_row("COLLOBERT_WINDOW", "word by word", "word-level", "sentence", "paper's")
    for corpus, figure in [("conll2003", "81.47"), ("conll2000", "90.33")]:
        cells = []
        for likelihood in ("word", "sentence"):
            params = presets.COLLOBERT_WINDOW | {"likelihood": likelihood}
            name = f"{corpus}-{split}-paper-{likelihood}-{seed}"
            fit = fit_once(folder, name, tagging.prepare, corpus, split, seed, params)
            if likelihood == "word":
                cells.append(f"{_word_by_word(fit.model(), *load(corpus, split)[2:]):.2f}")
            cells.append(f"{tagging.score(fit, corpus, split):.2f} ({fit.seconds:.0f} s)")
        print_row(f"  {corpus}", *cells, figure)


def _ensemble(folder: Path, split: str, seed: int) -> None:
    test = load("conll2003", split)[2:]
    members = [tagging.fit_default(folder, "conll2003", split, seed + n).model() for n in range(5)]
    alone = [100 * member.score(*test) for member in members]
    ensemble = EnsembleTagger([(f"m{n}", FrozenEstimator(m)) for n, m in enumerate(members)])
    ensemble.fit([], [])
    together = [100 * ensemble.set_params(voting=v).score(*test) for v in ("soft", "hard")]
    print_row("five members", "mean member", "soft", "hard")
    print_row("  conll2003", *(f"{score:.2f}" for score in [mean(alone), *together]))


def _prepare_multi_task(corpora: list[str], split: str, seed: int) -> tuple:
    parts = {corpus: load(corpus, split) for corpus in corpora}
    X = [sentence for part in parts.values() for sentence in part[0]]
    y = [{corpus: tags} for corpus, part in parts.items() for tags in part[1]]
    return MultiTaskTagger(random_state=seed), X, y


def _multi_task(folder: Path, split: str, seed: int) -> None:
    corpora = ["conll2003", "ud_ewt"]
    fit = fit_once(folder, f"multi-{split}-{seed}", _prepare_multi_task, corpora, split, seed)
    print_row("multi-task", "alone", "together")
    for corpus in corpora:
        alone = tagging.score(tagging.fit_default(folder, corpus, split, seed), corpus, split)
        together = 100 * fit.model().tagger_for(corpus).score(*load(corpus, split)[2:])
        print_row(f"  {corpus}", f"{alone:.2f}", f"{together:.2f}")


def _prepare_gazetteer(split: str, seed: int) -> tuple:
    names = [
        words[start:end]
        for part in ("train", "dev", "test")
        for words, tags in zip(*read_split("conll2003", part), strict=True)
        for start, end, label in tags_to_spans(tags)
        if label == "ORG"
    ]
    model = make_pipeline(GazetteerFeature(names), SennaTagger(random_state=seed))
    return model, *load("conll2003", split)[:2]


def _gazetteer(folder: Path, split: str, seed: int) -> None:
    fits = [
        tagging.fit_default(folder, "conll2003", split, seed),
        fit_once(folder, f"gazetteer-{split}-{seed}", _prepare_gazetteer, split, seed),
    ]
    print_row("a list with the answers in it: a check only", "without", "with")
    print_row("  conll2003", *(f"{tagging.score(fit, 'conll2003', split):.2f}" for fit in fits))
    X, rng = read_split("conll2003", split)[0], random.Random(seed)
    words = sorted({word for sentence in X for word in sentence})
    print_row("random entries of 2 to 4 words", "fit seconds", "tokens/s")
    for size in (1000, 1_000_000):
        feature = GazetteerFeature([rng.choices(words, k=rng.randint(2, 4)) for _ in range(size)])
        fitting = seconds(feature.fit)
        speed = sum(map(len, X)) / min(seconds(feature.transform, X) for _ in range(3))
        print_row(f"  {size:,}", f"{fitting:.1f}", f"{speed:,.0f}")


def _prepare_greedy(split: str, seed: int) -> tuple:
    return GreedyTagger(random_state=seed), *load("ud_ewt", split)[:2]


def _greedy(folder: Path, split: str, seed: int) -> None:
    fit = fit_once(folder, f"greedy-{split}-{seed}", _prepare_greedy, split, seed)
    X, y = load("ud_ewt", split)[2:]
    print_row("GreedyTagger on ud_ewt, tokens/s", "accuracy", "first pass", "repeated")
    for beam_size in (1, 4):
        tagger = fit.model().set_params(beam_size=beam_size)
        tagger.predict([["ready"]])
        speeds = [f"{sum(map(len, X)) / seconds(tagger.predict, X):,.0f}" for _ in range(2)]
        print_row(f"  beam of {beam_size}", f"{100 * tagger.score(X, y):.2f}", *speeds)


ROWS = {
    "paper": _paper,
    "ensemble": _ensemble,
    "multi-task": _multi_task,
    "gazetteer": _gazetteer,
    "greedy": _greedy,
}


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    for name in names:
        for seed in range(n_seeds):
            ROWS[name](folder, split, seed)
