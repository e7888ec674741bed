"""How well harvests recover the hidden soils of made-up farms, and what the advice gains by it.

    python benchmarks/made_up_farms.py [FARMS [FIRST_SEED]]

A farm has twelve fields on three soils, and is grown by one variant of the model. Its years have
effects that all fields share, its records have errors, and its laboratory has biases. The advice is
the balance sheet with a soil test and an INN, plus the one correction that pays best on each field
as it is believed to be. That correction is then scored on the true field, in other seasons.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

import weather
import xitek
from crop_model import VARIANT_COUNT
from xitek.advice.fields import RealFields
from xitek.extraction.rule_policy import RulePolicy
from xitek.farm import read_fields
from xitek.harvests import PastSeasons, learn_fields
from xitek.harvests.replay import INN, PROTEIN, SOIL_TEST, YIELD
from xitek.process import Episodes, Stream
from xitek.scoring.playing import play_all
from xitek.study.setting import Setting, resolve
from xitek.wheat import WheatProcess, outlook, practice_rules
from xitek.wheat.baselines import usual_practices
from xitek.wheat.farm import Farm
from xitek.wheat.field_terms import TERMS, FieldTerms
from xitek.wheat.levers.nitrogen import Nitrogen

SOILS = ("limon-profond", "limon-moyen", "argilo-calcaire-superficiel")
FIELDS, YEARS, HARVESTS = 12, range(2021, 2026), (1, 3, 5)
HIDDEN_SDS = np.array([0.4, 0.3, 0.09])  # of the terms; half of it lies between a soil's fields
YEAR_SDS = np.array([0.12, 0.0, 0.05])
# Each reading's column, the SD of its error, and the mean and SD of a farm's bias.
READINGS = {
    YIELD: ("yield_q_ha", 4, 0, 0),
    PROTEIN: ("protein_pct", 0.4, 0, 0.5),
    SOIL_TEST: ("reliquat", 10, 17, 5),
    INN: ("INN", 0.05, 0, 0.05),
}
CORRECTIONS_KG_HA = range(-75, 61, 15)
SEASONS_A_FIELD, COPIES = 384, 120
FIELD = {"varieties": ["Chevignon"]}
STUDIES = {
    "capped": xitek.revise("default", field=FIELD),
    "free": xitek.revise("default", field=FIELD, regulation={"capped_by_balance": False}),
}


def known(terms: np.ndarray) -> FieldTerms:
    return FieldTerms(mean=terms.tolist())


def described(rank: int) -> dict:
    return {"field": f"F{rank}", "soil": SOILS[rank % len(SOILS)], "previous_crop": "colza"}


def past_of(rows: list[dict], setting: Setting, seed: int) -> PastSeasons:
    real = RealFields.of(read_fields(rows).seasons, setting)
    climate = setting.problem.climate
    years = {y: weather.generate_seasons(climate, seed, Stream.TRAINING, y, 1) for y in YEARS}
    return PastSeasons(real.seasons, real.process.problem, years)


def records(truth: np.ndarray, world: Setting, seed: int) -> list[dict]:
    """A row for each field and year, with what its harvest and its tests showed."""
    rng = np.random.default_rng([seed, 1])
    blanks = {"yield_q_ha": 80, "protein_pct": 11, "reliquat": 40, "INN": 1}
    rows = [
        described(rank)
        | {"harvest_year": year, "qt_N1": 40, "qt_N2": rng.choice([70, 90, 110]), "qt_N3": 40}
        | blanks
        for year in YEARS
        for rank in range(FIELDS)
    ]
    past = past_of(rows, world, seed)
    terms = (truth + YEAR_SDS * rng.standard_normal((len(YEARS), 1, 3))).reshape(-1, 3)
    values = past.run(past.planned([*map(known, terms)], COPIES).crop)[1]
    lucks = rng.integers(COPIES, size=len(rows))
    biases = {name: rng.normal(mean, sd) for name, (_, _, mean, sd) in READINGS.items()}
    for each in past.readings.itertuples():
        column, sd, _, _ = READINGS[each.variable]
        value = values[each.Index, lucks[each.season]] + rng.normal(biases[each.variable], sd)
        rows[each.season][column] = f"{max(value, 0):.2f}" + " q" * (each.variable == YIELD)
    return rows


def margins(setting: Setting, world: Setting, beliefs: list, episodes: Episodes) -> np.ndarray:
    """[fields, corrections], in €/ha. The objectives of the balance are those of `setting`."""
    parcels = RealFields.of(read_fields([*map(described, range(FIELDS))]).seasons, setting).site
    objectives = (
        outlook.with_simulated_objective(p, setting.problem.site) for p in parcels.farm.parcels
    )
    farm = Farm(tuple(replace(p, terms=t) for p, t in zip(objectives, beliefs, strict=True)))
    process = WheatProcess(replace(setting.problem, farm=farm, parameters=world.problem.parameters))
    plan = outlook.USUAL_SOWN | {"humidite_recolte": 15}
    usual = usual_practices(process, plan)
    practices = {
        str(kg_ha): {**usual, Nitrogen: replace(usual[Nitrogen], adjustment_kg_ha=kg_ha)}
        for kg_ha in CORRECTIONS_KG_HA
    }
    policies = {n: RulePolicy(practice_rules(process, plan, p)) for n, p in practices.items()}
    played = play_all(process, policies, episodes).values()
    means = [pd.Series(each.score_eur_ha).groupby(each.field_index).mean() for each in played]
    return np.transpose(means)


def farm_results(seed: int, signal: int, settings: dict[str, Setting]) -> Iterator[dict]:
    rng, setting = np.random.default_rng([seed, 0]), settings["capped"]
    of_farm, of_soils, own = (rng.standard_normal((n, 3)) for n in (1, len(SOILS), FIELDS))
    shared = (of_farm + of_soils[np.arange(FIELDS) % len(SOILS)]) / 2
    truth = signal * HIDDEN_SDS * (shared + own * 0.5**0.5)
    variant = setting.problem.parameters.variant(1 + seed % VARIANT_COUNT)
    world = replace(setting, problem=replace(setting.problem, parameters=variant))
    rows, names = records(truth, world, seed), [f"F{rank}" for rank in range(FIELDS)]
    beliefs, results = {"none": [None] * FIELDS, "truth": [*map(known, truth)]}, {}
    for count in HARVESTS:
        learning = learn_fields(past_of(rows[: count * FIELDS], setting, seed))
        beliefs[count] = [*map(learning.terms.get, names)]
        factors = [[*learning.found[name].factors().values()] for name in names]
        low, middle, high = np.log(factors).transpose(2, 1, 0)
        results[count] = {
            "applied": len(learning.terms) / FIELDS,
            "left out": len(learning.left_out),
        }
        for term, true, *ends, found in zip(TERMS, truth.T, low, high, middle, strict=True):
            results[count][f"held {term}"] = np.mean((ends[0] <= true) & (true <= ends[1]))
            results[count][f"squared error {term}"] = np.mean((found - true) ** 2)

    choosing, scoring = (
        Episodes(seed, stream, 0, FIELDS * SEASONS_A_FIELD)
        for stream in (Stream.VALIDATION, Stream.TEST)
    )
    for law, own_setting in settings.items():
        true_margins, earned = margins(own_setting, world, beliefs["truth"], scoring), {}
        for name, belief in beliefs.items():
            if any(belief) or name == "none":
                best = margins(own_setting, own_setting, belief, choosing).argmax(axis=1)
                earned[name] = true_margins[np.arange(FIELDS), best].mean()
        for count in HARVESTS:
            results[count][f"gain {law}"] = earned.get(count, earned["none"]) - earned["none"]
            results[count][f"possible {law}"] = earned["truth"] - earned["none"]
    yield from ({"signal": signal, "harvests": n, **each} for n, each in results.items())


def main(farms: int = 20, first_seed: int = 100) -> None:
    settings = {law: resolve(study) for law, study in STUDIES.items()}
    seeds = range(first_seed, first_seed + farms)
    rows = [row for signal in (1, 0) for s in seeds for row in farm_results(s, signal, settings)]
    groups = pd.DataFrame(rows).groupby(["signal", "harvests"], sort=False)
    table = groups.mean()
    for term in TERMS:
        table[f"error {term}"] = table.pop(f"squared error {term}") ** 0.5
    for law in STUDIES:
        table[f"standard error {law}"] = groups[f"gain {law}"].sem()
        table[f"share {law}"] = (table[f"gain {law}"] / table[f"possible {law}"]).loc[[1]]
    print(table.T.round(2).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
