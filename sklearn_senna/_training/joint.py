"""Several tasks as one model and one stream of batches."""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence

import keras
import numpy as np

from .stepper import Batch


def joint_model(models: Sequence[keras.Model]) -> keras.Model:
    inputs: dict[str, keras.KerasTensor] = {}
    outputs = []
    for index, model in enumerate(models):
        model.name = f"task{index}"
        own = {
            name: keras.Input(tensor.shape[1:], dtype=tensor.dtype, name=f"{model.name}_{name}")
            for name, tensor in model.input.items()
        }
        inputs |= {tensor.name: tensor for tensor in own.values()}
        outputs.append(model(own))
    return keras.Model(inputs, outputs, name="multi_task_tagger")


def task_weights_of(weights: Mapping[str, np.ndarray], index: int) -> dict[str, np.ndarray]:
    prefix = f"task{index}/"
    return {name[len(prefix) :]: w for name, w in weights.items() if name.startswith(prefix)}


def interleaved(
    sources: Sequence[Callable[[], Iterator[Batch]]], passes: Sequence[int], rates: Sequence[float]
) -> Callable[[int], Iterator[Batch]]:
    """Spread each task's passes evenly over as many epochs as the task with most has passes."""
    n_epochs = max(passes)

    def stream(task: int) -> Iterator[Batch]:
        for n_done in range(passes[task]):
            for batch in sources[task]():
                done = (n_done + batch.done) * n_epochs / passes[task]
                yield batch._replace(done=done, task=task, rate=rates[task])

    merged = heapq.merge(*map(stream, range(len(sources))), key=lambda batch: batch.done)
    waiting = next(merged, None)

    def epoch_batches(epoch: int) -> Iterator[Batch]:
        nonlocal waiting
        while waiting is not None and waiting.done <= epoch + 1:
            batch, waiting = waiting, next(merged, None)
            yield batch._replace(done=batch.done - epoch)

    return epoch_batches
