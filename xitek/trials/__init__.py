"""Compare the wheat model with measured field trials, and calibrate it on them."""

from crop_model import Parameters
from xitek.storage.parameters import load_parameters
from xitek.trials.calibration import Calibration, calibrate_trials
from xitek.trials.data import Trials
from xitek.trials.example import write_trials_template
from xitek.trials.parameters import list_parameters
from xitek.trials.prediction import Prediction, predict_trials
from xitek.trials.reading import read_trials
from xitek.trials.scoring import Score, score_trials

__all__ = [
    "Calibration",
    "Parameters",
    "Prediction",
    "Score",
    "Trials",
    "calibrate_trials",
    "list_parameters",
    "load_parameters",
    "predict_trials",
    "read_trials",
    "score_trials",
    "write_trials_template",
]
