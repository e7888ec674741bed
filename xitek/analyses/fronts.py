"""Fronts of margin against what a crop uses or loses, such as nitrogen, fungicide or water.

Each point is the best sheet tuned again under a charge on that outcome, and the charge rises from
point to point. Any decision may move, so a front may change the variety to save a spray.
"""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from xitek.analyses.steering import Candidate, Push, candidate_of
from xitek.extraction.rule_policy import RulePolicy
from xitek.grouping import over_variants
from xitek.process import Episodes
from xitek.scoring.playing import play_all, validation_seasons
from xitek.wheat import WheatProblem, WheatProcess

# The charge on a marked change, as a share of the margin, at the first point and at the last.
FIRST_CHARGE_SHARE, LAST_CHARGE_SHARE = 0.012, 0.07
LEAST_CUT = 0.15  # of a marked change, from one point to the next
LARGEST_LOSS_SHARE = 0.15

Fronts = Mapping[str, Sequence[Candidate]]


def front_quantities(problem: WheatProblem) -> dict[str, float]:
    """The levers' headline outcomes, with a marked change of each. Inputs come before losses."""
    outcomes = problem.reported_outcomes.items()
    traits = {name: each.trait for name, each in outcomes if each.headline and each.trait}
    ordered = sorted(traits, key=lambda name: traits[name].idea is None)
    return {name: traits[name].marked_change for name in ordered}


def trace_front(
    process: WheatProcess, best: Candidate, quantity: str, points: int, seed: int, effort: float
) -> list[Candidate]:
    """At most so many points, each leaner than the one before."""
    marked, seasons = front_quantities(process.problem)[quantity], validation_seasons(seed, effort)
    front = [best]
    for share in np.geomspace(FIRST_CHARGE_SHARE, LAST_CHARGE_SHARE, points):
        leanest = front[-1].behaviour.means[quantity] - LEAST_CUT * marked
        if leanest < 0:
            break
        push = Push({quantity: share * abs(best.margin_eur_ha) / marked})
        sheet = push.tuned(process, front[-1].sheet, seed, effort)
        found = candidate_of(process, sheet, push, seasons)
        if found.loss_share(best) > LARGEST_LOSS_SHARE:
            break
        if found.behaviour.means[quantity] <= leanest:
            front.append(found)
    return front[1:]


def fronts_table(
    process: WheatProcess, best: Candidate, fronts: Fronts, seasons: Episodes
) -> pd.DataFrame:
    """A row for each point of each front, starting from the best sheet, on the given seasons."""
    headlines = [name for name, each in process.problem.reported_outcomes.items() if each.headline]
    sheets = list(dict.fromkeys(point.sheet for point in chain([best], *fronts.values())))
    policies = {str(rank): RulePolicy(sheet) for rank, sheet in enumerate(sheets)}
    by_sheet = dict(zip(sheets, play_all(process, policies, seasons).values(), strict=True))
    own, rows = by_sheet[best.sheet].outcomes, []
    for quantity, front in fronts.items():
        for point in (best, *front):
            played = by_sheet[point.sheet].outcomes
            change = over_variants(
                played["margin_eur_ha"] - own["margin_eur_ha"], process.variants(seasons)
            )
            rows.append(
                {
                    "front": quantity,
                    "charge_eur": point.push.charges.get(quantity, 0.0),
                    **{name: played[name].mean() for name in (*headlines, "margin_eur_ha")},
                    "margin_vs_rules": change.mean,
                    "margin_vs_rules_se": change.se,
                }
            )
    return pd.DataFrame(rows)
