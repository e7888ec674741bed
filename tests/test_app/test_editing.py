import shutil

import numpy as np
import pytest

import xitek
from xitek.process import Stream


def controls(sheet):
    sentences = (sentence for stage in xitek.sheet_sentences(sheet) for sentence in stage)
    return {place: own for sentence in sentences for place, own in sentence.controls.items()}


def texts(sheet, stage):
    return [sentence.text for sentence in xitek.sheet_sentences(sheet)[stage]]


@pytest.mark.parametrize(
    ("place", "typed", "steps", "expected"),
    [
        ("1.0.if.0.0", None, 2, "SI reliquat < 55 "),
        ("1.0.if.0.0", "52,5", 0, "SI reliquat < 52,5 "),
        ("1.0.if.0.operator", ">=", 0, "SI reliquat >= 45 "),
        ("1.0.then.0.constant", None, 9, "date_N1 = 01/03 "),
        ("1.0.then.1.constant", None, -1, "qt_N1 = 30"),
        ("1.0.then.1.constant", None, 50, "qt_N1 = 80"),
        ("2.0.then.0.constant", "+12", 0, "date_N2 = J_1cm + 12 "),
        ("2.0.then.0.constant", None, -5, "date_N2 = J_1cm ET"),
        ("0.0.then.1.constant", "Rubisko", 0, "variete = Rubisko "),
    ],
)
def test_a_control_changes_its_own_rule_alone(mine, place, typed, steps, expected):
    changed = xitek.set_control(mine, place, typed, steps=steps)
    assert expected in texts(changed, int(place[0]))[0]
    assert xitek.differing_rules(changed, mine) == ({place[:3]}, {place[:3]})


def test_a_step_past_the_end_of_a_range_says_so(mine):
    earliest = xitek.set_control(mine, "2.0.then.0.constant", steps=-20)
    with pytest.raises(xitek.InputError, match=r"allows date_N2 from J_1cm to J_1cm \+ 25"):
        xitek.set_control(earliest, "2.0.then.0.constant", steps=-1)


def test_a_dose_raised_from_zero_takes_the_stages_usual_date(bench, mine):
    text = xitek.format_rules(mine).replace("date_N1 = 01/03 ET qt_N1 = 30", "qt_N1 = 0")
    raised = xitek.set_control(bench.review(text).sheet, "1.1.then.1.constant", steps=3)
    assert texts(raised, 1)[1] == "SINON date_N1 = 20/02 ET qt_N1 = 30"


def test_a_dose_keeps_its_place_as_its_date_appears(bench, mine):
    text = xitek.format_rules(mine).replace("date_N1 = 01/03 ET qt_N1 = 30", "qt_N1 = 0")
    for sheet in (bench.review(text).sheet, mine):
        assert next(iter(xitek.sheet_sentences(sheet)[1][1].controls.values())).about == "qt_N1"


@pytest.mark.parametrize(("bound", "steps"), [("ceiling", -1), ("skip_below", 1)])
def test_a_bound_cannot_turn_a_formula_into_zero(bench, mine, bound, steps):
    text = xitek.format_rules(mine).replace("qt_N3 = 40", "qt_N3 = bilan - 100 (0 sous 25; max 30)")
    with pytest.raises(xitek.InputError, match="would always give 0"):
        xitek.set_control(bench.review(text).sheet, f"3.0.then.0.{bound}", steps=steps)


@pytest.mark.parametrize("end", ["ALORS", "ALORS date_N1 = 20/02 ET", "ET"])
def test_an_unfinished_rule_is_faulted_on_its_own_line(bench, mine, end):
    text = xitek.format_rules(mine).replace("ALORS date_N1 = 20/02 ET qt_N1 = 40", end)
    errors = [f.line for f in bench.review(text).findings if f.severity.value == "error"]
    assert errors == [text[: text.index("SI reliquat")].count("\n") + 1]


def test_typing_what_a_control_shows_changes_nothing(bench):
    for name in bench.sheet_files():
        sheet = bench.sheet(name)
        for place, control in controls(sheet).items():
            same = xitek.set_control(sheet, place, control.shown)
            assert xitek.differing_rules(same, sheet) == (set(), set()), (name, place)


@pytest.mark.parametrize(
    ("place", "typed"),
    [("1.0.if.0.0", "beaucoup"), ("9.0.if.0.0", "1"), ("1.0.if.0.operator", "in"), ("", "1")],
)
def test_a_value_that_does_not_fit_is_refused(mine, place, typed):
    with pytest.raises(xitek.InputError):
        xitek.set_control(mine, place, typed)


def test_conditions_and_rules_are_added_and_removed(mine):
    excepted = xitek.add_condition(mine, "3.0", "INN")
    first, last = texts(excepted, 3)
    assert (first[:9], first[-16:], last) == ("SI INN < ", "ALORS qt_N3 = 40", "SINON qt_N3 = 40")
    narrowed = xitek.add_condition(excepted, "3.0", "reserve_eau")
    assert " ET reserve_eau < " in texts(narrowed, 3)[0]
    assert xitek.remove_part(narrowed, "3.0.if.1") == excepted
    assert xitek.remove_part(narrowed, "3.0") == mine
    with pytest.raises(xitek.InputError, match="last rule"):
        xitek.remove_part(mine, "1.1")


def test_an_effect_is_paired(bench, mine):
    effects = bench.effects(xitek.set_control(mine, "3.0.then.0.constant", "70"), mine)
    nitrogen, margin = effects["nitrogen_kg_ha"], effects["margin_eur_ha"]
    assert nitrogen.change.mean == pytest.approx(30, abs=0.1)
    assert effects["protein_pct"].change.mean > effects["protein_pct"].change.margin > 0
    assert margin.change.mean == pytest.approx(margin.own - margin.reference)
    assert 0 < margin.change.se < bench.scores_eur_ha(mine).std() / np.sqrt(2000) / 3
    assert bench.effects(mine, mine)["margin_eur_ha"].change.se == 0


def test_bad_years_are_the_worst_tenth(bench, mine):
    worst = np.sort(bench.scores_eur_ha(mine))[:200].mean()
    assert bench.effects(mine, mine)["bad_years"].own == pytest.approx(worst)


def test_a_price_moves_the_margin_by_what_is_bought(bench, mine):
    dearer = xitek.WhatIf(prices=(("nitrogen_eur_kg", bench.study.prices.nitrogen_eur_kg + 1),))
    effects = bench.what_if_effects(mine, dearer)
    assert effects["margin_eur_ha"].change.mean == pytest.approx(-effects["nitrogen_kg_ha"].own)
    assert effects["yield_q_ha"].change.mean == 0


def test_a_scenario_changes_the_seasons(bench, mine):
    # The variants disagree on what CO₂ adds, but in each the yield moves.
    warmer = bench.what_if_effects(mine, xitek.WhatIf(scenario="tracc-2100"))["yield_q_ha"].change
    assert warmer.high - warmer.low > 2
    assert not bench.what_if_effects(mine, xitek.WhatIf(scenario="current"))["yield_q_ha"].change.se
    with pytest.raises(xitek.InputError, match="did you mean tracc-2100"):
        bench.shares(mine, xitek.WhatIf(scenario="tracc-2101"))


def test_shares_of_rules_explain_the_mean_dose(bench, mine):
    first, second = bench.shares(mine)[1]
    assert first + second == pytest.approx(1)
    assert 0 < first < 1
    nitrogen = bench.effects(mine, mine)["nitrogen_kg_ha"].own
    assert nitrogen == pytest.approx(40 * first + 30 * second + 100, abs=0.1)


def test_editing_keeps_off_the_test_seasons_whose_score_is_the_reports(bench):
    assert bench.seasons.stream is Stream.VALIDATION
    reported = bench.results.summary.set_index("strategy").loc["rules"]
    gain = bench.test_effects(bench.sheet("rules"), bench.practice)["margin_eur_ha"].change
    expected = reported["gain_vs_practice"], reported["gain_vs_practice_se"]
    assert (gain.mean, gain.se) == pytest.approx(expected, abs=0.01)


def test_kinds_of_year_share_out_the_mean_gain(bench, mine):
    gain = bench.effects(mine, bench.practice)["margin_eur_ha"].change.mean
    for kinds in bench.kinds_of_year(mine, bench.practice).values():
        assert np.mean([kind.gain.mean for kind in kinds]) == pytest.approx(gain, abs=0.1)
        assert len({kind.gain.mean for kind in kinds}) == 3


def test_a_season_day_by_day_is_the_one_that_was_scored(bench, mine):
    story = bench.story(mine, 7)
    assert story.outcomes["score_eur_ha"] == pytest.approx(bench.scores_eur_ha(mine)[7], abs=0.01)
    assert story.daily["fertiliser_kg_ha"].sum() == pytest.approx(story.outcomes["nitrogen_kg_ha"])
    first_dose = story.decisions[1]
    assert first_dose.applied["qt_N1"] == (
        "40" if int(first_dose.observed["reliquat"]) < 45 else "30"
    )


@pytest.mark.parametrize("season", range(4))
def test_a_story_dates_each_work_on_the_day_that_it_was_done(bench, mine, season):
    story = bench.story(mine, season)
    days = story.daily.set_index("date")
    done = {each.stage: each.done for each in story.decisions}
    assert [*done["N1"], *done["N2"], *done["N3"]] == list(days.index[days["fertiliser_kg_ha"] > 0])
    assert done["recolte"] == (days["biomass_g_m2"].last_valid_index(),)
    for each in story.decisions:
        assert days.index.get_loc(each.date) <= days.index.get_loc(each.done[0])


def test_a_saved_sheet_carries_its_study_and_replaces_nothing(explored, mine, tmp_path):
    bench = xitek.open_workbench(shutil.copytree(explored, tmp_path / "run"))
    path = bench.save(mine, "Moins d'azote 1.5")
    assert bench.sheet("Moins d'azote 1.5") == mine
    assert xitek.check_rules(shutil.copy(path, tmp_path)).study.regulation.programme == "none"
    assert bench.save(mine, "essai n°1 & 50 %").name == "essai n°1 & 50 %.txt"
    taken = ("rules", "MINE", "Pratique", "regles proposees", "Fixed plan")
    for name in (*taken, "", "../up", "a/b", "a\\b", ".a", "a.", "a\n", "nul", "<b>", "x" * 61):
        with pytest.raises(xitek.InputError, match="choose another name"):
            bench.save(mine, name)


@pytest.mark.parametrize(
    ("stage", "asked"),
    [("N1", {"reliquat"}), ("N2", {"J_1cm", "qt_N1"}), ("N3", {"qt_N1", "qt_N2"})],
)
def test_the_columns_asked_for_are_enough_to_advise(bench, mine, stage, asked):
    names = {column.name for column in xitek.field_columns(bench, mine, stage) if column.is_asked}
    values = {"field": "A", "reliquat": "30", "J_1cm": "28/03", "qt_N1": "40", "qt_N2": "60"}
    row = {name: value for name, value in values.items() if name in names}
    advice = xitek.advise_fields(bench.sheet_files()["mine"], stage, [row])
    assert asked <= names
    assert "INN" not in names
    assert advice.table[f"qt_{stage}"].item() == {"N1": 40, "N2": 60, "N3": 40}[stage]


def test_cells_of_fields_read_back_from_their_file(tmp_path):
    rows = xitek.field_cells(xitek.load_study("paris-basin").field.fields, "fr")
    rows[0] |= {"field": "=1+1", "area_ha": "2,5", "J_1cm": "28/03"}
    (tmp_path / "fields.csv").write_text(xitek.fields_csv(rows), encoding="utf-8")
    assert "\n=1+1" not in xitek.fields_csv(rows)
    again = xitek.field_cells(tmp_path / "fields.csv", "fr")
    assert [row | {"area_ha": row["area_ha"].replace(".", ",")} for row in again] == rows


def test_a_damaged_folder_is_listed_with_its_fault(explored, tmp_path):
    for name in ("whole", "damaged"):
        shutil.copytree(explored, tmp_path / name)
    (tmp_path / "damaged" / "manifest.json").write_text("{")
    listed = {each.folder.name: each for each in xitek.list_results(tmp_path)}
    assert listed["whole"].study.regulation.programme == "none"
    assert "manifest.json is missing, cut short or changed" in listed["damaged"].fault


@pytest.mark.parametrize(
    ("old", "new", "french"),
    [
        ("reliquat <", "relicat <", "s'agit-il de reliquat"),
        ("reliquat <", "INN <", "n'est pas encore connu"),
        ("< 45", "< 45 kg", "sans leur unité"),
        ("< 45", "< 45 OU reliquat > 90", "pas de OU"),
        ("< 45", "< 900", "toujours vrai"),
        ("qt_N3 = 40", "qt_N3 = 300", "sort de la plage"),
        ("qt_N3 = 40", "qt_N3 =", "le texte s'arrête trop tôt"),
        ("20/02", "31/02", "n'est pas une date"),
        (" ET densite = 250", "", "ne décide pas de densite"),
        ("densite = 250", "densite = 200-250", "est une soustraction"),
        ("densite = 250", "densite < 250", "une décision se donne avec ="),
        ("SINON", "SI reliquat > 60 ALORS", "aucune règle ne s'applique"),
    ],
)
def test_findings_are_located_and_told_in_french(bench, mine, old, new, french):
    text = xitek.format_rules(mine).replace(old, new)
    line = text[: text.index(new or "variete")].count("\n") + 1
    told = [(f.line, xitek.translated(f.message, "fr")) for f in bench.review(text).findings]
    assert any(french in message and place == line for place, message in told), told


def test_a_message_without_french_stays_as_it_is():
    assert xitek.translated("something {else}", "fr") == "something {else}"
