"""Short vectors for numba kernels, which LLVM maps to whatever vector registers the processor has.

On loops as short as a mouth crop is wide, numba's own vectoriser spends most of its time checking and
tidying up, and it cannot keep a vector in a register from one loop to the next.

Lanes take + - * if they hold floats, and + - & | ^ >> if whole numbers; one side may be a plain number. No
index is checked. numba's cache does not notice an edit to this file: delete the `.nbi` files after one.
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


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"lanes({dtype}, {count})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager[kind.dtype].get_value_type(), kind.count))


def aligned(shape: tuple[int, int], dtype: type) -> np.ndarray:
    """An empty array that starts on a cache line. A vector that straddles two takes twice as long to load."""
    size = shape[0] * shape[1] * np.dtype(dtype).itemsize
    room = np.empty(size + 64, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % 64)


@intrinsic
def filled(_: Any, number: Any, count: Any) -> _Typed:
    """A number in each of `count` lanes, which must be a constant."""
    kind = _Lanes(number, count.literal_value)
    return kind(number, count), lambda context, builder, _, v: _cast(context, builder, v[0], number, kind)


@intrinsic
def load(_: Any, array: Any, index: Any, like: Any) -> _Typed:
    """What starts at array[index], as lanes of the type and number of `like`."""
    stored = _Lanes(array.dtype, like.count)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        vector = builder.load(_address(context, builder, array, stored, *values[:2]), align=1)
        return _cast(context, builder, vector, stored, like)

    return like(array, types.UniTuple(types.intp, array.ndim), like), generate


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> _Typed:
    stored = _Lanes(array.dtype, lanes.count)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        vector = _cast(context, builder, values[2], lanes, stored)
        builder.store(vector, _address(context, builder, array, stored, *values[:2]), align=1)

    return types.void(array, types.UniTuple(types.intp, array.ndim), lanes), generate


@intrinsic
def reverse(_: Any, lanes: Any) -> _Typed:
    return lanes(lanes), lambda _, builder, __, v: _shuffle(builder, v[0], range(lanes.count)[::-1])


@intrinsic
def total(_: Any, lanes: Any) -> _Typed:
    """The sum of floats."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        sums, step = values[0], lanes.count
        while step := step // 2:
            partners = _shuffle(builder, sums, [i ^ step for i in range(lanes.count)])
            sums = builder.fadd(sums, partners, flags=_FUSED)
        return builder.extract_element(sums, ir.IntType(32)(0))

    return lanes.dtype(lanes), generate


@intrinsic
def if_at_least(_: Any, lanes: Any, least: Any, then: Any, otherwise: Any) -> _Typed:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        compare = builder.fcmp_ordered if isinstance(lanes.dtype, types.Float) else builder.icmp_signed
        return builder.select(compare(">=", *values[:2]), *values[2:])

    return then(lanes, least, then, otherwise), generate


@intrinsic
def ones(_: Any, words: Any) -> _Typed:
    """How many bits are set in each byte, left in that byte. Before AVX-512, wider counts cost double."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), size := words.count * words.dtype.bitwidth // 8)
        count = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(kind, [kind]), f"llvm.ctpop.v{size}i8"
        )
        return builder.bitcast(builder.call(count, [builder.bitcast(values[0], kind)]), values[0].type)

    return words(words), generate


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @type_callable(symbol)
    def result(_: Any) -> Callable[..., Any]:
        return lambda a, b: next((side for side in (a, b) if isinstance(side, _Lanes)), None)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = signature.return_type
        sides = [_cast(context, builder, *side, kind) for side in zip(values, signature.args, strict=True)]
        if isinstance(kind.dtype, types.Float):
            return getattr(builder, f"f{instruction}")(*sides, flags=_FUSED)
        return getattr(builder, instruction)(*sides)

    for sides in (_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes):
        lower_builtin(symbol, *sides)(generate)


for _name in "add", "sub", "mul", "and_", "or_", "xor":
    _define(getattr(operator, _name), _name)
_define(operator.rshift, "lshr")


def _cast(context: Any, builder: Any, value: Any, given: Any, wanted: _Lanes) -> Any:
    """From a number, or from other lanes: floats stay floats, and whole numbers widen without a sign."""
    vector = context.get_value_type(wanted)
    if not isinstance(given, _Lanes):
        number = context.cast(builder, value, given, wanted.dtype)
        first = builder.insert_element(vector(ir.Undefined), number, ir.IntType(32)(0))
        return _shuffle(builder, first, [0] * wanted.count)
    wider = wanted.dtype.bitwidth > given.dtype.bitwidth
    if isinstance(given.dtype, types.Float):
        return (builder.fpext if wider else builder.fptrunc)(value, vector)
    if isinstance(wanted.dtype, types.Float):
        return (builder.sitofp if given.dtype.signed else builder.uitofp)(value, vector)
    return (builder.zext if wider else builder.trunc)(value, vector)


def _address(context: Any, builder: Any, kind: Any, stored: _Lanes, array: Any, index: Any) -> Any:
    array, index = context.make_array(kind)(context, builder, array), cgutils.unpack_tuple(builder, index)
    item = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(item, context.get_value_type(stored).as_pointer())


def _shuffle(builder: Any, vector: Any, order: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(order))(list(order)))
