"""A what-if trial of one plan. No range, regulation or date_libre binds it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import crop_model
from weather import DEFAULT_CLIMATE, SEASON_DAYS, Seasons, replay_seasons
from xitek.errors import InputError
from xitek.process import Episodes, Stream
from xitek.progress import Progress, Silent
from xitek.scoring.grid import scenario_label
from xitek.scoring.tables import dates_of
from xitek.study import Study, revise
from xitek.study.model import Described
from xitek.study.setting import CURRENT, Paths, described, resolve, with_options
from xitek.wheat import WheatProblem
from xitek.wheat.calendar import season_day
from xitek.wheat.luck import Luck, bare_field, draw_luck, draw_weather, luck_of_years
from xitek.wheat.outcomes import Inputs, season_outcomes

DEFAULT_SEASONS = 100
MAX_SEASONS = 1_000_000
MAX_DAILY_SEASONS = 2000
MAX_APPLICATIONS = 50
LAST_SOWING = "30/04"
LAST_DOSE = "30/06"

Applications = Mapping[str, float] | Iterable[tuple[str, float]]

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
class _Plan:
    sowing_day: int
    seeds_m2: float
    doses_kg_ha: Sequence[tuple[int, float]]
    irrigations_mm: Sequence[tuple[int, float]]
    harvest_moisture_pct: float


@dataclass(frozen=True)
class _Trial:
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
    plan = _Plan(
        _day("--sowing", sowing, LAST_SOWING),
        _within("--density", density, 1, 2000),
        _by_day("--nitrogen", nitrogen, LAST_DOSE, 1000),
        _by_day("--irrigation", irrigation, "31/08", 200),
        _within("--harvest-moisture", harvest_moisture, 12, 30),
    )
    if seasons is not None:
        _within("--seasons", seasons, 1, MAX_DAILY_SEASONS if daily else MAX_SEASONS)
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
    trials = _real_years(study, years, progress) if is_replay else _drawn(study, seasons, progress)
    tabulate = _days if daily else _seasons
    return pd.concat([tabulate(trial, plan) for trial in trials], ignore_index=True)


def _within(option: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise InputError(f"{option} is {value:g}: give {low:,} to {high:,}")
    return value


def _day(option: str, date: str, last: str) -> int:
    try:
        day = season_day(date)
    except ValueError as error:
        raise InputError(f"{option}: {error}") from None
    if day > season_day(last):
        raise InputError(f"{option} is on {date}: give a day/month from 01/09 to {last}")
    return day


def _by_day(
    option: str, applications: Applications, last: str, most: float
) -> list[tuple[int, float]]:
    pairs = list(applications.items() if isinstance(applications, Mapping) else applications)
    if len(pairs) > MAX_APPLICATIONS:
        raise InputError(f"{option} is given {len(pairs)} times: at most {MAX_APPLICATIONS}")
    return [
        (_day(option, date, last), _within(f"{option} on {date}", amount, 0, most))
        for date, amount in pairs
    ]


def _variety(name: str | None, study: Study) -> Described:
    """Any built-in variety, or one of the study's own. By default, the study's first."""
    offered = {
        described(v, crop_model.VARIETIES, "field.varieties"): v for v in study.field.varieties
    }
    if name is None:
        return study.field.varieties[0]
    variety = described(name, crop_model.VARIETIES | {v.name: v for v in offered}, "--variety")
    return offered.get(variety, variety.name)


def _real_years(study: Study, years: tuple[int, int] | None, progress: Progress) -> list[_Trial]:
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
    return [_Trial(problem, replay.seasons, luck, label, replay.harvest_years)]


def _drawn(study: Study, seasons: int | None, progress: Progress) -> Iterator[_Trial]:
    setting = resolve(study)
    for note in setting.notes:
        progress.note(note)
    problem, count = setting.problem, seasons or DEFAULT_SEASONS
    label = scenario_label(problem.scenarios[0], is_real=False)
    for batch in Episodes(study.seed, Stream.TEST, 0, count).batches():
        names = range(batch.first, batch.first + batch.count)
        luck = draw_luck(batch, problem.ranges.date_libre)
        yield _Trial(problem, draw_weather(problem, batch), luck, label, names)
        progress.advance("Simulating", names.stop / count)


def _planned(trial: _Trial, plan: _Plan) -> tuple[crop_model.Crop, Inputs]:
    problem, ones = trial.problem, np.ones(len(trial.names))
    (variety,) = problem.field.varieties
    crop = bare_field(problem, trial.weather, trial.luck)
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


def _seasons(trial: _Trial, plan: _Plan) -> pd.DataFrame:
    crop, inputs = _planned(trial, plan)
    crop = crop.advance(SEASON_DAYS)
    return pd.DataFrame(
        {
            "scenario": trial.scenario,
            "season": trial.names,
            **season_outcomes(crop, inputs, trial.problem.prices, trial.problem.goal),
            **{name: dates_of(getattr(crop, day)) for name, day in _STAGE_DATES.items()},
        }
    )


def _days(trial: _Trial, plan: _Plan) -> pd.DataFrame:
    trace = _planned(trial, plan)[0].trace(SEASON_DAYS)
    season, day = np.nonzero(np.isfinite(trace["rain_mm"].T))
    return pd.DataFrame(
        {
            "scenario": trial.scenario,
            "season": np.array(trial.names)[season],
            "day": day,
            "date": dates_of(day.astype(np.float64)),
            **{name: values[day, season] for name, values in trace.items()},
        }
    )
