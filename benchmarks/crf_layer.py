"""Time the CRF layer on each Keras backend, in turns with pytorch-crf."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from .measure import in_new_process, print_row, seconds

ROWS = ("tensorflow", "jax", "torch")
_SENTENCES, _LONGEST, _TURNS = 32, 40, 60


def _ours(backend: str, scores: np.ndarray, tags: np.ndarray, mask: np.ndarray) -> list[Callable]:
    """Give a training step and decoding, compiled as ``fit`` and ``predict`` would on a CPU."""
    from sklearn_senna.layers import CRF

    import keras  # isort: skip

    crf = CRF(scores.shape[-1])
    batch = list(map(keras.ops.convert_to_tensor, (scores, tags, mask)))
    weights = [weight.value for weight in crf.weights]

    def loss(scores, tags, mask):
        return -keras.ops.mean(crf.log_likelihood(scores, tags, mask=mask))

    def decode(scores, tags, mask):
        return crf.decode(scores, mask=mask)

    if backend == "torch":
        import torch

        batch[0].requires_grad_()
        return [lambda: loss(*batch).backward(), torch.no_grad()(lambda: decode(*batch).tolist())]
    if backend == "jax":
        import jax

        def pure_loss(weights, *batch):
            with keras.StatelessScope(list(zip(crf.weights, weights, strict=True))):
                return loss(*batch)

        step, decode = jax.jit(jax.value_and_grad(pure_loss, (0, 1))), jax.jit(decode)
        return [
            lambda: jax.block_until_ready(step(weights, *batch)),
            lambda: decode(*batch).tolist(),
        ]
    import tensorflow as tf

    @tf.function
    def step(scores, tags, mask):
        with tf.GradientTape() as tape:
            tape.watch(scores)
            value = loss(scores, tags, mask)
        return tape.gradient(value, [scores, *weights])

    traced = tf.function(decode)
    return [lambda: step(*batch), lambda: traced(*batch).numpy().tolist()]


def _peer(scores: np.ndarray, tags: np.ndarray, mask: np.ndarray) -> list[Callable]:
    import torch
    from torchcrf import CRF

    crf = CRF(scores.shape[-1], batch_first=True)
    scores, tags, mask = map(torch.tensor, (scores, tags, mask))
    scores.requires_grad_()
    return [
        lambda: (-crf(scores, tags, mask, reduction="mean")).backward(),
        torch.no_grad()(lambda: crf.decode(scores, mask)),
    ]


def _measure(backend: str) -> dict[int, list[float]]:
    os.environ["KERAS_BACKEND"] = backend
    import torch  # noqa: F401  (before TensorFlow, which it may otherwise crash beside)

    rng, medians = np.random.default_rng(0), {}
    mask = np.arange(_LONGEST) < rng.integers(5, _LONGEST + 1, (_SENTENCES, 1))
    for n_tags in (9, 49):
        scores = rng.normal(size=(*mask.shape, n_tags)).astype(np.float32)
        batch = scores, rng.integers(n_tags, size=mask.shape), mask
        (step, decode), (peer_step, peer_decode) = _ours(backend, *batch), _peer(*batch)
        calls = step, peer_step, decode, peer_decode
        times = [list(map(seconds, calls)) for _ in range(_TURNS)]
        medians[n_tags] = np.median(times, axis=0).tolist()
    return medians


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row("milliseconds", "step", "pytorch-crf", "decoding", "pytorch-crf")
    for backend in names:
        for n_tags, times in in_new_process(_measure, backend).items():
            print_row(f"{backend}, {n_tags} tags", *(f"{1000 * one:.2f}" for one in times))
