"""The ways of acting on the crop. To add one, write its module and list it here."""

from xitek.wheat.lever import Lever
from xitek.wheat.levers.fungicide import Fungicide
from xitek.wheat.levers.harvest import Harvest
from xitek.wheat.levers.intercrop import Intercrop
from xitek.wheat.levers.irrigation import Irrigation
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.regulator import Regulator
from xitek.wheat.levers.scouting import Scouting
from xitek.wheat.levers.sowing import Sowing

LEVERS: tuple[type[Lever], ...] = (
    Scouting,
    Sowing,
    Nitrogen,
    Fungicide,
    Regulator,
    Irrigation,
    Harvest,
    Intercrop,
)
