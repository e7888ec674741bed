"""A lever is one way of acting on the crop. All that XITEK knows of it stands in its class."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from crop_model import Crop
from weather import Note
from xitek.wheat.farm import Farm
from xitek.wheat.itinerary import Figure, Itinerary, Operation
from xitek.wheat.keys import Section, Table, Usual
from xitek.wheat.practice import Plan, Practice
from xitek.wheat.stages import Trait, WheatStage


@dataclass(frozen=True)
class Outcome:
    """A column of the season tables, on which a study may set a limit.

    Reports tabulate it with `decimals` unless that is None, and quote it if it is a `headline`.
    """

    name: str
    label: Note
    usual: Usual
    read: Callable[[Crop, Itinerary], Figure]
    decimals: int | None = 0
    headline: bool = False
    trait: Trait | None = None


@dataclass(frozen=True)
class Reach:
    """The least and the most of an outcome that a strategy can decide, and the keys that say so."""

    least: float
    most: float
    keys: str


class Lever(Section):
    """Its attributes are its study keys, each annotated with the table that holds it."""

    outcomes: ClassVar[tuple[Outcome, ...]] = ()
    # Observations that a study may do without.
    measurements: ClassVar[tuple[str, ...]] = ()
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

    @property
    def is_on(self) -> bool:
        """A lever that is off has no stage and is left out of reports. It still prices a plan."""
        return True

    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        raise NotImplementedError

    def cost_eur_ha(self, work: Itinerary, farm: Farm) -> Figure:
        """Of the operations that are this lever's."""
        return 0.0

    def income_eur_ha(self, crop: Crop) -> Figure:
        return 0.0

    def practice(self, farm: Farm, plan: Plan) -> Practice:
        return Practice()

    def what_if(self, options: Mapping[str, Any]) -> Sequence[Operation]:
        """The operations that the options of `simulate` ask of this lever."""
        return ()

    def contradictions(self, levers: Sequence["Lever"]) -> Iterator[str]:
        """Keys that are each valid, but cannot hold together."""
        return iter(())

    def reach(self) -> Mapping[str, Reach]:
        """By outcome, so that a limit beyond it is refused before any computing."""
        return {}
