"""Sixteen floats as one value inside a kernel.

Left to itself, the compiler keeps no running sums in registers across an outer loop. LLVM splits
these values to fit any processor's registers. ``at`` counts floats from the start of a contiguous
float32 array, and only the first ``count`` lanes touch memory.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(64)
_ALIGNMENT = ir.IntType(32)(4)
_LOWEST = [-(2.0**120)] * LANES


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def aligned(*shape: int) -> np.ndarray:
    """Give an empty array that starts a cache line, so that no load straddles two."""
    size = int(np.prod(shape))
    block = np.empty(size + LANES, np.float32)
    return block[-block.ctypes.data // 4 % LANES :][:size].reshape(shape)


def _address(context: Any, builder: Any, kind: Any, arguments: Any, target: Any) -> Any:
    array, at = arguments[:2]
    address = builder.gep(context.make_array(kind)(context, builder, array).data, [at])
    return builder.bitcast(address, target.as_pointer())


def _splat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    first = builder.insert_element(empty, value, _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)


def _is_floats(array: Any) -> bool:
    return isinstance(array, types.Array) and (array.dtype, array.layout) == (types.float32, "C")


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _whole_or_part(builder: Any, count: Any) -> Any:
    """Masked moves are slow on many processors, so a whole value takes a branch of its own."""
    return builder.if_else(builder.icmp_signed(">=", count, _INDEX(LANES)), likely=True)


def _mask(builder: Any, count: Any) -> Any:
    places = ir.VectorType(_INDEX, LANES)(list(map(_INDEX, range(LANES))))
    return builder.icmp_signed("<", places, _splat(builder, count))


@intrinsic
def load(typing: Any, array: Any, at: Any, count: Any) -> Any:
    """The other lanes are far below any score."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments, _VECTOR)
        with _whole_or_part(builder, arguments[2]) as (whole, part):
            with whole:
                first = builder.load(address, align=4), builder.block
            with part:
                masked = address, _ALIGNMENT, _mask(builder, arguments[2]), _VECTOR(_LOWEST)
                second = _call(builder, "masked.load.v16f32.p0", _VECTOR, *masked), builder.block
        either = builder.phi(_VECTOR)
        either.add_incoming(*first)
        either.add_incoming(*second)
        return either

    return (_LANES(array, types.int64, types.int64), emit) if _is_floats(array) else None


@intrinsic
def store(typing: Any, array: Any, at: Any, count: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments, _VECTOR)
        with _whole_or_part(builder, arguments[2]) as (whole, part):
            with whole:
                builder.store(arguments[3], address, align=4)
            with part:
                masked = arguments[3], address, _ALIGNMENT, _mask(builder, arguments[2])
                _call(builder, "masked.store.v16f32.p0", ir.VoidType(), *masked)

    signature = types.void(array, types.int64, types.int64, _LANES)
    return (signature, emit) if _is_floats(array) else None


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Ask for a line of memory that will soon be read."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments, ir.IntType(8))
        _call(builder, "prefetch.p0", ir.VoidType(), address, *map(ir.IntType(32), (0, 2, 1)))

    return types.void(array, types.int64), emit


@intrinsic
def largest(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (value,), places = arguments, ir.VectorType(ir.IntType(32), LANES)
        for step in (8, 4, 2, 1):
            swapped = places([lane ^ step for lane in range(LANES)])
            value = _larger(builder, value, builder.shuffle_vector(value, value, swapped))
        return builder.extract_element(value, _INDEX(0))

    return types.float32(_LANES), emit


@intrinsic
def place_of(typing: Any, wanted: Any, value: Any) -> Any:
    """Give the first lane in which two values are equal, or ``LANES``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        equal = builder.bitcast(builder.fcmp_ordered("==", *arguments), ir.IntType(LANES))
        return builder.zext(builder.cttz(equal, ir.IntType(1)(0)), _INDEX)

    return types.int64(_LANES, _LANES), emit


@intrinsic
def spread(typing: Any, array: Any, at: Any) -> Any:
    """Put one float of an array in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments, ir.FloatType())
        return _splat(builder, builder.load(address))

    return (_LANES(array, types.int64), emit) if _is_floats(array) else None


@intrinsic
def filled(typing: Any, value: Any) -> Any:
    return _LANES(types.float32), lambda _, builder, __, arguments: _splat(builder, *arguments)


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, total: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "fmuladd.v16f32", _VECTOR, *arguments)

    return _LANES(_LANES, _LANES, _LANES), emit


def _of_two(operation: Callable[..., Any]) -> Any:
    def typed(typing: Any, a: Any, b: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda _, builder, __, pair: operation(builder, *pair)

    return intrinsic(typed)


add = _of_two(lambda builder, a, b: builder.fadd(a, b))
larger = _of_two(_larger)
smaller = _of_two(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
