"""Calibration, partial labels, suspect labels and active learning, on CoNLL-2003."""

import random
from pathlib import Path

import numpy as np

from sklearn_senna import SennaTagger
from sklearn_senna.inspection import rank_by_uncertainty, suspect_labels
from sklearn_senna.tags import convert_tags, spans_to_tags, tags_to_spans

from . import tagging
from .corpora import load, read_split
from .measure import fit_once, print_row, seconds

CORPUS = "conll2003"
_N_BINS = 10
_ROUND, _BUDGET = 200, 1000  # sentences


def calibration_error(tagger: SennaTagger, X: list, y: list) -> float:
    pairs = [
        (probability, span in gold)
        for found, gold in zip(tagger.predict_spans(X), map(tags_to_spans, y), strict=True)
        for span, probability in found
    ]
    probabilities, is_right = np.array(pairs).T
    bins = np.minimum(probabilities * _N_BINS, _N_BINS - 1).astype(int)
    return np.abs(np.bincount(bins, probabilities - is_right)).sum() / len(pairs)


def _calibration(folder: Path, split: str, seed: int) -> None:
    for corpus in CORPUS, "ncbi_disease", "mit_restaurant", "zh_resume_ner", "wnut17":
        examples = list(zip(*read_split(corpus, "train"), strict=True))
        X, y = zip(*random.Random(seed).sample(examples, 250), strict=True)
        tagger = SennaTagger(random_state=seed).fit(X, y)
        error = calibration_error(tagger, *read_split(corpus, split))
        print_row(f"calibration error: 250 of {corpus}", f"{error:.3f}")
    tagger = tagging.fit_default(folder, CORPUS, split, seed).model()
    X, y = read_split(CORPUS, split)
    before = calibration_error(tagger, X, y)
    after = calibration_error(tagger.calibrate(*read_split(CORPUS, "dev")), X, y)
    print_row("calibration error: before, after", f"{before:.3f}", f"{after:.3f}")
    print_row("  temperature", f"{tagger.temperature_:.2f}")
    plain, spans = (
        min(seconds(method, X) for _ in range(7))
        for method in (tagger.predict, tagger.predict_spans)
    )
    print_row("predict_spans over predict, time", f"{spans / plain:.2f}x")


def _prepare_half(split: str, seed: int) -> tuple:
    X, y = load(CORPUS, split)[:2]
    rng = random.Random(seed)
    half = [[None if rng.random() < 0.5 else t for t in tags] for tags in convert_tags(y, "IOB2")]
    return SennaTagger(random_state=seed), X, half


def _partial_labels(folder: Path, split: str, seed: int) -> None:
    fits = [
        tagging.fit_default(folder, CORPUS, split, seed),
        fit_once(folder, f"half-labelled-{split}-{seed}", _prepare_half, split, seed),
    ]
    print_row("F1: all labels, half", *(f"{tagging.score(f, CORPUS, split):.2f}" for f in fits))


def _suspects(folder: Path, split: str, seed: int) -> None:
    X, y = read_split(CORPUS, "train")
    rng, spans = random.Random(seed), list(map(tags_to_spans, y))
    places = [(index, at) for index, own in enumerate(spans) for at in range(len(own))]
    labels, planted = {span.label for own in spans for span in own}, set()
    for index, at in rng.sample(places, len(places) // 50):
        span = spans[index][at]
        spans[index][at] = span._replace(label=rng.choice(sorted(labels - {span.label})))
        planted.add((index, span.start, span.end))
    noisy = [spans_to_tags(own, len(words), "IOB2") for own, words in zip(spans, X, strict=True)]
    top = suspect_labels(SennaTagger(random_state=seed), X, noisy)[: len(planted)]
    share = len(planted & {suspect[:3] for suspect in top}) / len(planted)
    print_row(f"found among {len(planted)} top suspects", f"{share:.1%}")


def _active_learning(folder: Path, split: str, seed: int) -> None:
    X, y, *test = load(CORPUS, split)
    shuffled = np.random.default_rng(seed).permutation(len(X)).tolist()

    def fit(chosen: list[int]) -> SennaTagger:
        return SennaTagger(random_state=seed).fit([X[i] for i in chosen], [y[i] for i in chosen])

    def by_uncertainty(per_token: bool) -> list[int]:
        chosen = shuffled[:_ROUND]
        while len(chosen) < _BUDGET:
            pool = sorted(set(shuffled) - set(chosen))
            order = rank_by_uncertainty(fit(chosen), [X[i] for i in pool], per_token=per_token)
            chosen += [pool[at] for at in order[:_ROUND]]
        return chosen

    print_row(f"{_BUDGET} sentences, chosen", "F1", "tokens")
    for name, chosen in [
        ("at random", shuffled[:_BUDGET]),
        ("by uncertainty", by_uncertainty(False)),
        ("by uncertainty per token", by_uncertainty(True)),
    ]:
        n_tokens = sum(len(X[i]) for i in chosen)
        print_row(f"  {name}", f"{100 * fit(chosen).score(*test):.2f}", f"{n_tokens:,}")


ROWS = {
    "calibration": _calibration,
    "partial-labels": _partial_labels,
    "suspects": _suspects,
    "active-learning": _active_learning,
}


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    for name in names:
        for seed in range(n_seeds):
            ROWS[name](folder, split, seed)
