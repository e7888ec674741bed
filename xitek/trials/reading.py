"""Read trials from a folder of tables or from one workbook."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from crop_model.inputs import ORGANIC_FERTILISERS
from rules.names import nearest
from weather.tables import find_tables, is_workbook, read_text
from xitek.errors import InputError
from xitek.farm.cells import NO, YES
from xitek.farm.columns import IGNORE, Schema, places_of
from xitek.language import Note
from xitek.trials.data import TRIAL_DAYS, Trials, days_after
from xitek.trials.plot_weather import attach_weather
from xitek.trials.schema import (
    APPLICATIONS,
    INPUTS_IN_FRENCH,
    OBSERVATIONS,
    PLOT_NUMBERS,
    PLOT_TEXTS,
    PLOTS,
)
from xitek.trials.sheets import Dates, Sheet, key
from xitek.trials.treatments import wheat_numbers
from xitek.trials.variables import (
    GRAIN_VARIABLES,
    INPUTS,
    MEASURES,
    MOIST_YIELDS,
    STAGES,
    VARIABLES,
    YIELD,
)

MAX_PLOTS = 10_000
MAX_APPLICATIONS_PER_PLOT = 200
LAST_SOWING_MONTH = 4
USUAL_TEST_DAYS = 140  # a soil is tested between the last harvest and the end of winter
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".gz", ".json", ".xml", ".dbf")

PLOT_COLUMNS = ("plot", "weather", "sowing_date")
APPLICATION_COLUMNS = ("plot", "date", "input", "amount")
OBSERVATION_COLUMNS = ("plot", "date", "variable", "value")
STUBBLE_DAYS = 62  # from 1 July, a spreading is for the crop that follows
MARKET_MOISTURE_PCT = 15.0
MIN_BEST_YIELD_Q_HA = 14.0
_UNITS = {name: each.unit.replace("kg/", "kg N/") for name, each in VARIABLES.items()} | {
    "yield_q_ha": "q/ha",
    "yield_t_ha": "t/ha",
}


def read_trials(path: str | Path, columns: Sequence[str] | None = None) -> Trials:
    """Read a folder (plots, applications, observations, weather/) or a workbook of such sheets.

    `columns` says what unknown columns hold, of the weather ("strahl=radiation (J/cm2)") or of
    the tables ("Ton=clay_pct").
    """
    path, told = Path(path), list(columns or ())
    if not path.exists():
        raise InputError(
            "{path} does not exist. The template of trials is a folder to copy.", path=path
        )
    if path.is_file() and not is_workbook(path):
        read_text(path)  # which names a format that holds no table
        raise InputError(
            "{path} is not a workbook. Name the folder that holds the tables.", path=path
        )
    plot_sheet = _find(path, "plots", PLOTS, PLOT_COLUMNS, told)
    spread = _find(path, "applications", APPLICATIONS, APPLICATION_COLUMNS, told)
    measured = _find(path, "observations", OBSERVATIONS, OBSERVATION_COLUMNS, told)
    if plot_sheet is None:
        raise InputError(
            "{path} has no table of plots, with the columns {columns}. Name the folder that "
            "holds plots.csv, or a workbook with that sheet."
        ).format(path=path, columns=PLOT_COLUMNS)
    if spread is None:
        raise InputError(
            "{path} has no table of applications, with the columns {columns}. If nothing was "
            "spread, give the header alone."
        ).format(path=path, columns=APPLICATION_COLUMNS)
    nothing = pd.DataFrame(columns=[*OBSERVATIONS.columns], dtype=object)
    measured = measured or Sheet("", nothing, OBSERVATIONS, {})
    sheets = plot_sheet, spread, measured
    of_weather = [entry for entry in told if all(entry not in sheet.told for sheet in sheets)]

    plots = _plots(plot_sheet)
    observations = _observations(measured, plots)
    applications = _applications(spread, plots, observations)
    sprayed = applications["plot"][applications["input"] == "fungicide"]
    plots["has_usual_fungicides"] = plots["protected"] & ~plots.index.isin(sprayed)
    plots, weather, notes = attach_weather(plots, path, of_weather)
    applications, observations = (
        rows[rows["plot"].isin(plots.index)] for rows in (applications, observations)
    )
    notes += _repeated_rows(applications)
    if (applications["date"] < applications["plot"].map(plots["day_zero"])).any():
        notes.append(Note("What was spread in July or August is simulated on 1 September."))
    notes += [note for sheet in sheets for note in sheet.notes]
    return Trials(plots, applications, observations, weather, tuple(notes))


def _find(
    path: Path, name: str, schema: Schema, required: Sequence[str], told: Sequence[str]
) -> Sheet | None:
    """The table of that name in a folder, or the sheet whose header has its telling columns."""

    def own(cells: Sequence[str]) -> list[str]:
        """The entries of `told` that speak of these headers. A weather file has a date too."""
        names = {*schema.columns, *IGNORE} - {"date"}
        return [
            entry
            for entry, (header, _, holds) in ((e, e.rpartition("=")) for e in told)
            if holds.partition("(")[0].strip() in names
            and not header.isdecimal()
            and places_of(header, cells)
        ]

    def is_header(cells: list[str]) -> bool:
        headings = schema.headings(cells, own(cells))
        return len({h.column.name for h in headings if h.column} & set(required) - {"date"}) >= 2

    files = [path]
    if path.is_dir():
        files = [
            file
            for file in sorted(path.iterdir())
            if file.name.partition(".")[0].lower() == name and file.suffix.lower() in SUFFIXES
        ]
    tables = [table for file in files for table in find_tables(file, is_header)]
    if len(tables) > 1:
        sources = {"one": tables[0].source, "other": tables[1].source}
        raise InputError("{one} and {other} both hold {name}. Keep one.", name=name, **sources)
    if not tables and files and path.is_dir():
        raise InputError(
            "{file}: no header was found. It needs {columns}.", file=files[0], columns=required
        )
    return Sheet.of(tables[0], schema, required, own(tables[0].header)) if tables else None


def _plots(sheet: Sheet) -> pd.DataFrame:
    if not 0 < len(sheet.cells) <= MAX_PLOTS:
        raise InputError("{source} has {count} plots; give 1 to {most:,}.").format(
            source=sheet.source, count=len(sheet.cells), most=MAX_PLOTS
        )
    plots = pd.DataFrame({column.name: sheet.text(column.name) for column in PLOT_TEXTS})
    for column in PLOT_NUMBERS:
        plots[column.name] = sheet.numbers(column.name)
    plots["sowing_date"] = sowing = sheet.dates("sowing_date", _is_in_sowing_season)
    start = sheet.dates(
        "start_date", lambda dates: days_after(dates, sowing).abs() < USUAL_TEST_DAYS
    )
    plots["start_date"], plots["is_test_dated"] = start.fillna(sowing), start.notna()
    plots["place"] = sheet.places()
    fungicide = sheet.text("fungicide").map(key)
    sheet.refuse(~fungicide.isin(["", *YES, *NO]), "fungicide", Note("should be yes, no or empty."))
    plots["protected"] = ~fungicide.isin(NO)

    sheet.refuse(plots["plot"] == "", "plot", Note("should name the plot."))
    sheet.refuse(
        plots["plot"].duplicated(), "plot", Note("is already used. Give each plot its own name.")
    )
    sheet.refuse(plots["weather"] == "", "weather", Note("should name the plot's weather file."))
    sheet.refuse(sowing.isna(), "sowing_date", Note("should give the day of sowing."))
    sheet.refuse(
        ~_is_in_sowing_season(sowing),
        "sowing_date",
        Note(
            "is not between September and April, when winter wheat is sown. "
            "Are day and month swapped?"
        ),
    )
    sheet.refuse(
        (plots["start_date"] - sowing).dt.days.abs() > 240,
        "start_date",
        Note("is over eight months from sowing. Check its year."),
    )
    sheet.refuse(
        plots["available_water_mm"] > 3.5 * plots["soil_depth_cm"],
        "available_water_mm",
        Note("is more than a soil of that depth can hold. Check both units."),
    )
    sheet.refuse(
        plots["field_capacity_mm"] <= plots["available_water_mm"],
        "field_capacity_mm",
        Note("should exceed available_water_mm: it is all the water held, over the whole depth."),
    )

    harvest_year = sowing.dt.year + (sowing.dt.month > LAST_SOWING_MONTH)
    plots["harvest_year"] = harvest_year
    plots["day_zero"] = pd.to_datetime((harvest_year - 1).astype(str) + "-09-01")
    plots["weather"] = _one_spelling(plots["weather"])
    plots["source"] = plots["source"].replace("", "trials")
    plots["site"] = plots["site"].mask(plots["site"] == "", plots["weather"])
    site_season = plots["site"] + " " + harvest_year.astype(str)
    plots["trial"] = plots["trial"].mask(plots["trial"] == "", site_season)
    for name in ("trial", "source", "site", "variety", "group"):
        plots[name] = _one_spelling(plots[name])
    plots["wheat_number"] = wheat_numbers(plots)
    is_unnamed_wheat = (plots["wheat_number"] > 1) & (plots["previous_crop"] == "")
    plots["previous_crop"] = plots["previous_crop"].mask(is_unnamed_wheat, "wheat")
    return plots.set_index("plot")


def _is_in_sowing_season(dates: Dates) -> "pd.Series[bool]":
    return ~dates.dt.month.between(LAST_SOWING_MONTH + 1, 8)


def _one_spelling(names: "pd.Series[str]") -> "pd.Series[str]":
    return names.groupby(names.str.casefold()).transform("first")


def _dated_rows(
    sheet: Sheet, plots: pd.DataFrame, first_day: "pd.Series[int] | int" = 0
) -> pd.DataFrame:
    """Plot, date, day and place of each row, with the plot known and the date in its season."""
    names = sheet.text("plot")
    folded = plots.index.str.casefold()
    spelling = dict(zip(folded, plots.index, strict=True)) if folded.is_unique else {}
    names = names.map(lambda name: spelling.get(name.casefold(), name))
    unknown = ~names.isin(plots.index)
    if unknown.any():
        meant = nearest(names[unknown].iloc[0], plots.index)
        cause = Note("is not in the table of plots. Add the plot, or remove this row.")
        if meant:
            cause = Note("is not in the table of plots. The nearest is '{meant}'.", meant=meant)
        sheet.refuse(unknown, "plot", cause)
    zero = plots["day_zero"].loc[names].set_axis(names.index)
    dates = sheet.dates(
        "date", lambda dates: days_after(dates, zero).between(first_day, TRIAL_DAYS - 1)
    )
    day = days_after(dates, zero)
    sheet.refuse(
        day < first_day,
        "date",
        Note(
            "is before the 1 September that opens this plot's season. "
            "Only manure, slurry and compost may come earlier, from 1 July."
        ),
    )
    day = day.clip(lower=0)
    sheet.refuse(day >= TRIAL_DAYS, "date", Note("is after this plot's harvest. Check its year."))
    return pd.DataFrame({"plot": names, "date": dates, "day": day, "place": sheet.places()})


def _observations(sheet: Sheet, plots: pd.DataFrame) -> pd.DataFrame:
    rows = _dated_rows(sheet, plots)
    variable = sheet.choice("variable", [*VARIABLES, *MOIST_YIELDS])
    value = sheet.amounts("value", variable.map(_UNITS))
    rows["value"] = value = value * _dry_t_ha_per_unit(sheet, variable, value)
    rows["variable"] = variable = variable.mask(variable.isin(MOIST_YIELDS), YIELD)
    is_stage = variable.isin(STAGES)
    sheet.refuse(
        is_stage & value.notna(), "value", Note("is given for a stage, which has only a date.")
    )
    for name, measure in MEASURES.items():
        low, high = measure.plausible
        cause = Note(
            "gives a dry yield that is not between {low:g} and {high:g} {unit}: {hint}"
            if name == YIELD
            else "is not between {low:g} and {high:g} {unit}: {hint}"
        )
        sheet.refuse(
            (variable == name) & ((value < low) | (value > high)),
            "value",
            Note(cause, low=low, high=high, unit=measure.unit, hint=measure.usual_mistake),
        )
    sown = plots["sowing_date"].loc[rows["plot"]].set_axis(rows.index)
    sheet.refuse(
        (rows["date"] < sown) & (variable != "soil_mineral_n_kg_ha"),
        "date",
        Note("is before this plot was sown. Check its year."),
    )
    rows = rows[np.where(is_stage, rows["date"].notna(), value.notna())]

    # The last measurement of a plot's grain is that of the harvest, whatever its date.
    day = rows["day"].fillna(np.inf)
    is_last = day == day.groupby([rows["plot"], rows["variable"]]).transform("max")
    of_grain = rows["variable"].isin(GRAIN_VARIABLES)
    return rows.assign(at_harvest=rows["day"].isna() | (of_grain & is_last))


def _dry_t_ha_per_unit(
    sheet: Sheet, variable: "pd.Series[str]", value: "pd.Series[float]"
) -> "pd.Series[float]":
    """What turns a yield as weighed into a dry one, and 1 for every other row."""
    is_moist = variable.isin(MOIST_YIELDS)
    moisture_pct = sheet.numbers("moisture_pct")
    sheet.refuse(
        moisture_pct.between(0, 1, "neither"), "moisture_pct", Note("should be in %, as in 15.")
    )
    sheet.refuse(
        (variable == YIELD) & (moisture_pct > 0),
        "moisture_pct",
        Note("is given for a dry yield. If the grain was weighed moist, call it yield_t_ha."),
    )
    in_quintals = variable == "yield_q_ha"
    sheet.refuse(
        in_quintals & (value[in_quintals].max() < MIN_BEST_YIELD_Q_HA),
        "value",
        Note(
            "is very low for q/ha, as are all the others. "
            "If they are in t/ha, call them yield_t_ha."
        ),
    )
    dry_share = 1 - moisture_pct.fillna(MARKET_MOISTURE_PCT) / 100
    return (variable.map(MOIST_YIELDS).astype(float) * dry_share).where(is_moist, 1.0)


def _repeated_rows(applications: pd.DataFrame) -> Iterator[str]:
    repeated = applications[applications.duplicated(list(APPLICATION_COLUMNS))]
    for _, row in repeated.head(1).iterrows():
        others = Note(" So do {count} later rows.", count=len(repeated) - 1)
        yield Note(
            "{place} repeats an earlier row.{others} Was {input} really applied twice to {plot} on "
            "{date:%Y-%m-%d}? Both rows are counted: delete the copy if it is one.",
            others=others if len(repeated) > 1 else "",
            **row[["place", "input", "plot", "date"]],
        )


def _applications(sheet: Sheet, plots: pd.DataFrame, observations: pd.DataFrame) -> pd.DataFrame:
    inputs = sheet.choice("input", INPUTS, INPUTS_IN_FRENCH)
    organic = [name for name, (kind, _) in INPUTS.items() if kind in ORGANIC_FERTILISERS]
    rows = _dated_rows(sheet, plots, inputs.isin(organic) * -STUBBLE_DAYS).assign(input=inputs)
    # Of a weight of manure, only tonnes are taken: kilograms are more likely its nitrogen.
    units = {name: kind.unit for name, (kind, _) in INPUTS.items()} | dict.fromkeys(
        organic, "m³/ha"
    )
    rows["amount"] = amount = sheet.amounts("amount", inputs.map(units))
    sheet.refuse(
        amount.isna(), "amount", Note("should give the amount. Remove the row if it is none.")
    )
    sheet.refuse(
        rows["date"].isna() & (amount > 0), "date", Note("should give the day of spreading.")
    )
    for name, (kind, most) in INPUTS.items():
        outside = (rows["input"] == name) & ~amount.between(0, most)
        cause = Note("is not between 0 and {most} {unit}. Check its unit.")
        sheet.refuse(outside, "amount", Note(cause, most=most, unit=kind.unit))
    sheet.refuse(
        (rows["input"] == "fungicide") & (amount > 0) & ~rows["plot"].map(plots["protected"]),
        "input",
        Note("is for a plot whose column 'fungicide' says no. Correct one of the two."),
    )
    harvests = observations[observations["at_harvest"] & (observations["variable"] == YIELD)]
    harvest_day = rows["plot"].map(harvests.groupby("plot")["day"].max()).astype(float)
    sheet.refuse(
        rows["day"] > harvest_day, "date", Note("is after this plot's harvest. Correct it.")
    )
    sheet.refuse(
        rows.groupby("plot").cumcount() >= MAX_APPLICATIONS_PER_PLOT,
        "plot",
        Note("has over {most} applications. Merge those of the same week.").format(
            most=MAX_APPLICATIONS_PER_PLOT
        ),
    )
    return rows[amount > 0]
