"""The names, units and ranges of what each stage of a problem observes and decides."""

from typing import get_args

import rules
from rules import Kind, StageVocabulary, Variable
from xitek.process import Categorical, Continuous, Stage
from xitek.wheat.calendar import season_day
from xitek.wheat.management import Measurement, whole_steps
from xitek.wheat.problem import WheatProblem

NITROGEN_UNIT = "kg N/ha"


def _number(name: str, low: float, high: float, step: float, unit: str) -> Variable:
    return Variable(name, Kind.NUMBER, low, high, step, unit=unit)


def _date(name: str, first: str, last: str) -> Variable:
    return Variable(name, Kind.DATE, season_day(first), season_day(last), 1)


def _dose(name: str, problem: WheatProblem) -> Variable:
    low, high = getattr(problem.ranges, name)
    step = problem.ranges.dose_step_kg_ha
    cap = min(problem.regulation.max_dose_kg_ha, problem.regulation.max_total_kg_ha)
    high = min(high, whole_steps(cap, step))
    return Variable(name, Kind.NUMBER, low, high, step, unit=NITROGEN_UNIT, is_dose=True)


def _sowing(problem: WheatProblem) -> StageVocabulary:
    ranges = problem.ranges
    varieties = tuple(variety.name for variety in problem.field.varieties)
    date = Variable("date_semis", Kind.DATE, *ranges.date_semis, 5)
    return StageVocabulary(
        "semis",
        (Variable("date_libre", Kind.DATE, *ranges.date_libre, 1),),
        (
            *([date] if problem.stages.sowing == "date_semis" else []),
            Variable("variete", Kind.CHOICE, 0, len(varieties) - 1, 1, labels=varieties),
            _number("densite", *ranges.densite, 25, "/m²"),
        ),
    )


def _first_dose(problem: WheatProblem) -> StageVocabulary:
    first, last = problem.ranges.date_N1
    first = max(first, problem.regulation.spreading_from)
    return StageVocabulary(
        "N1",
        (
            _date("J_tallage", "15/10", "15/02"),
            _number("Nb_pieds", 50, 400, 10, "/m²"),
            _number("reliquat", 0, 150, 5, NITROGEN_UNIT),
        ),
        (Variable("date_N1", Kind.DATE, first, last, 7), _dose("qt_N1", problem)),
    )


def _second_dose(problem: WheatProblem) -> StageVocabulary:
    return StageVocabulary(
        "N2",
        (
            _number("N_sol", 0, 150, 5, NITROGEN_UNIT),
            _date("J_1cm", "01/03", "15/05"),
            _number("BA_1cm", 0, 250, 10, "g/m²"),
        ),
        (
            Variable("date_N2", Kind.DATE, *problem.ranges.date_N2, 5, anchor="J_1cm"),
            _dose("qt_N2", problem),
        ),
    )


def _third_dose(problem: WheatProblem) -> StageVocabulary:
    return StageVocabulary(
        "N3",
        (_number("INN", 0.4, 1.4, 0.05, ""), _number("reserve_eau", 0, 220, 10, "mm")),
        (_dose("qt_N3", problem),),
    )


def _harvest(problem: WheatProblem) -> StageVocabulary:
    ranges = problem.ranges
    if problem.stages.harvest == "date_recolte":
        decision = Variable("date_recolte", Kind.DATE, *ranges.date_recolte, 2, anchor="J_maturite")
    else:
        decision = _number("humidite_recolte", *ranges.humidite_recolte, 1, "%")
    return StageVocabulary(
        "recolte",
        (
            _date("J_maturite", "10/06", "20/08"),
            _number("humidite", 25, 50, 1, "%"),
            _number("verse", 0, 100, 5, "%"),
        ),
        (decision,),
    )


def vocabulary_of(problem: WheatProblem) -> rules.Vocabulary:
    doses = {"N1": _first_dose, "N2": _second_dose, "N3": _third_dose}
    stages = [
        _sowing(problem),
        *(stage(problem) for name, stage in doses.items() if name in problem.stages.nitrogen),
        _harvest(problem),
    ]
    unmeasured = set(get_args(Measurement)) - set(problem.stages.observations)
    return rules.Vocabulary(
        tuple(
            StageVocabulary(
                stage.name,
                tuple(seen for seen in stage.observations if seen.name not in unmeasured),
                stage.decisions,
            )
            for stage in stages
        )
    )


def stages_of(vocabulary: rules.Vocabulary) -> tuple[Stage, ...]:
    """The same variables as learners see them: plain numbers and labels."""

    def space(variables: tuple[Variable, ...]) -> tuple[Continuous | Categorical, ...]:
        return tuple(
            Categorical(v.name, v.labels)
            if v.kind is Kind.CHOICE
            else Continuous(v.name, v.low, v.high, v.step)
            for v in variables
        )

    return tuple(
        Stage(stage.name, space(stage.observations), space(stage.decisions))
        for stage in vocabulary.stages
    )
