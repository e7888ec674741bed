"""Which of the model's doubts a sheet's gain most depends on."""

from dataclasses import replace

from rules import RuleSheet
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.grouping import over_variants
from xitek.language import Note
from xitek.process import Episodes, Floats, begin_in, rollout
from xitek.wheat import WheatProblem, WheatProcess
from xitek.wheat.assumptions import THEMES, doubting_only

MOST_NAMED = 3


def main_assumptions(
    problem: WheatProblem, sheet: RuleSheet, baseline: RuleSheet, seasons: Episodes
) -> dict[Note, Estimate]:
    """The themes whose doubt alone moves the gain over `baseline` most, each with that change.

    Twenty variants are too few to tell hundreds of parameters apart by regression, so the same
    seasons are played again with one theme in doubt at a time.
    """
    if (variants := problem.variants(seasons)) is None:
        return {}
    drawn = problem.source.weather(problem.climate, problem.scenarios, seasons)

    def gains_eur_ha(own: WheatProblem) -> Floats:
        process, bare = WheatProcess(own), own.bare_fields(seasons, drawn=drawn)
        start = begin_in(process, process.opened(0, replace(bare, site=problem.site)), bare.count)
        ends = (rollout(process, RulePolicy(each), start).state for each in (sheet, baseline))
        ours, theirs = (problem.goal.value_eur_ha(end.outcomes["score_eur_ha"]) for end in ends)
        return ours - theirs

    sure = gains_eur_ha(problem.on_one_model())
    changes = {
        theme: over_variants(gains_eur_ha(doubting_only(theme, problem)) - sure, variants)
        for theme in THEMES
    }
    moving = [theme for theme, change in changes.items() if change.high > change.low]
    moving.sort(key=lambda theme: changes[theme].low - changes[theme].high)
    return {theme: changes[theme] for theme in moving[:MOST_NAMED]}
