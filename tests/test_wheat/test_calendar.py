import math

import pytest

from xitek.wheat.calendar import day_month, season_day


@pytest.mark.parametrize(
    ("written", "day"),
    [("01/09", 0), ("15/10", 44), ("5-1", 126), ("28/02", 180), ("29/02", 180), (" 1.3 ", 181)],
)
def test_dates_count_from_the_first_of_september(written, day):
    assert season_day(written) == day


def test_every_day_prints_as_it_is_read():
    assert [season_day(day_month(day)) for day in range(365)] == list(range(365))
    assert day_month(math.inf) == "not yet"


@pytest.mark.parametrize("written", ["10/15", "31/04", "15", "", "octobre"])
def test_what_is_no_date_is_refused(written):
    with pytest.raises(ValueError, match="day/month"):
        season_day(written)
