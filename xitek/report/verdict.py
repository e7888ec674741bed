"""What an exploration found, in plain words. Bad news comes first."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from rules import RuleSheet
from xitek.analyses.regulation import RegulationCost
from xitek.estimate import Estimate
from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.report.cautions import (
    balance_and_protein_line,
    listed_fields,
    objective_lines,
    other_variety_lines,
)
from xitek.report.climate_change import future_lines
from xitek.report.descriptions import (
    capitalised,
    described_assumptions,
    described_limit,
    described_measure,
)
from xitek.report.findings import Exploration
from xitek.report.practice_changes import change_lines
from xitek.report.score_lines import (
    BASELINE_TITLES,
    basis_line,
    failure_lines,
    overridden_lines,
    real_year_lines,
    suspect_lines,
)
from xitek.scoring.by_field import NOTABLE_LOSS_EUR_HA
from xitek.scoring.futures import futures_in
from xitek.scoring.playing import Played, goal_gain, holds, meets_limits
from xitek.scoring.statistics import BASELINES, WORST_DECILE
from xitek.wheat import WheatProblem
from xitek.wheat.goal import Goal, Limit
from xitek.wheat.sources import by_ensemble
from xitek.wheat.varieties import varieties_as_good, varieties_sown

_SAME = Estimate(0, 0)  # the gain of a sheet over itself


def exploration_verdict(exploration: Exploration) -> list[str]:
    """The first sentence is the headline."""
    say, played = Language(exploration.lang), exploration.played
    problem = exploration.setting.problem
    goal = problem.goal
    own, names = played["rules"], [name for name in BASELINES if name in played]
    gains = {name: goal_gain(own, played[name], goal) for name in names}
    # The stronger baseline comes first: the one that meets the limits, and is the least outdone.
    names.sort(key=lambda name: (not meets_limits(played[name], goal), gains[name].mean))
    gains = {name: gains[name] for name in names}
    margins = {name: played[name].outcomes["margin_eur_ha"].mean() for name in names}
    lines = [_headline(played, gains, goal, say), *suspect_lines(gains, margins, say)]
    lines += objective_lines(own, problem, say)
    if current := exploration.grid[0].cell.sheets.get("current_rules"):
        yours = say("your current rules")
        lines += other_variety_lines(exploration.rules, current, yours, say)
    if problem.scenarios != (None,):
        lines.append(
            say(
                "These figures pool the scenarios that the rules were learned for: {names}."
            ).format(
                names=", ".join(shown_name(name, say) for name in by_ensemble(problem.scenarios))
            )
        )
    if goal.worst_share < 1:
        lines.append(
            say("Gains are on the mean score of the worst {share} of years.").format(
                share=say.percent(goal.worst_share)
            )
        )
    for name, gain in ((name, gain) for name, gain in gains.items() if gain != _SAME):
        line = say(
            "Against {baseline}: {gain} €/ha ({doubt}), or {share} of its margin. The 95 % "
            "interval of that mean is {interval}."
            if gain.by_variant
            else "Against {baseline}: {gain} €/ha (95 % interval {interval}), or {share} of its "
            "margin.",
            doubt=say.doubt(gain),
            baseline=say(BASELINE_TITLES[name]),
            gain=say.number(gain.mean, 1, signed=True),
            interval=say.interval(gain),
            share=say.percent(abs(gain.mean / margins[name]), 1),
        )
        if not meets_limits(played[name], goal):
            line += f" {say('That baseline breaks a limit.')}"
        lines.append(line)
    for name in exploration.baselines.rivals:
        gain = goal_gain(played["rules"], played[name], goal)
        figures = {"gain": say.number(gain.mean, 1, signed=True), "interval": say.doubt(gain)}
        line = say("Against the rival method {name}: {gain} €/ha ({interval}).")
        lines.append(line.format(name=shown_name(name, say), **figures))
    lines += future_lines(futures_in(exploration.summary), {"rules": say("the sheet")}, goal, say)
    lines += change_lines(exploration.practice_changes, exploration.process, say)
    if doubts := described_assumptions(exploration.assumptions, say):
        line = say("The gain over practice depends most on {assumptions}.")
        lines.append(line.format(assumptions=say("; ").join(doubts)))
    return [
        *lines,
        *_limit_lines(played["rules"], goal, exploration.limit_costs_eur_ha, say),
        *_field_lines(exploration.by_field, say),
        *_regulation_lines(exploration.regulation_cost, problem, say),
        *overridden_lines(played["rules"].overridden, say),
        *_season_lines(played["rules"], played["practice"], problem, say),
        *_variety_lines(exploration.rules, problem, say),
        *real_year_lines(exploration.grid, "rules", say),
        basis_line(len(own.score_eur_ha), problem, say),
    ]


def _headline(
    played: Mapping[str, Played], gains: Mapping[str, Estimate], goal: Goal, say: Language
) -> str:
    if not meets_limits(played["rules"], goal):
        return say("No rules were found that meet every limit of the study.")
    rivals = {name: gain for name, gain in gains.items() if meets_limits(played[name], goal)}
    if same := next((name for name, gain in rivals.items() if gain == _SAME), None):
        return say(
            "Learning found nothing clearly better than {baseline}, so that is the sheet below.",
            baseline=say(BASELINE_TITLES[same]),
        )
    ahead = [name for name, gain in rivals.items() if gain.mean < -gain.margin]
    level = [name for name, gain in rivals.items() if gain.mean <= gain.margin]
    if level:
        names = say(" and ").join(say(BASELINE_TITLES[name]) for name in ahead or level)
        return say(
            "Learning lost: the rules earn less than {baselines}."
            if ahead
            else "The rules do no better than {baselines}.",
            baselines=names,
        )
    leads = [
        say(
            "{gain} €/ha more than {baseline}",
            gain=say.number(gain.mean, int(gain.mean < 1)),
            baseline=say(BASELINE_TITLES[name]),
        )
        for name, gain in rivals.items()
    ]
    earned = [say("The rules earn {leads}.", leads=say(", and ").join(leads))] if leads else []
    if unsure := [say(BASELINE_TITLES[name]) for name, gain in rivals.items() if gain.low < 0]:
        line = say("The model is not sure of it: some of its variants favour {baselines}.")
        earned.append(line.format(baselines=say(" or ").join(unsure)))
    return " ".join(
        [say("The rules meet the study's limits, which not every baseline does."), *earned]
        if len(rivals) < len(gains)
        else earned
    )


def _field_lines(by_field: pd.DataFrame | None, say: Language) -> Iterator[str]:
    if by_field is None:
        return
    names = list(by_field.loc[by_field["served_badly"], "field"])
    shown = listed_fields(names)
    line = say(
        "The common sheet serves {count} of the {fields} fields badly, where a baseline earns "
        "over {loss} €/ha more: {names}."
        if names
        else "On none of the {fields} fields does a baseline clearly earn over {loss} €/ha more "
        "than the common sheet."
    )
    yield line.format(names=shown, count=len(names), fields=len(by_field), loss=NOTABLE_LOSS_EUR_HA)


def _regulation_lines(
    cost: RegulationCost | None, problem: WheatProblem, say: Language
) -> Iterator[str]:
    if cost is None:
        return
    if not cost.eur_ha.exceeds(0):
        yield say("Tuned again without the regulation, these rules earn no more.")
        return
    changes = (
        f"{say(each.label)} {say.number(cost.changes[name], each.decimals, True)} "
        f"{each.usual.unit.replace('%', 'pt')}".rstrip()
        for name, each in problem.reported_outcomes.items()
        if each.headline and round(cost.changes[name], each.decimals)
    )
    yield say(
        "The regulation costs at least {cost} €/ha ({interval}). That is what these rules gain "
        "when tuned again without it, with these changes: {changes}.",
        cost=say.number(cost.eur_ha.mean, 1),
        interval=say.doubt(cost.eur_ha),
        changes=say("; ").join(changes) or "–",
    )


def _limit_line(limit: Limit, played: Played, say: Language) -> str:
    measured = played.measured(limit)
    return say(
        "Limit met: {limit} (reached: {measured})."
        if holds(limit, measured)
        else "Limit NOT met: {limit}. The nearest reached is {measured}.",
        limit=described_limit(limit, say),
        measured=described_measure(limit, measured.mean, say),
    )


def _limit_lines(
    played: Played, goal: Goal, costs: Sequence[Estimate | None], say: Language
) -> Iterator[str]:
    for limit, cost in zip(goal.limits, costs, strict=True):
        if cost is None:
            price = say("It has no cost of its own, since another limit is not met.")
        elif cost.exceeds(0):
            price = say(
                "It costs {cost} €/ha ({interval}) against rules learned without it."
            ).format(cost=say.number(cost.mean, 1), interval=say.doubt(cost))
        else:
            price = say("Rules learned without it earn no more.")
        yield f"{_limit_line(limit, played, say)} {price}"


def _season_lines(
    own: Played, practice: Played, problem: WheatProblem, say: Language
) -> Iterator[str]:
    def pair(column: str, unit: str, decimals: int | None, share: float | None = None) -> str:
        samples = (played.outcomes[column] for played in (own, practice))
        ours, theirs = (s.mean() if share is None else np.quantile(s, share) for s in samples)
        with_unit = f"{say.number(ours, decimals)} {unit}".rstrip()
        return say("{own} (practice: {other})", own=with_unit, other=say.number(theirs, decimals))

    yield say(
        "The mean margin is {mean}. One year in ten falls below {low}.",
        mean=pair("margin_eur_ha", "€/ha", 0),
        low=pair("margin_eur_ha", "€/ha", 0, WORST_DECILE),
    )
    figures = (
        f"{say(outcome.label)} {pair(name, outcome.usual.unit, outcome.decimals)}"
        for name, outcome in problem.reported_outcomes.items()
        if outcome.headline
    )
    yield capitalised(say("; ").join(figures)) + "."
    own_shares, usual_shares = (
        {name: float(happens.mean()) for name, happens in problem.events(each.outcomes).items()}
        for each in (own, practice)
    )
    yield balance_and_protein_line(own_shares, usual_shares, problem, say)
    yield from failure_lines(own, say)


def _variety_lines(sheet: RuleSheet, problem: WheatProblem, say: Language) -> Iterator[str]:
    if len(problem.farm.varieties) > 1:
        yield say(
            "The rules and both baselines sow {variety}. It did best when every variety had the "
            "same balance, but the model cannot rank varieties: keep the one that you trust.",
            variety=varieties_sown(sheet),
        )
    if others := varieties_as_good(sheet):
        yield say("For all that the model can tell, these are as good: {names}.", names=others)
