"""What the farmer may observe and decide, and within which bounds."""

import math
from typing import Annotated, Literal, get_args

from pydantic import Field

from xitek.wheat.calendar import season_day
from xitek.wheat.section import Date, Range, Section

NitrogenStage = Literal["N1", "N2", "N3"]
Measurement = Literal[
    "J_tallage",
    "Nb_pieds",
    "reliquat",
    "N_sol",
    "BA_1cm",
    "INN",
    "reserve_eau",
    "humidite",
    "verse",
]

Dose = Annotated[int, Field(ge=0, le=400)]
Delay = Annotated[int, Field(ge=0, le=60)]
Cap = Annotated[float, Field(ge=0, allow_inf_nan=True)]


class Stages(Section):
    """The season's decisions. Sowing (semis) and harvest (recolte) are always stages."""

    nitrogen: tuple[NitrogenStage, ...] = get_args(NitrogenStage)
    """N1 opens when spreading becomes legal, N2 at épi 1 cm, N3 at flag leaf."""
    sowing: Literal["date_semis", "date_libre"] = "date_semis"
    """"date_semis" decides the day; "date_libre" sows as soon as the field is free."""
    harvest: Literal["humidite_recolte", "date_recolte"] = "humidite_recolte"
    """Decide the harvest by grain moisture ("humidite_recolte") or by day ("date_recolte")."""
    observations: tuple[Measurement, ...] = get_args(Measurement)
    """What is measured. date_libre, J_1cm and J_maturite open stages, so are always known."""


class Ranges(Section):
    """Each is [lowest, highest]; equal ends fix a decision. They bind every strategy alike."""

    date_libre: Range[Date] = (season_day("20/09"), season_day("25/10"))
    """The first day the field could be sown falls anywhere in this range."""
    date_semis: Range[Date] = (season_day("20/09"), season_day("15/12"))
    """Planned sowing day; never before date_libre."""
    densite: Range[Annotated[int, Field(ge=20, le=1000)]] = (100, 450)
    """Seeds/m²."""
    date_N1: Range[Date] = (season_day("01/02"), season_day("15/03"))
    """Day of the first dose."""
    qt_N1: Range[Dose] = (0, 80)
    """kg N/ha."""
    date_N2: Range[Delay] = (0, 25)
    """Days after J_1cm."""
    qt_N2: Range[Dose] = (0, 120)
    """kg N/ha."""
    qt_N3: Range[Dose] = (0, 100)
    """kg N/ha."""
    humidite_recolte: Range[Annotated[float, Field(ge=12, le=30)]] = (14, 20)
    """Combine once the grain is this dry, in %."""
    date_recolte: Range[Delay] = (0, 30)
    """Days after J_maturite."""
    dose_step_kg_ha: int = Field(default=10, ge=1, le=50)
    """Doses are rounded to this step."""


class Regulation(Section):
    """Plausible figures, not a region's legal text. Write inf for no cap."""

    spreading_from: Date = season_day("01/02")
    """No fertiliser before this day."""
    max_dose_kg_ha: Cap = 120
    """Cap on one dose."""
    max_total_kg_ha: Cap = 260
    """Cap on the season's total: the dose that would pass it is cut."""


class MeasurementError(Section):
    """Standard deviations of what is observed around the truth."""

    soil_n_kg_ha: float = Field(default=10, ge=0, le=100)
    """On reliquat and N_sol."""
    plants_pct: float = Field(default=10, ge=0, le=100)
    """On Nb_pieds."""
    biomass_pct: float = Field(default=15, ge=0, le=100)
    """On BA_1cm."""
    inn: float = Field(default=0.05, ge=0, le=1)
    """On INN."""
    soil_water_mm: float = Field(default=10, ge=0, le=100)
    """On reserve_eau."""


def whole_steps(cap_kg_ha: float, step_kg_ha: int) -> float:
    """The largest dose in whole steps that a cap allows."""
    return cap_kg_ha if math.isinf(cap_kg_ha) else cap_kg_ha // step_kg_ha * step_kg_ha
