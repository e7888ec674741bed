"""Numbers that write LLVM instructions instead of computing.

An equation has no branch, so running it once on such numbers writes the whole of it, for as many
seasons as a vector holds. Numba would take several times as long to compile it from its source.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, cast

import numpy as np
from llvmlite import ir
from numpy.lib.mixins import NDArrayOperatorsMixin

from crop_model.engine.maths import ONE, where

FLOAT, INTEGER = ir.FloatType(), ir.IntType(32)
_TYPES = {np.float32: FLOAT, np.int32: INTEGER}

_OF_FLOATS = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv"}
_OF_BITS = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "negative": "neg",
    "left_shift": "shl",
    "right_shift": "ashr",
    "bitwise_and": "and_",
    "bitwise_or": "or_",
}
_COMPARISONS = {
    "less": "<",
    "less_equal": "<=",
    "equal": "==",
    "greater_equal": ">=",
    "greater": ">",
}
_ROUNDING = ("contract", "arcp")  # a × b + c may be rounded once, and a / b be a × (1 / b)


@dataclass(frozen=True, eq=False)
class Traced(NDArrayOperatorsMixin):
    """A vector with a value for each season, or one value for all, such as a parameter."""

    builder: Any
    value: Any

    def __array_ufunc__(self, ufunc: np.ufunc, _method: str, *inputs: Any, **_out: Any) -> "Traced":
        name, builder = ufunc.__name__, self.builder
        if name == "divide" and _width(inputs[0]) and not _width(inputs[1]):
            return inputs[0] * (ONE / inputs[1])  # type: ignore[no-any-return]
        kind = getattr(self.value.type, "element", self.value.type)
        operands = self._alike(kind, inputs, max(map(_width, inputs)))
        if kind != FLOAT and name in _OF_BITS:
            return Traced(builder, getattr(builder, _OF_BITS[name])(*operands))
        if name in _OF_FLOATS:
            return Traced(builder, getattr(builder, _OF_FLOATS[name])(*operands, flags=_ROUNDING))
        if name in _COMPARISONS:
            return Traced(builder, builder.fcmp_ordered(_COMPARISONS[name], *operands))
        if name == "negative":
            return Traced(builder, builder.fneg(*operands))
        if name in ("sqrt", "rint"):
            suffix = f"v{_width(self)}f32" if _width(self) else "f32"
            return Traced(builder, call(builder, f"{name}.{suffix}", self.value.type, *operands))
        raise TypeError(f"An equation cannot use {name}: see engine/maths.py.")

    def __bool__(self) -> NoReturn:
        raise TypeError("An equation cannot branch: use where, minimum, maximum, & or |.")

    def astype(self, dtype: Any) -> "Traced":
        convert = self.builder.sitofp if _TYPES[dtype] == FLOAT else self.builder.fptosi
        return Traced(self.builder, convert(self.value, self._holding(dtype)))

    def view(self, dtype: Any) -> "Traced":
        return Traced(self.builder, self.builder.bitcast(self.value, self._holding(dtype)))

    def choose(self, if_true: Any, if_false: Any) -> "Traced":
        width = max(map(_width, (self, if_true, if_false)))
        choices = self._alike(FLOAT, (if_true, if_false), width)
        return Traced(self.builder, self.builder.select(self.value, *choices))

    def _holding(self, dtype: Any) -> Any:
        return ir.VectorType(_TYPES[dtype], _width(self)) if _width(self) else _TYPES[dtype]

    def _alike(self, kind: Any, numbers: Sequence[Any], width: int) -> list[Any]:
        return [spread(self.builder, number, kind, width) for number in numbers]


where.register(Traced, cast(Any, Traced.choose))


def _width(number: Any) -> int:
    """How many seasons it tells apart, or 0 if it is the same for all."""
    return getattr(number.value.type, "count", 0) if isinstance(number, Traced) else 0


def spread(builder: Any, number: Any, kind: Any, width: int) -> Any:
    """A traced or plain number as an LLVM vector of that width, or with 0, as a scalar."""
    value = number.value if isinstance(number, Traced) else kind(np.asarray(number).item())
    if _width(number) == width:
        return value
    first = builder.insert_element(ir.VectorType(kind, 1)(ir.Undefined), value, INTEGER(0))
    return shuffled(builder, first, first, [0] * width)


def shuffled(builder: Any, first: Any, second: Any, places: Sequence[int]) -> Any:
    """The values at these places of two vectors laid end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(INTEGER, len(places))(list(places)))


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """The result of one of LLVM's own functions."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(f"llvm.{name}", fnty=kind), arguments)
