"""The few steps that numba cannot express in Python, written for LLVM. None knows of wheat.

`lanes.py` gives each a plain twin, which runs under NUMBA_DISABLE_JIT=1. All but `record_view` and
`loaded_as`, which only read at an address, are for speed, and their twins are compiled on failure.
"""

from collections.abc import Callable, Mapping
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import extending, from_dtype, typeof, types
from numba.core import cgutils

from crop_model.engine.lanes import VALUE_BYTES

# An intrinsic is called with the types of its arguments. It returns a signature, and the
# function that writes its instructions.
intrinsic: Any = extending.intrinsic


def record_type(offsets: Mapping[str, int]) -> Any:
    fields: Any = {name: (np.float32, offset) for name, offset in offsets.items()}
    return from_dtype(np.dtype(fields))


def record_view(record: Any) -> Any:
    """(array or record, bytes) → the record that starts so many bytes on."""

    def view(_typing: Any, base: Any, byte_count: Any) -> Any:
        def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, base, *arguments)
            return builder.bitcast(address, context.get_value_type(record))

        return record(base, byte_count), write

    return intrinsic(view)


def loaded_as(example: tuple[Any, ...]) -> Any:
    """(row) → a tuple like `example`, whose numbers lie end to end in the row."""
    kind = cast(Any, typeof)(example)

    def load(_typing: Any, row: Any) -> Any:
        def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, row, arguments[0], cgutils.intp_t(0))
            pointer = builder.bitcast(address, context.get_value_type(kind).as_pointer())
            return builder.load(pointer, align=VALUE_BYTES)

        return kind(row), write

    return intrinsic(load)


def rolled_loop(step: Callable[..., None], record: Any, count: int) -> Any:
    """(block, parameters) → `step(record, parameters)` for each lane's record, vectorised.

    Left to itself LLVM also unrolls so short a loop, and then runs out of registers.
    """

    def loop(typing: Any, block: Any, parameters: Any) -> Any:
        function = typing.resolve_value_type(step)
        signature = function.get_call_type(typing, (record, parameters), {})

        def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            call = context.get_function(function, signature)
            with cgutils.for_range(builder, cgutils.intp_t(count)) as turn:
                byte_count = builder.mul(turn.index, cgutils.intp_t(VALUE_BYTES), flags=["nsw"])
                address = _address(context, builder, block, arguments[0], byte_count)
                lane = builder.bitcast(address, context.get_value_type(record))
                call(builder, (lane, arguments[1]))
                end = builder.block
            module = builder.module
            hints = [
                module.add_metadata(["llvm.loop.unroll.disable"]),
                module.add_metadata(["llvm.loop.interleave.count", cgutils.int32_t(1)]),
            ]
            label = module.add_metadata([module.get_unique_name("loop")])
            label.operands = (label, *hints)  # LLVM wants a loop's hints to start with themselves
            end.terminator.set_metadata("llvm.loop", label)
            return context.get_dummy_value()

        return types.none(block, parameters), write

    return intrinsic(loop)


def extreme(kind: str, count: int) -> Any:
    """(array, bytes) → the "min" or "max" of `count` float32 values from there, none negative.

    Such numbers order as their bits do, and integers are compared faster.
    """
    vector = ir.VectorType(cgutils.int32_t, count)

    def reduce(_typing: Any, array: Any, byte_count: Any) -> Any:
        def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, array, *arguments)
            values = builder.load(builder.bitcast(address, vector.as_pointer()), align=4)
            name = f"llvm.vector.reduce.s{kind}.v{count}i32"
            return builder.bitcast(_call(builder, name, cgutils.int32_t, values), ir.FloatType())

        return types.float32(array, byte_count), write

    return intrinsic(reduce)


def _prefetch(_typing: Any, array: Any, byte_count: Any) -> Any:
    def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        hints = map(cgutils.int32_t, (0, 2, 1))  # to read, into level 2, as data
        address = _address(context, builder, array, *arguments)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *hints)
        return context.get_dummy_value()

    return types.none(array, byte_count), write


prefetch_line = intrinsic(_prefetch)


def _address(context: Any, builder: Any, kind: Any, base: Any, byte_count: Any) -> Any:
    if isinstance(kind, types.Array):
        base = context.make_array(kind)(context, builder, base).data
    return builder.gep(builder.bitcast(base, cgutils.voidptr_t), [byte_count], inbounds=True)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), arguments)
