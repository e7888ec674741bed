"""What the printed rules lose to the learned policies, and what their ranges can cost.

python benchmarks/rule_sheets.py [STUDY]... [--ranges] [--climate NAME] [--seed N]
"""

import argparse
import time
from dataclasses import replace

import pandas as pd

import xitek
from xitek.extraction.evaluator import SheetEvaluator

STUDIES = ("default", "steered-nitrogen", "whole-season", "irrigated", "low-input", "paris-basin")


def worst_corner_loss(test, sheet):
    """Descend one range at a time on the test seasons, from all ends low and from all high."""
    ranged = [
        (stage, rank, action)
        for stage, held in enumerate(sheet.stages)
        for rank, rule in enumerate(held)
        for action in rule.actions
        if action.nearly_as_good and action.decision != "variete"  # which is outside the budget
    ]

    def moved(corner, stage, rank, action, end):
        rule = corner.stages[stage][rank].with_action(replace(action, constant=end))
        return corner.with_rule(stage, rank, rule)

    test.adopt(sheet)
    printed, losses = test.returns(), []
    for side in (0, -1):
        for place in ranged:
            test.adopt(moved(test.sheet, *place, place[2].nearly_as_good[side]))
        for place in ranged * 2:
            corners = [moved(test.sheet, *place, end) for end in place[2].nearly_as_good]
            test.adopt(min(corners, key=lambda corner: test.gains(corner).mean()))
        losses.append(test.estimate(printed - test.returns()))
    return max(losses, key=lambda loss: loss.mean)


def gain(row, name):
    return f"{row[name]:.2f} ({row[f'{name}_low']:.1f} to {row[f'{name}_high']:.1f})"


def measure(name, with_ranges, **options):
    started = time.process_time()
    found = xitek.explore(name, jobs=1, **options)
    print(f"{name}\n{found.rules_text}", flush=True)
    summary = found.summary.set_index("strategy")
    own, learned = summary.loc["rules"], summary.loc[list(found.learning.learned), "gain_vs_fixed"]
    row = {
        "study": name,
        "rules": sum(map(len, found.rules.stages)),
        "score": f"{own.score_eur_ha:.1f}",
        **{f"over {name}": gain(own, f"gain_vs_{name}") for name in ("practice", "fixed")},
        **{learner: f"{learned[learner]:.2f}" for learner in ("q", "rollout")},
        "kept": f"{own.gain_vs_fixed / learned.max():.0%}",
        "overridden": f"{max(by.mean() for by in found.played['rules'].changed.values()):.0%}",
        "CPU s": round(time.process_time() - started),
    }
    if with_ranges:
        study = found.setting.study
        seasons = xitek.Episodes(study.seed, xitek.Stream.TEST, 0, study.search.test_seasons)
        worst = worst_corner_loss(SheetEvaluator(found.process, seasons, found.rules), found.rules)
        row["worst ends lose"] = f"{worst.mean:.1f} ({worst.low:.1f} to {worst.high:.1f})"
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=STUDIES)
    parser.add_argument("--ranges", action="store_true", help="also search the worst corner")
    parser.add_argument("--climate", help="in place of the study's")
    parser.add_argument("--seed", type=int)
    asked = parser.parse_args()
    table = pd.DataFrame(
        measure(name, asked.ranges, climate=asked.climate, seed=asked.seed)
        for name in asked.studies
    )
    print(table.to_string(index=False))
