"""A study as a rule file carries it: a few lines of TOML that name no other file."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import weather
from crop_model import VARIETIES, Parameters
from weather import CURRENT
from xitek.errors import InputError
from xitek.language import Language
from xitek.storage.parameters import load_parameters, parameters_table
from xitek.study import Study
from xitek.study.reading import study_of
from xitek.study.resolving import with_ensembles_by_name
from xitek.study.setting import Setting
from xitek.study.writing import inline
from xitek.wheat import WheatProblem

LEARNED = "learned_rules"  # their fingerprint, or "" for a user's rules
_NOT_THE_QUESTION = {"name", "question", "seed", "search", "xitek_version", "format_version"}
_LONGEST_VALUE_SHOWN = 30


def carried_lines(setting: Setting) -> list[str]:
    """The study as lines of TOML, with every key, so that a later default does not change it."""
    content = _content(setting)
    source, field = content["weather"], content["field"]
    source["climate"] = _climate(source["climate"])
    source["scenarios"] = [_scenario(scenario) for scenario in source["scenarios"]]
    if "parameters" in field:
        field["parameters"] = parameters_table(field["parameters"])
    content["format_version"] = content.pop("format_version")  # last, to tell a file cut short
    return [f"{key} = {inline(value).as_string()}" for key, value in content.items()]


def _content(setting: Setting) -> dict[str, Any]:
    """The study's keys, with what each file holds in place of its name.

    Daily weather and `current_rules` stay behind: they only add rows to a comparison.
    """
    problem = setting.problem
    content = setting.study.model_dump(exclude_none=True, exclude={"current_rules"})
    scenarios = () if problem.scenarios == (None,) else problem.scenarios
    entries = tuple(
        each.model_copy(update={"notes": None}) if isinstance(each, weather.Scenario) else each
        for each in with_ensembles_by_name(scenarios, problem.climate)
    )
    content["weather"] = {"climate": problem.climate, "scenarios": entries}
    own = _for_fields(problem)
    if content["field"].pop("parameters", None) and own != load_parameters():
        content["field"]["parameters"] = own
    return content


def _for_fields(problem: WheatProblem) -> Parameters:
    """The parameters, less what serves trials alone."""
    names = {parcel.name.casefold() for parcel in problem.farm.parcels}
    sites = {
        site: own for site, own in problem.parameters.sites.items() if site.casefold() in names
    }
    parameters, shipped = replace(problem.parameters, sites=sites), load_parameters().variants or {}
    if parameters.variants is None:
        return parameters
    varieties = (*VARIETIES, *(each.name for each in problem.farm.varieties))
    sown = tuple(f"varieties.{name}.".casefold() for name in varieties)
    used = (*sown, *(f"sites.{site}.".casefold() for site in sites))
    own = {
        name: departures
        for name, departures in parameters.variants.items()
        if not name.startswith(("trial_defaults.", "sites.", "varieties."))
        or name.casefold().startswith(used)
    }
    return replace(parameters, variants={**shipped, **own})


def _climate(climate: weather.Climate) -> str | dict[str, Any]:
    name = climate.name
    is_built_in = name in weather.built_in_climates() and climate == weather.load_climate(name)
    return name if is_built_in else tomllib.loads(weather.climate_toml(climate, Language("fr")))


def _scenario(scenario: weather.Scenario | str | None) -> str | dict[str, Any]:
    if not isinstance(scenario, weather.Scenario):
        return scenario or CURRENT
    is_built_in = scenario == weather.BUILT_IN_SCENARIOS.get(scenario.name)
    return scenario.name if is_built_in else tomllib.loads(weather.scenario_toml(scenario))


def carried_content(text: str, source: str) -> dict[str, Any]:
    """The keys in `text`, which is the lines, or the one inline table that a cell holds."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    try:
        content = tomllib.loads(f"a = {text}")["a"] if text[0] == "{" else tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError("{source} is damaged ({detail})", source=source, detail=error) from None
    if "format_version" not in content:
        raise InputError(
            "{source} is cut short, as it does not end with its format_version", source=source
        )
    return dict(content)


def parse_carried(text: str, source: str) -> Study:
    """The study that a rule file carries, from its lines or the inline table of one cell."""
    content = carried_content(text, source)
    content.pop(LEARNED, None)
    study = study_of(content, "carried", source)
    for key in _naming_files(study):
        raise InputError(
            "{source} names a file in {key}, and only its own figures are read"
        ).format(source=source, key=key)
    return study


def _naming_files(study: Study) -> Iterator[str]:
    """The keys of a carried study that name files. Whoever sends a rule file must not choose what
    is read on the reader's machine.
    """
    source = study.weather
    built_in_scenarios = [n for n in map(str, source.scenarios) if weather.is_built_in_scenario(n)]
    keys: dict[str, tuple[Sequence[object], Sequence[str]]] = {
        "current_rules": ([study.current_rules], []),
        "field.parameters": ([study.field.parameters], []),
        "field.fields": ([study.field.fields], []),
        "weather.files": (source.files, []),
        "weather.climate": ([source.climate], weather.built_in_climates()),
        "weather.scenarios": (source.scenarios, built_in_scenarios),
    }
    for key, (values, built_in) in keys.items():
        if any(isinstance(value, str) and value not in built_in for value in values):
            yield key


def differences(old: Setting, new: Setting) -> list[str]:
    """The keys that make another question of `new`, as in "prices.wheat_eur_t (190 → 150)"."""
    before, after = _keys(old), _keys(new)
    changed = []
    for key in before | after:
        if before.get(key) != after.get(key):
            ends = [_shown(side.get(key)) for side in (before, after)]
            changed.append(f"{key} ({' → '.join(ends)})" if all(ends) and len({*ends}) > 1 else key)
    return changed


def _keys(setting: Setting) -> dict[str, Any]:
    return {
        f"{section}.{key}".rstrip("."): value
        for section, table in _content(setting).items()
        if section not in _NOT_THE_QUESTION
        for key, value in (table if isinstance(table, dict) else {"": table}).items()
    }


def _shown(value: Any) -> str:
    """A name or a number; nothing for what would not fit in a sentence."""
    if isinstance(value, tuple):
        parts = [_shown(part) for part in value]
        text = f"[{', '.join(parts)}]" if all(parts) else ""
        return text if len(text) <= _LONGEST_VALUE_SHOWN else ""
    if isinstance(value, int | float):
        return str(value).lower().removesuffix(".0")
    name = value.get("name", "") if isinstance(value, dict) else getattr(value, "name", value)
    return name if isinstance(name, str) else ""
