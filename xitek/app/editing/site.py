"""What XITEK understood of a study's weather and fields, to read before exploring."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from xitek.farm import FieldTable, Work
from xitek.farm.notes import COLUMN_REMEDY
from xitek.farm.schema import MANURE
from xitek.language import Language
from xitek.language.labels import label
from xitek.report.descriptions import capitalised
from xitek.study import Study, load_study
from xitek.wheat import WheatProblem
from xitek.wheat.calendar import day_month
from xitek.wheat.farm import Parcel
from xitek.wheat.levers.nitrogen import Nitrogen


@dataclass(frozen=True)
class SiteDescription:
    """What was read, with `facts` and each of the `fields` by label, and `notes` on the files.

    `unread` gives a cell of each column that is not read, and `warning` the defaults that replace
    them. `prevailing` says, by the name of a study's key, where the table of fields overrides it.
    """

    facts: dict[str, str]
    fields: list[dict[str, str]]
    notes: tuple[str, ...]
    unread: dict[str, str]
    warning: str
    prevailing: dict[str, str]


def describe_site(study: Study | str | Path | None = None, lang: str = "en") -> SiteDescription:
    """Read all that the study names, or raise the `InputError` that exploring it would."""
    study, say = load_study(study), Language(lang)
    problem, record, notes, _, table = study.resolved()
    climate, monthly, facts = problem.climate, problem.climate.monthly, {}
    if record is not None:
        whole = record.days[["tmin", "tmax", "rain"]].notna().all(axis=1).sum()
        facts[say("Your weather")] = say(
            "From {first} to {last}, with temperatures and rain on {days} days.",
            first=f"{record.dates[0]:%d/%m/%Y}",
            last=f"{record.dates[-1]:%d/%m/%Y}",
            days=say.number(whole),
        )
    facts[say("Climate")] = say(
        "{name}, {years}, latitude {latitude}°: {temperature} °C and {rain} mm a year.",
        name=capitalised(
            say(climate.origin) if study.weather.files and not record else climate.name
        ),
        years=f"{climate.first_year}–{climate.last_year}",
        latitude=say.number(climate.latitude_deg, 1),
        temperature=say.number(sum(monthly.tmin_c + monthly.tmax_c) / 24, 1),
        rain=say.number(sum(monthly.rain_mm)),
    )
    parcels, seasons = problem.farm.parcels, table.seasons if table else ()
    if len(parcels) > 1:
        facts[say("Fields")] = say(
            "{count} fields, {area} ha in all.",
            count=len(parcels),
            area=say.number(sum(parcel.area_ha for parcel in parcels)),
        )
    if not isinstance(study.regulation.programme, str):
        facts[say("Nitrates programme")] = Nitrogen.among(problem.levers).programme_name
    if rows := study.field.variety_table:
        facts[say("Your own varieties")] = ", ".join(str(row["name"]) for row in rows)
    # On the page, menus are the remedy that follows the notes on unread columns and defaults.
    end = notes.index(COLUMN_REMEDY) if COLUMN_REMEDY in notes else 0
    on_columns = notes[max(end - 2, 0) : end]
    return SiteDescription(
        facts,
        [_describe_parcel(parcel, problem, say) for parcel in parcels],
        tuple(dict.fromkeys(say(n) for n in notes if n not in (*on_columns, COLUMN_REMEDY))),
        {header: text for season in seasons for header, text in season.unread.items()},
        " ".join(map(say, on_columns)),
        _prevailing(table, say) if table else {},
    )


def _describe_parcel(parcel: Parcel, problem: WheatProblem, say: Language) -> dict[str, str]:
    keys, soil = Nitrogen.among(problem.levers).on(parcel), parcel.field.soil
    manures = (
        say(
            "{product}, {amount:.3g} t/ha on {date}",
            product=label("choice", each.product),
            amount=each.t_ha,
            date=day_month(each.day if given.date is None else given.date),
        )
        for given, each in zip(keys.manure, keys.spreadings(parcel), strict=True)
    )
    objective = keys.yield_objective_q_ha
    named = {say("Field"): parcel.name, "ha": say.number(parcel.area_ha, None)}
    return {
        **(named if parcel.name else {}),
        say("Soil"): say(label("choice", soil.name)),
        say("Available water (mm)"): say.number(soil.available_water_mm),
        say("Previous crop"): say(label("choice", parcel.field.previous_crop.name)),
        say("Objective (q/ha)"): say.number(objective, None) if objective else say("simulated"),
        say("Organic products"): " + ".join(manures) or "–",
    }


def _prevailing(table: FieldTable, say: Language) -> dict[str, str]:
    given = Counter(column for season in table.seasons for column in season.description)
    given[MANURE] = sum(bool(season.work(Work.ORGANIC)) for season in table.seasons)
    return {
        f"field.{column}": say("Your table gives this for every field, and prevails.")
        if count == len(table.seasons)
        else say(
            "Your table prevails for {count} of its {total} fields. This box is for the others.",
            count=count,
            total=len(table.seasons),
        )
        for column, count in given.items()
        if count
    }
