"""How evaluated rule files rank, in plain words."""

import numpy as np

from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.process import Episodes, Stream
from xitek.report.cautions import balance_and_protein_line, objective_lines, other_variety_lines
from xitek.report.descriptions import described_cell, described_limit, described_measure
from xitek.report.findings import Evaluation
from xitek.report.verdict import (
    basis_line,
    co2_lines,
    gains_over_baselines,
    overridden_lines,
    real_year_lines,
    suspect_lines,
)
from xitek.scoring.playing import holds, play_one
from xitek.wheat import WheatProcess
from xitek.wheat.goal import Limit

OBJECTIVE_SEASONS = 4096


def evaluation_verdict(evaluation: Evaluation) -> list[str]:
    """The files ranked in the first cell, then how each holds up over the others."""
    say, goal = Language(evaluation.lang), evaluation.setting.problem.goal
    first = evaluation.grid[0]
    cell, problem, sheets = first.statistics, first.cell.problem, first.cell.sheets

    def broken(name: str) -> list[tuple[Limit, float]]:
        measures = (cell[name].figures[f"limit_{i}"] for i in range(1, len(goal.limits) + 1))
        return [
            (limit, measured.mean)
            for limit, measured in zip(goal.limits, measures, strict=True)
            if not holds(limit, measured)
        ]

    ranked = sorted(cell, key=lambda name: (bool(broken(name)), -cell[name].goal_eur_ha(goal)))
    files = [name for name in ranked if name in evaluation.sheets]
    headline = say(
        "“{name}” comes first ({climate}, {soil}, {scenario})."
        if ranked[0] in files
        else "No rule file beats the baseline {name} ({climate}, {soil}, {scenario})."
    )
    best = ranked[0] if ranked[0] in files else shown_name(ranked[0], say)
    lines = [headline.format(name=best, **described_cell(first.cell.labels, say))]
    if goal.worst_share < 1:
        lines.append(
            say(
                "The order is by the mean score of the worst {share} of years; the gains below "
                "are on the mean of all."
            ).format(share=say.percent(goal.worst_share))
        )
    margins = {name: running.figures["margin_eur_ha"].mean for name, running in cell.items()}
    for rank, name in enumerate(files):
        score = say.number(cell[name].figures["score_eur_ha"].mean)
        line = say("{rank}. {name} scores {score} €/ha: {gains}.").format(
            rank=rank + 1, name=name, score=score, gains=gains_over_baselines(cell[name], say)
        )
        if rank:
            gap = cell[name].gains[files[0]]
            line += " " + say("Against {first}: {gap} €/ha.", gap=say.gain(gap), first=files[0])
        for limit, measured in broken(name):
            line += " " + say(
                'It breaks the limit "{limit}" (reached: {measured}).',
                limit=described_limit(limit, say),
                measured=described_measure(limit, measured, say),
            )
        gains = cell[name].gains
        warnings = suspect_lines(gains, margins, say) + overridden_lines(cell[name].overridden, say)
        own, usual = (
            {event: figure.mean for event, figure in cell[each].figures.items()}
            for each in (name, "practice")
        )
        warnings += other_variety_lines(sheets[name], sheets["fixed"], say("the baselines"), say)
        lines.append(
            " ".join([line, balance_and_protein_line(own, usual, problem, say), *warnings])
        )
    if np.isfinite(problem.own_yield_objectives_q_ha).any():
        few = Episodes(evaluation.setting.study.seed, Stream.TEST, 0, OBJECTIVE_SEASONS)
        played = play_one(WheatProcess(problem), first.cell.strategies[files[0]], few)
        lines += objective_lines(played, problem, say)
    generated = [scored for scored in evaluation.grid if scored.cell.replay is None]
    for name in files if len(generated) > 1 else ():
        regrets = [scored.statistics[name].regret_eur_ha for scored in generated]
        worst = described_cell(generated[int(np.argmax(regrets))].cell.labels, say)
        line = say(
            "“{name}” is at worst {regret} €/ha behind the best strategy of a cell ({climate}, "
            "{soil}, {scenario})."
            if max(regrets) > 0
            else "“{name}” has the best mean score in every cell of generated seasons."
        )
        lines.append(line.format(name=name, regret=say.number(max(regrets), 1), **worst))
    real = [f"{n} – {line}" for n in files for line in real_year_lines(evaluation.grid, n, say)]
    co2 = co2_lines(evaluation.grid, files[0], evaluation.setting.study.seed, say)
    return [*lines, *co2, *real, basis_line(cell["fixed"].gains["fixed"].count, problem, say)]
