"""SIMD vectors for numba kernels, which LLVM maps to whatever vector registers the processor has.

On loops as short as a mouth crop is wide, numba's own vectoriser spends most of its time on checks and
remainders, and it cannot keep a vector in a register from one loop to the next.

Vectors of floats take + - *, and vectors of integers + - & | ^ >>. One operand may be a scalar. No index is
checked. numba's cache does not notice an edit to this file, so delete the `.nbi` files after one.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

_FUSED = ("contract",)
_Typed = tuple[Any, Callable[..., Any]]  # an intrinsic returns its signature, and what generates its code
intrinsic: Callable[..., Any] = extending.intrinsic(prefer_literal=True)


class _Vector(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"vector({dtype}, {count})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(manager[kind.dtype].get_value_type(), kind.count))


def aligned(shape: tuple[int, int], dtype: type) -> np.ndarray:
    """Return an empty array that starts on a cache line. A vector across two lines loads at half speed."""
    size = shape[0] * shape[1] * np.dtype(dtype).itemsize
    room = np.empty(size + 64, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % 64)


@intrinsic
def filled(_: Any, number: Any, count: Any) -> _Typed:
    """Broadcast a number to a vector of `count` elements. `count` must be a constant."""
    kind = _Vector(number, count.literal_value)
    return kind(number, count), lambda context, builder, _, v: _cast(context, builder, v[0], number, kind)


@intrinsic
def load(_: Any, array: Any, index: Any, like: Any) -> _Typed:
    """Load the elements from array[index] on, as a vector of the same type and width as `like`."""
    stored = _Vector(array.dtype, like.count)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        vector = builder.load(_address(context, builder, array, stored, *values[:2]), align=1)
        return _cast(context, builder, vector, stored, like)

    return like(array, types.UniTuple(types.intp, array.ndim), like), generate


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> _Typed:
    """Store a vector from array[index] on, converted to the array's type."""
    stored = _Vector(array.dtype, vector.count)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        cast = _cast(context, builder, values[2], vector, stored)
        builder.store(cast, _address(context, builder, array, stored, *values[:2]), align=1)

    return types.void(array, types.UniTuple(types.intp, array.ndim), vector), generate


@intrinsic
def reverse(_: Any, vector: Any) -> _Typed:
    """Reverse the order of a vector's elements."""
    return vector(vector), lambda _, builder, __, v: _shuffle(builder, v[0], range(vector.count)[::-1])


@intrinsic
def total(_: Any, vector: Any) -> _Typed:
    """Sum the elements of a vector of floats, whose width must be a power of 2."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        sums, step = values[0], vector.count
        while step := step // 2:
            partners = _shuffle(builder, sums, [i ^ step for i in range(vector.count)])
            sums = builder.fadd(sums, partners, flags=_FUSED)
        return builder.extract_element(sums, ir.IntType(32)(0))

    return vector.dtype(vector), generate


@intrinsic
def if_at_least(_: Any, vector: Any, least: Any, then: Any, otherwise: Any) -> _Typed:
    """Select element by element, as `np.where(vector >= least, then, otherwise)` does."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        compare = builder.fcmp_ordered if isinstance(vector.dtype, types.Float) else builder.icmp_signed
        return builder.select(compare(">=", *values[:2]), *values[2:])

    return then(vector, least, then, otherwise), generate


@intrinsic
def popcount_bytes(_: Any, words: Any) -> _Typed:
    """Replace each byte by the number of its bits that are set. Wider counts are slower before AVX-512."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), size := words.count * words.dtype.bitwidth // 8)
        count = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(kind, [kind]), f"llvm.ctpop.v{size}i8"
        )
        return builder.bitcast(builder.call(count, [builder.bitcast(values[0], kind)]), values[0].type)

    return words(words), generate


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    """Make a Python operator on vectors compile to an LLVM instruction."""

    @type_callable(symbol)
    def result(_: Any) -> Callable[..., Any]:
        return lambda a, b: next((side for side in (a, b) if isinstance(side, _Vector)), None)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = signature.return_type
        sides = [_cast(context, builder, *side, kind) for side in zip(values, signature.args, strict=True)]
        if isinstance(kind.dtype, types.Float):
            return getattr(builder, f"f{instruction}")(*sides, flags=_FUSED)
        return getattr(builder, instruction)(*sides)

    for sides in (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
        lower_builtin(symbol, *sides)(generate)


for _name in "add", "sub", "mul", "and_", "or_", "xor":
    _define(getattr(operator, _name), _name)
_define(operator.rshift, "lshr")


def _cast(context: Any, builder: Any, value: Any, given: Any, wanted: _Vector) -> Any:
    """Broadcast a scalar, or convert a vector. Floats must stay floats, and integers widen without a sign."""
    vector = context.get_value_type(wanted)
    if not isinstance(given, _Vector):
        number = context.cast(builder, value, given, wanted.dtype)
        first = builder.insert_element(vector(ir.Undefined), number, ir.IntType(32)(0))
        return _shuffle(builder, first, [0] * wanted.count)
    wider = wanted.dtype.bitwidth > given.dtype.bitwidth
    if isinstance(given.dtype, types.Float):
        return (builder.fpext if wider else builder.fptrunc)(value, vector)
    if isinstance(wanted.dtype, types.Float):
        return (builder.sitofp if given.dtype.signed else builder.uitofp)(value, vector)
    return (builder.zext if wider else builder.trunc)(value, vector)


def _address(context: Any, builder: Any, kind: Any, stored: _Vector, array: Any, index: Any) -> Any:
    array, index = context.make_array(kind)(context, builder, array), cgutils.unpack_tuple(builder, index)
    item = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(item, context.get_value_type(stored).as_pointer())


def _shuffle(builder: Any, vector: Any, order: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(order))(list(order)))
