from dataclasses import replace

import numpy as np

from crop_model import Event, Input, load_parameters

END = 380


def test_yellow_rust_is_rare_seen_early_and_costly_on_a_susceptible_variety(bare_field, manage):
    shipped = load_parameters()
    no_rust = replace(shipped, values={**shipped.values, "rust.inoculum": 0})

    def planned(variety, parameters=shipped):
        options = {"varieties": (variety,), "disease_control": 0, "parameters": parameters}
        return manage(bare_field(512, "lille", **options))

    struck = planned("Complice").read("rust_inoculum") > 0
    assert 0.15 < struck.mean() < 0.35
    susceptible, resistant = (
        planned(name, no_rust).advance(END).yield_q_ha - planned(name).advance(END).yield_q_ha
        for name in ("Complice", "Chevignon")
    )
    assert not susceptible[~struck].any()
    assert susceptible[struck].mean() > 10 > resistant[struck].mean()

    second_node = planned("Complice").advance(END, Event.SECOND_NODE)
    assert np.median(second_node.rust_incidence[struck]) > 0.05
    assert not second_node.rust_incidence[~struck].any()
    sprayed = second_node.plan(Input.FUNGICIDE, 0, 0.5).advance(END)
    gain = sprayed.yield_q_ha - second_node.advance(END).yield_q_ha
    assert gain[struck].mean() > gain[~struck].mean() + 2


def test_heat_costs_grains_at_flowering_and_not_once_they_are_set(bare_field, manage):
    usual = manage(bare_field(count=8)).advance(END)

    def fertile_share(days_after_flowering):
        def heat(days):
            for season, day in enumerate(usual.anthesis_day.astype(int) + days_after_flowering):
                days["tmin_c"][day - 1 : day + 1, season] = 22
                days["tmax_c"][day - 1 : day + 1, season] = 40

        hot = manage(bare_field(count=8, edit=heat)).advance(END)
        return (hot.read("fertile_share") / usual.read("fertile_share")).mean()

    # Two such days open nearly half of the florets, and sterilise half of those.
    assert 0.72 < fertile_share(0) < 0.88
    assert fertile_share(20) == 1
