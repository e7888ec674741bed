from dataclasses import replace

import numpy as np
import pytest

import xitek
from xitek.process import Episodes, Stream
from xitek.study.setting import resolve
from xitek.wheat import WheatProcess
from xitek.wheat.farm import Farm
from xitek.wheat.field_terms import FieldTerms
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.season import FieldBook

SEASONS = Episodes(0, Stream.TEST, 0, 1024)
ROWS = ("potential_mineralisation_kg_ha", "capacity_mm", "growth_potential")


def log_factors(problem, usual):
    """[terms, seasons]: what sets one problem's bare soils apart from the other's."""

    def figures(own):
        crop = own.bare_fields(SEASONS).crop
        return np.log([crop.read(ROWS[0]), crop.read_layers(ROWS[1])[0], crop.read(ROWS[2])])

    return figures(problem) - figures(usual)


def with_terms(problem, terms):
    return replace(problem, farm=Farm((replace(problem.farm.parcels[0], terms=terms),)))


def test_seasons_draw_a_fields_terms_from_their_distribution(setting):
    covariance = [[0.04, 0, -0.004], [0, 0.01, 0], [-0.004, 0, 0.0016]]
    terms = FieldTerms(mean=(0.5, -0.3, 0.1), covariance=covariance)
    drawn = log_factors(with_terms(setting.problem, terms), setting.problem)
    assert drawn.mean(axis=1) == pytest.approx(terms.mean, abs=0.02)
    assert np.cov(drawn) == pytest.approx(np.array(covariance), rel=0.15, abs=0.002)


def test_terms_reach_neither_the_balance_nor_what_is_known_at_sowing(setting, known):
    def balance_and_seen(problem):
        book = FieldBook(problem.site, np.zeros(1, np.intp), {"reliquat": np.array([40.0])})
        terms = Nitrogen.among(problem.levers).workings(book)
        process = WheatProcess(problem)
        seen = process.observed(0, problem.bare_fields(SEASONS)).known
        described = [seen[name] for name in ("sol", "RU") if name in seen]
        return [term.value for term in terms], described

    taught = with_terms(setting.problem, known(0.8, -0.6, -0.3))
    np.testing.assert_equal(balance_and_seen(taught), balance_and_seen(setting.problem))


def test_a_calibrations_site_terms_reach_the_field_of_that_name():
    site = {"nitrogen_supply": -0.5, "available_water": 0.2, "growth": -0.1}
    fields = [{"field": "la Noue"}, {"field": "Autre"}]
    usual, calibrated = (
        resolve(xitek.revise("default", field={"fields": fields, "parameters": own}))
        for own in ({"sites": {}}, {"sites": {"La Noue": site}})
    )
    factors = log_factors(calibrated.problem, usual.problem)
    is_named = usual.problem.bare_fields(SEASONS).field_index == 0
    assert factors == pytest.approx(np.outer([*site.values()], is_named), abs=1e-5)
    assert sum("la Noue is simulated with" in note for note in calibrated.notes) == 1


def test_a_reported_yield_keeps_its_response_to_nitrogen(known):
    usual = {"usual_yields_q_ha": (40, 60, 70, 80, 80), "unfounded_share": 0.5}
    terms = known().model_copy(update=usual | {"yield_bias_q_ha": 2})
    simulated, doses = np.array([40, 80, 100, 0]), np.array([0, 190, 190, 190])
    assert terms.as_weighed("yield_q_ha", simulated, doses).tolist() == [42, 82, 92, 0]
