"""What a real field's own record does to its balance, and what its row is told."""

import pytest

import xitek

FIELD = {"sol": "limon-profond", "objectif": 90, "Mh": 40, "Rf": 30, "variete": "Apache"}
LAYERS = {"RSH 0-30": 10, "RSH 30-60": 20, "RSH 60-90": 30}
ARA = {"programme": "auvergne-rhone-alpes"}


def advised(path, cells, stage="N1", **changes):
    advice = xitek.advise(path, stage, FIELD | cells, study=xitek.revise(**changes))
    return {term.symbol: term.value for term in advice.balance}, " ".join(advice.notes)


@pytest.mark.parametrize(
    ("cells", "leached"),
    [
        pytest.param(LAYERS, 0.042 * 10 + 0.237 * 20 + 0.822 * 30, id="the chart's own case"),
        pytest.param({"reliquat": 60}, (0.042 + 0.237 + 0.822) * 20, id="an even profile"),
    ],
)
def test_rain_after_the_reliquat_is_made_up_for(path, cells, leached):
    terms, notes = advised(path, cells | {"pluie depuis le reliquat": 100}, regulation=ARA)
    assert (terms["Ri"], terms["L"]) == (60, round(leached))
    assert terms["X"] == 270 + 30 + round(leached) - 20 - 60 - 40 - 20
    assert ("even profile" in notes) == ("reliquat" in cells)


def test_more_rain_and_a_thinner_soil_lose_more_but_never_more_than_all(path):
    def leached(rain_mm, **soil):
        return advised(path, {"reliquat": 60, "rain_since_reliquat_mm": rain_mm} | soil)[0]["L"]

    assert leached(20) < leached(60) < leached(60, RU=60) < leached(600, RU=60) <= 60


def test_the_weather_gives_the_rain_after_an_early_reliquat(path, days, saved):
    seen = FIELD | LAYERS | {"date_reliquat": "05/01/2012"}
    assert "give rain_since_reliquat_mm" in advised(path, seen)[1]
    wet = days["2011":].copy()
    wet.loc["2012-01-05":"2012-02-10", "rain"] = 0.0
    wet.loc[["2012-01-05", "2012-01-12", "2012-01-20", "2012-02-08"], "rain"] = [9, 45, 55, 7]
    options = {"rules": path, "climate": "chartres", "seasons": 16}
    found = xitek.outlook(saved(wet), "2012-02-12", seen, **options)
    said = " ".join([found.next_decisions, *found.notes])
    assert "The 100 mm of rain since the reliquat are taken to have leached 30 kg" in said
    (planned,) = xitek.plan(path, [seen | {"field": "A"}], weather=saved(wet)).fields
    assert {term.symbol: round(term.value) for term in planned.terms}["L"] == 30


@pytest.mark.parametrize(("tested", "keq"), [("01/02", 0.55), ("20/02", 0.1)])
def test_the_balance_opens_on_the_day_of_the_reliquat(path, tested, keq):
    terms, _ = advised(path, {"reliquat": 50, "date_reliquat": tested, "manure": "lisier 40 05/02"})
    assert terms["Xa"] == round(40 * 3.5 * keq)


def test_an_analysis_may_have_columns_of_its_own(path):
    cells = {"Effluent": "lisier 20 01/03", "Teneur N (kg/m³)": "4,5", "Keq (%)": 60}
    assert advised(path, {"reliquat": 50} | cells)[0]["Xa"] == 54


def test_an_analysis_may_be_typed_on_the_command_line(path, run):
    typed = ["reliquat=50", "objectif=80", "effluent=lisier 20 01/03 N=4,5 NH4=3 Keq=0,6"]
    assert "the balance counts 54 kg" in run("advise", path, "--stage", "N1", *typed).output


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"manure": "lisier 30 10/12"}, "Pig slurry on 10/12: the programme bans it"),
        ({"nitrogen": "20/01=40"}, "Fertiliser on 20/01: the programme bans it"),
        ({"manure": "fumier 100"}, "550 kg N/ha from livestock"),
        ({"couvert": 20}, "MrCi is 0"),
        ({"cau": 0.9}, "above the legal one"),
        ({"variete": "mélange"}, "mélange is not a listed variety"),
    ],
)
def test_a_row_is_told_what_the_programme_bans_or_assumes(path, cells, said):
    terms, notes = advised(path, {"reliquat": 50} | cells, regulation=ARA)
    assert said in notes
    assert terms["b"] == 3


def test_a_variety_is_known_without_its_breeder(path):
    terms, notes = advised(path, {"reliquat": 50, "variete": "extase"})
    assert (terms["b"], notes) == (3.2, "")


@pytest.mark.parametrize(("first", "balance"), [("solution", 187), ("ammonitrate", 170)])
def test_a_field_that_had_ammonitrate_gets_no_allowance_for_solution(path, first, balance):
    cells = {"reliquat": 50, "N_sol": 50, "J_1cm": "28/03", "nitrogen": f"20/02=40 {first}"}
    terms, _ = advised(path, cells, "N2", regulation=ARA, ranges={"fertiliser": "solution"})
    assert terms["X"] == balance
