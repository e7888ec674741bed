"""The two baselines, written in the rule language: a fixed plan and the COMIFER balance."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

import rules
from xitek.wheat.calendar import season_day
from xitek.wheat.problem import WheatProblem
from xitek.wheat.process import WheatProcess

Plan = Mapping[str, float]

ABSORBED_BY_SPRING_KG_HA = 20  # Pi: 10, and 5 for each of two tillers
USUAL_SIDE_DOSE_KG_HA = 40  # at tillering and at flag leaf
RICH_SOIL_KG_HA = 60  # a reliquat above which the first dose is skipped
HUNGRY_INN, SATED_INN, INN_CORRECTION_KG_HA = 0.85, 1.05, 30
USUAL_DATES = {"date_semis": season_day("15/10"), "date_N1": season_day("20/02"), "date_N2": 0}
USUAL_SEEDS_M2 = (("20/10", 250), ("10/11", 320), ("31/08", 400))


@dataclass(frozen=True)
class Practice:
    """The balance sheet's inputs, and the choices that advisers leave to the farmer.

    What the balance does not cover (variety, harvest, and unless said here sowing and
    dates) follows `plan`, so that gains over practice do not rest on a poor guess at those.
    """

    plan: Plan
    target_yield_q_ha: float = 80
    usual_reliquat_kg_ha: float = 45
    usual_n_sol_kg_ha: float = 45
    aims_at_protein: bool = True
    usual_sowing: bool = False
    usual_dates: bool = True
    corrects_by_inn: bool = True
    last_dose_kg_ha: int = USUAL_SIDE_DOSE_KG_HA
    skipped_stage: str | None = None
    adjustment_kg_ha: int = 0

    def need_kg_q(self, problem: WheatProblem) -> float:
        variety = problem.field.varieties[int(self.plan["variete"])]
        return variety.n_need_quality_kg_q if self.aims_at_protein else variety.n_need_kg_q

    def dose_and_reliquat_kg_ha(self, problem: WheatProblem) -> float:
        """X + Ri, from X = b·Y + Rf − Pi − Ri − Mh − Mr."""
        soil = problem.field.soil
        return (
            self.need_kg_q(problem) * self.target_yield_q_ha
            + soil.residual_n_kg_ha
            - ABSORBED_BY_SPRING_KG_HA
            - soil.humus_mineralisation_kg_ha
            - problem.field.previous_crop.residue_effect_kg_ha
            + self.adjustment_kg_ha
        )

    def explanation(self, problem: WheatProblem) -> str:
        soil = problem.field.soil
        adjustment = self.adjustment_kg_ha
        return (
            "Méthode du bilan : X = b·Y + Rf − Pi − Ri − Mh − Mr\n"
            f"b = {self.need_kg_q(problem):g} kg N/q, Y = {self.target_yield_q_ha:.0f} q/ha, "
            f"Rf = {soil.residual_n_kg_ha:g}, Pi = {ABSORBED_BY_SPRING_KG_HA}, "
            f"Mh = {soil.humus_mineralisation_kg_ha:g}, "
            f"Mr = {problem.field.previous_crop.residue_effect_kg_ha:g} kg N/ha"
            + (f", ajusté de {adjustment:+} kg N/ha pour l'objectif" if adjustment else "")
        )


def fixed_rules(process: WheatProcess, plan: Plan) -> rules.RuleSheet:
    def always(stage: rules.StageVocabulary) -> rules.Rule:
        return rules.Rule(
            (), tuple(rules.constant_action(v, plan[v.name]) for v in stage.decisions)
        )

    vocabulary = process.vocabulary
    return rules.RuleSheet(vocabulary, tuple((always(stage),) for stage in vocabulary.stages))


def practice_rules(process: WheatProcess, practice: Practice) -> rules.RuleSheet:
    lines = []
    plan = {**practice.plan, **(USUAL_DATES if practice.usual_dates else {})}
    if not practice.usual_sowing and "date_semis" in practice.plan:
        plan["date_semis"] = practice.plan["date_semis"]
    for stage in process.vocabulary.stages:
        lines.append(f"ÉTAPE {stage.name}")
        if stage.name == "semis" and practice.usual_sowing:
            lines += _denser_when_late(process, stage, plan)
        elif stage.name in process.problem.stages.nitrogen:
            lines += _fertilising(process, stage, plan, practice)
        else:
            lines.append(f"TOUJOURS {_actions(process, stage, plan)}")
    sheet = rules.parse_rules("\n".join(lines), process.vocabulary)
    return replace(sheet, heading=practice.explanation(process.problem))


def _denser_when_late(
    process: WheatProcess, stage: rules.StageVocabulary, plan: Plan
) -> Iterator[str]:
    (free,) = stage.observations
    planned = [
        np.clip(plan[v.name], v.low, v.high) for v in stage.decisions if v.name in USUAL_DATES
    ]
    for last, seeds_m2 in USUAL_SEEDS_M2:
        actions = _actions(process, stage, {**plan, "densite": seeds_m2})
        if season_day(last) >= max([free.high, *planned]):
            yield f"SINON {actions}"
            return
        if season_day(last) >= max([free.low, *planned]):
            yield f"SI date_libre <= {last} ALORS {actions}"


def _fertilising(
    process: WheatProcess, stage: rules.StageVocabulary, plan: Plan, practice: Practice
) -> Iterator[str]:
    names = [s.name for s in process.vocabulary.stages]
    so_far = process.vocabulary.stages[: names.index(stage.name) + 1]
    seen = {v.name for s in so_far for v in s.observations}
    passes = [name for name in names[1:-1] if name != practice.skipped_stage]

    def spread(dose: float | str) -> str:
        if isinstance(dose, str):
            return _actions(process, stage, plan, **{f"qt_{stage.name}": dose})
        return _actions(process, stage, {**plan, f"qt_{stage.name}": dose})

    def balance(less_kg_ha: float) -> str:
        total = practice.dose_and_reliquat_kg_ha(process.problem) - less_kg_ha
        terms = [f"qt_{s.name}" for s in so_far[1:-1]]
        if "reliquat" in seen:
            terms.insert(0, "reliquat")
        elif "N_sol" in seen:  # the only soil test: its departure from the usual corrects X
            total += practice.usual_n_sol_kg_ha - practice.usual_reliquat_kg_ha
            terms.insert(0, "N_sol")
        else:
            total -= practice.usual_reliquat_kg_ha
        return " - ".join([f"{5 * round(total / 5)}", *terms])

    if stage.name not in passes:
        yield f"TOUJOURS {spread(0)}"
    elif stage.name == "N1" and "N2" in passes:
        # With one dose left, under its cap, skipping this one could starve the crop.
        if "reliquat" in seen and "N3" in passes:
            yield f"SI reliquat > {RICH_SOIL_KG_HA} ALORS {spread(0)}"
        yield f"SINON {spread(USUAL_SIDE_DOSE_KG_HA if 'N3' in passes else 60)}"
    elif stage.name != passes[-1]:
        yield f"TOUJOURS {spread(balance(practice.last_dose_kg_ha))}"
    else:
        if practice.corrects_by_inn and "INN" in seen:
            yield f"SI INN < {HUNGRY_INN} ALORS {spread(balance(-INN_CORRECTION_KG_HA))}"
            yield f"SI INN > {SATED_INN} ALORS {spread(balance(INN_CORRECTION_KG_HA))}"
        yield f"SINON {spread(balance(0))}"


def _actions(
    process: WheatProcess, stage: rules.StageVocabulary, plan: Plan, **formulas: str
) -> str:
    """The plan's decisions, within their ranges; `formulas` replace some by a bounded formula."""
    printer = rules.Printer(process.vocabulary)
    return " ET ".join(
        f"{v.name} = {formulas[v.name]} (min {v.low} ; max {v.high})"
        if v.name in formulas
        else printer.action(rules.constant_action(v, min(max(plan[v.name], v.low), v.high)))
        for v in stage.decisions
    )
