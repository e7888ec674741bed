"""Read trials from a folder of tables or from one workbook."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from rules.names import nearest
from weather.tables import find_tables, is_workbook
from xitek.errors import InputError
from xitek.trials.data import TRIAL_DAYS, Trials, days_after
from xitek.trials.plot_weather import attach_weather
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
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".gz")

PLOT_TEXTS = ("trial", "source", "site", "weather", "variety", "previous_crop", "group", "notes")
PLOT_NUMBERS = {
    "latitude": (25, 66),
    "seeds_per_m2": (20, 1500),
    "plants_per_m2": (5, 1500),
    "soil_depth_cm": (20, 250),
    "available_water_mm": (15, 450),
    "field_capacity_mm": (20, 1300),
    "clay_pct": (1, 90),
    "organic_n_pct": (0.01, 0.6),
    "mineral_n_kg_ha": (0, 600),
    "wheat_number": (1, 300),
}
PLOT_COLUMNS = ("plot", "sowing_date", "start_date", "fungicide", *PLOT_TEXTS, *PLOT_NUMBERS)
APPLICATION_COLUMNS = ("plot", "date", "input", "amount")
OBSERVATION_COLUMNS = ("plot", "date", "variable", "value")
OBSERVATION_SHEET_COLUMNS = (*OBSERVATION_COLUMNS, "moisture_pct")
MARKET_MOISTURE_PCT = 15.0
MIN_BEST_YIELD_Q_HA = 14.0
YES = ("yes", "y", "true", "1", "oui", "o", "vrai")
NO = ("no", "n", "false", "0", "non", "faux", "none", "aucun")


def read_trials(path: str | Path, columns: Sequence[str] | None = None) -> Trials:
    """Read a folder (plots, applications, observations, weather/) or a workbook of such sheets.

    `columns` says what the weather's unknown columns hold, each as "strahl=radiation (J/cm2)".
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. The template of trials is a folder to copy.")
    if path.is_file() and not is_workbook(path):
        raise InputError(f"{path} is not a workbook. Name the folder that holds the tables.")
    required = ("plot", "weather", "sowing_date")
    plot_sheet = _find(path, "plots", PLOT_COLUMNS, required, {"sowing_date", "weather"})
    spread = _find(
        path, "applications", APPLICATION_COLUMNS, APPLICATION_COLUMNS, {"input", "amount"}
    )
    measured = _find(
        path, "observations", OBSERVATION_SHEET_COLUMNS, OBSERVATION_COLUMNS, {"variable", "value"}
    )
    if plot_sheet is None:
        raise InputError(
            f"{path} has no table of plots, with the columns {', '.join(required)}. Name the "
            "folder that holds plots.csv, or a workbook with that sheet."
        )
    if spread is None:
        raise InputError(
            f"{path} has no table of applications, with the columns "
            f"{', '.join(APPLICATION_COLUMNS)}. If nothing was spread, give the header alone."
        )
    measured = measured or Sheet("", pd.DataFrame(columns=OBSERVATION_SHEET_COLUMNS, dtype=object))

    plots = _plots(plot_sheet)
    observations = _observations(measured, plots)
    applications = _applications(spread, plots, observations)
    sprayed = applications["plot"][applications["input"] == "fungicide"]
    plots["has_usual_fungicides"] = plots["protected"] & ~plots.index.isin(sprayed)
    plots, weather, notes = attach_weather(plots, path, columns or ())
    applications, observations = (
        rows[rows["plot"].isin(plots.index)] for rows in (applications, observations)
    )
    notes += _repeated_rows(applications)
    for sheet in (plot_sheet, spread, measured):
        if sheet.ignored:
            notes.append(f"{sheet.source}: columns not used: {', '.join(sheet.ignored)}.")
    return Trials(plots, applications, observations, weather, tuple(notes))


def _find(
    path: Path, name: str, columns: Collection[str], required: Collection[str], telling: set[str]
) -> Sheet | None:
    """The table of that name in a folder, or the sheet whose header has its telling columns."""

    def is_header(cells: list[str]) -> bool:
        titles = set(map(key, cells))
        return len(titles & {"plot", *telling}) >= 2

    files = [path]
    if path.is_dir():
        files = [
            file
            for file in sorted(path.iterdir())
            if file.name.partition(".")[0].lower() == name and file.suffix.lower() in SUFFIXES
        ]
    tables = [table for file in files for table in find_tables(file, is_header)]
    if len(tables) > 1:
        raise InputError(f"{tables[0].source} and {tables[1].source} both hold {name}. Keep one.")
    if not tables and files and path.is_dir():
        raise InputError(f"{files[0]}: no header was found. It needs {', '.join(required)}.")
    return Sheet.of(tables[0], columns, required) if tables else None


def _plots(sheet: Sheet) -> pd.DataFrame:
    if not 0 < len(sheet.cells) <= MAX_PLOTS:
        raise InputError(f"{sheet.source} has {len(sheet.cells)} plots; give 1 to {MAX_PLOTS:,}.")
    plots = pd.DataFrame({name: sheet.text(name) for name in ("plot", *PLOT_TEXTS)})
    for name, (low, high) in PLOT_NUMBERS.items():
        plots[name] = sheet.numbers_within(name, low, high)
    plots["sowing_date"] = sowing = sheet.dates("sowing_date", _is_in_sowing_season)
    start = sheet.dates(
        "start_date", lambda dates: days_after(dates, sowing).abs() < USUAL_TEST_DAYS
    )
    plots["start_date"], plots["is_test_dated"] = start.fillna(sowing), start.notna()
    plots["place"] = sheet.places()
    fungicide = sheet.text("fungicide").map(key)
    sheet.refuse(~fungicide.isin(["", *YES, *NO]), "fungicide", "should be yes, no or empty.")
    plots["protected"] = ~fungicide.isin(NO)

    sheet.refuse(plots["plot"] == "", "plot", "should name the plot.")
    sheet.refuse(
        plots["plot"].duplicated(), "plot", "is already used. Give each plot its own name."
    )
    sheet.refuse(plots["weather"] == "", "weather", "should name the plot's weather file.")
    sheet.refuse(sowing.isna(), "sowing_date", "should give the day of sowing.")
    sheet.refuse(
        ~_is_in_sowing_season(sowing),
        "sowing_date",
        "is not between September and April, when winter wheat is sown. Are day and month swapped?",
    )
    sheet.refuse(
        (plots["start_date"] - sowing).dt.days.abs() > 240,
        "start_date",
        "is over eight months from sowing. Check its year.",
    )
    sheet.refuse(
        plots["available_water_mm"] > 3.5 * plots["soil_depth_cm"],
        "available_water_mm",
        "is more than a soil of that depth can hold. Check both units.",
    )
    sheet.refuse(
        plots["field_capacity_mm"] <= plots["available_water_mm"],
        "field_capacity_mm",
        "should exceed available_water_mm: it is all the water held, over the whole depth.",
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


def _dated_rows(sheet: Sheet, plots: pd.DataFrame) -> pd.DataFrame:
    """Plot, date, day and place of each row, with the plot known and the date in its season."""
    names = sheet.text("plot")
    folded = plots.index.str.casefold()
    spelling = dict(zip(folded, plots.index, strict=True)) if folded.is_unique else {}
    names = names.map(lambda name: spelling.get(name.casefold(), name))
    unknown = ~names.isin(plots.index)
    if unknown.any():
        meant = nearest(names[unknown].iloc[0], plots.index)
        remedy = f"The nearest is '{meant}'." if meant else "Add the plot, or remove this row."
        sheet.refuse(unknown, "plot", f"is not in the table of plots. {remedy}")
    zero = plots["day_zero"].loc[names].set_axis(names.index)
    dates = sheet.dates("date", lambda dates: days_after(dates, zero).between(0, TRIAL_DAYS - 1))
    day = days_after(dates, zero)
    sheet.refuse(day < 0, "date", "is before the 1 September that opens this plot's season.")
    sheet.refuse(day >= TRIAL_DAYS, "date", "is after this plot's harvest. Check its year.")
    return pd.DataFrame({"plot": names, "date": dates, "day": day, "place": sheet.places()})


def _observations(sheet: Sheet, plots: pd.DataFrame) -> pd.DataFrame:
    rows = _dated_rows(sheet, plots)
    variable = sheet.choice("variable", [*VARIABLES, *MOIST_YIELDS])
    rows["value"] = value = sheet.numbers("value") * _dry_t_ha_per_unit(sheet, variable)
    rows["variable"] = variable = variable.mask(variable.isin(MOIST_YIELDS), YIELD)
    is_stage = variable.isin(STAGES)
    sheet.refuse(is_stage & value.notna(), "value", "is given for a stage, which has only a date.")
    for name, measure in MEASURES.items():
        low, high = measure.plausible
        verb = "gives a dry yield that is" if name == YIELD else "is"
        sheet.refuse(
            (variable == name) & ((value < low) | (value > high)),
            "value",
            f"{verb} not between {low:g} and {high:g} {measure.unit}: {measure.usual_mistake}",
        )
    sown = plots["sowing_date"].loc[rows["plot"]].set_axis(rows.index)
    sheet.refuse(
        (rows["date"] < sown) & (variable != "soil_mineral_n_kg_ha"),
        "date",
        "is before this plot was sown. Check its year.",
    )
    rows = rows[np.where(is_stage, rows["date"].notna(), value.notna())]

    # The last measurement of a plot's grain is that of the harvest, whatever its date.
    day = rows["day"].fillna(np.inf)
    is_last = day == day.groupby([rows["plot"], rows["variable"]]).transform("max")
    of_grain = rows["variable"].isin(GRAIN_VARIABLES)
    return rows.assign(at_harvest=rows["day"].isna() | (of_grain & is_last))


def _dry_t_ha_per_unit(sheet: Sheet, variable: "pd.Series[str]") -> "pd.Series[float]":
    """What turns a yield as weighed into a dry one, and 1 for every other row."""
    is_moist, value = variable.isin(MOIST_YIELDS), sheet.numbers("value")
    moisture_pct = sheet.numbers_within("moisture_pct", 0, 40)
    sheet.refuse(moisture_pct.between(0, 1, "neither"), "moisture_pct", "should be in %, as in 15.")
    sheet.refuse(
        (variable == YIELD) & (moisture_pct > 0),
        "moisture_pct",
        "is given for a dry yield. If the grain was weighed moist, call it yield_t_ha.",
    )
    in_quintals = variable == "yield_q_ha"
    sheet.refuse(
        in_quintals & (value[in_quintals].max() < MIN_BEST_YIELD_Q_HA),
        "value",
        "is very low for q/ha, as are all the others. If they are in t/ha, call them yield_t_ha.",
    )
    dry_share = 1 - moisture_pct.fillna(MARKET_MOISTURE_PCT) / 100
    return (variable.map(MOIST_YIELDS).astype(float) * dry_share).where(is_moist, 1.0)


def _repeated_rows(applications: pd.DataFrame) -> Iterator[str]:
    repeated = applications[applications.duplicated(list(APPLICATION_COLUMNS))]
    for _, row in repeated.head(1).iterrows():
        others = f" So do {len(repeated) - 1} later rows." if len(repeated) > 1 else ""
        yield (
            f"{row['place']} repeats an earlier row.{others} Was {row['input']} really applied "
            f"twice to {row['plot']} on {row['date']:%Y-%m-%d}? Both rows are counted: delete the "
            "copy if it is one."
        )


def _applications(sheet: Sheet, plots: pd.DataFrame, observations: pd.DataFrame) -> pd.DataFrame:
    rows = _dated_rows(sheet, plots)
    rows["input"] = sheet.choice("input", INPUTS)
    rows["amount"] = amount = sheet.numbers("amount")
    sheet.refuse(amount.isna(), "amount", "should give the amount. Remove the row if it is none.")
    sheet.refuse(rows["date"].isna() & (amount > 0), "date", "should give the day of spreading.")
    for name, (kind, most) in INPUTS.items():
        outside = (rows["input"] == name) & ~amount.between(0, most)
        sheet.refuse(outside, "amount", f"is not between 0 and {most} {kind.unit}. Check its unit.")
    sheet.refuse(
        (rows["input"] == "fungicide") & (amount > 0) & ~rows["plot"].map(plots["protected"]),
        "input",
        "is for a plot whose column 'fungicide' says no. Correct one of the two.",
    )
    harvests = observations[observations["at_harvest"] & (observations["variable"] == YIELD)]
    harvest_day = rows["plot"].map(harvests.groupby("plot")["day"].max()).astype(float)
    sheet.refuse(rows["day"] > harvest_day, "date", "is after this plot's harvest. Correct it.")
    sheet.refuse(
        rows.groupby("plot").cumcount() >= MAX_APPLICATIONS_PER_PLOT,
        "plot",
        f"has over {MAX_APPLICATIONS_PER_PLOT} applications. Merge those of the same week.",
    )
    return rows[amount > 0]
