"""What changes when TensorFlow sees a GPU. Calling any of these loads TensorFlow."""

_BATCH_GROWTH = 4
_LEAST_BATCHES = 100
_FIRST_WITH_BFLOAT16 = (8, 0)


def gpu_generation() -> tuple[int, int] | None:
    """Give the first GPU's compute capability, or None where there is no GPU."""
    from ..layers._backend import require_tensorflow

    require_tensorflow("training, and engine='keras',")  # it prepares the import
    import tensorflow as tf

    if not (gpus := tf.config.get_visible_devices("GPU")):
        return None
    return tf.config.experimental.get_device_details(gpus[0]).get("compute_capability", (0, 0))


def has_gpu() -> bool:
    return gpu_generation() is not None


def product_policy() -> str:
    """Give the Keras dtype policy of the hidden layers in training."""
    is_recent = (gpu_generation() or (0, 0)) >= _FIRST_WITH_BFLOAT16
    return "mixed_bfloat16" if is_recent else "float32"  # bfloat16 needs no scaling of the loss


def automatic_batches(n_batches: float) -> float:
    """Give an epoch fewer, larger batches on a GPU, as long as enough updates remain."""
    if not has_gpu():
        return n_batches
    return max(n_batches / _BATCH_GROWTH, min(n_batches, _LEAST_BATCHES))
