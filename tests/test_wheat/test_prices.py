from types import SimpleNamespace

import numpy as np
import pytest

import xitek
from crop_model import Input
from xitek.wheat.itinerary import Application, Itinerary, Seeding
from xitek.wheat.levers import Harvest, Irrigation, Nitrogen, Sowing

FARM = (
    xitek.revise(field={"varieties": [{"name": "V", "thousand_grain_weight_g": 40}]}).problem().farm
)


@pytest.mark.parametrize(
    ("protein_pct", "feed_grade", "moisture_pct", "price_eur_t"),
    [
        (11.5, 0, 14, 190),
        (10.5, 0, 15, 186),
        (14, 0, 15, 194),
        (11.5, 1, 15, 170),
        (11.5, 0, 17, 183),
    ],
)
def test_grain_is_paid_on_the_protein_scale_less_its_drying(
    protein_pct, feed_grade, moisture_pct, price_eur_t
):
    crop = SimpleNamespace(
        yield_q_ha=80,
        protein_pct=protein_pct,
        feed_grade=feed_grade,
        grain_moisture_pct=moisture_pct,
        harvest_day=320,
    )
    assert Harvest().income_eur_ha(crop) == pytest.approx(8 * price_eur_t)


def test_each_lever_prices_its_own_work_and_no_other():
    work = Itinerary(
        (
            Seeding(44, 0, 250),
            Application(Input.NITROGEN, 170, np.array([0.0, 50.0])),
            Application(Input.WATER, 250, 30.0),
        )
    )
    assert Sowing().cost_eur_ha(work, FARM) == pytest.approx(100 * 0.7 + 150)  # 100 kg of seed
    assert Nitrogen().cost_eur_ha(work, FARM) == pytest.approx([0, 50 * 1.2 + 10])
    assert Irrigation().cost_eur_ha(work, FARM) == pytest.approx(30 * 1.4 + 18)


def test_only_the_doses_that_the_crop_received_count_whatever_order_they_were_planned_in():
    work = Itinerary(tuple(Application(Input.NITROGEN, *dose) for dose in [(300, 40), (200, 100)]))
    done = work.carried_out(SimpleNamespace(applied=lambda _: np.array([0.0, 100.0, 140.0])))
    assert list(done.total(Input.NITROGEN)) == [0, 100, 140]
    assert list(done.passes(Input.NITROGEN)) == [0, 1, 2]
