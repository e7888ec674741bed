"""The model's results on fixed seasons, on which its digest depends.

    python -m tests.model_record

records them again. The digest changes only if a recorded figure has moved: one that is new, or has
gone, makes no stored result wrong.
"""

import hashlib
import json
import zlib
from dataclasses import astuple
from pathlib import Path

import numpy as np

import crop_model
import weather
from crop_model.state import State
from xitek.process import Episodes, Stream, begin, play
from xitek.storage import digests
from xitek.study.reading import built_in_names, load_study
from xitek.study.setting import resolve
from xitek.wheat import WheatProcess
from xitek.wheat.sources import forcing_of

RECORD = Path(__file__).parent / "test_project" / "model_record.json"
SEASONS, GROUPS = 128, 8
# Another processor rounds otherwise, which now and then moves one season's stage or work by a day.
TOLERANCE, UNLUCKY_GROUPS = 1e-4, 2


def figures():
    """Means by group of seasons, and checksums of the shipped values, each under a name."""
    return {**shipped_values(), **of_the_weather(), **of_the_crop(), **of_the_studies()}


def shipped_values():
    parameters = crop_model.load_parameters()
    values = {name: (own, parameters.variants.get(name)) for name, own in parameters.values.items()}
    for catalogue in (crop_model.SOILS, crop_model.VARIETIES, crop_model.PREVIOUS_CROPS):
        values |= {name: astuple(entry) for name, entry in catalogue.items()}
    values |= {name: own for name, own in parameters.variants.items() if name not in values}
    values |= parameters.remaining_errors
    return {f"value {name}": zlib.crc32(repr(own).encode()) for name, own in values.items()}


def of_the_weather():
    cases = {name: (name, None) for name in weather.built_in_climates()}
    cases |= {
        name: ("chartres", weather.load_scenario(name)) for name in weather.BUILT_IN_SCENARIOS
    }
    found = {}
    for name, (climate, scenario) in cases.items():
        seasons = weather.generate_seasons(weather.load_climate(climate), 1, 0, 0, GROUPS, scenario)
        days = seasons.tmin_c + seasons.tmax_c + seasons.rain_mm + seasons.radiation_mj_m2
        found[f"weather {name}"] = _by_group(days.mean(axis=0) + np.divide(seasons.co2_ppm, 100))
    return found


def of_the_crop(parameters=None):
    """Three soils and every input, in weather stretched until frost, heat and floods abound."""
    rng = np.random.default_rng(0)
    seasons = weather.generate_seasons(weather.load_climate("dijon"), 1, 0, 0, SEASONS)
    for days in (seasons.tmin_c, seasons.tmax_c):
        days += (days - 10) * np.linspace(0, 0.7, SEASONS, dtype=np.float32)
    seasons.rain_mm[:] *= rng.uniform(0.4, 2.5, SEASONS).astype(np.float32)
    soils = [crop_model.SOILS[name] for name in ("limon-profond", "craie", "limon-hydromorphe")]
    before = [crop_model.PREVIOUS_CROPS[name] for name in ("colza", "ble", "mais-grain", "pois")]
    varieties = (crop_model.VARIETIES["Rubisko"],)
    fields = [crop_model.Field(soils[n % 3], before[n % 4], varieties, 0.3) for n in range(SEASONS)]
    draws = {name: _rng(name).normal(size=SEASONS) for name in crop_model.DRAWS}
    parameters = parameters or crop_model.load_parameters()
    crop = crop_model.start(forcing_of(seasons), fields, parameters, draws)
    crop = crop.plan_sowing(rng.uniform(25, 100, SEASONS), 0, 250).plan_harvest(0, 15)
    for each in crop_model.Input:
        day, amount = _rng(each.name).uniform((150, 0), (280, each.most / 30), (SEASONS, 2)).T
        crop = crop.plan(each, day, amount)
    crop = crop.plan_cover(rng.integers(3, size=SEASONS), 10).advance(weather.SEASON_DAYS)
    return {
        f"{when} {name}": _by_group(field.read(name))
        for when, field in (("harvest", crop), ("next spring", crop.next_spring))
        for name in State.__annotations__
    }


def of_the_studies():
    """What is observed and earned in each built-in study, under decisions taken at random."""
    found = {}
    for study in built_in_names():
        process = WheatProcess(resolve(load_study(study)).problem)
        position = begin(process, Episodes(1, Stream.TEST, 0, SEASONS))
        for stage in process.stages:
            chosen = {d.name: _rng(d.name).choice(d.levels, SEASONS) for d in stage.decisions}
            position = play(process, position, chosen)
        for name, values in {**position.known, **position.state.outcomes}.items():
            found[f"{study} {name}"] = _by_group(values)
    return found


def _rng(name):
    return np.random.default_rng(list(name.encode()))


def _by_group(values):
    finite = np.nan_to_num(values, posinf=0, neginf=0)
    return [float(f"{mean:.6g}") for mean in finite.reshape(-1, GROUPS).mean(axis=0)]


def moved(recorded, found):
    """The names of the figures that differ by more than rounding explains."""

    def has_moved(then, now):
        if not isinstance(then, list):
            return then != now
        allowed = TOLERANCE * max(*map(abs, then), 0.01)
        return (np.abs(np.subtract(now, then)) > allowed).sum() > UNLUCKY_GROUPS

    return [name for name in found if name in recorded and has_moved(recorded[name], found[name])]


def updated(record, found):
    """The record of these figures. Unless one has moved, the old ones stay, so drifts add up."""
    if moved(record["figures"], found):
        digest = hashlib.sha256(json.dumps(found).encode()).hexdigest()[:16]
        return {"digest": digest, "figures": found}
    return record | {"figures": {name: record["figures"].get(name, found[name]) for name in found}}


def read_record():
    return json.loads(RECORD.read_bytes())


if __name__ == "__main__":
    record = updated(read_record(), figures())
    lines = ",\n".join(json.dumps({name: own})[1:-1] for name, own in record["figures"].items())
    RECORD.write_text(f'{{"digest": "{record["digest"]}", "figures": {{\n{lines}\n}}}}\n', "utf-8")
    source = Path(digests.__file__)
    text = source.read_text("utf-8").replace(digests.MODEL_DIGEST, record["digest"])
    source.write_text(text, "utf-8")
    print("No result moved." if record["digest"] == digests.MODEL_DIGEST else "The model is new.")
