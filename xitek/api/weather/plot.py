"""The picture of a climate check."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from weather.comparison import ClimateComparison
from weather.year import MONTH_DAYS, MONTH_OF_DAY, Floats
from xitek.language import Language, Note
from xitek.report.plotting import ORANGE, plot_style

REAL_COLOUR, GENERATED_COLOUR = "black", ORANGE
MONTHLY = (
    Note("Mean tmin (°C)"),
    Note("Mean tmax (°C)"),
    Note("Mean rain (mm/month)"),
    Note("Mean radiation (MJ/m²/day)"),
)
YEARLY = (
    "annual rain (mm)",
    "longest dry spell (days)",
    "January–February temperature (°C)",
    "March–June temperature (°C)",
    "April–June rain (mm)",
    "March–June radiation (MJ/m²/day)",
    "days of 25 °C or more",
    "wheat yield (q/ha)",
)


def _monthly(axes: Axes, real: Floats, generated: Floats, title: str, say: Language) -> None:
    scale = MONTH_DAYS if "month" in title else 1
    real_means, generated_means = (
        scale * np.array([np.nanmean(days[month == MONTH_OF_DAY]) for month in range(12)])
        for days in (real, generated)
    )
    axes.plot(generated_means, color=GENERATED_COLOUR, linewidth=2, label=say("generated"))
    axes.plot(real_means, "o", color=REAL_COLOUR, markersize=4, label=say("real"))
    axes.set_xticks(range(12), list("JFMAMJJASOND"))
    axes.set_title(say(title))
    if "°C" not in title:
        axes.set_ylim(0, 1.1 * max(real_means.max(), generated_means.max()))


def _yearly(axes: Axes, real: Floats, generated: Floats, title: str) -> None:
    real = np.sort(real[~np.isnan(real)])
    shares = np.linspace(0.005, 0.995, 199)
    axes.plot(np.nanquantile(generated, shares), shares, color=GENERATED_COLOUR, linewidth=2)
    axes.plot(real, (np.arange(real.size) + 0.5) / real.size, "o", color=REAL_COLOUR, markersize=4)
    axes.set_title(title[0].upper() + title[1:])


@plot_style()
def plot_check(
    heading: str,
    years: ClimateComparison,
    real: Mapping[str, Floats],
    generated: Mapping[str, Floats],
    say: Language,
) -> Figure:
    """Monthly means, then the distribution of each yearly quantity."""
    figure = Figure(figsize=(14, 9), layout="constrained")
    grid = figure.subplots(3, 4)
    for index, title in enumerate(MONTHLY):
        _monthly(grid[0, index], years.real[index], years.generated[index], title, say)
    for axes, quantity in zip(grid[1:].flat, YEARLY, strict=True):
        _yearly(axes, real[quantity], generated[quantity], say(quantity, context="table"))
    for axes in grid[1:, 0]:
        axes.set_ylabel(say("share of years below"))
    grid[0, 0].legend()
    figure.suptitle(say("{heading} (real years keep their warming trend)", heading=heading))
    return figure
