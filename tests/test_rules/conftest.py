import pytest

from rules import Kind, StageVocabulary, Variable, Vocabulary, parse_rules

VARIETIES = ("Apache", "Chevignon", "LG Absalon", "Sidéral", "KWS-12", 'Si et #1 "bis"', "=1+1")


def number(name, low, high, step=1.0):
    return Variable(name, Kind.NUMBER, low, high, step)


def date(name, low, high, anchor=None):
    return Variable(name, Kind.DATE, low, high, anchor=anchor)


def dose(name, high):
    return Variable(name, Kind.NUMBER, 0, high, 10, unit="kg N/ha", resource="nitrogen")


@pytest.fixture(scope="session")
def vocabulary():
    """Wheat's words. Days count from 1 September: 30 is 01/10, 153 is 01/02, 212 is 01/04."""
    variety = Variable("variete", Kind.CHOICE, labels=VARIETIES)
    return Vocabulary(
        (
            StageVocabulary(
                "semis",
                (date("date_libre", 19, 54),),
                (date("date_semis", 19, 105), variety, number("densite", 100, 450, 10)),
            ),
            StageVocabulary(
                "N1",
                (
                    date("J_tallage", 50, 153),
                    number("Nb_pieds", 50, 450),
                    number("reliquat", 0, 150),
                ),
                (date("date_N1", 153, 195), dose("qt_N1", 80)),
            ),
            StageVocabulary(
                "N2",
                (number("N_sol", 0, 150), date("J_1cm", 181, 256), number("BA_1cm", 20, 250)),
                (date("date_N2", 0, 25, anchor="J_1cm"), dose("qt_N2", 120)),
            ),
            StageVocabulary(
                "N3",
                (number("INN", 0.4, 1.4, 0.05), number("reserve_eau", 0, 200)),
                (dose("qt_N3", 100),),
            ),
            StageVocabulary(
                "recolte",
                (date("J_maturite", 280, 350), number("humidite", 12, 45), number("verse", 0, 1)),
                (number("humidite_recolte", 14, 20),),
            ),
        )
    )


PLAIN = {
    "semis": "TOUJOURS date_semis = 15/10 ET variete = Apache ET densite = 250",
    "N1": "TOUJOURS date_N1 = 20/02 ET qt_N1 = 40",
    "N2": "TOUJOURS date_N2 = J_1cm ET qt_N2 = 100",
    "N3": "TOUJOURS qt_N3 = 40",
    "recolte": "TOUJOURS humidite_recolte = 15",
}


@pytest.fixture(scope="session")
def text_with():
    """A whole rule file in which the stages given come first: their first rule is on line 2."""

    def text(**stages):
        blocks = stages | {name: rules for name, rules in PLAIN.items() if name not in stages}
        return "".join(f"ÉTAPE {name}\n{rules}\n" for name, rules in blocks.items() if rules)

    return text


@pytest.fixture(scope="session")
def sheet_with(vocabulary, text_with):
    return lambda **stages: parse_rules(text_with(**stages), vocabulary)
