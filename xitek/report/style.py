"""How the report draws strategies and variables, and embeds a figure."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

import rules
from xitek.language import Language
from xitek.report.plotting import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION
from xitek.wheat.calendar import day_month

_BASELINE_LOOKS = {"practice": (ORANGE, "--"), "fixed": (GREY, ":"), "current_rules": ("k", "-.")}
_COLOURS = (BLUE, GREEN, VERMILION, PURPLE, SKY)
_LINES = ("-", "--", "-.")

SVG_DPI = 72  # at which Matplotlib lays out any SVG


def looks(names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """A colour and a line style for each strategy."""
    others = [name for name in names if name not in _BASELINE_LOOKS]
    chosen = _BASELINE_LOOKS | {
        name: (_COLOURS[rank % len(_COLOURS)], _LINES[rank // len(_COLOURS) % len(_LINES)])
        for rank, name in enumerate(others)
    }
    return {name: {"color": chosen[name][0], "linestyle": chosen[name][1]} for name in names}


def label_axis(axis: Axis, variable: rules.Variable, say: Language) -> None:
    """Name and unit, with ticks as dates or labels where the variable is one."""
    unit = variable.unit
    if variable.kind is rules.Kind.CHOICE:
        axis.set_ticks(range(len(variable.labels)), labels=variable.labels)
    elif variable.anchor:
        unit = say("days after {anchor}", anchor=variable.anchor)
    elif variable.kind is rules.Kind.DATE:
        unit = say("day/month")
        axis.set_major_locator(MaxNLocator(4, integer=True))
        axis.set_major_formatter(FuncFormatter(lambda day, _: day_month(day)))
    axis.set_label_text(f"{variable.name} ({unit})" if unit else variable.name)


def as_data_url(figure: Figure) -> str:
    image = io.BytesIO()
    style: Any = {"savefig.format": "svg", "svg.fonttype": "none", "svg.hashsalt": "xitek"}
    with matplotlib.rc_context(style):
        if engine := figure.get_layout_engine():  # or saving draws all twice, to lay it out
            figure.set_dpi(SVG_DPI)
            engine.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(image, format="svg", dpi=130, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode("ascii")
