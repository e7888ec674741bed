import pytest

from rules import Kind, StageVocabulary, Variable, Vocabulary

VARIETIES = ("Apache", "Chevignon", "LG Absalon", "Sidéral", "KWS-12", 'Si et #1 "bis"', "=1+1")


def number(name, low, high, step=1.0):
    return Variable(name, Kind.NUMBER, low, high, step)


def date(name, low, high, anchor=None):
    return Variable(name, Kind.DATE, low, high, anchor=anchor)


def dose(name, high):
    return Variable(name, Kind.NUMBER, 0, high, 10, unit="kg N/ha", is_dose=True)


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
