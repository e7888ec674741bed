"""An outlook's ranges, a line for each field."""

import datetime
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from xitek.advice.forecast import Forecast
from xitek.language import Language
from xitek.report.plotting import BLUE, PAGE_WIDTH_IN, SKY, plot_style
from xitek.wheat.calendar import day_month
from xitek.wheat.outlook import QUANTITIES

MAX_FIELDS_SHOWN = 60
_LONGEST_NAME = 28


def plot_ranges(forecasts: Mapping[str, Forecast], today: datetime.date, say: Language) -> Figure:
    names = [name for name, each in forecasts.items() if each.is_simulated]
    count = min(len(names), MAX_FIELDS_SHOWN)
    with plot_style():
        figure = Figure(figsize=(PAGE_WIDTH_IN, 3 + 0.54 * count), layout="constrained")
        panels = figure.subplots(3, len(QUANTITIES) // 3, sharey=True).ravel()
        for axes, (name, quantity) in zip(panels, QUANTITIES.items(), strict=True):
            ranges = np.array([forecasts[field].ranges[name] for field in names[:count]])
            low, median, high = np.where(np.isfinite(ranges), ranges, np.nan).T
            axes.hlines(range(count), low, high, color=SKY, linewidth=5)
            axes.plot(median, range(count), "o", color=BLUE, markersize=4)
            axes.set_title(say(quantity.label))
            axes.grid(axis="x", alpha=0.3)
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=quantity.decimals is None))
            axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: say.number(x, None)))
            if quantity.decimals is None:
                axes.xaxis.set_major_formatter(FuncFormatter(lambda day, _: day_month(day)))
                if np.isfinite(high).any():  # a stage that is past has no width
                    axes.set_xlim(np.nanmin(low) - 3, np.nanmax(high) + 3)
            axes.set_yticks(range(count), [name[:_LONGEST_NAME] for name in names[:count]])
            axes.set_ylim(count - 0.5, -0.5)
        title = say("Outlook on {today}: median, and range of 8 seasons in 10", today=today)
        if count < len(names):
            title = say("{title} (first {count} fields)", title=title, count=count)
        figure.suptitle(title)
    return figure
