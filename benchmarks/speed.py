"""Speed on CoNLL-2003: against the peers, against accuracy, and against the machine's limit."""

import gc
import tempfile
from pathlib import Path
from statistics import mean, median

import joblib

from sklearn_senna import save

from . import accuracy, machine, tagging
from .corpora import load, read_split
from .measure import Fit, fit_once, in_new_process, peak_megabytes, print_row, seconds

ROWS = ("fit", "tagging", "frontier")
CORPUS = "conll2003"
PLOT = Path(__file__).parents[1] / "docs" / "frontier.svg"
_N_TURNS = 9  # on a virtual machine, fresh memory can double a first pass's time
_N_FRONTIER_TURNS = 3


def _small_fits() -> list[float]:
    import tensorflow  # noqa: F401

    tagger, X, y = tagging.prepare(f"{CORPUS}:200", "dev", 0)
    return [seconds(tagger.fit, X, y) for _ in range(3)]


def _fit(folder: Path, split: str) -> None:
    with tempfile.TemporaryDirectory() as name:  # a kept fit may be from a busy machine
        scratch = Path(name)
        peer = tagging.fit_crfsuite(scratch, CORPUS, split)
        ours = fit_once(scratch, "ours", tagging.prepare, CORPUS, split, 0)
        _compare("fit, seconds", peer.seconds, ours.seconds)
        _compare("fit, peak MB", peer.megabytes, ours.megabytes)
        save(ours.model(), scratch / "ours.skops")
        sizes = (path.stat().st_size / 1e6 for path in (ours.path, scratch / "ours.skops"))
        print_row("file, MB: joblib; save", *(f"{size:.1f}" for size in sizes))
    print_row("three fits of 200 sentences", *(f"{s:.1f}" for s in in_new_process(_small_fits)))


def _compare(label: str, peer: float, ours: float, *more: str) -> None:
    print_row(label, f"{peer:,.0f}", f"{ours:,.0f}", f"{ours / peer:.2f}x", *more)


def serve(path: Path, split: str, way: str, n_sentences: int | None = None) -> dict:
    X, tagger = read_split(CORPUS, split)[0][:n_sentences], joblib.load(path)
    tagger.predict([["ready"]])  # loads compiled code, and leaves the word cache all but empty
    if way == "two threads":
        tagger.n_jobs = 2
    calls = [[sentence] for sentence in X] if way == "one sentence a call" else [X]

    def tokens_a_second() -> float:
        gc.collect()  # or the imports' objects are collected within whichever pass comes next
        return sum(map(len, X)) / seconds(lambda: [tagger.predict(call) for call in calls])

    with machine.threads(None if way == "two threads" else 1):
        first = tokens_a_second()
        repeated = median(tokens_a_second() for _ in range(3 if first > 1e5 else 1))
    return {"first pass": first, "repeated": repeated, "peak MB": peak_megabytes()}


def _tagging(folder: Path, split: str) -> None:
    peer = tagging.fit_crfsuite(folder, CORPUS, split)
    ours = tagging.fit_default(folder, CORPUS, split, 0)
    for way in ("one thread", "two threads", "one sentence a call"):
        # The two take turns, so that a slow spell of the machine falls on both.
        turns = [
            [in_new_process(serve, fit.path, split, way) for fit in (peer, ours)]
            for _ in range(_N_TURNS)
        ]
        rates = {
            key: [median(t[side][key] for t in turns) for side in (0, 1)] for key in turns[0][0]
        }
        if way != "one thread":  # by then a new process's peak is only its parent's
            del rates["peak MB"]
        for key, pair in rates.items():
            ratios = [mine[key] / theirs[key] for theirs, mine in turns]
            _compare(f"{way}, {key}", *pair, f"{min(ratios):.1f}-{max(ratios):.1f}")
        if way == "one thread":
            reached = {key: rates[key][1] for key in ("first pass", "repeated")}
            in_new_process(machine.report, ours.path, load(CORPUS, split)[2], reached)


def _draw(points: dict[str, tuple[float, float]]) -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for name, (rate, f1) in points.items():
        is_peer = name in ("CRFsuite", "spaCy, efficiency")
        axes.scatter(rate, f1, s=55, c="#777" if is_peer else "#1565c0", marker="so"[not is_peer])
        axes.annotate(name, (rate, f1), (0, 8), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="tokens a second: first pass, one thread", ylabel="CoNLL-2003 F1")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.2, 0.12)
    axes.grid(alpha=0.3)
    figure.savefig(PLOT, metadata={"Date": None})


def _frontier(folder: Path, split: str, n_seeds: int) -> None:
    def seeds(setting: str) -> list[Fit]:
        return [accuracy.fit_setting(folder, CORPUS, setting, split, s) for s in range(n_seeds)]

    settings = {
        "CRFsuite": [tagging.fit_crfsuite(folder, CORPUS, split)],
        "spaCy, efficiency": [tagging.fit_spacy(folder, CORPUS)],
        "defaults": [tagging.fit_default(folder, CORPUS, split, seed) for seed in range(n_seeds)],
        "ACCURATE": seeds("accurate"),
        "TransformerFeature": seeds("transformer"),
    }
    # The transformer is timed on a part, and remembers sentences that it has seen.
    parts = {"TransformerFeature": 300}
    turns = [
        {
            name: in_new_process(serve, fits[0].path, split, "one thread", parts.get(name))
            for name, fits in settings.items()
        }
        for _ in range(_N_FRONTIER_TURNS)
    ]
    points = {}
    print_row("", "F1", "first pass", "repeated", "fit seconds")
    for name, fits in settings.items():
        f1 = mean(accuracy.scores_of(fits, CORPUS, split))
        first, again = (median(t[name][key] for t in turns) for key in ("first pass", "repeated"))
        points[name] = first, f1
        repeated = "" if name in parts else f"{again:,.0f}"
        print_row(name, f"{f1:.2f}", f"{first:,.0f}", repeated, f"{fits[0].seconds:.0f}")
    if split == "test":
        _draw(points)


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{CORPUS}, {split} split", "CRFsuite", "SennaTagger", "ratio", "range")
    if "fit" in names:
        _fit(folder, split)
    if "tagging" in names:
        _tagging(folder, split)
    if "frontier" in names:
        _frontier(folder, split, n_seeds)
