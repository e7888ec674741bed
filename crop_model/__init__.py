"""A daily model of winter wheat, run on many seasons at once and resumable at any morning.

`day.py` lists the processes in their order, and each has a module of its own.
"""

from crop_model.accuracy import shipped_accuracy
from crop_model.crop import Crop, Event, start
from crop_model.daily import trace
from crop_model.errors import ParameterError
from crop_model.field import PREVIOUS_CROPS, SOILS, VARIETIES, Field, PreviousCrop, Soil, Variety
from crop_model.forcing import Forcing, prepare_forcing
from crop_model.initial import LUCK, LUCK_DRAWS
from crop_model.parameter_files import load_parameters, save_parameters
from crop_model.parameters import DEFINITIONS, TERM_BOUNDS, Parameters

__all__ = [
    "DEFINITIONS",
    "LUCK",
    "LUCK_DRAWS",
    "PREVIOUS_CROPS",
    "SOILS",
    "TERM_BOUNDS",
    "VARIETIES",
    "Crop",
    "Event",
    "Field",
    "Forcing",
    "ParameterError",
    "Parameters",
    "PreviousCrop",
    "Soil",
    "Variety",
    "load_parameters",
    "prepare_forcing",
    "save_parameters",
    "shipped_accuracy",
    "start",
    "trace",
]
