import pytest

import xitek
from xitek.sheets.carried import carried_lines, parse_carried
from xitek.study.setting import resolve


def needs(study):
    varieties = study.problem().farm.varieties
    return {each.name: (each.n_need_kg_q, each.n_need_quality_kg_q) for each in varieties}


def test_listed_varieties_have_their_needs_and_others_the_legal_default():
    names = ["celebrity", "Ultim", "Unik", "Izalco CS", "Chevignon + Junior"]
    study = xitek.revise(field={"varieties": names})
    assert needs(study) == {
        **{"Celebrity": (2.8, 3.0), "KWS Ultim": (3.0, 3.2), "Unik": (3.2, 3.2)},
        **{"Izalco CS": (3.0, 3.0), "Chevignon + Junior": (3.0, 3.0)},
    }
    assert [note.partition(" is not a listed")[0] for note in resolve(study).notes] == names[3:]


@pytest.mark.parametrize(("typed", "meant"), [("Chevigon", "Chevignon"), ("Extaze", "KWS Extase")])
def test_a_slip_is_not_taken_for_another_variety(typed, meant):
    with pytest.raises(xitek.InputError, match=f"did you mean {meant}"):
        xitek.revise(field={"varieties": [typed]}).problem()


def test_a_table_adds_and_corrects_varieties_and_is_carried_whole(tmp_path):
    (path := tmp_path / "variétés.csv").write_text(
        "Besoins 2027\n\nVariété;b;bq;Verse;Obtenteur\nIzalco CS;3,7;3,9;4,5;Lidea\n"
        "APACHE;2,8;;;LG\n;;;;\nForcali;3,5;;;KWS\n",
        "cp1252",
    )
    field = {"variety_table": path, "varieties": ["Izalco CS", "Apache", "Forcali"]}
    setting = resolve(xitek.revise(field=field))
    path.unlink()
    assert setting.notes == ("These columns of the varieties are not read: Obtenteur.",)
    carried = parse_carried("\n".join(carried_lines(setting)), "")
    assert needs(carried) == {"Izalco CS": (3.7, 3.9), "Apache": (2.8, 3.0), "Forcali": (3.5, 3.5)}
    assert [each.lodging_note for each in carried.problem().farm.varieties] == [4.5, 7, 6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("variety,b\nForcali,35", r"line 2 \(Forcali\).*n_need_kg_q"),
        ("variety,b\nForcali,high", r"line 2 \(Forcali\).*give a number"),
        ("variety,b\n,3", "line 2: give the name"),
        ("variety,b\nForcali,3\nFORCALI,3.2", "twice"),
        ("field,soil\nA,craie", "a column variety"),
    ],
)
def test_a_faulty_table_is_refused(text, cause, tmp_path):
    (path := tmp_path / "varieties.csv").write_text(text)
    with pytest.raises(xitek.InputError, match=cause):
        xitek.revise(field={"variety_table": path}).problem()
