"""Limits, goals, alternatives and the model's error, each in a line of words."""

import crop_model
from xitek.analyses.alternatives import Alternative
from xitek.language import Language
from xitek.wheat.calendar import day_month
from xitek.wheat.goal import QUANTITIES, Goal, Limit

NOTABLE_DEPARTURE = 0.25
MOST_DEPARTURES = 6


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def described_quantity(name: str, say: Language) -> str:
    label, usual = QUANTITIES[name]
    return f"{say(label)} ({usual.unit})" if usual.unit else say(label)


def described_limit(limit: Limit, say: Language) -> str:
    bound = say(
        "limit.at_least" if limit.sign > 0 else "limit.at_most",
        quantity=described_quantity(limit.quantity, say),
        bound=say.number(limit.bound, None),
    )
    if limit.share_of_years is None:
        return say("limit.on_mean", bound=bound)
    return say("limit.by_frequency", bound=bound, share=say.percent(limit.share_of_years))


def described_measure(limit: Limit, measured: float, say: Language) -> str:
    if limit.share_of_years is None:
        return say.number(measured, 2 if abs(measured) < 20 else 1)
    return say("limit.of_years", share=say.percent(measured, 1))


def described_goal(goal: Goal, say: Language) -> str:
    charges = {
        "goal.leached": goal.leached_n_eur_kg,
        "goal.residual": goal.residual_n_eur_kg,
        "goal.n2o": goal.n2o_eur_t_co2e,
        "goal.fungicide": goal.fungicide_eur_ift,
        "goal.irrigation": goal.irrigation_eur_mm,
    }
    allowance = say.number(goal.residual_n_allowance_kg_ha)
    parts = [
        say(
            "goal.mean" if goal.worst_share == 1 else "goal.worst",
            share=say.percent(goal.worst_share),
        ),
        *(
            say(key, price=say.number(p, None), allowance=allowance)
            for key, p in charges.items()
            if p
        ),
        *(described_limit(limit, say) for limit in goal.limits),
    ]
    return say("separator").join(parts)


def described_alternative(alternative: Alternative, say: Language) -> str:
    """Its largest departures from the best rules."""
    own, best = alternative.behaviour, alternative.reference
    sizes = {name: abs(size) for name, size in own.departures(best).items()}
    if not any(sizes.values()):
        return say("departure.none")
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

    return capitalised(say("separator").join(map(departure, notable[:MOST_DEPARTURES]))) + "."


def described_model_error(parameters: crop_model.Parameters, say: Language) -> str:
    if parameters != crop_model.load_parameters():
        return say("model.own_parameters")
    accuracy = crop_model.shipped_accuracy()
    return say(
        "model.measured",
        plots=accuracy.plots,
        trials=accuracy.trials,
        grain=say.number(accuracy.unseen.yield_rmse_t_ha, 1),
        protein=say.number(accuracy.unseen.protein_rmse_pct, 1),
        days=say.number(accuracy.unseen.stage_mae_days),
    )
