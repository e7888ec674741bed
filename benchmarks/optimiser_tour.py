"""Play the optimiser against the wheat model: the best fixed plan on each soil and climate.

Run: python benchmarks/optimiser_tour.py

A plan that no agronomist would follow points to a flaw in the model.
"""

import xitek
from xitek.scoring.playing import play_one, validation_seasons
from xitek.wheat.calendar import day_month

FIELDS = (
    ("chartres", "limon-profond"),
    ("chartres", "argilo-calcaire-superficiel"),
    ("fagnieres", "craie"),
    ("lille", "limon-profond"),
    ("rennes", "limon-profond"),
    ("dijon", "argilo-calcaire-superficiel"),
    ("toulouse", "terrefort"),
    ("toulouse", "boulbene"),
)
SEED = 1
COLUMNS = (
    "Climate",
    "Soil",
    "Sowing",
    "Seeds",
    "Variety",
    "N1",
    "N2",
    "N3",
    "Moisture",
    "q/ha",
    "Protein",
)


def best_plan_row(climate: str, soil: str) -> list[str]:
    problem = xitek.revise("default", field={"soil": soil}, weather={"climate": climate}).problem()
    process = xitek.WheatProcess(problem)
    policy = xitek.best_fixed_plan(process, SEED)
    plan = policy.decisions
    outcomes = play_one(process, policy, validation_seasons(SEED)).outcomes
    return [
        climate,
        soil,
        day_month(plan["date_semis"]),
        f"{plan['densite']:g}",
        problem.field.varieties[int(plan["variete"])].name,
        f"{plan['qt_N1']:g} on {day_month(plan['date_N1'])}" if plan["qt_N1"] else "0",
        f"{plan['qt_N2']:g} at +{plan['date_N2']:g} d",
        f"{plan['qt_N3']:g}",
        f"{plan['humidite_recolte']:g}",
        f"{outcomes['yield_q_ha'].mean():.0f}",
        f"{outcomes['protein_pct'].mean():.1f}",
    ]


if __name__ == "__main__":
    print(f"| {' | '.join(COLUMNS)} |\n|{'---|' * len(COLUMNS)}")
    for field in FIELDS:
        print(f"| {' | '.join(best_plan_row(*field))} |", flush=True)
