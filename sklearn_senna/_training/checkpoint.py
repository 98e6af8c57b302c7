"""How far training has come, and a file from which it can go on."""

import io
import json
import math
import os
import time
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import keras
import numpy as np

from ..io._text import FilePath, replace_file
from .stepper import Batch, Schedule


@dataclass
class History:
    loss_curve: list[float] = field(default_factory=list)
    validation_scores: list[float] = field(default_factory=list)
    best_weights: dict[str, np.ndarray] = field(default_factory=dict)
    stale_epochs: int = 0
    # The epoch under way.
    n_steps: int = 0
    total_loss: float = 0.0
    size: float = 0.0
    done: float = 0.0

    @property
    def mean_loss(self) -> float:
        # Rounding may take a perfect fit's loss below zero.
        return max(self.total_loss, 0) / (self.size or 1)

    def add_step(self, loss: float, batch: Batch) -> None:
        self.n_steps += 1
        self.total_loss += loss
        self.size += batch.size
        self.done = batch.done

    def add_score(self, score: float, weights: dict[str, np.ndarray], schedule: Schedule) -> None:
        best = max(self.validation_scores, default=-math.inf)
        # A span score stays at zero until a first span is right, which is no plateau.
        is_gain = score > best + schedule.tol or score == 0
        self.stale_epochs = 0 if is_gain else self.stale_epochs + 1
        if score >= best and schedule.patience is not None:
            self.best_weights = weights
        self.validation_scores.append(score)

    def end_epoch(self) -> None:
        self.loss_curve.append(self.mean_loss)
        self.n_steps, self.total_loss, self.size, self.done = 0, 0.0, 0.0, 0.0


def _variables(model: keras.Model) -> dict[str, Any]:
    everything = [*model.variables, *model.optimizer.variables]
    return {f"variable{index}": variable for index, variable in enumerate(everything)}


class Checkpoint:
    """``run`` describes the data and settings; a file from another run is refused, not replaced.

    ``seed`` is the one given, or where the file exists the one that its run began with.
    """

    def __init__(self, path: FilePath, interval: float, run: dict[str, str], seed: int) -> None:
        if Path(path).suffix.lower() == ".gz":
            raise ValueError("a checkpoint is not compressed; drop '.gz' from checkpoint_path.")
        self._path = path
        self._interval = interval
        self._run = run
        self._saved_at = -math.inf  # so that a path that cannot be written fails at the first step
        self._arrays: dict[str, np.ndarray] = {}
        self._header: dict[str, Any] = {"seed": seed, "history": {}}
        if Path(path).exists():
            self._read()
        self.seed: int = self._header["seed"]

    def _read(self) -> None:
        mend = "Delete it to start afresh, or choose another checkpoint_path."
        try:
            with open(self._path, "rb") as file:
                self._arrays = dict(np.lib.npyio.NpzFile(file))
            self._header = json.loads(self._arrays["header"].item())
            saved_run = self._header["run"]
        except (OSError, ValueError, KeyError, zipfile.BadZipFile):
            raise ValueError(f"{os.fspath(self._path)} is no whole checkpoint. {mend}") from None
        for name, value in self._run.items():
            if saved_run.get(name) != value:
                raise ValueError(
                    f"{os.fspath(self._path)} is the checkpoint of another run: its {name} is "
                    f"{saved_run.get(name)}, not {value}. {mend}"
                )

    def restore(self, model: keras.Model) -> History:
        arrays, self._arrays = self._arrays, {}
        for name, variable in _variables(model).items() if arrays else ():
            variable.assign(arrays[name])
        best = {name[5:]: array for name, array in arrays.items() if name.startswith("best:")}
        return History(**self._header["history"], best_weights=best)

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= self._interval

    def save(self, model: keras.Model, history: History) -> None:
        numbers = {name: value for name, value in vars(history).items() if name != "best_weights"}
        arrays = {name: variable.numpy() for name, variable in _variables(model).items()}
        arrays |= {f"best:{name}": array for name, array in history.best_weights.items()}
        arrays["header"] = json.dumps({"run": self._run, "seed": self.seed, "history": numbers})
        buffer = io.BytesIO()
        np.savez(buffer, **arrays)
        replace_file(self._path, buffer.getvalue())
        self._saved_at = time.monotonic()
