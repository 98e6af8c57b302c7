"""Loops and checks on PyTorch."""

import operator
from collections.abc import Callable

import torch
from torch import Tensor

# A loop runs in Python, where keras.ops would take several times as long as the arithmetic.
array_ops, take_rows = torch, operator.getitem


def scan(step: Callable[..., Tensor], state: Tensor, *series: Tensor) -> Tensor:
    states = []
    for values in zip(*(s.unbind(1) for s in series), strict=True):
        state = step(state, *values)
        states.append(state)
    return torch.stack(states, 1)


def require(condition: Tensor, message: str) -> None:
    # Keras finds shapes with meta tensors, which have no values.
    if not condition.is_meta and not condition.all():
        raise ValueError(message)
