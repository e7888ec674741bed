"""What an adviser must know of a sheet beyond its gain: its variety, balance, protein and yield."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

import rules
from xitek.estimate import Estimate
from xitek.language import Language
from xitek.scoring.playing import Played
from xitek.wheat import WheatProblem
from xitek.wheat.levers.harvest import Harvest
from xitek.wheat.varieties import varieties_sown

# Of the objective. Each quintal moves the cap by over 3 kg N, so this is about 20 kg.
FAR_FROM_OBJECTIVE_SHARE = 0.07
MOST_FIELDS_NAMED = 12


def listed_fields(names: list[str]) -> str:
    return ", ".join(names[:MOST_FIELDS_NAMED]) + ("…" if len(names) > MOST_FIELDS_NAMED else "")


def other_variety_lines(
    sheet: rules.RuleSheet, other: rules.RuleSheet, other_name: str, say: Language
) -> Iterator[str]:
    """A warning if the gap between two sheets rests on the model's ranking of varieties."""
    if (own := varieties_sown(sheet)) != (theirs := varieties_sown(other)):
        yield say(
            "Beware: these rules sow {own}, against {theirs} for {other}. The model cannot rank "
            "varieties, and 1 % of vigour is worth about 15 €/ha: compare sheets on one variety.",
            own=own,
            theirs=theirs,
            other=other_name,
        )


def balance_and_protein_line(
    own: Mapping[str, float], practice: Mapping[str, float], problem: WheatProblem, say: Language
) -> str:
    """How often each of the problem's `events` happens, given their shares of the seasons."""
    return say(
        "The total passes the balance in {over} of seasons (practice: {usual_over}). The grain "
        "makes {protein:g} % protein in {milling} (practice: {usual_milling}).",
        over=say.percent(own["over_balance_share"]),
        usual_over=say.percent(practice["over_balance_share"]),
        protein=float(Harvest.among(problem.levers).milling_protein_pct),
        milling=say.percent(own["milling_share"]),
        usual_milling=say.percent(practice["milling_share"]),
    )


def objective_lines(played: Played, problem: WheatProblem, say: Language) -> Iterator[str]:
    """A warning where the simulated yield is far from an objective that the user gave."""
    objectives_q_ha = problem.own_yield_objectives_q_ha[played.field_index]
    yields_q_ha = played.outcomes["yield_q_ha"]

    def is_far(seasons: NDArray[np.bool_]) -> bool:
        gap = Estimate.of(yields_q_ha[seasons] / objectives_q_ha[seasons] - 1)
        return Estimate(abs(gap.mean), gap.se).exceeds(FAR_FROM_OBJECTIVE_SHARE)

    parcels = enumerate(problem.farm.parcels)
    far = {index: parcel.name for index, parcel in parcels if is_far(played.field_index == index)}
    if len(problem.farm.parcels) > 1 and far:
        yield say(
            "Beware: the simulated yield is far from your objective on {names}. Check those "
            "objectives, which set the balance, and those fields' soils.",
            names=listed_fields(list(far.values())),
        )
    elif is_far(given := np.isfinite(objectives_q_ha)):
        yield say(
            "Beware: the simulated yield is {simulated:.0f} q/ha, far from your objective of "
            "{objective:.0f}. Check that objective, which sets the balance, and the field's soil.",
            simulated=float(yields_q_ha[given].mean()),
            objective=float(objectives_q_ha[given].mean()),
        )
