"""Files that override the shipped parameters of the model, as a calibration writes them."""

import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import tomlkit

import crop_model
from crop_model import DEFINITIONS, TERM_BOUNDS, VARIETIES, ParameterError, Parameters
from crop_model.parameters import Terms, checked_number
from crop_model.variants import VARIANT_COUNT, Departures, shipped_variants
from rules.names import did_you_mean, nearest
from weather.causes import toml_cause
from weather.stored import read_toml_text
from xitek.language import Note
from xitek.storage.versions import Content, migrated

FORMAT_VERSION = 3
RELEASES = {1: "0.1.0", 2: "0.2.0"}  # that wrote each earlier format
MAX_FILE_BYTES = 5_000_000
VARIANTS, ERRORS = "variants", "remaining_errors"
LARGEST_ERROR = 1e5
# These play the same part as in an earlier format, but in another equation, so on another scale.
RESCALED = {
    1: (
        "growth.radiation_use_efficiency",
        "pests.take_all_loss",
        "soil_nitrogen.denitrification",
        "stand.waterlogging_loss",
        "trial_defaults.base_mineralisation",
        "trial_defaults.poor_soil_loss",
        "trial_defaults.protected_n_per_clay",
    ),
    2: ("grain_filling.storage",),
}


def load_parameters(path: str | Path | None = None) -> Parameters:
    """The shipped parameters, overridden by those that the file gives. Show its `notes`."""
    if path is None:
        return crop_model.load_parameters()
    if not Path(path).is_file():
        raise ParameterError(
            "{file}: there is no such file. A calibration on trials writes one.", file=path
        )
    try:
        table = tomllib.loads(read_toml_text(Path(path), Note("parameter"), MAX_FILE_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise ParameterError(
            "{file}: this is not valid TOML: {cause}.", file=path, cause=toml_cause(error)
        ) from None
    if not table.keys() - {"format_version"}:
        raise ParameterError(
            "{file}: it holds no parameter. Write `name = value` under a [group].", file=path
        )
    return parameters_from_table(table, str(path))


def parameters_from_table(table: Content, source: str) -> Parameters:
    """The shipped parameters, overridden by a file's content. `source` names the file.

    They are one model, unless the file has a table of variants or is an earlier release's own.
    """
    notes: list[str] = []
    try:
        content = _flat({key: table[key] for key in table if key not in (VARIANTS, ERRORS)})
        is_earlier = any(
            content.get("format_version") == version
            and content.keys() >= _shipped_in_format(version).keys()
            for version in RELEASES
        )
        if "format_version" not in content:  # typed by hand, for this release or an earlier one
            for version in reversed(RELEASES):
                shipped = _shipped_in_format(version)
                content = _without_retired(content, shipped.keys() - DEFINITIONS, shipped, notes)
        content = migrated(content, [partial(_from_earlier, v, notes) for v in RELEASES], source)
        del content["format_version"]
        varieties, sites = (_terms(kind, content.pop(kind, {})) for kind in ("varieties", "sites"))
        _check_names(content, DEFINITIONS)
        parameters = crop_model.load_parameters().with_values(content)
        is_shipped = is_earlier and not (content or varieties or sites)
        parameters = replace(
            parameters,
            variants=_variants(table.get(VARIANTS, {}))
            if VARIANTS in table or is_shipped
            else None,
            remaining_errors=_remaining_errors(table.get(ERRORS, {})),
        )
    except ParameterError as error:
        raise ParameterError("{source}: {cause}", source=source, cause=error) from None
    notes += _misspelt_varieties(varieties)
    sourced = tuple(Note("{source}: {cause}", source=source, cause=note) for note in notes)
    return replace(parameters, varieties=varieties, sites=sites, notes=sourced)


def parameters_table(parameters: Parameters) -> Content:
    """Only what differs from the shipped model, for a file that carries its parameters along."""
    table: Content = {"format_version": FORMAT_VERSION}
    for full_name, definition in DEFINITIONS.items():
        if parameters[full_name] != definition.value:
            group, name = full_name.split(".")
            table.setdefault(group, {})[name] = parameters[full_name]
    doubts = parameters.variants, parameters.remaining_errors
    for key, own, shipped in zip((VARIANTS, ERRORS), doubts, shipped_variants(), strict=True):
        if own is not None:
            table[key] = {name: each for name, each in own.items() if each != shipped.get(name)}
    return table | _term_tables(parameters)


def parameters_toml(parameters: Parameters, heading: str = "") -> str:
    """A parameter file with every value, each beside its meaning and unit."""
    document = tomlkit.document()
    for line in heading.splitlines():
        document.add(tomlkit.comment(line))
    document["format_version"] = FORMAT_VERSION
    for full_name, definition in DEFINITIONS.items():
        group, name = full_name.split(".")
        value = tomlkit.item(parameters[full_name])
        value.comment(f"{definition.meaning} [{definition.unit}]")
        document.setdefault(group, tomlkit.table())[name] = value
    document.update(_term_tables(parameters))
    return f"{tomlkit.dumps(document)}\n{variants_toml(parameters)}"


def variants_toml(parameters: Parameters) -> str:
    """The tables that say how sure the model is. tomlkit is too slow for so many numbers."""
    lines = [f"[{ERRORS}]  # standard deviations, beyond the variants and the hidden variation"]
    lines += [f"{name} = {sd!r}" for name, sd in parameters.remaining_errors.items()]
    if parameters.variants is not None:
        lines.append(f"\n[{VARIANTS}]  # what each adds to a value; with no such table, one model")
        for name, own in parameters.variants.items():
            lines.append(f"{tomlkit.key(name).as_string()} = {list(own)}")
    return "\n".join(lines) + "\n"


def _variants(entries: object) -> Departures:
    """The shipped departures, overridden by those given."""
    given = {}
    for name, own in _table(VARIANTS, entries).items():
        kind, _, rest = name.partition(".")
        if not (limit := TERM_BOUNDS.get(kind, {}).get(rest.rpartition(".")[2])):
            _check_names([name], DEFINITIONS)
            limit = max(map(abs, DEFINITIONS[name].bounds))
        if not isinstance(own, list | tuple) or len(own) != VARIANT_COUNT:
            raise ParameterError("variants.{name} must list {count} numbers.").format(
                name=name, count=VARIANT_COUNT
            )
        given[name] = tuple(
            checked_number(f"variants.{name}", v, -2 * limit, 2 * limit) for v in own
        )
    return {**shipped_variants()[0], **given}


def _remaining_errors(entries: object) -> Mapping[str, float]:
    given, shipped = _table(ERRORS, entries), shipped_variants()[1]
    _check_names([f"{ERRORS}.{name}" for name in given], [f"{ERRORS}.{name}" for name in shipped])
    own = {
        name: checked_number(f"{ERRORS}.{name}", sd, 0, LARGEST_ERROR) for name, sd in given.items()
    }
    return {**shipped, **own}


def _term_tables(parameters: Parameters) -> Content:
    return {
        kind: {owner: dict(values) for owner, values in terms.items()}
        for kind in TERM_BOUNDS
        if (terms := getattr(parameters, kind))
    }


def _flat(table: Content) -> Content:
    """Values under their full names. The version and the terms stay as they are."""
    content = {key: table[key] for key in ("format_version", *TERM_BOUNDS) if key in table}
    return content | {
        f"{group}.{name}": entry.get("value") if isinstance(entry, dict) else entry
        for group, entries in table.items()
        if group not in content
        for name, entry in _table(group, entries).items()
    }


def _table(name: str, entries: object) -> Content:
    if not isinstance(entries, dict):
        raise ParameterError(
            "{name} stands alone; write each value under its [group] heading.", name=name
        )
    return entries


def _check_names(names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ParameterError(
                "{name} is not a parameter{remedy}", name=name, remedy=did_you_mean(name, known)
            )


def _terms(kind: str, owners: object) -> Terms:
    limits = TERM_BOUNDS[kind]
    terms = {}
    for owner, entries in _table(kind, owners).items():
        place = f"{kind}.{owner}"
        given = _table(place, entries)
        _check_names([f"{place}.{name}" for name in given], [f"{place}.{name}" for name in limits])
        terms[owner] = {
            name: checked_number(f"{place}.{name}", value, -limits[name], limits[name])
            for name, value in given.items()
        }
    return terms


def _misspelt_varieties(terms: Terms) -> Iterator[str]:
    """Notes on names that nearly match a built-in variety. Others are the user's own."""
    for name in terms:
        if (meant := nearest(name, VARIETIES)) and name.casefold() != meant.casefold():
            yield (
                Note(
                    "varieties.{name} is not a built-in variety, so its terms do not apply to "
                    "{meant}. Did you mean {meant}?"
                ).format(name=name, meant=meant)
            )


class _Shipped(NamedTuple):
    value: float
    unit: str
    low: float
    high: float


@cache
def _shipped_in_format(version: int) -> dict[str, _Shipped]:
    text = files(__package__).joinpath(f"parameters_of_format_{version}.toml").read_text("utf-8")
    return {name: _Shipped(*entry) for name, entry in _flat(tomllib.loads(text)).items()}


def _without_retired(
    content: Content, retired: Collection[str], shipped: Mapping[str, _Shipped], notes: list[str]
) -> Content:
    given = [name for name in content if name in retired]
    if changed := [name for name in given if content[name] != shipped[name].value]:
        notes.append(
            Note("the model no longer has {changed}: your values are not used.", changed=changed)
        )
    if unchanged := [name for name in given if name not in changed]:
        notes.append(
            Note("these retired parameters were left as shipped: {unchanged}.", unchanged=unchanged)
        )
    return {name: value for name, value in content.items() if name not in retired}


def _from_earlier(version: int, notes: list[str], content: Content) -> Content:
    """Today's content: what the user changed is kept, and the rest follows today's model."""
    if content["format_version"] != version:  # each format comes to today's in one step
        return content
    shipped = _shipped_in_format(version)
    retired = [
        name
        for name, then in shipped.items()
        if name not in DEFINITIONS or DEFINITIONS[name].unit != then.unit
    ]
    own = {
        name: value
        for name, value in _without_retired(content, retired, shipped, notes).items()
        if name not in shipped or value != shipped[name].value
    }
    changed = [name for name in own if name in shipped]
    if kept := [
        *changed,
        *(Note("the terms of {kind}", kind=kind) for kind in TERM_BOUNDS if kind in own),
    ]:
        notes.append(
            Note(
                "these were set for the model of XITEK {release}, and are kept: {kept}. The "
                "equations have changed since, so calibrate again if they came from trials."
            ).format(release=RELEASES[version], kept=kept)
        )
    return own | {name: _in_todays_model(name, own[name], version, notes) for name in changed}


def _in_todays_model(name: str, given: object, version: int, notes: list[str]) -> float:
    """A value of an earlier format, as today's model takes it. One that was allowed then must not
    stop the file from opening now.
    """
    then, now = _shipped_in_format(version)[name], DEFINITIONS[name]
    value = checked_number(name, given, then.low, then.high)
    if name in RESCALED[version]:
        share = value / then.value
        value = share * now.value
        notes.append(
            Note(
                "{name} has a new scale. Your {given} was {percent:.0f} % of the shipped value, "
                "which today makes {value:.4g}."
            ).format(name=name, given=given, percent=100 * share, value=value)
        )
    nearest = min(max(value, now.bounds[0]), now.bounds[1])
    if nearest != value:
        notes.append(
            Note("{name} is {value:.4g}, outside today's bounds, so {nearest:g} is used.").format(
                name=name, value=value, nearest=nearest
            )
        )
    return nearest
