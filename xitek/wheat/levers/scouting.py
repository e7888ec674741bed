"""Scouting: what observations cost, and how good the rain forecast is. It has no stage."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from rules.names import did_you_mean
from weather import Note
from xitek.language import Language
from xitek.wheat.farm import Farm
from xitek.wheat.keys import Euros, InMeasurementError, InPrices
from xitek.wheat.lever import Lever
from xitek.wheat.stages import WheatStage

_PRICED = Note("{name} {price} €/ha a reading")
_FREE = Note("observations are free")


class Scouting(Lever):
    forecast_skill: InMeasurementError[Annotated[float, Field(ge=0, le=1)]] = 0.7
    """Correlation, in normal scores, of pluie_prevue with the rain of the next seven days.
    At 0 it tells nothing."""
    observations_eur_ha: InPrices[dict[str, Euros]] = Field(default={})
    """The price of one reading, such as {INN = 4, N_sol = 6}. Rules pay for those that they use."""

    measurements: ClassVar = ("pluie_prevue",)
    wording: ClassVar = {"measurement_error": Note("rain forecast of skill {forecast_skill}")}

    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        return ()

    def described(self, table: str, say: Language) -> str:
        if table != "prices":
            return super().described(table, say)
        prices = self.observations_eur_ha.items()
        priced = (say(_PRICED, name=name, price=say.number(euros, None)) for name, euros in prices)
        return ", ".join(priced) or say(_FREE)

    def contradictions(self, levers: Sequence[Lever]) -> Iterator[str]:
        names = [name for lever in levers for name in lever.measurements]
        for name in self.observations_eur_ha.keys() - set(names):
            yield Note("prices.observations_eur_ha: {name} is not measured{remedy}").format(
                name=name, remedy=did_you_mean(name, names)
            )
