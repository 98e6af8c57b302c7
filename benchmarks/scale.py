"""Ten times the corpus, long streams, many fits, many threads, and the start of a process."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import joblib

from sklearn_senna import SennaTagger, save
from sklearn_senna.io import TextCorpus

from . import tagging
from .corpora import data_path, read_split
from .measure import Fit, in_new_process, peak_megabytes, print_row, seconds

CORPUS = "conll2003"
_STREAMED_TOKENS = 20_000_000


def _copies(n_copies: int) -> tuple[list, list]:
    """Each copy has names of its own, so that the vocabulary grows as well."""
    X, y = read_split(CORPUS, "train")
    endings = ["", *"abcdefghi"][:n_copies]
    return [[w + end * w.istitle() for w in words] for end in endings for words in X], y * n_copies


def _fit_and_tag(n_copies: int) -> tuple[float, float, float]:
    import sklearn_senna.layers  # noqa: F401  (first, so that TensorFlow starts quietly)

    import keras  # isort: skip

    X, y = _copies(n_copies)
    ends: list[float] = []
    clock = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: ends.append(time.perf_counter()))
    tagger = SennaTagger(max_iter=2, random_state=0).fit(X, y, keras_callbacks=[clock])
    megabytes = peak_megabytes()
    tagger.predict([["ready"]])
    return ends[1] - ends[0], seconds(tagger.predict, X), megabytes


def _tenfold(fit: Fit) -> None:
    print_row(f"times {CORPUS}", "1", "10", "ratio")
    results = [in_new_process(_fit_and_tag, n_copies) for n_copies in (1, 10)]
    labels = "  an epoch, seconds", "  tagging it, seconds", "  fit, peak MB"
    for label, once, tenfold in zip(labels, *results, strict=True):
        print_row(label, f"{once:,.2f}", f"{tenfold:,.2f}", f"{tenfold / once:.1f}x")


def _tag_stream(path: Path) -> tuple[int, float, float]:
    corpus = TextCorpus(sorted(data_path("unlabelled").glob("*.gz")))
    tagger, n_tokens, start = joblib.load(path), 0, time.perf_counter()
    for tags in tagger.predict_iter(corpus):
        if (n_tokens := n_tokens + len(tags)) >= _STREAMED_TOKENS:
            break
    return n_tokens, time.perf_counter() - start, peak_megabytes()


def _stream(fit: Fit) -> None:
    n_tokens, duration, megabytes = in_new_process(_tag_stream, fit.path)
    print_row(f"{n_tokens:,} tokens streamed", f"{duration:.0f} s", f"{megabytes:.0f} MB")


def _fit_often() -> list[float]:
    X, y = read_split(CORPUS, "train")
    peaks = []
    for seed in range(30):  # each on other sentences, as in a search, so that shapes differ
        own = slice(400 * seed, 400 * seed + 1000)
        SennaTagger(max_iter=1, random_state=seed).fit(X[own], y[own]).predict(X[own])
        peaks.append(peak_megabytes())
    return peaks


def _many_fits(fit: Fit) -> None:
    peaks = in_new_process(_fit_often)
    print_row("peak MB after 5 fits, after 30", f"{peaks[4]:,.0f}", f"{peaks[-1]:,.0f}")


def _threads(fit: Fit) -> None:
    X = list(islice(TextCorpus(data_path("unlabelled/news_lm1b.txt.gz")), 40_000))
    expected, tagger = fit.model().predict(X).tolist(), fit.model()
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(tagger.predict, [X[at : at + 50] for at in range(0, len(X), 50)])
    found = [tags for part in answers for tags in part]
    n_unlike = sum(ours != theirs for ours, theirs in zip(found, expected, strict=True))
    print_row(f"8 threads: of {len(X):,} sentences, unlike one's", n_unlike)


def _start(fit: Fit) -> None:
    save(fit.model(), safe := fit.path.with_suffix(".skops"))
    tag = "load({!r}).predict([['Orla']])".format
    programs = {
        "import sklearn.base": "import sklearn.base",
        "first tag, joblib.load": f"from joblib import load; {tag(str(fit.path))}",
        "first tag, load": f"from sklearn_senna import load; {tag(str(safe))}",
    }
    for arguments in (["tag"], ["--help"]):
        programs[f"senna {arguments[0]}"] = f"from sklearn_senna.cli import main; main({arguments})"
    run = partial(subprocess.run, input=b"The ferry left at dawn.", capture_output=True, check=True)
    turns = [
        [seconds(run, [sys.executable, "-c", code]) for code in programs.values()] for _ in range(3)
    ]
    times = list(map(median, zip(*turns, strict=True)))
    for label, duration in zip(programs, times, strict=True):
        print_row(label, f"{duration:.2f} s", f"{duration / times[0]:.2f}x")
    print_row(
        "file, MB: joblib, save", *(f"{p.stat().st_size / 1e6:.1f}" for p in (fit.path, safe))
    )


ROWS = {
    "tenfold": _tenfold,
    "stream": _stream,
    "fits": _many_fits,
    "start": _start,
    "threads": _threads,
}


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    for name in names:
        ROWS[name](tagging.fit_default(folder, CORPUS, split, 0))
