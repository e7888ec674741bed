"""Limits, goals, alternatives and the model's error, each in a line of words."""

from collections.abc import Mapping
from dataclasses import replace

import crop_model
from xitek.analyses.alternatives import Alternative
from xitek.estimate import Estimate
from xitek.language import Language, Note
from xitek.language.labels import shown_name
from xitek.wheat.calendar import day_month
from xitek.wheat.goal import QUANTITIES, Goal, Limit

NOTABLE_DEPARTURE = 0.25
MOST_DEPARTURES = 6


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def described_cell(labels: Mapping[str, str], say: Language) -> dict[str, str]:
    """The climate, soil and scenario of a cell of the grid, as a reader knows them."""
    return {key: shown_name(name, say) for key, name in labels.items()}


def described_quantity(name: str, say: Language) -> str:
    label, usual = QUANTITIES[name]
    return f"{say(label)} ({usual.unit})" if usual.unit else say(label)


def described_limit(limit: Limit, say: Language) -> str:
    bound = say(
        "{quantity} at least {bound}" if limit.sign > 0 else "{quantity} at most {bound}",
        quantity=described_quantity(limit.quantity, say),
        bound=say.number(limit.bound, None),
    )
    if limit.share_of_years is None:
        return say("{bound} on average", bound=bound)
    return say("{bound} in {share} of years", bound=bound, share=say.percent(limit.share_of_years))


def described_measure(limit: Limit, measured: float, say: Language) -> str:
    if limit.share_of_years is None:
        return say.number(measured, 2 if abs(measured) < 20 else 1)
    return say("{share} of years", share=say.percent(measured, 1))


def described_goal(goal: Goal, say: Language) -> str:
    charges = {
        Note("less {price} €/kg of leached N"): goal.leached_n_eur_kg,
        Note("less {price} €/kg of residual N above {allowance} kg/ha"): goal.residual_n_eur_kg,
        Note("less {price} €/t CO₂e of N₂O"): goal.n2o_eur_t_co2e,
        Note("less {price} €/ha a point of fungicide IFT"): goal.fungicide_eur_ift,
        Note("less {price} €/mm of irrigation"): goal.irrigation_eur_mm,
    }
    allowance = say.number(goal.residual_n_allowance_kg_ha)
    parts = [
        say(
            "Mean margin" if goal.worst_share == 1 else "Mean margin of the worst {share} of years",
            share=say.percent(goal.worst_share),
        ),
        *(
            say(charge, price=say.number(price, None), allowance=allowance)
            for charge, price in charges.items()
            if price
        ),
        *(described_limit(limit, say) for limit in goal.limits),
    ]
    return say("; ").join(parts)


def described_alternative(alternative: Alternative, say: Language) -> str:
    """Its largest departures from the best rules."""
    own, best = alternative.behaviour, alternative.reference
    sizes = {name: abs(size) for name, size in own.departures(best).items()}
    if not any(sizes.values()):
        return say("The same as the rules: nothing leaner was found.")
    ranked = sorted(sizes, key=sizes.__getitem__, reverse=True)
    notable = [name for name in ranked if sizes[name] >= NOTABLE_DEPARTURE] or ranked[:1]

    def departure(name: str) -> str:
        trait = own.traits[name]
        if name in own.labels:
            return say(trait.phrase, own=own.labels[name], best=best.labels[name])
        value, decimals = own.means[name], (trait.marked_change < 5) + (trait.marked_change < 1)
        return say(
            trait.phrase if round(value, decimals) else trait.phrase_at_zero or trait.phrase,
            date=day_month(value),
            value=say.number(value, decimals),
            change=say.number(value - best.means[name], decimals, signed=True),
        )

    return capitalised(say("; ").join(map(departure, notable[:MOST_DEPARTURES]))) + "."


def described_assumptions(changes: Mapping[Note, Estimate], say: Language) -> list[str]:
    """Each doubt, with the 80 % range of what it alone does to a gain."""
    line = say("{assumption} ({span} €/ha)")
    return [
        line.format(assumption=say(name), span=say.span(change.low, change.high))
        for name, change in changes.items()
    ]


def described_model_error(parameters: crop_model.Parameters, say: Language) -> str:
    shipped = crop_model.load_parameters()
    if replace(parameters, variants=shipped.variants) != shipped:
        return say(
            "This study does not use the shipped parameters. The error of its own is the one that "
            "their calibration printed."
        )
    accuracy = crop_model.shipped_accuracy()
    return say(
        "On {plots} measured plots in {trials} trials (France, England, Germany), each year "
        "predicted from the others, the model misses dry yield by {grain} t/ha and protein by "
        "{protein} points (RMSE), and stage dates by {days} days on average. That is far more "
        "than the differences between strategies.",
        plots=accuracy.plots,
        trials=accuracy.trials,
        grain=say.number(accuracy.unseen.yield_rmse_t_ha, 1),
        protein=say.number(accuracy.unseen.protein_rmse_pct, 1),
        days=say.number(accuracy.unseen.stage_mae_days),
    )
