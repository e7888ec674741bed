"""What the sections of a study share: strict keys, finite figures, dates and ranges."""

from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

from xitek.wheat.calendar import day_month, season_day

Bound = TypeVar("Bound", bound=float)


class Section(BaseModel):
    """A table of the study file. Each attribute's docstring is its comment in that file."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


def _ordered(ends: tuple[Bound, Bound]) -> tuple[Bound, Bound]:
    if ends[0] > ends[1]:
        raise ValueError("the range ends before it starts: write the earlier or lower end first")
    return ends


Date = Annotated[
    int, BeforeValidator(lambda text: season_day(str(text))), PlainSerializer(day_month)
]
Range = Annotated[tuple[Bound, Bound], AfterValidator(_ordered)]
Euros = Annotated[float, Field(ge=0, le=5000)]
Share = Annotated[float, Field(gt=0, le=1)]
