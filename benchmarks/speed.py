"""The cost of a fit on CoNLL-2003, and of tagging its test split, beside CRFsuite."""

import gc
import tempfile
from pathlib import Path
from statistics import median

import joblib

from sklearn_senna import save

from . import machine, tagging
from .corpora import read_split
from .measure import fit_once, in_new_process, print_row, seconds

ROWS = ("fit", "tagging")
CORPUS = "conll2003"
_N_TURNS = 5


def _compare(label: str, peer: float, ours: float) -> None:
    print_row(label, f"{peer:,.0f}", f"{ours:,.0f}", f"{ours / peer:.2f}x")


def _fit(split: str) -> None:
    with tempfile.TemporaryDirectory() as name:  # a kept fit may be from a busy machine
        scratch = Path(name)
        peer = tagging.fit_crfsuite(scratch, CORPUS, split)
        ours = fit_once(scratch, "ours", tagging.prepare, CORPUS, split, 0)
        _compare("fit, seconds", peer.seconds, ours.seconds)
        _compare("fit, peak MB", peer.megabytes, ours.megabytes)
        save(ours.model(), scratch / "ours.skops")
        sizes = (path.stat().st_size / 1e6 for path in (ours.path, scratch / "ours.skops"))
        print_row("file, MB: joblib; save", *(f"{size:.1f}" for size in sizes))


def first_pass(path: Path, split: str, one_a_call: bool = False) -> float:
    """Give tokens a second on one thread, of a model that has met no word yet."""
    X, tagger = read_split(CORPUS, split)[0], joblib.load(path)
    tagger.predict([["ready"]])  # loads compiled code
    calls = [[sentence] for sentence in X] if one_a_call else [X]
    gc.collect()  # or the imports' objects are collected within the timing
    with machine.threads(1):
        return sum(map(len, X)) / seconds(lambda: [tagger.predict(call) for call in calls])


def _tagging(folder: Path, split: str) -> None:
    fits = (
        tagging.fit_crfsuite(folder, CORPUS, split),
        tagging.fit_default(folder, CORPUS, split, 0),
    )
    for way, one_a_call in {"tokens/s in one call": False, "one sentence a call": True}.items():
        # The two take turns, so that a slow spell of the machine falls on both.
        turns = [
            [in_new_process(first_pass, fit.path, split, one_a_call) for fit in fits]
            for _ in range(_N_TURNS)
        ]
        _compare(way, *map(median, zip(*turns, strict=True)))


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{CORPUS}, {split} split", "CRFsuite", "SennaTagger", "ratio")
    if "fit" in names:
        _fit(split)
    if "tagging" in names:
        _tagging(folder, split)
