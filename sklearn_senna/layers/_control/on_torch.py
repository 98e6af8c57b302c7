"""Loops and checks on PyTorch."""

from collections.abc import Callable

import torch
from torch import Tensor

# A loop runs in Python, where keras.ops would take several times as long as the arithmetic.
array_ops = torch


def take_rows(table: Tensor, rows: Tensor) -> Tensor:
    return table.index_select(0, rows)


def scan(step: Callable[..., Tensor], state: Tensor, *series: Tensor) -> Tensor:
    """Run ``state = step(state, *values at t)`` along axis 1, and stack the states on it."""
    states = []
    for values in zip(*(s.unbind(1) for s in series), strict=True):
        state = step(state, *values)
        states.append(state)
    return torch.stack(states, 1)


def shift(values: Tensor, steps: int) -> Tensor:
    """Move values later along axis 1, or earlier if ``steps`` is negative, filling with zeros."""
    moved = values.roll(steps, 1)
    moved[:, slice(steps) if steps >= 0 else slice(steps, None)] = 0
    return moved


def require(condition: Tensor, message: str) -> None:
    # Keras finds shapes with meta tensors, which have no values.
    if not condition.is_meta and not condition.all():
        raise ValueError(message)
