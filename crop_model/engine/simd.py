"""The steps of `lanes.Seasons`, written as vector instructions. None knows of wheat."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Self

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from crop_model.engine.lanes import LANES, VALUE_BYTES, Lane
from crop_model.engine.maths import ZERO, minimum
from crop_model.engine.tracing import FLOAT, INTEGER, Traced, call, shuffled, spread
from crop_model.state import ROWS

INDEX, FLAG = ir.IntType(64), ir.IntType(1)
READ_AHEAD = 16  # values of a table, which memory then has some days to bring


def _at(builder: Any, start: Any, offset: Any, width: int) -> Any:
    """The address of the vector that lies so many values from `start`."""
    address = builder.gep(start, [INDEX(offset) if isinstance(offset, int) else offset])
    return builder.bitcast(address, ir.VectorType(FLOAT, width).as_pointer())


@dataclass(frozen=True)
class Array:
    """A contiguous array of float32, which nothing changes while it is iterated."""

    builder: Any
    start: Any
    shape: list[Any]

    def __iter__(self) -> Iterator[Traced]:
        for place in count():
            value = self.builder.load(self.builder.gep(self.start, [INDEX(place)]))
            value.set_metadata("invariant.load", self.builder.module.add_metadata([]))
            yield Traced(self.builder, value)


@dataclass(frozen=True)
class _Columns:
    """So many neighbouring lanes of a block, indexed by row as one lane is."""

    builder: Any
    start: Any
    width: int

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return replace(self, start=self.builder.gep(self.start, [INDEX(row.start * LANES)]))
        return Traced(self.builder, self.builder.load(self._address(row), align=VALUE_BYTES))

    def __setitem__(self, row: Any, number: Any) -> None:
        vector = spread(self.builder, number, FLOAT, self.width)
        if isinstance(vector, ir.SelectInstr) and ir.LoadInstr in map(type, vector.operands):
            # Adding zero stops LLVM from writing a masked store, which is very slow on AMD.
            vector = (number + ZERO).value
        self.builder.store(vector, self._address(row), align=VALUE_BYTES)

    def _address(self, row: Any) -> Any:
        offset = row * LANES if isinstance(row, int) else self.builder.mul(row, INDEX(LANES))
        return _at(self.builder, self.start, offset, self.width)


@dataclass(frozen=True)
class TracedSeasons:
    """`lanes.Seasons` for vectors of `width` lanes. A vector with none of them is skipped."""

    builder: Any
    block: Array
    lanes: Any
    width: int

    def where(self, condition: Callable[[Any], Traced]) -> Self:
        builder, before = self.builder, self.builder.block
        with builder.if_then(builder.icmp_unsigned("!=", self.lanes, INDEX(0))):
            holds = condition(Lane(_Columns(builder, self.block.start, LANES)))
            kept, within = (
                builder.and_(builder.bitcast(holds.value, INDEX), self.lanes),
                builder.block,
            )
        lanes = builder.phi(INDEX)
        lanes.add_incoming(INDEX(0), before)
        lanes.add_incoming(kept, within)
        return replace(self, lanes=lanes)

    def without(self, others: Self) -> Self:
        return replace(self, lanes=self.builder.and_(self.lanes, self.builder.not_(others.lanes)))

    def run(self, process: Callable[[Any, Any], None], parameters: Any) -> None:
        with self._each_vector() as first:
            process(Lane(self._columns(self.block, first)), parameters)

    def read_today(self, table: Array, rows: range) -> None:
        builder, width, values = self.builder, self.width, len(rows)
        lane_count, days, _ = table.shape
        stride = builder.select(builder.icmp_signed(">", lane_count, INDEX(1)), days, INDEX(0))
        last_day: Any = Traced(builder, builder.sitofp(builder.sub(days, INDEX(1)), FLOAT))
        ranks = Traced(builder, ir.VectorType(INTEGER, width)(list(range(width))))
        origins = ranks * Traced(builder, builder.trunc(stride, INTEGER))
        with self._each_vector() as first:
            columns = self._columns(self.block, first)
            start = builder.gep(
                table.start, [builder.mul(builder.mul(first, stride), INDEX(values))]
            )
            # A neighbour that has stopped may run past the table's end.
            places = (origins + minimum(columns[ROWS["day"]], last_day).astype(np.int32)) * values
            entries = []
            for lane in range(width):
                place = builder.zext(builder.extract_element(places.value, INTEGER(lane)), INDEX)
                entries.append(builder.load(_at(builder, start, place, values), align=VALUE_BYTES))
                if values > 1:
                    _prefetch(builder, builder.gep(start, [builder.add(place, INDEX(READ_AHEAD))]))
            for row, vector in zip(rows, _transposed(builder, entries), strict=True):
                columns[row] = Traced(builder, vector)

    def copy_to(self, target: Array, rows: range) -> None:
        builder = self.builder
        with self._each_vector() as first:
            bits = builder.trunc(builder.lshr(self.lanes, first), ir.IntType(self.width))
            is_copied = Traced(builder, builder.bitcast(bits, ir.VectorType(FLAG, self.width)))
            old, new = self._columns(target, first), self._columns(self.block, first)
            with cgutils.for_range(builder, INDEX(rows.stop), INDEX(rows.start)) as loop:
                old[loop.index] = is_copied.choose(new[loop.index], old[loop.index])

    def _columns(self, block: Array, first_lane: Any) -> _Columns:
        return _Columns(self.builder, self.builder.gep(block.start, [first_lane]), self.width)

    @contextmanager
    def _each_vector(self) -> Iterator[Any]:
        """Write a loop that gives the first lane of each vector that holds one of the seasons."""
        builder, whole = self.builder, INDEX(2**self.width - 1)
        with builder.if_then(builder.icmp_unsigned("!=", self.lanes, INDEX(0))):
            before, loop, done = builder.block, *(builder.append_basic_block() for _ in range(2))
            builder.branch(loop)
            builder.position_at_end(loop)
            left = builder.phi(INDEX)
            first = builder.and_(builder.cttz(left, FLAG(1)), INDEX(-self.width))
            yield first
            rest = builder.and_(left, builder.not_(builder.shl(whole, first)))
            left.add_incoming(self.lanes, before)
            left.add_incoming(rest, builder.block)
            builder.cbranch(builder.icmp_unsigned("!=", rest, INDEX(0)), loop, done)
            builder.position_at_end(done)


def _joined(builder: Any, vectors: list[Any]) -> Any:
    if len(vectors) == 1:
        return vectors[0]
    half = len(vectors) // 2
    first, second = _joined(builder, vectors[:half]), _joined(builder, vectors[half:])
    return shuffled(builder, first, second, range(2 * first.type.count))


def _transposed(builder: Any, entries: list[Any]) -> list[Any]:
    """From a vector of one or four values for each lane, a vector of lanes for each value.

    Processors shuffle fastest within groups of four, so each square of 4 × 4 is turned in place.
    """
    width = len(entries)
    if entries[0].type.count == 1:
        return [_joined(builder, entries)]
    rows = [_joined(builder, entries[n::4]) for n in range(4)]
    low = [group + place for group in range(0, width, 4) for place in (0, width, 1, width + 1)]
    halves = (low, [place + 2 for place in low])
    for _ in range(2):
        rows = [shuffled(builder, rows[n], rows[n + 2], half) for n in (0, 1) for half in halves]
    return rows


def _prefetch(builder: Any, address: Any) -> None:
    hints = map(INTEGER, (0, 3, 1))  # to read, into the nearest cache, as data
    call(builder, "prefetch.p0", ir.VoidType(), builder.bitcast(address, cgutils.voidptr_t), *hints)
