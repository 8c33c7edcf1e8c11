"""The inner loops of the DCT, and the vector type that they use.

Half a mouth crop is only 25 pixels wide, and on loops so short numba's own vectoriser spends most of its
time checking and tidying up. So a row is handled as one value of 32 floats, which LLVM maps to whatever
vector registers the processor has.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numba.extending import models, register_model

LANES = 32

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FAST = ("contract", "reassoc")
_Typed = tuple[Any, Callable[..., Any]]  # an intrinsic returns its signature, and what generates its code
intrinsic: Callable[..., Any] = extending.intrinsic  # whose own annotations miscount the arguments


@njit(cache=True, nogil=True)
def folded_dct(video: np.ndarray, down: np.ndarray, across: np.ndarray, row_of: np.ndarray) -> np.ndarray:
    """Each cosine is even or odd about the middle, so a frame folded in four has all that is needed.

    Frames must be at least `LANES` wide, and `across` a multiple of that.
    """
    frames, height, width = video.shape
    half = down.shape[1]
    folded = np.empty((2, half, LANES), np.float32)  # top plus bottom, and top minus bottom
    rows = np.empty((len(down), LANES), np.float32)
    out = np.zeros((frames, len(row_of)), np.float32)
    for t in range(frames):
        for x in range(0, across.shape[1], LANES):
            mirror = width - LANES - x
            for y in range(half):
                z = height - 1 - y
                top = _plus(_load(video, (t, y, x)), 1, _reverse(_load(video, (t, y, mirror))))
                bottom = _plus(_load(video, (t, z, x)), 1, _reverse(_load(video, (t, z, mirror))))
                _store(folded, (0, y, 0), _plus(top, 1, bottom))
                _store(folded, (1, y, 0), _plus(top, -1, bottom))
            for u in range(len(down)):
                row = _zeros()
                for y in range(half):
                    row = _plus(row, down[u, y], _load(folded, (u % 2, y, 0)))
                _store(rows, (u, 0), row)
            for k in range(len(row_of)):
                out[t, k] += _dot(_load(rows, (row_of[k], 0)), _load(across, (k, x)))
    return out


class _Lanes(types.Type):
    """`LANES` float32 values."""


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A pointer to the vector that starts at array[index], which are the first two arguments."""
    kind = signature.args[0]
    array, index = (
        context.make_array(kind)(context, builder, values[0]),
        cgutils.unpack_tuple(builder, values[1]),
    )
    item = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(item, ir.VectorType(context.get_data_type(kind.dtype), LANES).as_pointer())


def _shuffle(builder: Any, vector: Any, order: Any) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), LANES), list(order))
    )


@intrinsic
def _load(_: Any, array: Any, index: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = builder.load(_address(context, builder, signature, values), align=1)
        if array.dtype == types.float32:
            return vector
        return (builder.uitofp if array.dtype == types.uint8 else builder.fptrunc)(vector, _VECTOR)

    return _LANES(array, types.UniTuple(types.intp, array.ndim)), generate


@intrinsic
def _store(_: Any, array: Any, index: Any, vector: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=1)

    return types.void(array, types.UniTuple(types.intp, array.ndim), vector), generate


@intrinsic
def _zeros(_: Any) -> _Typed:
    return _LANES(), lambda *_: ir.Constant(_VECTOR, [0.0] * LANES)


@intrinsic
def _reverse(_: Any, vector: Any) -> _Typed:
    return _LANES(vector), lambda _, builder, __, values: _shuffle(builder, values[0], reversed(range(LANES)))


@intrinsic
def _plus(_: Any, a: Any, factor: Any, b: Any) -> _Typed:
    """a + factor * b"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, ir.Undefined), values[1], ir.IntType(32)(0))
        product = builder.fmul(_shuffle(builder, first, [0] * LANES), values[2], flags=_FAST)
        return builder.fadd(values[0], product, flags=_FAST)

    return _LANES(a, types.float32, b), generate


@intrinsic
def _dot(_: Any, a: Any, b: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total, step = builder.fmul(*values, flags=_FAST), LANES
        while step := step // 2:
            total = builder.fadd(
                total, _shuffle(builder, total, [i ^ step for i in range(LANES)]), flags=_FAST
            )
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float32(a, b), generate
