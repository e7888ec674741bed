"""A lever is one way of acting on the crop. All that XITEK knows of it stands in its class."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

import crop_model
from crop_model import Crop
from weather import Note
from xitek.known import Deferred
from xitek.language import Language
from xitek.process import Values
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.itinerary import Figure, Itinerary, Operation
from xitek.wheat.keys import Section, Table, Usual
from xitek.wheat.practice import Plan, Practice
from xitek.wheat.season import FieldBook, Season
from xitek.wheat.site import Site
from xitek.wheat.stages import Trait, WheatStage


@dataclass(frozen=True)
class Outcome:
    """A column of the season tables, on which a study may set a limit.

    Reports tabulate it with `decimals` unless that is None, and quote it if it is a `headline`.
    """

    name: str
    label: Note
    usual: Usual
    decimals: int | None = 0
    headline: bool = False
    trait: Trait | None = None


@dataclass(frozen=True)
class Reach:
    """The least and the most of an outcome that a strategy can decide, and the keys that say so."""

    least: float
    most: float
    keys: str


@dataclass(frozen=True)
class Term:
    """A line of the working that leads to a figure, with a value for each field of a book."""

    symbol: str
    label: Note
    value: Figure
    unit: str = ""


class Lever(Section):
    """Its attributes are its study keys, each annotated with the table that holds it."""

    outcomes: ClassVar[tuple[Outcome, ...]] = ()
    # Observations that a study may do without.
    measurements: ClassVar[tuple[str, ...]] = ()
    # Those of them that few advisers have at hand, and that learned rules do without by default.
    rare_measurements: ClassVar[tuple[str, ...]] = ()
    # Stages and decisions that a study may leave off, and the line that turns each on.
    switches: ClassVar[Mapping[str, str]] = {}
    # For a table of the study, the words in which a report gives the lever's keys.
    wording: ClassVar[Mapping[str, Note]] = {}

    @classmethod
    def tables(cls) -> dict[str, str]:
        """The table of each key."""
        return {
            key: next(mark.name for mark in field.metadata if isinstance(mark, Table))
            for key, field in cls.model_fields.items()
        }

    @classmethod
    def among(cls, levers: Sequence["Lever"]) -> Self:
        return next(lever for lever in levers if isinstance(lever, cls))

    def on(self, parcel: Parcel) -> Self:
        """With the keys that the parcel sets otherwise."""
        own = {key: value for key, value in parcel.keys if key in type(self).model_fields}
        return self.model_copy(update=own) if own else self

    @property
    def is_on(self) -> bool:
        """A lever that is off has no stage and is left out of reports. It still prices a plan."""
        return True

    def unregulated(self) -> Self:
        """Without the clauses whose cost a report gives."""
        return self

    # What it does to the field

    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        raise NotImplementedError

    def simulated_field(self, field: crop_model.Field) -> crop_model.Field:
        return field

    def prepared(self, crop: Crop) -> Crop:
        """The bare field as it must be when the lever is on."""
        return crop

    def standing_work(self, farm: Farm, field_index: NDArray[np.intp]) -> Iterable[Operation]:
        """What the study fixes, whatever the strategy."""
        return ()

    def usual_work(self, season: Season) -> Iterable[Operation]:
        """What is done in the ordinary years from which a yield objective is taken."""
        return ()

    def what_if(self, options: Mapping[str, Any]) -> Sequence[Operation]:
        """The operations that the options of `simulate` ask of this lever."""
        return ()

    def what_if_readings(self, planned: Season) -> Values:
        """The observations that `simulate` reports, without their error."""
        return {}

    # What comes of it

    def cost_eur_ha(self, work: Itinerary, farm: Farm) -> Figure:
        """Of the operations that are this lever's."""
        return 0.0

    def income_eur_ha(self, crop: Crop) -> Figure:
        return 0.0

    def figures(self, season: Season) -> Mapping[str, Figure | Deferred]:
        """Each of its `outcomes`. One that is long to work out may be deferred until it is read."""
        return {}

    # What advisers do

    def practice(self, site: Site, plan: Plan) -> Practice:
        return Practice()

    def rivals(self, site: Site) -> Mapping[str, Practice]:
        """Other published methods, each scored under its name in place of `practice`'s."""
        return {}

    # What users are told

    def described(self, table: str, say: Language) -> str:
        if table not in self.wording:
            return ""
        keys = self.model_dump().items()
        shown = {k: say.number(v, None) if isinstance(v, int | float) else v for k, v in keys}
        return say(self.wording[table], **shown)

    def explained(self, site: Site, say: Language) -> list[str]:
        """Lines for a sheet, on how its worked-out observations are found."""
        return []

    def workings(self, book: FieldBook) -> list[Term]:
        """The same, term by term, for fields that are advised on."""
        return []

    def contradictions(self, levers: Sequence["Lever"]) -> Iterator[str]:
        """Keys that are each valid, but cannot hold together."""
        return iter(())

    def reach(self) -> Mapping[str, Reach]:
        """By outcome, so that a limit beyond it is refused before any computing."""
        return {}
