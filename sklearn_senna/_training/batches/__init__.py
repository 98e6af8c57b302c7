"""Batches, and how several sources of them take turns."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ..._utils.types import Arrays


class Batch(NamedTuple):
    """The data of one training step."""

    arrays: Arrays  # the network's inputs, and what its loss reads
    size: float  # the weighted number of predictions that its loss is summed over
    done: float  # the share of the pass that is done after it
    task: int = 0  # which objective it is for


# Gives the batches of one pass over some data, given the pass's number.
BatchSource = Callable[[int], Iterator[Batch]]


class Epochs:
    """Interleaves the tasks' batches, so that each task's passes spread evenly over the epochs."""

    def __init__(
        self, sources: Sequence[BatchSource], passes: Sequence[int], n_epochs: int, first_epoch: int
    ) -> None:
        def stream(task: int) -> Iterator[Batch]:
            """Give one task's batches, with ``done`` counted in epochs."""
            for number in range(first_epoch * passes[task] // n_epochs, passes[task]):
                for batch in sources[task](number):
                    done = (number + batch.done) * n_epochs / passes[task]
                    if done > first_epoch:
                        yield batch._replace(done=done, task=task)

        self._merged = heapq.merge(*map(stream, range(len(sources))), key=lambda batch: batch.done)
        self._waiting = next(self._merged, None)

    def batches(self, epoch: int) -> Iterator[Batch]:
        """Give one epoch's batches. Epochs must be asked for in order."""
        while self._waiting is not None and self._waiting.done <= epoch + 1:
            yield self._waiting._replace(done=self._waiting.done - epoch)
            self._waiting = next(self._merged, None)


def prefetched(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Make the next batch while this one is trained on."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch
