"""Several numbers that a compiled loop treats as one: eight float64, or thirty-two int16.

Numba vectorises only a plain innermost loop, whose results all pass through memory. These stay in
registers from step to step, which makes the loops that use them two to four times as fast.

Numba's cache does not notice a change here in the kernels of other files: delete `__pycache__`.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import models, register_model

LANES = 8
WHOLE_LANES = 32
# Each function below is given the types of its arguments after a first, which callers leave out.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class _Lanes(types.Type):
    @property
    def vector(self) -> ir.VectorType:
        if self == _WHOLE:
            return ir.VectorType(ir.IntType(16), WHOLE_LANES)
        return ir.VectorType(ir.DoubleType(), LANES)


_REAL, _WHOLE = _Lanes("real lanes"), _Lanes("whole lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _lanes_of(number: Any) -> _Lanes:
    return _REAL if isinstance(number, types.Float) else _WHOLE


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> tuple[Any, Any]:
    """Of an array's item `index`, counted flat, and the type of the items from there on."""
    stored = ir.VectorType(context.get_data_type(kind.dtype), _lanes_of(kind.dtype).vector.count)
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(first, stored.as_pointer()), stored


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Items of a contiguous array of floats or of int16, from the flat `index` on."""
    lanes = _lanes_of(array.dtype)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address, stored = _address(context, builder, array, *arguments)
        found = builder.load(address, align=2)
        return found if stored == lanes.vector else builder.fpext(found, lanes.vector)

    return lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Undo `load`, rounding to the array's type."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        *where, values = arguments
        address, stored = _address(context, builder, array, *where)
        rounded = values if stored == lanes.vector else builder.fptrunc(values, stored)
        builder.store(rounded, address, align=2)

    return types.void(array, types.intp, lanes), emit


@intrinsic
def filled(_: Any, number: Any) -> Any:
    """The number in every lane."""
    lanes = _lanes_of(number)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        result = lanes.vector(ir.Undefined)
        for lane in range(lanes.vector.count):
            result = builder.insert_element(result, arguments[0], ir.IntType(32)(lane))
        return result

    return lanes(types.float64 if lanes == _REAL else types.int16), emit


@intrinsic
def add(_: Any, one: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return (builder.fadd if one == _REAL else builder.add)(*arguments)

    return one(one, one), emit


@intrinsic
def multiply(_: Any, one: Any, other: Any) -> Any:
    return _REAL(_REAL, _REAL), lambda context, builder, _, arguments: builder.fmul(*arguments)


@intrinsic
def multiply_add(_: Any, one: Any, other: Any, total: Any) -> Any:
    """one * other + total, in a single step where the processor has one."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_REAL.vector, [_REAL.vector] * 3)
        fused = get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f64")
        return builder.call(fused, arguments)

    return _REAL(_REAL, _REAL, _REAL), emit


@intrinsic
def if_equal(_: Any, one: Any, other: Any, then: Any, otherwise: Any) -> Any:
    """In each lane of int16, `then` if one equals other, or else `otherwise`."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.select(builder.icmp_signed("==", *arguments[:2]), *arguments[2:])

    return _WHOLE(_WHOLE, _WHOLE, _WHOLE, _WHOLE), emit
