"""The study's keys on nitrogen."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from crop_model import Crop
from xitek.language import Note
from xitek.process import Floats
from xitek.wheat.calendar import season_day
from xitek.wheat.farm import Parcel
from xitek.wheat.keys import (
    Cap,
    Date,
    Delay,
    Euros,
    InField,
    InMeasurementError,
    InPrices,
    InRanges,
    InRegulation,
    InStages,
    Percent,
    Range,
    Usual,
)
from xitek.wheat.lever import Lever
from xitek.wheat.levers.nitrogen.law import Law
from xitek.wheat.levers.nitrogen.manuring import Manuring
from xitek.wheat.levers.nitrogen.products import Fertiliser, Spreading
from xitek.wheat.levers.nitrogen.programme import Programme, ProgrammeKey, built_in
from xitek.wheat.levers.nitrogen.soil_test import SoilTest

UNIT = "kg N/ha"
STEERED = "N"
ANTICIPATION_DAYS = 12  # about the time from erect leaf sheaths to épi 1 cm

Dose = Annotated[int, Field(ge=0, le=400)]
Supply = Annotated[float, Field(ge=0, le=100)]
OwnTerm = Annotated[float | None, Field(ge=0, le=150)]
Price = Annotated[float, Field(ge=0, le=50)]
USUAL_PRICE = Usual(0.4, 5, "€/kg N")
Listed = BeforeValidator(lambda one: [one] if isinstance(one, str | dict) else one)


class NitrogenKeys(Lever):
    yield_objective_q_ha: InField[Annotated[float | None, Usual(25, 130, "q/ha")]] = Field(
        default=None, gt=0, le=200, examples=[85]
    )
    """Y of the nitrogen balance. Without it: the simulated yield of a crop that is not short of
    nitrogen, as the mean of five years without the best and the worst."""
    aims_at_protein: InField[bool] = True
    """The balance takes the variety's need for 11.5 % protein (bq), and not that for yield (b)."""
    cau: InField[Annotated[float | None, Field(ge=0.5, le=1)]] = Field(default=None, examples=[0.8])
    """The balance's fertiliser efficiency, in place of the programme's. 1 is the additive form."""
    Mh: InField[Annotated[OwnTerm, Usual(10, 100, UNIT)]] = Field(default=None, examples=[40])
    """N that humus releases, in place of the soil's figure. It changes only the balance."""
    Rf: InField[Annotated[OwnTerm, Usual(5, 60, UNIT)]] = Field(default=None, examples=[30])
    """N left at harvest, in place of the soil's figure. It changes only the balance."""
    Mhp: InField[Annotated[float | None, Field(ge=0, le=100)]] = Field(default=None, examples=[50])
    """N that a ploughed grassland releases: 4 to 70 for the first crop, by its age and use."""
    absorbed_n_kg_ha: InField[Supply] = 20
    """Pi of the balance: N in the crop at the end of winter, 10 and 5 more for each tiller."""
    manure: InField[Annotated[tuple[Spreading, ...], Listed]] = Field(default=(), max_length=5)
    """Such as [{product = "slurry", t_ha = 30, date = "01/03"}], or manure, compost, cattle-slurry,
    pig-manure, poultry-manure, droppings, digestate, vinasse, sludge, cattle-compost or other.
    Add n_kg_t, ammonium_kg_t and keq for your own analysis."""
    cover_crop_n_kg_ha: InField[Supply] = 0
    """MrCi: N that a cover crop gives back. It is simulated, but programmes do not deduct it."""
    irrigation_nitrate_mg_l: InField[Annotated[float, Field(ge=0, le=300)]] = 0
    """Nitrate in irrigation water."""
    planned_irrigation_mm: InField[Annotated[float, Field(ge=0, le=400)]] = 60
    """The water whose nitrate the balance counts as Nirr, usually only above 120 mm."""
    nitrogen: InStages[tuple[Literal["N1", "N2", "N3", "N4", "N"], ...]] = ("N1", "N2", "N3")
    """N1 opens when spreading becomes legal, N2 at épi 1 cm, N3 at flag leaf, N4 at heading.
    ["N"] is instead one stage that is visited again and again, up to heading."""
    nitrogen_visit_days: InStages[Annotated[int, Field(ge=5, le=30)]] = 14
    """Days between two visits of the stage N."""
    fertiliser: InRanges[Annotated[tuple[Fertiliser, ...], Listed]] = Field(
        default=("ammonitrate",), min_length=1
    )
    """ammonitrate, uree or solution. With several, each dose decides its form, as engrais_N1."""
    date_N1: InRanges[Range[Date]] = (season_day("01/02"), season_day("15/03"))
    """Day of the first dose."""
    qt_N1: InRanges[Range[Dose]] = (0, 80)
    """kg N/ha."""
    date_N2: InRanges[Range[Annotated[int, Field(ge=-ANTICIPATION_DAYS, le=60)]]] = (0, 25)
    """Days after J_1cm. From a negative number, N2 opens about 12 days before épi 1 cm, and
    J_1cm is the day on which that stage is expected."""
    qt_N2: InRanges[Range[Dose]] = (0, 120)
    """kg N/ha."""
    date_N3: InRanges[Range[Delay]] = (0, 0)
    """Days after J_derniere_feuille. Unless it is [0, 0], the third dose has a date."""
    qt_N3: InRanges[Range[Dose]] = (0, 80)
    """kg N/ha. Its top also holds for the stage N, from the flag leaf on."""
    qt_N4: InRanges[Range[Dose]] = (0, 60)
    """kg N/ha."""
    qt_N: InRanges[Range[Dose]] = (0, 120)
    """kg N/ha, at each visit of the stage N."""
    dose_step_kg_ha: InRanges[Annotated[int, Field(ge=1, le=50)]] = 10
    """Doses are rounded to this step."""
    smallest_dose_kg_ha: InRanges[Supply] = 30
    """No search proposes a smaller dose, and none is spread if the regulation leaves less."""
    programme: InRegulation[ProgrammeKey] = "strict"
    """strict, national, nouvelle-aquitaine, auvergne-rhone-alpes, centre-val-de-loire,
    hauts-de-france, occitanie, simple-caps, none, or a file from `xitek programme`. The keys below
    replace its own clauses; the examples are strict's."""
    former_clauses: InRegulation[bool] = False
    """The balance and clauses of XITEK 0.2.0, which a study of its day keeps."""
    spreading_from: InRegulation[Date | None] = Field(default=None, examples=["01/02"])
    """No fertiliser before this day."""
    capped_by_balance: InRegulation[bool | None] = Field(default=None, examples=[True])
    """The season's total is held to that season's balance."""
    inn_allowance_kg_ha: InRegulation[Cap | None] = Field(default=None, le=200, examples=[40])
    """What may be given beyond the balance when INN reads low in a crop that was fed on time."""
    low_inn: InRegulation[float | None] = Field(default=None, ge=0, le=1.5, examples=[0.9])
    """A reading under this one is low."""
    max_dose_kg_ha: InRegulation[Annotated[Cap | None, Usual(30, 400, UNIT)]] = Field(
        default=None, examples=[100]
    )
    """Cap on one dose."""
    max_early_kg_ha: InRegulation[Cap | None] = Field(default=None, examples=[50])
    """Cap on all that is spread before épi 1 cm."""
    two_passes_from_kg_ha: InRegulation[Annotated[Cap | None, Usual(40, 400, UNIT)]] = Field(
        default=None, examples=[110]
    )
    """This total, or more, takes two passes."""
    three_passes_above_kg_ha: InRegulation[Annotated[Cap | None, Usual(40, 400, UNIT)]] = Field(
        default=None, examples=[160]
    )
    """A larger total takes three passes."""
    max_total_kg_ha: InRegulation[Annotated[Cap | None, Usual(40, 600, UNIT)]] = Field(
        default=None, examples=[float("inf")]
    )
    """Cap on the season's total: the dose that would pass it is cut."""
    days_between_doses: InRegulation[int | None] = Field(default=None, ge=0, le=30, examples=[7])
    """The second dose waits until this many days after the first."""
    soil_n_kg_ha: InMeasurementError[Annotated[Supply, Usual(1, 50, UNIT)]] = 10
    """On reliquat and N_sol."""
    plants_pct: InMeasurementError[Percent] = 10
    """On Nb_pieds."""
    biomass_pct: InMeasurementError[Percent] = 15
    """On BA_1cm."""
    inn: InMeasurementError[Annotated[float, Field(ge=0, le=1)]] = 0.05
    """On INN."""
    inn_bias: InMeasurementError[Annotated[float, Field(ge=-0.3, le=0.3)]] = 0
    """What your way of reading INN is known to add to every reading."""
    inn_bias_sd: InMeasurementError[Annotated[float, Field(ge=0, le=0.3)]] = 0.05
    """The doubt on that bias. Each variant of the model draws its own, and keeps it."""
    soil_water_mm: InMeasurementError[Annotated[float, Field(ge=0, le=100)]] = 10
    """On reserve_eau."""
    nitrogen_eur_kg: InPrices[Annotated[Price, USUAL_PRICE]] = 1.2
    """Ammonitrate, per kg of N."""
    urea_eur_kg: InPrices[Annotated[Price | None, USUAL_PRICE]] = Field(
        default=None, examples=[0.9]
    )
    """Per kg of N. Without it: 75 % of ammonitrate's price."""
    solution_eur_kg: InPrices[Annotated[Price | None, USUAL_PRICE]] = Field(
        default=None, examples=[0.97]
    )
    """Per kg of N. Without it: 81 % of ammonitrate's price."""
    pass_eur_ha: InPrices[Annotated[Euros, Usual(2, 50, "€/ha")]] = 10
    """One pass of the spreader."""
    manure_eur_t: InPrices[Annotated[Euros, Usual(0.5, 80, "€/t")]] = 3
    """An organic product, with its spreading."""

    @property
    def _programme(self) -> Programme:
        given = self.programme
        return built_in(given, self.former_clauses) if isinstance(given, str) else given

    @property
    def programme_name(self) -> str:
        return self._programme.name

    @property
    def own_clauses(self) -> dict[str, float]:
        """Those that the study gives in place of the programme's."""
        values = vars(self)
        return {key: values[key] for key in _CLAUSES if values[key] is not None}

    @property
    def law(self) -> Law:
        law, own = self._programme.law, self.own_clauses
        return law.model_copy(update=own) if own else law

    @property
    def is_additive(self) -> bool:
        """Whether the programme's own balance has no CAU."""
        return self._programme.law.cau == 1

    def sources(self) -> list[tuple[list[str], Note, Note]]:
        """The subjects that each source settles, how well it is known, and the source."""
        return self._programme.by_source(self.own_clauses)

    def opening_day(self, parcel: Parcel) -> int:
        """The day on which the parcel's balance opens: that of its soil test."""
        return SoilTest.of(parcel).opening_day or self.soil_test_day

    def spreadings(self, parcel: Parcel) -> list[Manuring]:
        manure = self.on(parcel).manure
        return [Manuring.of(each, self.law, self.opening_day(parcel)) for each in manure]

    def inn_bias_in(self, crop: Crop) -> Floats:
        """By how much INN reads too high in each season."""
        return self.inn_bias + self.inn_bias_sd * crop.by_season.normal("bias of INN")

    @property
    def dose_stages(self) -> list[str]:
        return sorted(set(self.nitrogen))

    @property
    def soil_test_day(self) -> int:
        """When spreading opens."""
        return max(self.law.spreading_from, self.date_N1[0])

    def dose_range(self, stage: str) -> tuple[int, float]:
        """Within what the regulation allows in any season."""
        law, (low, high) = self.law, getattr(self, f"qt_{stage}")
        caps = [high, law.max_dose_kg_ha, law.max_total_kg_ha]
        if stage == "N1":
            caps.append(law.max_early_kg_ha)
        if stage != STEERED:
            caps.append(law.most_in(self.dose_stages.index(stage) + 1))
        return low, min(caps) // self.dose_step_kg_ha * self.dose_step_kg_ha


_CLAUSES = [key for key in Law.model_fields if key in NitrogenKeys.model_fields]
