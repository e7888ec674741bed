import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from importlib.metadata import version

import pandas as pd
import pytest
from typer.testing import CliRunner

import xitek
from rules import Printer
from xitek.cli import app
from xitek.results.baselines import stored_baselines
from xitek.storage.digests import build_digest
from xitek.study.setting import resolve


@pytest.fixture(scope="module")
def explored(tmp_path_factory):
    """A small exploration of generated "real" years, under names that try to be markup."""
    home = tmp_path_factory.mktemp("explored") / "blé d'hiver"
    home.mkdir()
    xitek.generate_weather("dijon", years=12).to_csv(home / "météo.csv")
    study = xitek.revise(
        name="<b>mine</b>",
        field={"varieties": ["Apache", {"name": "=<i>$x^$</i>", "vigour_pct": 110}]},
        weather={"files": [str(home / "météo.csv")], "latitude": 47.3},
        search={"effort": 0.05, "test_seasons": 1500},
    )
    return xitek.explore(study, out=home / "out", jobs=1), home / "out"


def test_the_folder_holds_the_public_files_and_columns(explored):
    _, folder = explored
    names = {path.name for path in folder.iterdir()}
    assert names >= {"report.html", "rules.txt", "practice.txt", "fixed.txt", "study.toml"}
    summary, seasons = (pd.read_csv(folder / f"{name}.csv") for name in ("summary", "seasons"))
    strategies = ["practice", "fixed", "q", "r", "rh", "rollout", "rules"]
    assert list(summary.strategy) == 2 * strategies
    assert list(summary.scenario.unique()) == ["current", "real-years"]
    assert {"date_semis", "reliquat", "bilan", "INN", "qt_N2", "humidite_recolte"} <= set(seasons)

    columns = list(seasons.loc[:, "score_eur_ha":"crop_failed"])
    assert len(columns) >= 10
    means = seasons.groupby(["scenario", "strategy"], sort=False)[columns].mean()
    sheets = summary[summary.strategy.isin(["practice", "fixed", "rules"])]
    assert means.to_numpy() == pytest.approx(sheets[columns].to_numpy(), abs=1e-3)
    scores = seasons.query("scenario == 'current'").pivot(
        index="season", columns="strategy", values="score_eur_ha"
    )
    gain, row = scores["rules"] - scores["fixed"], summary.iloc[6]
    assert row.gain_vs_fixed == pytest.approx(gain.mean(), abs=1e-3)
    # The standard error is that of the variants' means, and never below that of the seasons.
    variants = seasons.query("scenario == 'current'").groupby("season").variant.first()
    assert row.gain_vs_fixed_se == pytest.approx(
        max(gain.sem(), gain.groupby(variants).mean().sem()), rel=0.05
    )
    assert row.gain_vs_fixed_low <= row.gain_vs_fixed <= row.gain_vs_fixed_high


def test_the_folder_alone_reproduces_its_rows(explored, run_xitek, tmp_path):
    _, folder = explored
    shutil.copytree(folder, tmp_path / "moved")
    run = run_xitek("evaluate", "moved/rules.txt", "--out", "again", "--jobs", 1, cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    # Regret is against the best strategy present, and the learners no longer are.
    again, first = (
        pd.read_csv(path / "summary.csv", dtype=str).drop(columns=["regret_eur_ha", "regret_se"])
        for path in (tmp_path / "again", folder)
    )
    kept = first[first.strategy.isin(["practice", "fixed", "rules"])]
    assert again.to_numpy().tolist() == kept.to_numpy().tolist()


def test_what_was_learned_opens_again(explored):
    exploration, folder = explored
    results = xitek.open_results(folder)
    # A threshold is printed as it acts once doses are rounded: "0 sous 25" for 30.
    printer = Printer(exploration.rules.vocabulary)
    read, learned = (
        [[printer.rule(rule, rank) for rank, rule in enumerate(held)] for held in sheet.stages]
        for sheet in (results.sheet(), exploration.rules)
    )
    assert read == learned
    known = exploration.played["rules"].known
    stored, live = results.q_function(), exploration.learning.q_function
    assert stored.values(2, known, 1500) == pytest.approx(live.values(2, known, 1500))


def test_stored_baselines_are_used_only_for_the_same_search(explored, tmp_path):
    folder = shutil.copytree(explored[1], tmp_path / "out")
    study = xitek.load_study(folder)

    def found(**changes):
        return stored_baselines(resolve(xitek.revise(study, **changes)), [folder / "rules.txt"])

    def printed(sheets):
        return {name: xitek.format_rules(sheet) for name, sheet in sheets.items()}

    assert printed(found(name="other")) == printed(explored[0].baselines.sheets)
    for change in [
        {"seed": 2},
        {"search": {"effort": 1}},
        {"prices": {"wheat_eur_t": 150}},
        {"weather": {"climate": "dijon"}},
    ]:
        assert found(**change) is None
    for name, old, new in [("manifest.json", build_digest(), "0"), ("fixed.txt", "N1", "n1")]:
        text = (folder / name).read_text("utf-8")
        (folder / name).write_text(text.replace(old, new), "utf-8")
        assert found() is None
        (folder / name).write_text(text, "utf-8")


def test_an_edited_study_holds_for_the_folders_rules_and_their_copies(explored, tmp_path):
    folder = shutil.copytree(explored[1], tmp_path / "out")
    text = (folder / "study.toml").read_text("utf-8")
    (folder / "study.toml").write_text(
        re.sub("wheat_eur_t = .*", "wheat_eur_t = 150", text), "utf-8"
    )
    inside, outside = (
        shutil.copy(folder / "rules.txt", f / "mine.txt") for f in (folder, tmp_path)
    )
    prices = [
        xitek.check_rules(path).study.prices.wheat_eur_t
        for path in (folder / "rules.txt", inside, outside)
    ]
    assert prices == [150, 150, 190]
    assert "study.toml changed after the run" in xitek.open_results(folder).notes[0]


def test_a_summary_that_is_cut_short_is_refused(explored, tmp_path):
    folder = shutil.copytree(explored[1], tmp_path / "out")
    results = xitek.open_results(folder)
    assert len(results.summary) == len(explored[0].summary)
    lines = (folder / "summary.csv").read_bytes().splitlines(keepends=True)
    (folder / "summary.csv").write_bytes(b"".join(lines[:8]))
    with pytest.raises(xitek.InputError, match="cut short"):
        results.summary  # noqa: B018


def test_extracting_again_leaves_the_results_as_they_are(explored, tmp_path):
    folder = shutil.copytree(explored[1], tmp_path / "out")
    before = {file: file.read_bytes() for file in folder.rglob("*.*")}
    sheet, written = xitek.extract_rules(folder, 1)
    assert {len(stage) for stage in sheet.stages} == {1}
    assert xitek.check_rules(written).sheet == sheet
    with pytest.raises(xitek.InputError, match="max_rules = 0"):
        xitek.extract_rules(folder, 0)
    with pytest.raises(xitek.InputError, match="one of the results"):
        xitek.extract_rules(folder, 1, out=folder / "rules.txt", force=True)
    assert {file: file.read_bytes() for file in before} == before


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.sources = set(), []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.names.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]


def test_users_names_stay_text(explored):
    _, folder = explored
    page = (folder / "report.html").read_text("utf-8")
    assert "&lt;b&gt;mine" in page
    assert not Tags(page).names & {"b", "i", "script"}
    assert all(source.startswith("data:") for source in Tags(page).sources)
    assert set(pd.read_csv(folder / "seasons.csv").variete) <= {"Apache", "'=<i>$x^$</i>"}


def test_a_browser_draws_every_figure_within_the_page(explored, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    probe = """<script>onload = () => document.title = [
        [...document.images].filter(image => image.naturalWidth > 0).length,
        document.documentElement.scrollWidth <= innerWidth].join()</script>"""
    page = (explored[1] / "report.html").read_text("utf-8")
    (tmp_path / "page.html").write_text(probe + page, "utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --window-size=900,900 --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [
        chromium,
        *flags.split(),
        f"--user-data-dir={tmp_path}",
        (tmp_path / "page.html").as_uri(),
    ]
    drawn = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    assert page.count("<img") >= 7
    assert f"<title>{page.count('<img')},true</title>" in drawn.stdout


@pytest.mark.parametrize(
    ("command", "place"),
    [
        ("explore misspelt.toml", "misspelt.toml: unknown key prices.weat"),
        ("explore --learner sarsa", "sarsa"),
        ("explore --seasons 200000 --alternatives 20", "explore on fewer seasons"),
        ("explore --out taken", "taken already exists: choose another name\nHint: --force"),
        ("explore --learner rule-search --effort 100", "at effort 100: episodes is 60000000"),
        ("explore --weather absent.csv", "absent.csv"),
        ("evaluate bad.txt", "line 2"),
        ("simulate --nitrogen 40", "--nitrogen 40"),
    ],
)
def test_a_mistake_exits_with_2_and_writes_nothing(monkeypatch, tmp_path, command, place):
    (tmp_path / "misspelt.toml").write_text("[prices]\nweat = 1", "utf-8")
    (tmp_path / "bad.txt").write_text("ÉTAPE semis\nSI INN ALORS", "utf-8")
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "notes.txt").touch()
    before = set(tmp_path.rglob("*"))
    monkeypatch.chdir(tmp_path)
    run = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert run.exit_code == 2
    assert place in run.stderr
    assert set(tmp_path.rglob("*")) == before


def test_help_imports_nothing_heavy():
    code = (
        "import sys, xitek.cli; xitek.cli.app(['--help'], standalone_mode=False);"
        "print({'numba', 'matplotlib', 'pandas'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-Xutf8", "-c", code], encoding="utf-8")
    assert printed.endswith("set()\n")


def test_checking_rules_imports_no_tables_statistics_or_learners(explored):
    code = (
        "import sys, xitek; xitek.check_rules(sys.argv[1], 'default');"
        "print({'pandas', 'scipy.stats', 'xitek.learning.learners'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, explored[1] / "rules.txt"]
    assert subprocess.check_output(command, encoding="utf-8") == "set()\n"


def test_the_version_is_that_of_the_package(run_xitek):
    assert run_xitek("--version").stdout == f"xitek {version('xitek')}\n"


def test_a_users_weather_py_is_named(run_xitek, tmp_path):
    (tmp_path / "weather.py").touch()
    assert f"{tmp_path / 'weather.py'} hides" in run_xitek("--help", cwd=tmp_path).stderr


def test_every_exported_name_loads():
    assert [name for name in xitek.__all__ if not hasattr(xitek, name)] == []
