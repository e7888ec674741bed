"""An agronomist's question, with every name and file resolved."""

from dataclasses import dataclass

import crop_model
import weather
from xitek.wheat.economics import Prices
from xitek.wheat.goal import Goal
from xitek.wheat.management import MeasurementError, Ranges, Regulation, Stages


@dataclass(frozen=True)
class WheatProblem:
    """Seasons take the `scenarios` in turn; `None` among them is the climate as it is."""

    climate: weather.Climate
    scenarios: tuple[weather.Scenario | None, ...]
    field: crop_model.Field
    parameters: crop_model.Parameters
    stages: Stages
    ranges: Ranges
    regulation: Regulation
    measurement_error: MeasurementError
    prices: Prices
    goal: Goal
