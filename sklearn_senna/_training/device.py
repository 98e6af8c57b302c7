"""What changes when TensorFlow sees a GPU."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import tensorflow as tf

_BATCH_GROWTH = 4
_LEAST_BATCHES = 100
_FIRST_WITH_BFLOAT16 = (8, 0)


def gpus() -> list[Any]:
    return tf.config.get_visible_devices("GPU")


def product_policy() -> str:
    """The dtype policy of the hidden layers in training. bfloat16 needs no scaling of the loss."""
    details = tf.config.experimental.get_device_details(gpus()[0]) if gpus() else {}
    is_recent = details.get("compute_capability", (0, 0)) >= _FIRST_WITH_BFLOAT16
    return "mixed_bfloat16" if is_recent else "float32"


def automatic_batches(n_batches: float) -> float:
    """Give an epoch fewer, larger batches on a GPU, as long as enough updates remain."""
    return max(n_batches / _BATCH_GROWTH, min(n_batches, _LEAST_BATCHES)) if gpus() else n_batches


def prefetched(batches: Iterator[Any]) -> Iterator[Any]:
    """Make the next batch while this one is trained on."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch
