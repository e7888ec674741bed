"""What XITEK understood of a study's weather and fields, to read before exploring."""

from dataclasses import dataclass
from pathlib import Path

from xitek.language import Language
from xitek.study import Study, load_study


@dataclass(frozen=True)
class SiteDescription:
    """`facts` go by their label. `notes` are what reading and checking the files found."""

    facts: dict[str, str]
    notes: tuple[str, ...]


def describe_site(study: Study | str | Path | None = None, lang: str = "en") -> SiteDescription:
    """Read all that the study names, or raise the `InputError` that exploring it would."""
    say = Language(lang)
    problem, record, notes, *_ = load_study(study).resolved()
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
        name=climate.name,
        years=f"{climate.first_year}–{climate.last_year}",
        latitude=say.number(climate.latitude_deg, 1),
        temperature=say.number(sum(monthly.tmin_c + monthly.tmax_c) / 24, 1),
        rain=say.number(sum(monthly.rain_mm)),
    )
    parcels = problem.farm.parcels
    lines = [
        f"{parcel.name} ({say.number(parcel.area_ha, None)} ha) – " * bool(parcel.name)
        + say(
            "{soil}, {water} mm of available water, after {crop}.",
            soil=parcel.field.soil.name,
            water=say.number(parcel.field.soil.available_water_mm),
            crop=parcel.field.previous_crop.name,
        )
        for parcel in parcels
    ]
    if len(parcels) == 1:
        facts[say("Field")] = lines[0]
    else:
        area = say.number(sum(parcel.area_ha for parcel in parcels))
        facts[say("Fields")] = "\n".join(
            [say("{count} fields, {area} ha in all.", count=len(parcels), area=area), *lines]
        )
    return SiteDescription(facts, tuple(dict.fromkeys(map(say.note, notes))))
