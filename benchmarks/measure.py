"""Run each measurement in a new process, so that imports and peak memory count honestly."""

import json
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from operator import call
from pathlib import Path
from typing import Any, NamedTuple

import joblib


def in_new_process(function: Callable, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def seconds(function: Callable, *arguments: Any) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


class Fit(NamedTuple):
    path: Path
    seconds: float
    megabytes: float

    def model(self) -> Any:
        return joblib.load(self.path)


def _fit_and_save(path: Path, prepare: Callable, arguments: tuple) -> None:
    model, *data = prepare(*arguments)
    costs = seconds(model.fit, *data), peak_megabytes()
    joblib.dump(model, path)
    path.with_suffix(".json").write_text(json.dumps(costs))


def fit_once(
    folder: Path, name: str, prepare: Callable, *arguments: Any, is_apart: bool = True
) -> Fit:
    """Fit the model that ``prepare`` gives with its data, unless the folder has it already."""
    path = folder / f"{name.replace(':', '-')}.joblib"
    if not path.with_suffix(".json").exists():
        (in_new_process if is_apart else call)(_fit_and_save, path, prepare, arguments)
    return Fit(path, *json.loads(path.with_suffix(".json").read_text()))


def print_row(*cells: Any) -> None:
    first, *rest = cells
    print(f"{first:<44}" + "".join(f"{cell:>14}" for cell in rest), flush=True)
