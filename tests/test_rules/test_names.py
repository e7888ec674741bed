import pytest

from rules.names import did_you_mean

CROPS = ["colza", "lin", "orge", "ble", "mais-grain", "mais-fourrage", "betterave"]
SOILS = ["limon-profond", "limon-moyen", "craie", "argilo-calcaire-superficiel"]
KEYS = ["protein_pct", "qt_N1", "qt_N2", "KWS Extase", "reliquat"]


@pytest.mark.parametrize(
    ("typed", "known", "meant"),
    [
        ("colsa", CROPS, "colza"),
        ("clOza", CROPS, "colza"),
        ("beteraves", CROPS, "betterave"),
        ("limon profon", SOILS, "limon-profond"),
        ("relicat", KEYS, "reliquat"),
        ("protein", KEYS, "protein_pct"),
        ("extase", KEYS, "KWS Extase"),
    ],
)
def test_a_slip_or_a_part_of_one_name_gets_that_name(typed, known, meant):
    assert did_you_mean(typed, known) == f": did you mean {meant}?"


@pytest.mark.parametrize(
    ("typed", "known"),
    [
        ("lupin", CROPS),
        ("sorgho", CROPS),
        ("ble dur", CROPS),
        ("mais", CROPS),
        ("argilo-calcaire profond", SOILS),
        ("argilo-calcaire", SOILS),
        ("limon superficiel", SOILS),
        ("qt_N4", KEYS),
    ],
)
def test_another_thing_of_a_like_name_gets_the_choices(typed, known):
    assert did_you_mean(typed, known) == f": choose among {', '.join(known)}"
