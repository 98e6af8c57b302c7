"""The default tagger beside CRFsuite: accuracy on every corpus, speed and memory on CoNLL-2003."""

import gc
from pathlib import Path
from statistics import mean, median

import joblib

from sklearn_senna import SennaTagger
from sklearn_senna.metrics import span_f1_score, token_accuracy_score
from sklearn_senna.tags import detect_scheme

from .corpora import NAMES, load, read_split
from .measure import Fit, fit_once, in_new_process, peak_megabytes, print_row, seconds

ROWS = NAMES
SPEED_CORPUS = "conll2003"


def prepare(name: str, split: str, seed: int, params: dict | None = None) -> tuple:
    return SennaTagger(random_state=seed, **params or {}), *load(name, split)[:2]


def _prepare_peer(name: str, split: str) -> tuple:
    from .crfsuite import CRFsuiteTagger  # kept out of our own processes' memory

    return CRFsuiteTagger(), *load(name, split)[:2]


def fit_default(folder: Path, name: str, split: str, seed: int) -> Fit:
    return fit_once(folder, f"{name}-{split}-default-{seed}", prepare, name, split, seed)


def score(fit: Fit, name: str, split: str) -> float:
    X, y = load(name, split)[2:]
    metric = span_f1_score if detect_scheme(y) else token_accuracy_score
    return 100 * metric(y, fit.model().predict(X))


def _serve(path: Path, split: str, singly: bool) -> dict:
    X, _ = read_split(SPEED_CORPUS, split)
    tagger = joblib.load(path)
    tagger.predict([["ready"]])  # loads compiled code, and leaves the word cache all but empty
    calls = [[sentence] for sentence in X] if singly else [X]

    def tokens_a_second() -> float:
        gc.collect()  # or the imports' objects are collected within whichever pass comes next
        return sum(map(len, X)) / seconds(lambda: [tagger.predict(call) for call in calls])

    first, repeated = tokens_a_second(), median(tokens_a_second() for _ in range(3))
    return {"first": first, "repeated": repeated, "megabytes": peak_megabytes()}


def report_speed(fits: list[Fit], names: tuple[str, str], split: str) -> None:
    def compare(label: str, peer: float, ours: float) -> None:
        print_row(label, f"{peer:,.0f}", f"{ours:,.0f}", f"{ours / peer:.2f}x")

    print_row(f"\n{SPEED_CORPUS:<44}", *names, "ratio")
    compare("fit, seconds", *(fit.seconds for fit in fits))
    compare("fit, peak MB", *(fit.megabytes for fit in fits))
    for singly, label in [(False, "all at once"), (True, "one sentence a call")]:
        # The two take turns, so that a slow spell of the machine falls on both.
        turns = [
            [in_new_process(_serve, fit.path, split, singly) for fit in fits] for _ in range(5)
        ]
        for key, what in [
            ("first", "first pass, tokens/s"),
            ("repeated", "repeated, tokens/s"),
            ("megabytes", "peak MB"),
        ]:
            compare(
                f"{label}, {what}", *(median(turn[side][key] for turn in turns) for side in (0, 1))
            )
    print()


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split: F1 or accuracy (fit seconds)", "CRFsuite", "SennaTagger", "range")
    for name in names:
        peer = fit_once(folder, f"{name}-{split}-crfsuite", _prepare_peer, name, split)
        fits = [fit_default(folder, name, split, seed) for seed in range(n_seeds)]
        # Scored elsewhere, since a new process's peak memory starts from its parent's.
        theirs, *ours = (in_new_process(score, fit, name, split) for fit in [peer, *fits])
        print_row(
            name,
            f"{theirs:.2f} ({peer.seconds:.0f})",
            f"{mean(ours):.2f} ({mean(fit.seconds for fit in fits):.0f})",
            f"{min(ours):.2f}-{max(ours):.2f}",
        )
        if name == SPEED_CORPUS:
            report_speed([peer, fits[0]], ("CRFsuite", "SennaTagger"), split)
