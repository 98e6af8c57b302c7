"""The default tagger beside CRFsuite: accuracy on every corpus, speed and memory on CoNLL-2003."""

import tempfile
from pathlib import Path
from statistics import mean, median

import joblib

from sklearn_senna import SennaTagger
from sklearn_senna.metrics import span_f1_score, token_accuracy_score
from sklearn_senna.tags import detect_scheme

from .corpora import load, read_split
from .measure import in_new_process, peak_megabytes, print_row, seconds

_SPEED_CORPUS = "conll2003"


def _fit(peer: bool, name: str, split: str, seed: int, path: Path) -> dict:
    X, y, X_test, y_test = load(name, split)
    if peer:
        from .crfsuite import CRFsuiteTagger  # kept out of our own processes' memory

        tagger = CRFsuiteTagger()
    else:
        tagger = SennaTagger(random_state=seed)
    result = {"seconds": seconds(tagger.fit, X, y), "megabytes": peak_megabytes()}
    metric = span_f1_score if detect_scheme(y) else token_accuracy_score
    joblib.dump(tagger, path)
    return result | {"score": 100 * metric(y_test, tagger.predict(X_test))}


def _serve(path: Path, split: str, singly: bool) -> dict:
    X, _ = read_split(_SPEED_CORPUS, split)
    tagger = joblib.load(path)
    tagger.predict([["ready"]])  # loads compiled code, and leaves the word cache all but empty
    calls = [[sentence] for sentence in X] if singly else [X]

    def tokens_a_second() -> float:
        return sum(map(len, X)) / seconds(lambda: [tagger.predict(call) for call in calls])

    first, repeated = tokens_a_second(), median(tokens_a_second() for _ in range(3))
    return {"first": first, "repeated": repeated, "megabytes": peak_megabytes()}


def _report_speed(fits: list[dict], paths: list[Path], split: str) -> None:
    def compare(label: str, peer: float, ours: float) -> None:
        print_row(label, f"{peer:,.0f}", f"{ours:,.0f}", f"{ours / peer:.2f}x")

    print_row(f"\n{_SPEED_CORPUS:<44}", "CRFsuite", "SennaTagger", "ratio")
    compare("fit, seconds", *(fit["seconds"] for fit in fits))
    compare("fit, peak MB", *(fit["megabytes"] for fit in fits))
    for singly, label in [(False, "all at once"), (True, "one sentence a call")]:
        # The two take turns, so that a slow spell of the machine falls on both.
        turns = [[in_new_process(_serve, path, split, singly) for path in paths] for _ in range(3)]
        for key, what in [
            ("first", "first pass, tokens/s"),
            ("repeated", "repeated, tokens/s"),
            ("megabytes", "peak MB"),
        ]:
            compare(
                f"{label}, {what}", *(median(turn[side][key] for turn in turns) for side in (0, 1))
            )
    print()


def run(names: list[str], split: str, n_seeds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_row(
            f"{split} split: F1 or accuracy (fit seconds)", "CRFsuite", "SennaTagger", "range"
        )
        speed = None
        for index, name in enumerate(names):
            paths = [Path(folder) / f"{index}-{side}.joblib" for side in ("peer", "ours")]
            peer = in_new_process(_fit, True, name, split, 0, paths[0])
            runs = [in_new_process(_fit, False, name, split, s, paths[1]) for s in range(n_seeds)]
            ours = {key: mean(run[key] for run in runs) for key in peer}
            scores = [run["score"] for run in runs]
            cells = (f"{fit['score']:.2f} ({fit['seconds']:.0f})" for fit in (peer, ours))
            print_row(name, *cells, f"{min(scores):.2f}-{max(scores):.2f}")
            if name == _SPEED_CORPUS:
                speed = [peer, ours], paths
        if speed:
            _report_speed(*speed, split)
