"""Speed on a million tokens of raw news, of our models and their peers in turns."""

import gc
import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from .. import machine
from ..measure import in_new_process, print_row, seconds
from . import work
from .contenders import CONTENDERS

ROWS = ("one core", "two cores", "one sentence", "one line", "limit")
_N_TURNS = 3
_READY = ("en_entities", "Redactor")
_WARM_UP = "Ms. Orla Vennick isn't in Tarn today, at the café. Call 020 7946 0958. "
_RARE_WORD = "🙂"  # for which a model loads its whole tokenizer, once
_COMMANDS = {"senna tag -m en_entities": ["tag", "-m", "en_entities"], "senna redact": ["redact"]}
# A child's count of its memory would start from its parent's, so a small process stands between.
_MEASURED = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=-3, stderr=-3, "
    "check=True); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def _warm(name: str, folder: Path, n_jobs: int) -> Callable:
    """Give a contender that has loaded its compiled code, and has met next to no word."""
    contender = CONTENDERS[name]
    function = contender.set_up(folder, n_jobs)
    for text in _WARM_UP + _RARE_WORD, 40 * _WARM_UP:
        function(contender.prepare([text]))
    return function


def _rate(name: str, folder: Path, n_jobs: int = 1) -> float:
    """Give the tokens a second of a first pass."""
    texts = work.texts()[:: CONTENDERS[name].step]
    n_tokens, given = sum(map(len, work.sentences(texts))), CONTENDERS[name].prepare(texts)
    with machine.threads(1):
        function = _warm(name, folder, n_jobs)
        gc.collect()  # or the imports' objects are collected within the timing
        return n_tokens / seconds(function, given)


def _milliseconds_a_sentence(name: str, folder: Path) -> float:
    function, lines = _warm(name, folder, 1), work.lines()
    function(lines[2000:])
    return seconds(lambda: [function([line]) for line in lines[:2000]]) / 2


def _command(*arguments: object) -> tuple[float, float]:
    """Give a whole process's seconds and its peak in megabytes, on Linux."""
    command = [sys.executable, "-c", _MEASURED, sys.executable, "-m", "sklearn_senna", *arguments]
    start = time.perf_counter()
    kilobytes = int(subprocess.check_output(list(map(str, command))))
    return time.perf_counter() - start, kilobytes * 1024 / 1e6


def _in_turns(measurements: dict[str, Callable[[], float]]) -> dict[str, float]:
    """Give the median of each. They take turns, so that a slow spell falls on all."""
    turns = [[measure() for measure in measurements.values()] for _ in range(_N_TURNS)]
    return dict(zip(measurements, map(median, zip(*turns, strict=True)), strict=True))


def _one_core(folder: Path) -> None:
    rates = _in_turns({name: partial(in_new_process, _rate, name, folder) for name in CONTENDERS})
    for name, rate in rates.items():
        print_row(f"{name}, tokens/s", f"{rate:,.0f}")


def _two_cores(folder: Path) -> None:
    def gain(name: str) -> float:
        one, two = (in_new_process(_rate, name, folder, n_jobs) for n_jobs in (1, 2))
        return two / one

    def commands_gain() -> float:
        start_up, _ = _command("redact", folder / "line.txt")
        one, two = (_command("redact", folder / "texts.jsonl", "--jobs", n)[0] for n in (1, 2))
        return (one - start_up) / (two - start_up)

    gains = {name: partial(gain, name) for name in ("defaults, extract", *_READY)}
    for name, ratio in _in_turns(gains | {"senna redact, less its start": commands_gain}).items():
        print_row(f"{name}, two cores over one", f"{ratio:.2f}")


def _one_line(folder: Path) -> None:
    for name, arguments in _COMMANDS.items():
        turns = [_command(*arguments, folder / "line.txt") for _ in range(2 * _N_TURNS + 1)]
        duration, megabytes = map(median, zip(*turns, strict=True))
        on_all = _command(*arguments, folder / "texts.jsonl")[1]
        print_row(name, f"{duration:.2f} s", f"{megabytes:.0f} MB", f"all: {on_all:.0f} MB")


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    (folder / "line.txt").write_text(_WARM_UP + "\n")
    (folder / "texts.jsonl").write_text(
        "".join(json.dumps({"text": t}) + "\n" for t in work.texts())
    )
    if "one core" in names:
        _one_core(folder)
    if "two cores" in names:
        _two_cores(folder)
    if "one sentence" in names:
        calls = {n: partial(in_new_process, _milliseconds_a_sentence, n, folder) for n in _READY}
        for name, milliseconds in _in_turns(calls).items():
            print_row(f"{name}, ms for one sentence", f"{milliseconds:.2f}")
    if "one line" in names:
        _one_line(folder)
    if "limit" in names:
        reached = median(in_new_process(_rate, "defaults, predict", folder) for _ in range(3))
        model = work.model_path(folder, "defaults")
        in_new_process(machine.report, model, work.sentences(work.texts()), reached)
