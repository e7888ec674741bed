"""How evaluated rule files rank, in plain words."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

import weather
from xitek.estimate import Estimate
from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.process import Episodes, Stream
from xitek.report.cautions import balance_and_protein_line, objective_lines, other_variety_lines
from xitek.report.climate_change import future_lines
from xitek.report.descriptions import described_cell, described_limit, described_measure
from xitek.report.findings import Evaluation
from xitek.report.score_lines import (
    basis_line,
    gains_over_baselines,
    overridden_lines,
    real_year_lines,
    suspect_lines,
)
from xitek.scoring.cells import Scored
from xitek.scoring.futures import Future, futures_in, is_generated
from xitek.scoring.playing import holds, play_one
from xitek.scoring.statistics import BASELINES, Statistics, measured_limits
from xitek.wheat import WheatProcess
from xitek.wheat.goal import Goal, Limit
from xitek.wheat.sources import by_ensemble
from xitek.wheat.varieties import varieties_sown

OBJECTIVE_SEASONS = 4096


def _broken_limits(statistics: Statistics, goal: Goal) -> list[tuple[Limit, Estimate]]:
    return [each for each in measured_limits(statistics.row, goal) if not holds(*each)]


def _ranked(evaluation: Evaluation) -> list[str]:
    cell, goal = evaluation.grid[0].statistics, evaluation.setting.problem.goal
    return sorted(
        cell, key=lambda n: (bool(_broken_limits(cell[n], goal)), -cell[n].row["goal_eur_ha"])
    )


def file_titles(evaluation: Evaluation) -> dict[str, str]:
    """The rule files' names in quotes, from the best in the first cell to the worst."""
    say = Language(evaluation.lang)
    return {n: say("“{name}”", name=n) for n in _ranked(evaluation) if n in evaluation.sheets}


def _other_leaders(
    futures: Sequence[Future], ranked: Sequence[str], goal: Goal, say: Language
) -> Iterator[str]:
    """For each ensemble under which today's best strategy is no longer so, the one that is."""

    def standing(future: Future, name: str) -> tuple[int, float]:
        return future.within_limits(name, goal), float(np.median(future.gains(name, "practice")))

    for future in (each for each in futures if each.is_ensemble):
        if (leader := max(ranked, key=partial(standing, future))) != ranked[0]:
            line = say("Under {ensemble}, “{name}” comes first.")
            name = shown_name(leader, say) if leader in BASELINES else leader
            yield line.format(ensemble=shown_name(future.name, say), name=name)


def _variety_lines(grid: Sequence[Scored], name: str, say: Language) -> Iterator[str]:
    """A warning if the baselines of other places sow another variety than a file."""
    places = [s.cell.sheets for s in grid if s.cell.labels["scenario"] == weather.CURRENT]
    differ = [varieties_sown(own[name]) != varieties_sown(own["fixed"]) for own in places]
    if any(differ[1:]):
        yield say(
            "Beware: in {count} of the {places} places, the baselines sow another variety than "
            "“{name}”, and the model cannot rank varieties. Name yours alone in field.varieties.",
            count=sum(differ),
            places=len(places),
            name=name,
        )


def evaluation_verdict(evaluation: Evaluation) -> list[str]:
    """The files ranked in the first cell, then how each holds up over the others."""
    say, goal = Language(evaluation.lang), evaluation.setting.problem.goal
    first = evaluation.grid[0]
    cell, problem, sheets = first.statistics, first.cell.problem, first.cell.sheets

    ranked = _ranked(evaluation)
    files = [name for name in ranked if name in evaluation.sheets]
    headline = say(
        "“{name}” comes first ({climate}, {soil}, {scenario})."
        if ranked[0] in files
        else "No rule file beats the baseline {name} ({climate}, {soil}, {scenario})."
    )
    best = ranked[0] if ranked[0] in files else shown_name(ranked[0], say)
    headline = headline.format(name=best, **described_cell(first.cell.labels, say))
    places = futures_in(evaluation.summary)
    lines = [" ".join([headline, *_other_leaders(places[0], ranked, goal, say)])]
    if goal.worst_share < 1:
        lines.append(
            say(
                "The order is by the mean score of the worst {share} of years; the gains below "
                "are on the mean of all."
            ).format(share=say.percent(goal.worst_share))
        )
    margins = {name: own.row["margin_eur_ha"] for name, own in cell.items()}
    for rank, name in enumerate(files):
        score = say.number(cell[name].row["score_eur_ha"])
        line = say("{rank}. {name} scores {score} €/ha: {gains}.").format(
            rank=rank + 1, name=name, score=score, gains=gains_over_baselines(cell[name], say)
        )
        if rank:
            gap = cell[name].gains[files[0]]
            line += " " + say("Against {first}: {gap} €/ha.", gap=say.gain(gap), first=files[0])
        for limit, measured in _broken_limits(cell[name], goal):
            line += " " + say(
                'It breaks the limit "{limit}" (reached: {measured}).',
                limit=described_limit(limit, say),
                measured=described_measure(limit, measured.mean, say),
            )
        gains = cell[name].gains
        warnings = suspect_lines(gains, margins, say) + overridden_lines(cell[name].overridden, say)
        own, usual = cell[name].row, cell["practice"].row
        warnings += other_variety_lines(sheets[name], sheets["fixed"], say("the baselines"), say)
        lines.append(
            " ".join([line, balance_and_protein_line(own, usual, problem, say), *warnings])
        )
    if np.isfinite(problem.own_yield_objectives_q_ha).any():
        few = Episodes(evaluation.setting.study.seed, Stream.TEST, 0, OBJECTIVE_SEASONS)
        played = play_one(WheatProcess(problem), first.cell.strategies[files[0]], few)
        lines += objective_lines(played, problem, say)
    lines += future_lines(places, file_titles(evaluation), goal, say)
    lines += _variety_lines(evaluation.grid, files[0], say)
    studied = by_ensemble(evaluation.setting.problem.scenarios)
    if any(future.is_ensemble and future.name not in studied for future in places[0]):
        lines.append(
            say(
                "The baselines keep the dates and splits that suit the study's climate, and only "
                "their balance follows each member. To meet baselines that have adapted too, "
                "explore under the ensemble."
            )
        )
    generated = evaluation.summary[is_generated(evaluation.summary)]
    for name in files if len(generated) > len(cell) else ():
        own_rows = generated[generated["strategy"] == name]
        worst = own_rows.iloc[own_rows["regret_eur_ha"].argmax()]
        labels = described_cell({key: worst[key] for key in first.cell.labels}, say)
        line = say(
            "“{name}” is at worst {regret} €/ha behind the best strategy of a cell ({climate}, "
            "{soil}, {scenario})."
            if worst["regret_eur_ha"] > 0
            else "“{name}” has the best mean score in every cell of generated seasons."
        )
        lines.append(line.format(name=name, regret=say.number(worst["regret_eur_ha"], 1), **labels))
    real = [f"{n} – {line}" for n in files for line in real_year_lines(evaluation.grid, n, say)]
    return [*lines, *real, basis_line(cell["fixed"].gains["fixed"].count, problem, say)]
