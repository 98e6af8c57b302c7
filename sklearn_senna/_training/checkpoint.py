"""A file from which training can go on."""

import io
import json
import math
import os
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .._utils.text_files import replace_file
from .._utils.types import Arrays, FilePath, State
from .history import History

_MEND = "Delete it to start afresh, or choose another checkpoint_path."
_BEST = "best:"


class Checkpoint:
    """Saves the state of a training run every ``interval`` seconds, and reads it back to resume.

    ``run`` describes the data and settings; a file from another run is refused, not replaced.
    ``seed`` is the one given, or where the file exists the one that its run began with. Variables
    are stored in the order of the model's and then the optimiser's, which ``tests/saved`` pins.
    """

    def __init__(self, path: FilePath, interval: float, run: dict[str, str], seed: int) -> None:
        if Path(path).suffix.lower() == ".gz":
            raise ValueError("a checkpoint is not compressed; drop '.gz' from checkpoint_path.")
        self._path = os.fspath(path)
        self._interval = interval
        self._run = run
        self._saved_at = -math.inf  # so that a path that cannot be written fails at the first step
        self._arrays: Arrays = {}
        self._header: State = {"seed": seed, "history": {}}
        if Path(path).exists():
            self._read()
        self.seed: int = self._header["seed"]

    def _read(self) -> None:
        """Load the file, and refuse it if it is damaged or from another run."""
        try:
            with open(self._path, "rb") as file:
                self._arrays = dict(np.lib.npyio.NpzFile(file))
            self._header = json.loads(self._arrays["header"].item())
            saved_run = self._header["run"]
        except (OSError, ValueError, KeyError, zipfile.BadZipFile):
            raise ValueError(f"{self._path} is no whole checkpoint. {_MEND}") from None
        for name, value in self._run.items():
            if saved_run.get(name) != value:
                raise ValueError(
                    f"{self._path} is the checkpoint of another run: its {name} is "
                    f"{saved_run.get(name)}, not {value}. {_MEND}"
                )

    def take(self, shapes: Sequence[tuple[int, ...]]) -> tuple[list[np.ndarray], History] | None:
        """Hand over the saved variables and history, if there was a file."""
        arrays, self._arrays = self._arrays, {}
        if not arrays:
            return None
        n_variables = sum(name.startswith("variable") for name in arrays)
        variables = [arrays[f"variable{index}"] for index in range(n_variables)]
        if [array.shape for array in variables] != list(shapes):
            raise ValueError(f"{self._path} holds the variables of another network. {_MEND}")
        best = {n.removeprefix(_BEST): a for n, a in arrays.items() if n.startswith(_BEST)}
        return variables, History(**self._header["history"], best_weights=best)

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= self._interval

    def save(self, variables: Sequence[np.ndarray], history: History) -> None:
        numbers = {name: value for name, value in vars(history).items() if name != "best_weights"}
        header = json.dumps({"run": self._run, "seed": self.seed, "history": numbers})
        arrays = {f"variable{index}": array for index, array in enumerate(variables)}
        arrays |= {_BEST + name: array for name, array in history.best_weights.items()}
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, header=header, **arrays)
        replace_file(self._path, buffer.getvalue(), may_compress=False)
        self._saved_at = time.monotonic()
