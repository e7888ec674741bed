"""A what-if trial of one plan. No range, regulation or date_libre binds it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import crop_model
from weather import DEFAULT_CLIMATE, SEASON_DAYS, Seasons, replay_seasons
from xitek.api.plans import Applications, Plan, checked_plan, within
from xitek.errors import InputError
from xitek.process import Episodes, Stream
from xitek.runtime.progress import Progress, Silent
from xitek.scoring.grid import scenario_label
from xitek.scoring.tables import dates_of
from xitek.study import Study, revise
from xitek.study.field import described
from xitek.study.model import Described
from xitek.study.options import Paths, with_options
from xitek.study.setting import CURRENT, resolve
from xitek.wheat import WheatProblem
from xitek.wheat.luck import Luck, bare_field, draw_luck, draw_weather, luck_of_years
from xitek.wheat.outcomes import Inputs, season_outcomes

DEFAULT_SEASONS = 100
MAX_SEASONS = 1_000_000
MAX_DAILY_SEASONS = 2000


_STAGE_DATES = {
    "date_semis": "sowing_day",
    "J_levee": "emergence_day",
    "J_tallage": "tillering_day",
    "J_1cm": "ear_1cm_day",
    "J_epiaison": "heading_day",
    "J_maturite": "maturity_day",
    "date_recolte": "harvest_day",
}


@dataclass(frozen=True)
class _Batch:
    """A batch of seasons; `names` are their harvest years, or their indices if generated."""

    problem: WheatProblem
    weather: Seasons
    luck: Luck
    scenario: str
    names: Sequence[int]


def simulate(
    sowing: str = "15/10",
    density: float = 250,
    variety: str | None = None,
    nitrogen: Applications = (),
    *,
    irrigation: Applications = (),
    harvest_moisture: float = 15,
    study: Study | str | Path | None = None,
    climate: str | Path | None = None,
    weather: Paths | None = None,
    latitude: float | None = None,
    station: str | None = None,
    years: tuple[int, int] | None = None,
    soil: str | None = None,
    scenario: str | Path | None = None,
    seasons: int | None = None,
    daily: bool = False,
    seed: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """One row a season, or with `daily` one row a day of each season.

    `nitrogen` (kg N/ha) and `irrigation` (mm) go by date, as in {"20/02": 40}. With daily
    weather, its real years are replayed, or those harvested within `years`; give `seasons`
    to draw that many from its climate instead. Field work slips to the next workable day.
    """
    plan = checked_plan(sowing, density, nitrogen, irrigation, harvest_moisture)
    if seasons is not None:
        within("--seasons", seasons, 1, MAX_DAILY_SEASONS if daily else MAX_SEASONS)
    study = with_options(
        study,
        climate=climate,
        weather=weather,
        latitude=latitude,
        station=station,
        soil=soil,
        seed=seed,
    )
    study = revise(
        study,
        field={"varieties": [_variety(variety, study)]},
        weather={"scenarios": [str(scenario or CURRENT)]},
    )
    is_replay = bool(study.weather.files) and seasons is None
    if years is not None and not is_replay:
        raise InputError("--years picks among real years: give --weather, and no --seasons")
    progress = progress or Silent()
    batches = _real_years(study, years, progress) if is_replay else _drawn(study, seasons, progress)
    tabulate = _days if daily else _seasons
    return pd.concat([tabulate(batch, plan) for batch in batches], ignore_index=True)


def _variety(name: str | None, study: Study) -> Described:
    """Any built-in variety, or one of the study's own. By default, the study's first."""
    offered = {
        described(v, crop_model.VARIETIES, "field.varieties"): v for v in study.field.varieties
    }
    if name is None:
        return study.field.varieties[0]
    variety = described(name, crop_model.VARIETIES | {v.name: v for v in offered}, "--variety")
    return offered.get(variety, variety.name)


def _real_years(study: Study, years: tuple[int, int] | None, progress: Progress) -> list[_Batch]:
    # Naming a climate spares the fit, which a record of a year or two would not allow.
    named = study.weather.climate
    setting = resolve(revise(study, weather={"climate": named or DEFAULT_CLIMATE}))
    problem, record = setting.problem, setting.record
    assert record is not None
    (scenario,) = problem.scenarios
    replay = replay_seasons(record, problem.climate if named else None, scenario, years)
    for note in dict.fromkeys((*record.notes, *replay.notes)):
        progress.note(note)
    luck = luck_of_years(study.seed, replay.harvest_years, problem.ranges.date_libre)
    label = scenario_label(scenario, is_real=True)
    return [_Batch(problem, replay.seasons, luck, label, replay.harvest_years)]


def _drawn(study: Study, seasons: int | None, progress: Progress) -> Iterator[_Batch]:
    setting = resolve(study)
    for note in setting.notes:
        progress.note(note)
    problem, count = setting.problem, seasons or DEFAULT_SEASONS
    label = scenario_label(problem.scenarios[0], is_real=False)
    for episodes in Episodes(study.seed, Stream.TEST, 0, count).batches():
        names = range(episodes.first, episodes.first + episodes.count)
        luck = draw_luck(episodes, problem.ranges.date_libre)
        yield _Batch(problem, draw_weather(problem, episodes), luck, label, names)
        progress.advance("Simulating", names.stop / count)


def _planned(batch: _Batch, plan: Plan) -> tuple[crop_model.Crop, Inputs]:
    problem, ones = batch.problem, np.ones(len(batch.names))
    (variety,) = problem.field.varieties
    crop = bare_field(problem, batch.weather, batch.luck)
    crop = crop.plan_sowing(plan.sowing_day, 0, plan.seeds_m2)
    inputs = Inputs.none(len(ones)).with_sowing(
        plan.seeds_m2 * ones, variety.thousand_grain_weight_g * ones, problem.prices
    )
    for day, dose_kg_ha in plan.doses_kg_ha:
        crop = crop.plan_nitrogen(day, dose_kg_ha)
        inputs = inputs.with_dose(dose_kg_ha * ones, problem.prices)
    for day, mm in plan.irrigations_mm:
        crop = crop.plan_irrigation(day, mm)
    return crop.plan_harvest(0, plan.harvest_moisture_pct), inputs


def _seasons(batch: _Batch, plan: Plan) -> pd.DataFrame:
    crop, inputs = _planned(batch, plan)
    crop = crop.advance(SEASON_DAYS)
    return pd.DataFrame(
        {
            "scenario": batch.scenario,
            "season": batch.names,
            **season_outcomes(crop, inputs, batch.problem.prices, batch.problem.goal),
            **{name: dates_of(getattr(crop, day)) for name, day in _STAGE_DATES.items()},
        }
    )


def _days(batch: _Batch, plan: Plan) -> pd.DataFrame:
    trace = crop_model.trace(_planned(batch, plan)[0], SEASON_DAYS)
    season, day = np.nonzero(np.isfinite(trace["rain_mm"].T))
    return pd.DataFrame(
        {
            "scenario": batch.scenario,
            "season": np.array(batch.names)[season],
            "day": day,
            "date": dates_of(day.astype(np.float64)),
            **{name: values[day, season] for name, values in trace.items()},
        }
    )
