"""Print the results of `learners.py` as Markdown tables, and draw the learning curves.

python benchmarks/learners_report.py RESULTS.jsonl FIGURE.png
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from learners import STUDIES, read_results
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

# Okabe and Ito's colours, which colour-blind readers can tell apart.
STYLES = {
    "rollout": ("#000000", "-"),
    "q": ("#0072B2", "-"),
    "cma": ("#CC79A7", "-"),
    "reinforce": ("#E69F00", "-"),
    "neural": ("#56B4E9", "--"),
    "rule-search": ("#CC79A7", "--"),
    "table": ("#E69F00", "--"),
    "ppo": ("#777777", "--"),
    "q-published": ("#0072B2", ":"),
    "r-published": ("#D55E00", ":"),
    "rh-published": ("#009E73", ":"),
}


def print_gains(results: pd.DataFrame) -> None:
    print("| Method |" + "".join(f" `{s}`: gain | Wins | Episodes | CPU s |" for s in STUDIES))
    print("|---|" + "--:|" * 4 * len(STUDIES))
    for method in (
        results[results.study == STUDIES[0]]
        .groupby("method")
        .gain.mean()
        .sort_values(ascending=False)
        .index
    ):
        row = f"| `{method}` |"
        for study in STUDIES:
            runs = results[(results.study == study) & (results.method == method)]
            spread = f" ± {runs.gain.sem():.2f}" if len(runs) > 1 else ""
            row += f" {runs.gain.mean():+.2f}{spread} |"
            row += f" {(runs.gain > 2 * runs.gain_se).sum()}/{len(runs)} |"
            ends = np.array([curve[-1] for curve in runs.curve if curve])
            row += (
                f" {ends[:, 0].mean() / 1e6:.2f} M | {ends[:, 1].mean():.0f} |"
                if len(ends)
                else " | |"
            )
        print(row)


def print_comparisons(results: pd.DataFrame) -> None:
    for study in STUDIES:
        runs = results[results.study == study]
        gains = runs.pivot(index="seed", columns="method", values="gain")
        print(f"\n{study}: the fixed plan scores {runs.fixed_score.mean():.0f} €/ha")
        long = gains.filter(regex="×10|ppo").max(axis=1)[
            gains.filter(like="×10").notna().any(axis=1)
        ]
        for seed, best in long.items():
            print(
                f"  seed {seed}: rollout {gains.rollout[seed]:.2f}, best long run {best:.2f} €/ha"
            )
        for method in ("rollout", "cma"):
            lead = (gains[method] - gains.formula).dropna()
            print(f"  {method} over the formula: at least {lead.min():+.2f} €/ha")
        print(f"  best change of dose: at most {gains['dose-change'].max():+.2f} €/ha")
        for method in ("q-published", "r-published", "rh-published"):
            curves = pd.DataFrame([[p[2] for p in c] for c in runs[runs.method == method].curve])
            points = ", ".join(
                f"{m:.0f} ± {e:.0f}" for m, e in zip(curves.mean(), curves.sem(), strict=True)
            )
            print(f"  {method} along its curve: {points}")


def draw_curves(panel: Axes, runs: pd.DataFrame, axis: int) -> None:
    """Means over seeds, within one standard error, against episodes (0) or CPU time (1)."""
    for method, (colour, dashes) in STYLES.items():
        if curves := list(runs[runs.method == method].curve):
            points = np.array(curves)
            x = points[..., axis].mean(axis=0) / (1 if axis else 1e6)
            gain, error = points[..., 2].mean(axis=0), pd.DataFrame(points[..., 2]).sem().fillna(0)
            panel.plot(x, gain, dashes, color=colour, label=method)
            panel.fill_between(x, gain - error, gain + error, color=colour, alpha=0.12, lw=0)
    panel.axhline(0, color="black", lw=0.6)
    panel.set(xscale="log", xlabel="CPU seconds" if axis else "Episodes (millions)")
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    panel.xaxis.set_major_formatter("{x:g}")
    panel.minorticks_off()
    panel.grid(alpha=0.25)


def draw(results: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(13, 7.5), layout="constrained")
    panels = figure.subplots(len(STUDIES), 3, width_ratios=(3, 3, 2))
    for study, (by_episodes, by_time, as_published) in zip(STUDIES, panels, strict=True):
        runs = results[results.study == study]
        published = runs.method.str.endswith("published")
        formula = runs[runs.method == "formula"].gain.mean()
        for axis, panel in enumerate((by_episodes, by_time)):
            draw_curves(panel, runs[~published], axis)
            panel.axhline(formula, color="#777777", lw=0.8, ls="-.", label="formula")
            panel.set_title(f"Study {study}")
        draw_curves(as_published, runs[published], 0)
        as_published.set_title("As published (another scale)")
        by_episodes.set_ylabel("Gain over the fixed plan (€/ha)")
    lines = [line for panel in panels[0, ::2] for line in panel.get_legend_handles_labels()[0]]
    figure.legend(handles=lines, loc="outside right center", frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("figure", type=Path)
    options = parser.parse_args()
    results = pd.DataFrame(read_results(options.results))
    print_gains(results)
    print_comparisons(results)
    draw(results, options.figure)


if __name__ == "__main__":
    main()
