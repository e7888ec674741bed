"""The look that all plots share."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PAGE_WIDTH_IN = 9.0
# Okabe and Ito's palette, which colour-blind readers tell apart. Line styles back it up.
BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#555555"
GREEN, VERMILION, PURPLE, SKY = "#009E73", "#D55E00", "#CC79A7", "#56B4E9"


@contextmanager
def plot_style() -> Iterator[None]:
    with matplotlib.rc_context(
        {
            "font.size": 9,
            "axes.titlesize": 9,
            "axes.titleweight": "bold",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "text.parse_math": False,  # users' names stay text
        }
    ):
        yield


def panels(count: int, columns: int, height_in: float) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(PAGE_WIDTH_IN, rows * height_in), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
