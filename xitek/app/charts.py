"""Where figures fall in a drawing. The templates do the drawing, as SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

Point = tuple[float, float]

_DOT, _LETTER, _ROW, _MARGIN = 6, 7.5, 14, 50  # in the drawing's units


@dataclass(frozen=True)
class Scale:
    """An axis, which maps `low`…`high` to the positions `start`…`end`."""

    low: float
    high: float
    step: float
    start: float
    end: float

    @classmethod
    def over(cls, values: Iterable[float], start: float, end: float, ticks: int = 5) -> Self:
        """A scale with round ends that take in all the values."""
        finite = [value for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        rough = (high - low) / ticks or 1
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough)
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
        return cls(low, max(high, low + step), step, start, end)

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[float]:
        count = round((self.high - self.low) / self.step)
        return [round(self.low + rank * self.step, 9) for rank in range(count + 1)]


def line(values: Iterable[float], x: Scale, y: Scale) -> str:
    """The points of a daily series, without the days that have no value."""
    return " ".join(f"{x(day)},{y(v)}" for day, v in enumerate(values) if math.isfinite(v))


def label_places(points: Sequence[Point], labels: Sequence[str], frame_width: float) -> list[Point]:
    """Where each label starts: the nearest place beside its point that covers nothing."""
    taken = [(x - _DOT, x + _DOT, y) for x, y in points]
    places = []
    for (x, y), label in zip(points, labels, strict=True):
        width = _LETTER * len(label)
        rows = (y + side * _ROW * far for far in count() for side in (-1, 1))
        left, row = next(
            (left, row)
            for row in rows
            for left in (x + 2 * _DOT, x - 2 * _DOT - width)
            if _MARGIN < left < frame_width - width
            and not any(a < left + width and left < b and abs(row - c) < _ROW for a, b, c in taken)
        )
        taken.append((left, left + width, row))
        places.append((left, row))
    return places
