"""What adapting each lever earns, and what discovery finds when wheat is cheap.

python benchmarks/whole_season.py [whole-season] [low-input] [irrigated] [cheap-wheat] [--effort 1]
"""

import argparse

import pandas as pd

import rules
import xitek
from xitek.learning import best_fixed_plan
from xitek.scoring.playing import goal_gain, play_all

SHOWN = ["margin_eur_ha", "yield_q_ha", "nitrogen_kg_ha", "fungicide_ift", "fungicide_passes"]
SHOWN += ["regulator_passes", "irrigation_mm"]
GAINS = ["gain_vs_fixed", "gain_vs_fixed_se", "gain_vs_practice", "gain_vs_practice_se"]
# What the trials of "blés rustiques" compared with: a productive variety, grown for yield.
CONVENTIONAL = {"date_semis": 39, "densite": 300, "qt_regulateur": 1}
CONVENTIONAL |= {"qt_T1": 0.5, "qt_T2": 0.75, "qt_T3": 0.5}


def seasons_of(run):
    study = run.setting.study
    return xitek.Episodes(study.seed, xitek.Stream.TEST, 0, study.search.test_seasons)


def lever_gains(run, effort):
    """The rules against themselves with one lever's stages fixed at their best, or as advised."""
    process, sheet, rows = run.process, run.rules, {}
    for lever in dict.fromkeys(process.levers):
        own = [index for index, each in enumerate(process.levers) if each is lever]
        if not any(d.resource for index in own for d in process.declared[index].decisions):
            continue
        others = {s.name for index, s in enumerate(process.declared) if index not in own}
        adapting = xitek.RulePolicy(sheet), others
        plan = best_fixed_plan(process, run.setting.study.seed, effort, adapting=adapting)
        fixed = rules.plan_sheet(sheet.vocabulary, plan.decisions, plan.calendars)
        advised = sheet
        for index in own:
            advised = advised.with_stage(index, run.baselines.practice.stages[index])
        sheets = {"rules": sheet, "fixed": fixed.completed_by(sheet), "practice": advised}
        policies = {name: xitek.RulePolicy(each) for name, each in sheets.items()}
        played = play_all(process, policies, seasons_of(run))
        ruled, *swapped = played.values()
        gains = [goal_gain(ruled, other, process.problem.goal) for other in swapped]
        rows[type(lever).__name__] = [figure for each in gains for figure in (each.mean, each.se)]
    return pd.DataFrame.from_dict(rows, orient="index", columns=GAINS)


def gains_on(name, effort):
    run = xitek.explore(name, effort=effort)
    print(
        f"## {name}\n\n{run.rules_text}\n# practice\n{rules.format_rules(run.baselines.practice)}"
    )
    gains = run.summary.filter(like="gain_vs_").columns
    print(run.summary.set_index("strategy")[[*SHOWN, *gains]].round(2).to_string())
    if not run.process.problem.goal.limits:  # under a limit, levers cannot be swapped one by one
        print(lever_gains(run, effort).round(1).to_string())


def cheap_wheat(effort):
    varieties = [*xitek.load_study().field.varieties, "Complice", "Fructidor"]
    study = xitek.revise(
        "whole-season", prices={"wheat_eur_t": 130}, field={"varieties": varieties}
    )
    run = xitek.explore(study, effort=effort, alternatives=6, learners=["rollout"])
    conventional = run.baselines.practice
    for name, value in (CONVENTIONAL | {"variete": varieties.index("Complice")}).items():
        conventional = rules.set_decision(conventional, name, value)
    sheets = {"conventional": conventional, "rules": run.rules, **run.alternatives}
    policies = {name: xitek.RulePolicy(sheet) for name, sheet in sheets.items()}
    free = dict.fromkeys(("seed_eur_kg", "nitrogen_eur_kg", "pass_eur_ha"), 0)
    free |= dict.fromkeys(("fungicide_eur_dose", "fungicide_pass_eur_ha"), 0)
    free |= dict.fromkeys(("regulator_eur_dose", "regulator_pass_eur_ha"), 0)
    unpaid = xitek.WheatProcess(xitek.revise(study, prices=free).problem())
    played, gifted = (play_all(p, policies, seasons_of(run)) for p in (run.process, unpaid))
    table = pd.DataFrame(
        {name: {c: each.outcomes[c].mean() for c in SHOWN} for name, each in played.items()}
    ).T
    gifts = [each.outcomes["margin_eur_ha"].mean() for each in gifted.values()]
    table["inputs_eur_ha"] = gifts - table["margin_eur_ha"]
    print(f"## cheap-wheat\n\n{run.rules_text}\n{table.round(2).to_string()}")
    print(*(f"{name}: {sheet.heading}" for name, sheet in run.alternatives.items()), sep="\n")
    print(run.fronts.round(2).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    everything = ["whole-season", "low-input", "irrigated", "cheap-wheat"]
    parser.add_argument("studies", nargs="*", default=everything)
    parser.add_argument("--effort", type=float, default=1)
    options = parser.parse_args()
    for study in options.studies:
        cheap_wheat(options.effort) if study == "cheap-wheat" else gains_on(study, options.effort)
