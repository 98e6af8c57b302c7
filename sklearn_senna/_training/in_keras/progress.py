"""The progress bar."""

import keras

from ..._utils.progress import progress_bar

Logs = dict[str, float]


class ProgressBar(keras.callbacks.Callback):
    """Writes a line for each epoch to standard error, under a moving bar on a terminal."""

    def __init__(self) -> None:
        super().__init__()
        self._bar = progress_bar()
        self._epoch = 0

    def on_train_begin(self, logs: Logs | None = None) -> None:
        self._task = self._bar.add_task("preparing", total=self.params["epochs"])
        self._bar.start()

    def on_epoch_begin(self, epoch: int, logs: Logs | None = None) -> None:
        self._epoch = epoch

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        completed = self._epoch + logs["epoch_done"]
        self._bar.update(self._task, completed=completed, description=self._summary(logs))

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        self._bar.console.print(self._summary(logs))

    def close(self) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def _summary(self, logs: Logs) -> str:
        summary = f"epoch {self._epoch + 1}/{self.params['epochs']}  loss {logs['loss']:.4f}"
        return summary + (f"  validation {logs['val_score']:.4f}" if "val_score" in logs else "")
