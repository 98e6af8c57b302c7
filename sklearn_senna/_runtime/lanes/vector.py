"""Vectors of sixteen floats ("lanes") inside Numba kernels, written as LLVM instructions.

Left to itself, the compiler keeps no running sums in registers across an outer loop. LLVM splits
these values to fit any processor's registers. Each intrinsic is given its arguments' types, and
defines the function that its docstring describes. ``offset`` counts floats into ``array``.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from llvmlite import ir
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core.base import BaseContext
from numba.core.cgutils import create_struct_proxy, get_or_insert_function
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, models, register_model
from numba.types import Type

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_PLACES = ir.VectorType(ir.IntType(32), LANES)
_INDEX = ir.IntType(64)
_ALIGNMENT = ir.IntType(32)(4)
_LOWEST = -(2.0**120)  # what lanes past ``count`` hold: far below any score
_N_TERMS = 8  # of the exponential's series

# Writes an intrinsic's instructions. Numba passes its context, and then a builder, the
# signature and the arguments.
Emitter = Callable[[BaseContext, IRBuilder, Signature, Sequence[Value]], Value | None]
# What an intrinsic gives Numba; None refuses the types of the arguments.
Definition = tuple[Signature, Emitter] | None


class _Lanes(Type):
    """The type that Numba gives to a value of several lanes."""


_LANES = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    """Tells Numba to hold lanes as one LLVM vector."""

    def __init__(self, manager: models.DataModel, kind: Type) -> None:
        super().__init__(manager, kind, _VECTOR)


def _on_values(signature: Signature, write: Callable[..., Value | None]) -> Definition:
    """Define an intrinsic by ``write(builder, *arguments)``."""
    return signature, lambda context, builder, signature, arguments: write(builder, *arguments)


def _on_memory(signature: Signature, write: Callable[..., Value | None]) -> Definition:
    """Define an intrinsic of an array and an offset, for which ``write`` gets one address."""

    def emit(
        context: BaseContext, builder: IRBuilder, signature: Signature, arguments: Sequence[Value]
    ) -> Value | None:
        array, offset, *others = arguments
        data = create_struct_proxy(signature.args[0])(context, builder, value=array).data
        return write(builder, builder.gep(data, [offset]), *others)

    return signature, emit


def _is_floats(array: Type) -> bool:
    return isinstance(array, types.Array) and (array.dtype, array.layout) == (types.float32, "C")


def _splat(builder: IRBuilder, value: Value) -> Value:
    """Give a vector with ``value`` in every lane."""
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    first = builder.insert_element(empty, value, _INDEX(0))
    return builder.shuffle_vector(first, empty, _PLACES(None))


def _call(builder: IRBuilder, name: str, result: ir.Type, *arguments: Value) -> Value:
    """Call one of LLVM's built-in functions."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)


def _constant(number: float) -> Value:
    return _VECTOR([float(number)] * LANES)


def _multiply_add(builder: IRBuilder, a: Value, b: Value, total: Value) -> Value:
    return _call(builder, "fmuladd.v16f32", _VECTOR, a, b, total)


def _larger(builder: IRBuilder, a: Value, b: Value) -> Value:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _smaller(builder: IRBuilder, a: Value, b: Value) -> Value:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _whole_or_part(builder: IRBuilder, count: Value) -> AbstractContextManager:
    """Branch on whether all lanes count, since masked moves are slow on many processors."""
    return builder.if_else(builder.icmp_signed(">=", count, _INDEX(LANES)), likely=True)


def _mask(builder: IRBuilder, count: Value) -> Value:
    """Give a vector that is true in the first ``count`` lanes."""
    places = ir.VectorType(_INDEX, LANES)(list(map(_INDEX, range(LANES))))
    return builder.icmp_signed("<", places, _splat(builder, count))


@intrinsic
def load(typing: Context, array: Type, offset: Type, count: Type) -> Definition:
    """Read up to ``count`` floats. Any further lanes hold ``_LOWEST``."""

    def write(builder: IRBuilder, address: Value, count: Value) -> Value:
        address = builder.bitcast(address, _VECTOR.as_pointer())
        with _whole_or_part(builder, count) as (whole, part):
            with whole:
                first = builder.load(address, align=4), builder.block
            with part:
                masked = address, _ALIGNMENT, _mask(builder, count), _constant(_LOWEST)
                second = _call(builder, "masked.load.v16f32.p0", _VECTOR, *masked), builder.block
        either = builder.phi(_VECTOR)
        either.add_incoming(*first)
        either.add_incoming(*second)
        return either

    return _on_memory(_LANES(array, types.int64, types.int64), write) if _is_floats(array) else None


@intrinsic
def store(typing: Context, array: Type, offset: Type, count: Type, value: Type) -> Definition:
    """Write the first ``count`` lanes of ``value``."""

    def write(builder: IRBuilder, address: Value, count: Value, value: Value) -> None:
        of_vector = builder.bitcast(address, _VECTOR.as_pointer())
        with _whole_or_part(builder, count) as (whole, part):
            with whole:
                builder.store(value, of_vector, align=4)
            # With four or eight kinds of span, one tag is left over after the whole vectors.
            with part, builder.if_else(builder.icmp_signed("==", count, _INDEX(1))) as (one, some):
                with one:
                    builder.store(builder.extract_element(value, _INDEX(0)), address)
                with some:
                    masked = value, of_vector, _ALIGNMENT, _mask(builder, count)
                    _call(builder, "masked.store.v16f32.p0", ir.VoidType(), *masked)

    signature = types.void(array, types.int64, types.int64, _LANES)
    return _on_memory(signature, write) if _is_floats(array) else None


@intrinsic
def prefetch(typing: Context, array: Type, offset: Type) -> Definition:
    """Start to bring a cache line of the array into the processor's cache."""

    def write(builder: IRBuilder, address: Value) -> None:
        address = builder.bitcast(address, ir.IntType(8).as_pointer())
        for_reading, locality, of_data = map(ir.IntType(32), (0, 2, 1))
        _call(builder, "prefetch.p0", ir.VoidType(), address, for_reading, locality, of_data)

    return _on_memory(types.void(array, types.int64), write)


@intrinsic
def spread(typing: Context, array: Type, offset: Type) -> Definition:
    """Read one float into every lane."""

    def write(builder: IRBuilder, address: Value) -> Value:
        return _splat(builder, builder.load(address))

    return _on_memory(_LANES(array, types.int64), write) if _is_floats(array) else None


@intrinsic
def filled(typing: Context, value: Type) -> Definition:
    """Give lanes that all hold ``value``."""
    return _on_values(_LANES(types.float32), _splat)


@intrinsic
def largest(typing: Context, value: Type) -> Definition:
    """Give the largest of the lanes."""

    def write(builder: IRBuilder, value: Value) -> Value:
        for step in (8, 4, 2, 1):
            swapped = _PLACES([lane ^ step for lane in range(LANES)])
            value = _larger(builder, value, builder.shuffle_vector(value, value, swapped))
        return builder.extract_element(value, _INDEX(0))

    return _on_values(types.float32(_LANES), write)


@intrinsic
def place_of(typing: Context, wanted: Type, value: Type) -> Definition:
    """Give the index of the first lane in which ``value`` equals ``wanted``."""

    def write(builder: IRBuilder, wanted: Value, value: Value) -> Value:
        equal = builder.bitcast(builder.fcmp_ordered("==", wanted, value), ir.IntType(LANES))
        return builder.zext(builder.cttz(equal, ir.IntType(1)(0)), _INDEX)

    return _on_values(types.int64(_LANES, _LANES), write)


@intrinsic
def add(typing: Context, a: Type, b: Type) -> Definition:
    return _on_values(_LANES(_LANES, _LANES), IRBuilder.fadd)


@intrinsic
def multiply_add(typing: Context, a: Type, b: Type, total: Type) -> Definition:
    """Give ``a * b + total``, lane by lane."""
    return _on_values(_LANES(_LANES, _LANES, _LANES), _multiply_add)


@intrinsic
def exponential(typing: Context, value: Type, least: Type) -> Definition:
    """Give e to the power of each lane, or zero where that is at most ``least``, itself over -87.

    The C library would take the lanes one at a time. This splits e**x into 2**n * e**rest, where n
    is whole and the rest so small that a few terms of its series reach float32's precision.
    """

    def write(builder: IRBuilder, value: Value, least: Value) -> Value:
        twos = builder.fmul(value, _constant(1 / math.log(2)))
        whole = _call(builder, "rint.v16f32", _VECTOR, twos)
        rest = _multiply_add(builder, whole, _constant(-math.log(2)), value)
        series = _constant(0)
        for power in reversed(range(_N_TERMS)):
            series = _multiply_add(builder, series, rest, _constant(1 / math.factorial(power)))
        # A float's exponent stands above its 23 bits of mantissa.
        shift = builder.shl(builder.fptosi(whole, _PLACES), _PLACES([23] * LANES))
        result = builder.bitcast(builder.add(builder.bitcast(series, _PLACES), shift), _VECTOR)
        return builder.select(builder.fcmp_ordered(">", value, least), result, _constant(0))

    return _on_values(_LANES(_LANES, _LANES), write)


@intrinsic
def larger(typing: Context, a: Type, b: Type) -> Definition:
    """Give the larger of ``a`` and ``b``, lane by lane."""
    return _on_values(_LANES(_LANES, _LANES), _larger)


@intrinsic
def smaller(typing: Context, a: Type, b: Type) -> Definition:
    return _on_values(_LANES(_LANES, _LANES), _smaller)
