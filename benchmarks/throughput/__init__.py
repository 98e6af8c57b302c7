"""Speed on a million tokens of raw news, in turns with CRFsuite and with the first release."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

from sklearn_senna import load_pretrained, save

from .. import machine, tagging
from ..measure import in_new_process, print_row
from . import peers, work

ROWS = ("one core", "two cores", "other models", "first calls", "peers", "limit")
_N_TURNS = 5


class Timing(NamedTuple):
    job: str
    model: Path
    tree: Path = work.ROOT
    n_jobs: int = 1
    n_workers: int = 1
    one_thread: bool = True

    def seconds(self, folder: Path, **variables: str) -> float:
        """Of the slowest worker."""
        for mark in folder.glob("ready-*"):
            mark.unlink()
        own = {"PYTHONPATH": str(self.tree), "N_WORKERS": str(self.n_workers), **variables}
        environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")} | own
        if self.one_thread:
            environment |= {"OPENBLAS_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
        script = Path(__file__).with_name("job.py")
        command = [sys.executable, script, self.job, self.model, folder, str(self.n_jobs)]
        workers = [
            subprocess.Popen(command, env=environment, stdout=subprocess.PIPE)
            for _ in range(self.n_workers)
        ]
        return max(float(worker.communicate()[0]) for worker in workers)


def _in_turns(folder: Path, *timings: Timing) -> list[float]:
    """They take turns, so that a slow spell of the machine falls on all."""
    turns = [[timing.seconds(folder) for timing in timings] for _ in range(_N_TURNS)]
    return list(map(median, zip(*turns, strict=True)))


def _beside_others(folder: Path, rows: dict[str, Timing], n_tokens: int, n_in_part: int) -> None:
    peer = Timing("CRFsuite", tagging.fit_crfsuite(folder, "conll2003", "test").path)
    print_row("one core", "tokens/s", "x CRFsuite", f"x {work.RELEASE}")
    for name, ours in rows.items():
        is_released = ours.model.stem in ("default", "accurate")
        earlier = [ours._replace(tree=work.release(folder))] if is_released else []
        now, crfsuite, *before = _in_turns(folder, ours, peer, *earlier)
        ratios = [crfsuite / n_in_part * n_tokens / now, *(then / now for then in before)]
        print_row(name, f"{n_tokens / now:,.0f}", *(f"{ratio:.2f}" for ratio in ratios))
        print_row("  CRFsuite", f"{n_in_part / crfsuite:,.0f}")


def _two_cores(folder: Path, rows: dict[str, Timing]) -> None:
    print_row("two cores, over one", "speed")
    for name, alone in rows.items():
        one, two = _in_turns(folder, alone, alone._replace(n_jobs=2))
        print_row(f"{name}, n_jobs=2", f"{one / two:.2f}")
    alone = rows["extract"]._replace(one_thread=False)
    one, each = _in_turns(folder, alone, alone._replace(n_workers=2))
    print_row("extract, each of two processes", f"{one / each:.2f}")


def _first_calls(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as empty:
        cold = Timing("first call", work.model(folder, "default"))
        print_row("nothing compiled, seconds", f"{cold.seconds(folder, NUMBA_CACHE_DIR=empty):.1f}")
    many = Timing("short text", work.model_of_500_types(folder))
    print_row("a short text with 500 types, ms", f"{1000 * many.seconds(folder):.1f}")


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    sizes, default = work.write_texts(folder), work.model(folder, "default")
    print(f"{sizes[0]:,} tokens")
    rows = {job: Timing(job, default) for job in ("predict", "extract", "senna tag")}
    if "one core" in names:
        _beside_others(folder, rows, *sizes)
    if "two cores" in names:
        _two_cores(folder, rows)
    if "other models" in names:
        save(load_pretrained("en_entities"), ready := folder / "en_entities.skops")
        others = {
            "ACCURATE, predict": Timing("predict", work.model(folder, "accurate")),
            "a wide student, predict": Timing("predict", work.model(folder, "wide")),
            "en_entities, extract": Timing("extract", ready),
            "a default student, extract": Timing("extract", peers.default_student(folder)),
        }
        _beside_others(folder, others, *sizes)
    if "first calls" in names:
        _first_calls(folder)
    if "peers" in names:
        in_new_process(peers.report)
    if "limit" in names:
        (seconds,) = _in_turns(folder, rows["predict"])
        in_new_process(machine.report, default, folder / "sentences.json", sizes[0] / seconds)
