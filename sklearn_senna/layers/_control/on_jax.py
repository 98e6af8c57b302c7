"""Loops and checks on JAX."""

import operator
from collections.abc import Callable

import jax
import jax.numpy as jnp
import keras
from jax import Array

array_ops, take_rows = keras.ops, operator.getitem


def scan(step: Callable[..., Array], state: Array, *series: Array) -> Array:
    """Run ``state = step(state, *values at t)`` along axis 1, and stack the states on it."""

    def body(previous: Array, values: list[Array]) -> tuple[Array, Array]:
        current = step(previous, *values)
        return current, current

    _, states = jax.lax.scan(body, state, [jnp.swapaxes(s, 0, 1) for s in series])
    return jnp.swapaxes(states, 0, 1)


def require(condition: Array, message: str) -> None:
    def refuse() -> None:
        raise ValueError(message)

    holds = jnp.all(condition)
    if isinstance(holds, jax.core.Tracer):
        jax.lax.cond(holds, lambda: None, lambda: jax.debug.callback(refuse))
    elif not holds:
        refuse()
