"""The manual's examples and the notebooks run as they are written."""

import re
import shlex
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\S+\.(?:toml|txt))\n")


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, run_xitek, tmp_path, monkeypatch):
    """A block whose first line names a file is written; Python and `xitek` lines are run."""
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if named := FILE_NAME.match(block):
            Path(named[1]).write_text(block, "utf-8")
        elif language == "python":
            exec(compile(block, page.name, "exec"), namespace)
        elif language == "sh":
            for line in re.findall(r"^xitek (.*)", block.replace("\\\n", ""), re.MULTILINE):
                command, _, target = (part.strip() for part in line.split(" #")[0].partition(" > "))
                run = run_xitek(*shlex.split(command))
                assert run.returncode == 0, f"xitek {line}\n{run.stderr}"
                if target:
                    Path(target).write_text(run.stdout, "utf-8")


def links_of(page):
    """Each link's file, and the heading in it, if any."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in links_of(page):
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{target.name}#{anchor}"


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links_of(PAGES[0])}


def test_the_french_guide_needs_no_other_page():
    guide = ROOT / "docs" / "guide-fr.md"
    assert {target for target, _ in links_of(guide)} == {guide}


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda p: p.stem)
def test_notebooks_run_at_a_small_budget_and_show_plots_and_tables(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    notebook.cells[1].source += "\nEFFORT, SEASONS = 0.05, 1000"
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {"image/png", "text/html"} <= {kind for o in outputs for kind in o.get("data", ())}
