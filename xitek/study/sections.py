"""The tables of a study file."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import Field, create_model

from weather import MAX_SCENARIOS
from xitek.farm.learned import LearnedField
from xitek.farm.varieties import MOST_VARIETIES
from xitek.learning.settings import DEFAULT_LEARNERS, MAX_EFFORT, MAX_EPISODES
from xitek.wheat.keys import Section, named
from xitek.wheat.levers import LEVERS

MAX_EXPLORE_SEASONS = 200_000

Name = Annotated[str, Field(min_length=1)]
Described = str | dict[str, Any]
# A built-in name, a file's name, or what that file would hold.
FileOrTable = Annotated[Described, Field(min_length=1)]


Keyed = TypeVar("Keyed", bound=Section)

MEASUREMENTS = tuple(name for lever in LEVERS for name in lever.measurements)


class Keys(Section):
    """A table to which levers add their keys."""

    if TYPE_CHECKING:

        def __getattr__(self, key: str) -> Any: ...


def _with_keys_of_levers(table: str) -> Callable[[type[Keyed]], type[Keyed]]:
    def extended(base: type[Keyed]) -> type[Keyed]:
        keys: dict[str, Any] = {}
        for lever in LEVERS:
            for key in (key for key, home in lever.tables().items() if home == table):
                if key in keys or key in base.model_fields:
                    raise TypeError(f"{table}.{key} is declared twice")
                keys[key] = lever.model_fields[key].annotation, lever.model_fields[key]
        return create_model(
            base.__name__,
            __base__=base,
            __doc__=base.__doc__,
            __module__=__name__,
            **keys,
        )

    return extended


class WeatherSection(Section):
    """Where seasons come from. Paths are relative to this file."""

    climate: FileOrTable | None = Field(default=None, examples=["chartres"])
    """A name from `xitek weather list`, or a fitted file. Without it the climate is fitted
    on `files`, and without them it is chartres."""
    files: tuple[Name, ...] = ()
    """Daily weather, whose real years are replayed too, or one sheet of normals."""
    latitude: float | None = Field(default=None, ge=-66, le=66, examples=[48.5])
    """Degrees north, if the files do not give it."""
    station: Name | None = Field(default=None, examples=["ORLY"])
    """Number or name, if the files hold several."""
    columns: tuple[Name, ...] = Field(default=(), max_length=100)
    """What columns unknown to XITEK hold, each as "strahl=radiation (J/cm2)"."""
    scenarios: tuple[FileOrTable, ...] = Field(default=(), max_length=MAX_SCENARIOS)
    """Learn one strategy across these: "current", "tracc-2050", an ensemble such as
    "tracc-2050-models", files of monthly changes, or a folder of them."""


@_with_keys_of_levers("field")
class FieldSection(Keys):
    """A soil, previous crop or variety is a built-in name, or a table of your own figures
    such as {based_on = "limon-profond", name = "my field", ...}."""

    soil: Described = "limon-profond"
    """Such as limon-profond, limon-argileux, argilo-calcaire-superficiel, craie or sable."""
    previous_crop: Described = "colza"
    """Such as colza, pois, betterave, ble or mais-grain."""
    varieties: tuple[Described, ...] = Field(
        default=("Apache", "Rubisko", "LG Absalon", "Chevignon", "KWS Extase"),
        min_length=1,
        max_length=20,
    )
    """Those among which strategies choose. One that is not listed is a typical crop, with b = 3."""
    variety_table: tuple[dict[str, Any], ...] | None = Field(
        default=None, max_length=MOST_VARIETIES, examples=["varieties.csv"]
    )
    """A table with a row for each variety to add or correct, and columns such as b and bq."""
    disease_control: float = Field(default=0.8, ge=0, le=1)
    """Share of foliar disease that the protection programme controls."""
    weed_pressure: float = Field(default=1, ge=0, le=20)
    """Grass weeds, relative to an ordinary field."""
    fields: Name | tuple[dict[str, Any], ...] | None = Field(default=None, examples=["fields.csv"])
    """A table with a row for each field, a farm file or a list of rows, to write one sheet for all.
    What a row leaves empty takes its value from this section."""
    columns: tuple[Name, ...] = Field(default=(), max_length=100)
    """What columns of that table hold, if XITEK does not know them, each as "Terre=soil"."""
    learned: tuple[LearnedField, ...] | None = Field(default=None, max_length=20_000)
    """What `xitek farm review` learned of those fields. XITEK copies it from their farm file."""
    parameters: FileOrTable | None = Field(default=None, examples=["calibrated.toml"])
    """A file from `xitek trials calibrate`, in place of the shipped model parameters."""


@_with_keys_of_levers("stages")
class Stages(Keys):
    """The season's decisions. Sowing and harvest are always stages."""

    observations: tuple[Annotated[str, named(MEASUREMENTS)], ...] = MEASUREMENTS
    """Which of these are measured. The dates that open stages are always known."""

    @property
    def unmeasured(self) -> frozenset[str]:
        return frozenset(MEASUREMENTS) - set(self.observations)


@_with_keys_of_levers("ranges")
class Ranges(Keys):
    """Each is [lowest, highest]; equal ends fix a decision. They bind every strategy alike."""


@_with_keys_of_levers("regulation")
class Regulation(Keys):
    """`xitek programme` gives the source of each clause. Write inf for no cap."""


@_with_keys_of_levers("measurement_error")
class MeasurementNoise(Keys):
    """Standard deviations of what is observed around the truth."""


@_with_keys_of_levers("prices")
class Prices(Keys):
    """The margin is the grain sold, less its drying and what was spent on the crop."""


class Search(Section):
    """How strategies are searched and scored."""

    learners: tuple[str, ...] = Field(default=DEFAULT_LEARNERS, min_length=1)
    """Rules come from the one that does best on validation seasons."""
    effort: float = Field(default=1, ge=0.01, le=MAX_EFFORT)
    """Multiplies the budget of every search."""
    episodes: int | None = Field(default=None, ge=1, le=MAX_EPISODES, examples=[500_000])
    """Each learner's budget, in place of its default."""
    max_rules: int = Field(default=5, ge=1, le=20)
    """At most this many rules a stage."""
    style: Literal["intervals", "formulas"] = "intervals"
    """With "intervals", an amount is a constant, or the balance less what was given or is held
    back. With "formulas", it may be any linear formula."""
    uses_rare_readings: bool = False
    """Whether learned rules may use Nb_pieds, N_sol, BA_1cm and reserve_eau, which few advisers
    have at hand. They do anyway if you give them a price, or your own stages.observations."""
    test_seasons: int = Field(default=20_000, ge=2, le=MAX_EXPLORE_SEASONS)
    """Seasons behind the reported figures. Nothing is chosen on them."""
    settings: dict[str, dict[str, Any]] = Field(default={})
    """A learner's own settings, under its name."""
