"""What must hold of every lever, and of the code around them."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import xitek
from rules import Kind
from xitek.farm.cells import worth
from xitek.farm.columns import Holds
from xitek.farm.schema import schema_with
from xitek.wheat.conformance import check_lever
from xitek.wheat.levers import LEVERS
from xitek.wheat.levers.irrigation import Irrigation


def with_every_lever():
    switches = {k: True for k, on in xitek.load_study().stages if isinstance(on, bool)}
    return xitek.revise(stages=switches).problem()


@pytest.mark.parametrize("kind", LEVERS)
def test_every_lever_conforms(kind):
    problem = with_every_lever()
    check_lever(problem, kind.among(problem.levers))


class Meddling(Irrigation):
    """Once on, it charges for a pass even when nothing is applied."""

    def cost_eur_ha(self, work, farm):
        return 5.0 * self.irrigation


def test_the_check_finds_a_lever_that_changes_results_at_zero():
    problem, lever = xitek.load_study().problem(), Meddling(irrigation=True)
    others = tuple(each for each in problem.levers if not isinstance(each, Irrigation))
    with pytest.raises(AssertionError, match="at zero"):
        check_lever(replace(problem, levers=(*others, lever)), lever)


def test_every_label_is_in_both_languages():
    process = xitek.WheatProcess(with_every_lever())
    for lever, stage in zip(process.levers, process.declared, strict=True):
        traits = [each.trait for each in (*stage.decisions, *lever.outcomes) if each.trait]
        for text in (stage.label, *lever.wording.values(), *(trait.phrase for trait in traits)):
            assert xitek.translated(text, "fr") != text


def test_no_code_outside_the_wheat_package_names_a_stage_or_a_variable():
    vocabulary = xitek.WheatProcess(with_every_lever()).vocabulary
    # `irrigation` is also an option of `simulate` and an input of trials.
    names = {*vocabulary.variables, *(stage.name for stage in vocabulary.stages)} - {"irrigation"}
    quoted = re.compile("|".join(f'(?<!")"{name}"' for name in names))
    root = Path(xitek.__file__).parent
    for path in [*root.rglob("*.py"), *(root.parent / "rules").rglob("*.py")]:
        # The columns of trials and of a farm file are formats, which no study or lever may alter.
        # `harvests` replays a farm file's columns, as `trials` replays its own.
        if not {"wheat", "trials", "farm", "harvests"} & set(path.relative_to(root.parent).parts):
            code = re.sub(r'""".*?"""', "", path.read_text("utf-8"), flags=re.DOTALL)
            assert not quoted.findall(code), path


def test_a_fields_table_has_a_column_for_every_variable_in_the_same_unit():
    for name, variable in xitek.WheatProcess(with_every_lever()).vocabulary.variables.items():
        column = schema_with().heading(name).column
        assert (column.holds is Holds.DATE) == (variable.kind is Kind.DATE), name
        assert worth(variable.unit, column.unit) == 1, name


class Leaking(Irrigation):
    """It lowers the margin even when it is off."""

    def income_eur_ha(self, crop):
        return -5.0


def test_the_check_finds_a_lever_that_changes_results_when_off():
    problem, lever = xitek.load_study().problem(), Leaking(irrigation=True)
    others = tuple(each for each in problem.levers if not isinstance(each, Irrigation))
    with pytest.raises(AssertionError, match="when the lever is off"):
        check_lever(replace(problem, levers=(*others, lever)), lever)


def test_the_manuals_example_is_a_lever_that_conforms(capsys):
    page = (Path(__file__).parents[2] / "docs" / "adding-a-lever.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {"__name__": __name__})
    assert "'N1', 'lisier', 'N2'" in capsys.readouterr().out
