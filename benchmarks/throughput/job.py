"""One timing, in a process of its own: ``python job.py JOB MODEL FOLDER N_JOBS``.

It uses only what every release has, so that it can time an earlier one too.
"""

import contextlib
import gc
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import joblib

import sklearn_senna

WARM_UP = "Ms. Orla Vennick isn't in Tarn today. " * 80


def _seconds(function: Callable, *arguments: object) -> float:
    gc.collect()  # or the imports' objects are collected within the timing
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def _wait_for_other_workers(folder: Path) -> None:
    (folder / f"ready-{os.getpid()}").touch()
    while len(list(folder.glob("ready-*"))) < int(os.environ.get("N_WORKERS", "1")):
        time.sleep(0.005)


def _command(model: str, folder: Path, n_jobs: int) -> float:
    from sklearn_senna.cli import main

    def tag(name: str) -> None:
        options = ["--jobs", str(n_jobs)] if n_jobs > 1 else []
        with (folder / "out.jsonl").open("w") as out, contextlib.redirect_stdout(out):
            assert main(["tag", "-m", model, *options, str(folder / name)]) == 0

    (folder / "short.jsonl").write_text(json.dumps({"text": WARM_UP}) + "\n")
    tag("short.jsonl")
    start_up = _seconds(tag, "short.jsonl")
    return _seconds(tag, "texts.jsonl") - start_up


def measure(job: str, model: str, folder: Path, n_jobs: int) -> float:
    if job == "senna tag":
        return _command(model, folder, n_jobs)
    if job == "CRFsuite":
        return _seconds(joblib.load(model).predict, joblib.load(folder / "part.joblib"))
    tagger = sklearn_senna.load(model).set_params(n_jobs=n_jobs if n_jobs > 1 else None)
    if job == "first call":
        return _seconds(sklearn_senna.extract, tagger, [WARM_UP[:38]])
    sklearn_senna.extract(tagger, [WARM_UP])  # which loads the compiled code
    if job == "short text":
        return min(_seconds(sklearn_senna.extract, tagger, [WARM_UP[:76]]) for _ in range(5))
    if job == "predict":
        tagger.predict([WARM_UP.split()] * 2)
        sentences = json.loads((folder / "sentences.json").read_text())
        _wait_for_other_workers(folder)
        return _seconds(tagger.predict, sentences)
    texts = [json.loads(line)["text"] for line in (folder / "texts.jsonl").open()]
    _wait_for_other_workers(folder)
    return _seconds(sklearn_senna.extract, tagger, texts)


if __name__ == "__main__":
    print(measure(sys.argv[1], sys.argv[2], Path(sys.argv[3]), int(sys.argv[4])))
