"""The crop model's measured error, as the report quotes it."""

import crop_model
from xitek.report.language import Language


def model_error(parameters: crop_model.Parameters, say: Language) -> str:
    return say("model.error")
