"""Loops and checks, which each backend runs in its own way.

``scan(step, state, *series)`` runs ``state = step(state, *values at t)`` along axis 1 of the
series, and gives every state. Within a step, use ``array_ops``, the backend's fastest module of
array functions, and ``take_rows(table, rows)``, which gives ``table[rows]``.
``shift(values, steps)`` moves values later in time, or earlier if negative, filling with zeros.
``require(condition, message)`` raises an error once the condition is known to be false.
``compiled(function, shapes)`` may give a faster function, for arguments of those shapes and types.
"""

from importlib import import_module

from keras import ops

from .._backend import BACKEND, Tensor

if BACKEND not in ("tensorflow", "jax", "torch"):
    raise ImportError(
        f"the layers do not run on Keras's {BACKEND!r} backend. Set KERAS_BACKEND to tensorflow, "
        "jax or torch before Keras is imported."
    )

_backend = import_module(f".on_{BACKEND}", __name__)
scan, require, array_ops, take_rows = (
    _backend.scan,
    _backend.require,
    _backend.array_ops,
    _backend.take_rows,
)
compiled = getattr(_backend, "compiled", lambda function, shapes: function)


def _shift_by_padding(values: Tensor, steps: int) -> Tensor:
    widths = [[0, 0], [max(steps, 0), max(-steps, 0)]] + [[0, 0]] * (len(values.shape) - 2)
    padded = ops.pad(values, widths)
    return padded[:, :-steps] if steps > 0 else padded[:, -steps:]


shift = getattr(_backend, "shift", _shift_by_padding)
