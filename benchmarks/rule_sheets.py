"""What the printed rules lose to the learned policies, and what their ranges can cost.

python benchmarks/rule_sheets.py [STUDY]... [--ranges]
"""

import argparse
import time
from dataclasses import replace

import pandas as pd

import xitek
from xitek.estimate import Estimate
from xitek.extraction.evaluator import SheetEvaluator

STUDIES = ("default", "steered-nitrogen", "whole-season", "irrigated", "low-input", "paris-basin")


def worst_corner_loss(test, sheet):
    """Descend one range at a time on the test seasons, from all ends low and from all high."""
    ranged = [
        (stage, rank, action)
        for stage, held in enumerate(sheet.stages)
        for rank, rule in enumerate(held)
        for action in rule.actions
        if action.nearly_as_good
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
        losses.append(Estimate.of(printed - test.returns()))
    return max(losses, key=lambda loss: loss.mean)


def measure(name, with_ranges):
    started = time.process_time()
    found = xitek.explore(name, jobs=1)
    print(f"{name}\n{found.rules_text}", flush=True)
    summary = found.summary.set_index("strategy")
    own, learned = summary.loc["rules"], summary.loc[list(found.learning.learned), "gain_vs_fixed"]
    row = {
        "study": name,
        "rules": sum(map(len, found.rules.stages)),
        "score": f"{own.score_eur_ha:.1f}",
        "over fixed": f"{own.gain_vs_fixed:.1f} ± {own.gain_vs_fixed_se:.1f}",
        "over practice": f"{own.gain_vs_practice:.1f} ± {own.gain_vs_practice_se:.1f}",
        **{learner: f"{learned[learner]:.1f}" for learner in ("q", "rollout")},
        "lost": f"{learned.max() - own.gain_vs_fixed:.1f}",
        "overridden": f"{max(by.mean() for by in found.played['rules'].changed.values()):.0%}",
        "CPU s": round(time.process_time() - started),
    }
    if with_ranges:
        study = found.setting.study
        seasons = xitek.Episodes(study.seed, xitek.Stream.TEST, 0, study.search.test_seasons)
        worst = worst_corner_loss(SheetEvaluator(found.process, seasons, found.rules), found.rules)
        row["worst ends lose"] = f"{worst.mean:.1f} ± {worst.se:.1f}"
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=STUDIES)
    parser.add_argument("--ranges", action="store_true", help="also search the worst corner")
    options = parser.parse_args()
    table = pd.DataFrame(measure(name, options.ranges) for name in options.studies)
    print(table.to_string(index=False))
