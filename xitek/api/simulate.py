"""A what-if trial of one plan. No range, regulation or date_libre binds it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

import crop_model
from weather import CURRENT, DEFAULT_CLIMATE, SEASON_DAYS, replay_seasons
from xitek.advice.learning import with_own_lessons
from xitek.errors import InputError
from xitek.language import Note
from xitek.language.labels import label
from xitek.process import Episodes, Stream
from xitek.runtime.progress import Progress, Silent
from xitek.scoring.cells import Cell
from xitek.scoring.tables import dates_of
from xitek.study import Study, revise
from xitek.study.field import known_varieties, variety_of
from xitek.study.options import WeatherSource, with_options
from xitek.study.resolving import scenarios_named, warnings_on
from xitek.study.sections import Described
from xitek.study.setting import resolve
from xitek.wheat import WheatProblem
from xitek.wheat.itinerary import Application, Covering, Itinerary
from xitek.wheat.levers.intercrop import USUAL_DELAY_DAYS
from xitek.wheat.outcomes import stage_days
from xitek.wheat.sources import Replayed
from xitek.wheat.what_if import ByDate, within

DEFAULT_SEASONS = 100
MAX_SEASONS = 1_000_000
MAX_DAILY_SEASONS = 2000

_NOT_APPLIED = Note(
    "In {count:,} of {seasons:,} seasons, some {input} was due after the harvest: "
    "it is neither applied nor charged."
)


def simulate(
    sowing: str = "15/10",
    density: float = 250,
    variety: str | None = None,
    nitrogen: ByDate = (),
    *,
    fertiliser: str | None = None,
    fungicide: ByDate | None = None,
    regulator: ByDate = (),
    irrigation: ByDate = (),
    harvest_moisture: float = 15,
    intercrop: str = "bare",
    cover_delay: int = USUAL_DELAY_DAYS,
    study: Study | str | Path | None = None,
    years: tuple[int, int] | None = None,
    soil: str | None = None,
    scenario: str | Path | None = None,
    seasons: int | None = None,
    daily: bool = False,
    seed: int | None = None,
    progress: Progress | None = None,
    **source: Unpack[WeatherSource],
) -> pd.DataFrame:
    """One row a season, or with `daily` one row a day of each season.

    `nitrogen` (kg N/ha), `irrigation` (mm), `fungicide` and `regulator` (shares of the label
    dose) go by date, as in {"20/02": 40}. Field work slips to the next workable day. Without
    `fungicide` the crop gets the study's usual programme; any sprays given, or `{}` for none,
    replace that programme and its cost. The `intercrop` is "bare", "volunteers" or "cover", started
    `cover_delay` days after harvest.

    With daily weather, its real years are replayed, or those harvested within `years`; give
    `seasons` to draw that many from its climate instead. In a real year, what the weather does not
    tell is at its median, whatever the seed. If the study has several fields, a real year is
    replayed on each, drawn seasons are spread over them, and a column names the field.
    Under an ensemble, each member has its own rows, on the same seasons.
    """
    options = {
        "sowing": sowing,
        "density": density,
        "nitrogen": nitrogen,
        "fertiliser": fertiliser,
        "fungicide": fungicide,
        "regulator": regulator,
        "irrigation": irrigation,
        "harvest_moisture": harvest_moisture,
        "intercrop": intercrop,
        "cover_delay": cover_delay,
    }
    most = MAX_DAILY_SEASONS if daily else MAX_SEASONS
    if seasons is not None:
        within("seasons", seasons, 1, most)
    study, on_learning = with_own_lessons(with_options(study, source, soil=soil, seed=seed))
    study = revise(
        study,
        field={"varieties": [_variety(variety, study)]},
        weather={"scenarios": [str(scenario or CURRENT)]},
        stages={"fungicide": fungicide is not None},
        goal={"limits": []},
    )
    plan = Itinerary(tuple(work for lever in study.levers for work in lever.what_if(options)))
    is_replay = bool(study.weather.files) and seasons is None
    if years is not None and not is_replay:
        raise InputError("years picks among real years: give daily weather, and no seasons")
    progress = progress or Silent()
    for on_farm in on_learning:
        progress.note(on_farm)
    if daily and any(each.cover for each in plan.of_kind(Covering)):
        progress.note(Note("Daily rows end at harvest, so they do not show the intercrop."))
    if is_replay:
        problems, count = _real_years(study, years, progress)
        within(Note("years × fields"), count, 1, most)
    else:
        setting, count = resolve(study), seasons or DEFAULT_SEASONS
        problems = [replace(setting.problem, scenarios=(s,)) for s in setting.problem.scenarios]
        for note in setting.notes:
            progress.note(note)
    episodes = Episodes(study.seed, Stream.TEST, 0, count)
    within(Note("seasons × members"), count * len(problems), 1, most)
    tables = []
    for problem in problems:
        tables.append(pd.concat(_tables(problem.on_one_model(), plan, episodes, daily, progress)))
        tables[-1].insert(0, "scenario", Cell(problem).labels["scenario"])
    table = pd.concat(tables, ignore_index=True)
    if is_replay and study.weather.climate is None and study.field.yield_objective_q_ha is None:
        # Without a climate, there are no ordinary years from which to take a yield objective.
        table = table.drop(columns="balance_kg_ha", errors="ignore")
    return table


def _variety(name: str | None, study: Study) -> Described:
    """Any variety, or one that the study describes. By default, the study's first."""
    if name is None:
        return study.field.varieties[0]
    known = known_varieties(study.field)
    offered = {variety_of(v, known, "field.varieties"): v for v in study.field.varieties}
    variety = variety_of(name, known | {v.name: v for v in offered}, Note("variety"))
    return offered.get(variety, variety.name)


def _real_years(
    study: Study, years: tuple[int, int] | None, progress: Progress
) -> tuple[list[WheatProblem], int]:
    # Naming a climate spares the fit, which a record of a year or two would not allow.
    named = study.weather.climate
    setting = resolve(revise(study, weather={"climate": named or DEFAULT_CLIMATE}))
    problem, record = setting.problem, setting.record
    assert record is not None
    climate, scenarios = problem.climate, problem.scenarios
    if not named:  # the site is not the default climate's, and its years are its own
        own = {key: getattr(record, key) for key in ("first_year", "last_year", "warming_level_c")}
        climate = climate.model_copy(update={**own, "name": record.source, "basin": None})
        scenarios = scenarios_named(study.weather.scenarios, climate)
    replays = [replay_seasons(record, climate if named else None, s, years) for s in scenarios]
    on_default = (*problem.climate.notes, *warnings_on(problem.scenarios, problem.climate))
    notes = [note for note in setting.notes if named or note not in on_default]
    for note in dict.fromkeys((*notes, *warnings_on(scenarios, climate), *replays[0].notes)):
        progress.note(note)
    sources = [Replayed(replay, times=len(problem.farm.parcels)) for replay in replays]
    return [
        replace(problem, scenarios=(scenario,), source=source)
        for scenario, source in zip(scenarios, sources, strict=True)
    ], sources[0].count


def _tables(
    problem: WheatProblem, plan: Itinerary, episodes: Episodes, daily: bool, progress: Progress
) -> Iterator[pd.DataFrame]:
    short: Counter[crop_model.Input] = Counter()
    for batch in episodes.batches():
        in_turn = (batch.first + np.arange(batch.count)) % len(problem.farm.parcels)
        bare = problem.bare_fields(batch, in_turn if isinstance(problem.source, Replayed) else None)
        planned = replace(bare, crop=plan.planned(bare.crop), itinerary=bare.itinerary + plan)
        crop, names = planned.crop.advance(SEASON_DAYS), problem.source.numbers(batch)
        heads = {"season": names}
        if len(parcels := problem.farm.parcels) > 1:
            heads["field"] = np.array([parcel.name for parcel in parcels])[bare.field_index]
        done = planned.itinerary.carried_out(crop)
        for input in dict.fromkeys(each.input for each in plan.of_kind(Application)):
            short[input] += int(np.sum(np.less(done.total(input), plan.total(input))))
        if daily:
            trace = crop_model.trace(planned.crop, SEASON_DAYS)
            season, day = np.nonzero(np.isfinite(trace["rain_mm"].T))
            columns = {name: values[day, season] for name, values in trace.items()}
            dates = dates_of(day.astype(np.float64))
            own = {name: values[season] for name, values in heads.items()}
            yield pd.DataFrame({**own, "day": day, "date": dates, **columns})
        else:
            stages = {name: dates_of(days) for name, days in stage_days(crop).items()}
            known = {n: v for e in problem.levers for n, v in e.what_if_readings(planned).items()}
            outcomes = problem.outcomes(replace(planned, crop=crop, known=known))
            yield pd.DataFrame({**heads, **outcomes, **known, **stages})
        progress.advance(Note("Simulating"), (batch.first + batch.count) / episodes.count)
    for input, count in (+short).items():
        progress.note(
            _NOT_APPLIED.format(
                count=count, seasons=episodes.count, input=label("option", input.name.lower())
            )
        )
