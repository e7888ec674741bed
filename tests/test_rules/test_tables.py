import random

import numpy as np

from rules import Kind, StageVocabulary, Variable, Vocabulary, decide, decision_table, parse_rules

SEEN = (
    Variable("jour", Kind.DATE, 167, 270, 14),
    Variable("INN", Kind.NUMBER, 0.4, 1.4, 0.05),
    Variable("pluie", Kind.NUMBER, 0, 40, 5),
)
DOSE = Variable("qt", Kind.NUMBER, 0, 100, 10, resource="nitrogen")
VOCABULARY = Vocabulary((StageVocabulary("N", SEEN, (DOSE,), clock="jour"),), (0, 0))


def sheet_of(*lines):
    return parse_rules("\n".join(["ÉTAPE N", *lines]), VOCABULARY)


def test_a_table_of_date_and_reading_leaves_other_conditions_in_its_cells():
    sheet = sheet_of(
        "SI jour < 15/03 ALORS qt = 0",
        "SI INN < 0,7 ALORS qt = 80",
        "SI INN <= 0,9 ET pluie >= 10 ALORS qt = 40",
        "SINON qt = 0",
    )
    table = decision_table(sheet, "N")
    assert table.columns == ("jour < 15/03", "jour >= 15/03")
    assert table.rows == ("INN < 0,7", "0,7 <= INN <= 0,9", "INN > 0,9")
    assert table.cells == (
        (("qt = 0",), ("qt = 80",)),
        (("qt = 0",), ("SI pluie >= 10 ALORS qt = 40", "SINON qt = 0")),
        (("qt = 0",), ("qt = 0",)),
    )


def test_every_case_has_one_cell_and_that_cell_decides_as_the_rules_do():
    draw = random.Random(1)
    values = {"jour": ["01/03", "02/03", "01/04"], "INN": ["0,7", "0,8"], "pluie": ["5", "10"]}
    axes = np.meshgrid([170, 181, 182, 190, 212, 230], [0.6, 0.7, 0.75, 0.8, 1], [0, 5, 7, 20])
    known = {name: axis.ravel() * 1.0 for name, axis in zip(values, axes, strict=True)}

    def doses(*lines):
        return decide(sheet_of(*lines), 0, known, axes[0].size)["qt"]

    def test(name):
        return (
            f"{name} {draw.choice(['<', '<=', '>', '>=', '=', '!='])} {draw.choice(values[name])}"
        )

    def is_under(heading):
        return heading in values or doses(f"SI {heading} ALORS qt = 10", "SINON qt = 0") > 0

    for _ in range(15):
        tests = (" ET ".join(map(test, draw.sample(list(values), 2))) for _ in range(3))
        lines = [*(f"SI {t} ALORS qt = {10 * i}" for i, t in enumerate(tests)), "SINON qt = 50"]
        table, cells_met = decision_table(sheet_of(*lines), "N", rows="INN"), 0
        for row, cells in zip(table.rows, table.cells, strict=True):
            for column, cell in zip(table.columns, cells, strict=True):
                inside = np.broadcast_to(is_under(row) & is_under(column), axes[0].size)
                by_cell = doses(*(f"TOUJOURS {x}" if x.startswith("qt") else x for x in cell))
                assert (by_cell == doses(*lines))[inside].all(), (lines, row, column)
                cells_met = cells_met + inside
        assert (cells_met == 1).all(), lines
