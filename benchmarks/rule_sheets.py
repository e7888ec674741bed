"""What the printed rules lose to the learned policies, and what their ranges can cost.

python benchmarks/rule_sheets.py [default] [toulouse] [shallow] [1998]
"""

import itertools
import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import rules
import xitek
from xitek.estimate import Estimate
from xitek.extraction.evaluator import SheetEvaluator, seasons_for

STUDIES = {
    "default": xitek.load_study(),
    "toulouse": xitek.revise(weather={"climate": "toulouse"}),
    "shallow": xitek.revise(field={"soil": "argilo-calcaire-superficiel"}),
    "1998": xitek.load_study("1998"),
}


def with_linear_n2(process, fixed, seed):
    """The fixed plan with qt_N2 = a − b × N_sol, by a grid search that owes nothing to ours."""
    training = SheetEvaluator(process, seasons_for(seed, xitek.Stream.TRAINING, 0.5), fixed)
    stage = process.vocabulary.find_stage("N2")
    (rule,) = fixed.stages[stage]
    usual_n_sol = round(float(np.median(training.known(stage)["N_sol"])))
    sheets = []
    for shift, slope in itertools.product(range(-20, 51, 5), np.arange(0, 1.7, 0.2)):
        term = rules.Term("N_sol", -float(slope), usual_n_sol)
        dose = rules.Action("qt_N2", rule.action("qt_N2").constant + shift, (term,))
        sheets.append(fixed.with_stage(stage, [rule.with_action(dose)]))
    return max(sheets, key=lambda sheet: training.gains(sheet).mean())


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


def measure(name):
    study = STUDIES[name]
    found = xitek.explore(study, jobs=1)
    print(f"{name}\n{found.rules_text}", flush=True)
    process, sheet = found.process, found.rules
    gains = found.summary.set_index("strategy")["gain_vs_fixed"]
    learned = gains[list(found.learning.learned)]
    seasons = xitek.Episodes(study.seed, xitek.Stream.TEST, 0, study.search.test_seasons)
    test = SheetEvaluator(process, seasons, sheet)
    over_formula = Estimate.of(
        -test.gains(with_linear_n2(process, found.baselines.fixed, study.seed))
    )
    worst = worst_corner_loss(test, sheet)
    return {
        "study": name,
        "rules": sum(map(len, sheet.stages)),
        "over fixed": gains["rules"],
        "best learner": learned.idxmax(),
        "lost to it": learned.max() - gains["rules"],
        "over one formula": f"{over_formula.mean:.2f} ± {over_formula.margin:.2f}",
        "worst ends lose": f"{worst.mean:.1f} ± {worst.margin:.1f}",
    }


if __name__ == "__main__":
    table = pd.DataFrame(map(measure, sys.argv[1:] or STUDIES))
    print(table.round(1).to_string(index=False))
