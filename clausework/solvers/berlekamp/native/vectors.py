"""Short integer vectors as values in kernels.

They are LLVM's generic vectors, which it maps to whatever registers the CPU has. Arithmetic wraps.
Positions count the elements of a C-contiguous array, whatever its shape, and are not checked.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

_CACHE_LINE = 64


def aligned(shape: tuple[int, ...], element: Any) -> Any:
    """Zeros that start on a cache line. A vector that straddles two costs twice as much to load."""
    size = math.prod(shape) * np.dtype(element).itemsize
    space = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -space.ctypes.data % _CACHE_LINE
    return space[start : start + size].view(element).reshape(shape)


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, lanes: int) -> None:
        self.element, self.lanes = element, lanes
        super().__init__(f"Vector({element}, {lanes})")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.IntType(self.element.bitwidth), self.lanes)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _code(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's code generator for `emit(context, builder, *arguments)`."""
    return lambda context, builder, signature, arguments: emit(context, builder, *arguments)


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any, vector: Vector) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), vector.llvm.as_pointer())


@intrinsic(prefer_literal=True)
def load(typing_context: Any, array: Any, position: Any, lanes: Any) -> Any:
    """`lanes`, a constant, elements of an array."""
    vector = Vector(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, data: Any, at: Any, _: Any) -> Any:
        return builder.load(_address(context, builder, array, data, at, vector), align=1)

    return vector(array, types.intp, lanes), _code(emit)


@intrinsic
def store(typing_context: Any, array: Any, position: Any, vector: Any) -> Any:
    """Write a vector into an array of its own element type."""

    def emit(context: Any, builder: Any, data: Any, at: Any, value: Any) -> Any:
        builder.store(value, _address(context, builder, array, data, at, vector), align=1)
        return context.get_dummy_value()

    fits = array.dtype == vector.element
    return (types.none(array, types.intp, vector), _code(emit)) if fits else None


@intrinsic(prefer_literal=True)
def repeat(typing_context: Any, element: Any, lanes: Any) -> Any:
    """A vector of the element's type, with it in every lane."""
    vector = Vector(element, lanes.literal_value)

    def emit(context: Any, builder: Any, value: Any, _: Any) -> Any:
        first = builder.insert_element(vector.llvm(None), value, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, Vector(types.int32, vector.lanes).llvm(None))

    return vector(element, lanes), _code(emit)


@intrinsic(prefer_literal=True)
def zeros(typing_context: Any, array: Any, lanes: Any) -> Any:
    """Lanes in which to add up the magnitudes of an array's elements."""
    vector = Vector(types.Integer.from_bitwidth(array.dtype.bitwidth, False), lanes.literal_value)
    return vector(array, lanes), _code(lambda context, builder, *_: vector.llvm(None))


@intrinsic
def add(typing_context: Any, left: Any, right: Any) -> Any:
    return left(left, left), _code(lambda context, builder, a, b: builder.add(a, b))


@intrinsic
def subtract(typing_context: Any, left: Any, right: Any) -> Any:
    return left(left, left), _code(lambda context, builder, a, b: builder.sub(a, b))


@intrinsic
def multiply(typing_context: Any, left: Any, right: Any) -> Any:
    return left(left, left), _code(lambda context, builder, a, b: builder.mul(a, b))


@intrinsic
def maximum(typing_context: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, a: Any, b: Any) -> Any:
        compare = builder.icmp_signed if left.element.signed else builder.icmp_unsigned
        return builder.select(compare(">", a, b), a, b)

    return left(left, left), _code(emit)


@intrinsic
def absolute(typing_context: Any, vector: Any) -> Any:
    """The magnitudes of signed lanes, as unsigned ones."""

    def emit(context: Any, builder: Any, value: Any) -> Any:
        zero = vector.llvm(None)
        negative = builder.icmp_signed("<", value, zero)
        return builder.select(negative, builder.sub(zero, value), value)

    unsigned = types.Integer.from_bitwidth(vector.element.bitwidth, signed=False)
    return Vector(unsigned, vector.lanes)(vector), _code(emit)


@intrinsic
def convert(typing_context: Any, vector: Any, element: Any) -> Any:
    """The lanes in another integer type: extended if it is wider, cut off if it is narrower."""
    target = Vector(element.instance_type, vector.lanes)

    def emit(context: Any, builder: Any, value: Any, _: Any) -> Any:
        extend = builder.sext if vector.element.signed else builder.zext
        narrower = target.element.bitwidth < vector.element.bitwidth
        return (builder.trunc if narrower else extend)(value, target.llvm)

    return target(vector, element), _code(emit)


@intrinsic
def at_least(typing_context: Any, left: Any, right: Any) -> Any:
    """Of two unsigned vectors of 64 lanes: a word with bit i set if lane i is at least as large."""

    def emit(context: Any, builder: Any, a: Any, b: Any) -> Any:
        return builder.bitcast(builder.icmp_unsigned(">=", a, b), ir.IntType(64))

    return types.int64(left, left), _code(emit)


def _reduction(operation: str, vector: Vector) -> Any:
    def emit(context: Any, builder: Any, value: Any) -> Any:
        name = f"llvm.vector.reduce.{operation}.v{vector.lanes}i{vector.element.bitwidth}"
        kind = ir.FunctionType(vector.llvm.element, [vector.llvm])
        result = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])
        return context.cast(builder, result, vector.element, types.int64)

    return types.int64(vector), _code(emit)


@intrinsic
def total(typing_context: Any, vector: Any) -> Any:
    """The sum of the lanes, which must fit in one of them."""
    return _reduction("add", vector)


@intrinsic
def wide_total(typing_context: Any, vector: Any) -> Any:
    """The sum of unsigned lanes, which must fit in one of them or in 32 bits."""
    wide = Vector(max(vector.element, types.uint32), vector.lanes)
    _, reduce = _reduction("add", wide)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return reduce(context, builder, signature, [builder.zext(arguments[0], wide.llvm)])

    return types.int64(vector), generate


@intrinsic
def largest(typing_context: Any, vector: Any) -> Any:
    return _reduction("smax" if vector.element.signed else "umax", vector)
