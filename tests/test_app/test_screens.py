"""What each screen says, as the server sends it."""

import html
import json
import re
import threading
from urllib.parse import quote

import pandas as pd
import pytest

import xitek
from xitek.app.context import Context
from xitek.farm.schema import schema_with
from xitek.study.writing import study_text
from xitek.wheat import WheatProcess


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def revise_run(site, **changes):
    path = site.folder / "run" / "study.toml"
    path.write_text(study_text(xitek.revise(path, **changes)), "utf-8")


def write_sheet(site, name, old, new):
    text = (site.folder / "run" / "mine.txt").read_text("utf-8").replace(old, new)
    (site.folder / "run" / f"{name}.txt").write_text(text, "utf-8")
    return text


def test_no_template_starts_a_simulation(site, mine, monkeypatch):
    drawing, simulated_while_drawing = threading.local(), []
    part, step = Context.part, WheatProcess.step

    def watched_part(*arguments, **values):
        drawing.template = arguments[1]
        try:
            return part(*arguments, **values)
        finally:
            drawing.template = None

    def watched_step(*arguments):
        simulated_while_drawing.append(getattr(drawing, "template", None))
        return step(*arguments)

    monkeypatch.setattr(Context, "part", watched_part)
    monkeypatch.setattr(WheatProcess, "step", watched_step)
    draft = {"text": xitek.format_rules(mine), "what_if": {"prices.wheat_eur_t": "200"}}
    assert site.ask("runs/run/score", draft).status == 200
    for path in ("edit", "compare", "season", "sheets/mine", "sheets/mine/tested"):
        assert site.ask(f"runs/run/{path}").status == 200
    assert set(simulated_while_drawing) == {None}


def test_a_season_that_favours_a_sheet_is_one_that_it_wins(site):
    """The sheets differ only in the few seasons with a very high reliquat."""
    write_sheet(site, "rare", "SINON date_N1", "SI reliquat > 85 ALORS qt_N1 = 0\nSINON date_N1")
    bench = xitek.open_workbench(site.folder / "run")
    gaps = bench.scores_eur_ha(bench.sheet("rare")) - bench.scores_eur_ha(bench.sheet("mine"))
    assert 0 < (gaps > 0).mean() < 0.05
    page = site.ask("runs/run/season?a=rare&b=mine").json["html"]
    for_a, for_b = (int(re.search(rf'pick-for_{s}" .*?season=(\d+)', page)[1]) for s in "ab")
    assert gaps[for_a - 1] > 0 > gaps[for_b - 1]
    page = site.ask(f"runs/run/season?a=rare&b=mine&season={for_b}").json["html"]
    assert f"Sheet B wins this season by {-gaps[for_b - 1]:.1f} €/ha" in words(page)


def test_a_sheet_that_never_wins_is_said_to(site):
    page = site.ask("runs/run/season?a=mine&b=mine", lang="fr").json["html"]
    assert "La fiche A ne gagne aucune des 2 000 campagnes" in words(page)
    assert '<button type="button" id="pick-for' not in page


def test_a_season_shows_the_sprays_and_explains_its_names(site):
    revise_run(site, stages={"fungicide": True})
    sprays = "".join(f"ÉTAPE T{n}\nTOUJOURS qt_T{n} = {int(n == 2)}\n" for n in (1, 2, 3))
    write_sheet(site, "sprayed", "ÉTAPE recolte", f"{sprays}ÉTAPE recolte")
    write_sheet(site, "practice", "ÉTAPE recolte", f"{sprays.replace('= 1', '= 0')}ÉTAPE recolte")
    page = site.ask("runs/run/season?a=sprayed&b=practice").json["html"]
    disease = re.search(r'aria-label="Diseased leaf area.*?</svg>', page, re.DOTALL)[0]
    assert re.findall(r'<path class="(.)"', disease) == ["a"]
    assert "Fungicide IFT 1.00 0.00" in words(page)
    assert "<dt>qt_T2</dt>" in page


def test_a_gain_that_misses_a_limit_is_nowhere_shown_as_a_gain(site, mine):
    revise_run(site, goal={"limits": [{"quantity": "nitrogen_kg_ha", "at_most": 110}]})
    lean = write_sheet(site, "practice", "qt_N3 = 40", "qt_N3 = 0")

    def effects(text, start):
        return site.ask(f"runs/run/score?sheet={start}", {"text": text}).json["effects"]

    richer = effects(xitek.format_rules(mine), "practice")
    assert words(richer).startswith("This sheet misses a limit of the study. Its gain of")
    assert not re.search(r'class="(verdict|change) gain"', richer)
    assert re.search(r"at most 110.* 13\d\.\d missed \+40\.0", words(richer))
    assert "The sheet now meets every limit" in effects(lean, "mine")
    assert re.search(r"at most 110.* 9\d\.\d met", words(effects(lean, "practice")))
    assert "mine (misses a limit)" in site.ask("runs/run/compare?a=mine").text
    assert "standing broken" in site.ask("runs/run/sheets/mine/tested").json["html"]


def test_a_gain_that_rests_on_the_variety_is_not_green(site, mine):
    write_sheet(site, "other", "Apache", "KWS Extase")
    for name, start in (("mine", "other"), ("other", "mine")):
        draft = {"text": (site.folder / "run" / f"{name}.txt").read_text("utf-8")}
        effects = site.ask(f"runs/run/score?sheet={start}", draft).json["effects"]
        assert 'class="verdict unclear"' in effects
        assert "cannot rank varieties" in effects
    assert "cannot rank varieties" in site.ask("runs/run/compare?a=mine&b=other").text
    assert "cannot rank varieties" not in site.ask("runs/run/compare?a=mine&b=mine").text


def test_a_sheet_saved_under_other_prices_is_scored_under_both(site, mine):
    what_if = {"prices.nitrogen_eur_kg": "2.2", "scenario": ""}
    draft = {"text": xitek.format_rules(mine), "name": "dear", "what_if": what_if}
    page = site.ask(site.ask("runs/run/save", draft).json["next"]).text
    assert "under the study's own prices" in words(page)

    def figure(address, name):
        row = re.search(rf'"{name}".*?<td>(.*?)<', site.ask(address).json["html"], re.DOTALL)
        return float(row[1].replace(",", ""))

    studied, moved = map(html.unescape, re.findall(r'data-load="(.*?)"', page))
    loss = figure(studied, "margin_eur_ha") - figure(moved, "margin_eur_ha")
    assert loss == pytest.approx(figure(studied, "nitrogen_kg_ha"), abs=1.5)  # 1 €/kg more
    again = html.unescape(re.search(r'data-afresh href="\.(.*?)"', page)[1])
    assert 'name="prices.nitrogen_eur_kg" value="2.2"' in site.ask(again).text
    assert "own prices" not in site.ask("runs/run/sheets/dear").text


def test_the_page_to_print_bears_the_sheets_name(site, mine, monkeypatch):
    monkeypatch.setattr("xitek.results.weighing.EVIDENCE_SEASONS", 64)
    site.ask("runs/run/save", {"text": xitek.format_rules(mine), "name": "essai n°1"})
    for name, title in (("essai n°1", "essai n°1"), ("fixed", "Itinéraire fixe")):
        page = site.ask(f"runs/run/sheets/{quote(name)}/export?as=html", lang="fr").text
        assert re.search(rf"<h1>.* – {title}</h1>", page)


def test_a_variation_starts_with_as_many_alternatives_as_its_run(site):
    assert "<option selected>0<" in site.ask("?like=run").text
    path = site.folder / "run" / "manifest.json"
    manifest = json.loads(path.read_text("utf-8"))
    manifest["files"] += [f"alternatives/front-{rank}.txt" for rank in (1, 2, 3)]
    path.write_text(json.dumps(manifest), "utf-8")
    assert "<option selected>3<" in site.ask("?like=run").text


def test_the_list_gives_each_runs_field_climate_and_gains(site, bench):
    revise_run(site, field={"soil": "craie", "previous_crop": "mais-grain"})
    gain = bench.results.summary.set_index("strategy").loc["rules", "gain_vs_fixed"]
    listed = words(site.ask("runs", lang="fr").text)
    assert "Craie, précédent maïs grain · Chartres" in listed
    assert re.search(rf"{abs(gain):.1f} ± \S+ €/ha sur l'itinéraire fixe", listed.replace(",", "."))


def test_the_stations_of_a_file_are_a_list_to_choose_from(empty_site):
    days = xitek.generate_weather("chartres", 12).assign(latitude=48.5)
    gauge = days.assign(station="Gauge", tmin=None, tmax=None)
    table = pd.concat([gauge, days.assign(station="Le Haut")]).to_csv().encode()
    typed = {"weather.files": [empty_site.ask("upload?name=all.csv", table).json["path"]]}
    answer = empty_site.ask("understood", {"typed": typed}, lang="fr").json
    offered = re.findall(r'data-station value="(.*?)"', answer["html"])
    assert (offered, answer["faulty"]) == (["Le Haut", "Gauge"], True)
    answer = empty_site.ask("understood", {"typed": typed | {"weather.station": offered[:1]}}).json
    assert "latitude 48.5" in answer["html"]


TABLE = """\
Parcelle;SAU (ha);Terroir;Culture N-1;Rdt objectif;Fumure organique
Le Haut;12,5;craie;maïs grain;85;lisier 30
La Côte;7,5;craie;;;
Surface totale;20;;;;
"""


def understood(site, name, content, *columns):
    path = site.ask(f"upload?name={name}", content).json["path"]
    typed = {"field.fields": [path], "field.columns": columns}
    return site.ask("understood", {"typed": typed}, lang="fr").json


def test_each_field_is_shown_as_read_and_an_unread_column_beside_its_default(empty_site):
    answer = understood(empty_site, "a.csv", TABLE.encode())
    read = words(answer["html"])
    assert "2 parcelles, 20 ha" in read
    assert "Le Haut 12,5 Limon profond 195 Maïs grain 85 Lisier de porc, 30 t/ha" in read
    assert re.search(r"totaux.*Surface totale", read)
    warning = re.search(r'<p class="message">(.*?)</p>', answer["html"])[1]
    assert re.search(r"Terroir.*Limon profond", warning)
    assert "--column" not in read
    assert "1 de ses 2 parcelles" in answer["prevailing"]["field.previous_crop"]
    assert "field.soil" not in answer["prevailing"]


def test_every_meaning_on_offer_can_be_given_to_a_column(empty_site):
    menu = understood(empty_site, "a.csv", TABLE.encode())["html"]
    offered = re.findall(r'<option value="([^"]+)"', html.unescape(menu))
    assert len(offered) > 5
    meant = [schema_with().told(f"Terroir={each}")[1].column for each in offered]
    assert len(set(meant)) == len(offered)
    answer = understood(empty_site, "a.csv", TABLE.encode(), "Terroir=Sol")
    assert "Le Haut 12,5 Craie" in words(answer["html"])
    assert '<option value="Sol" selected>' in answer["html"]
    assert "toutes les parcelles" in answer["prevailing"]["field.soil"]


def test_a_table_with_no_known_header_offers_its_columns(empty_site):
    answer = understood(empty_site, "a.csv", b"Endroit;Taille\nA;3\n")
    assert answer["faulty"]
    assert re.findall(r'data-column="(.*?)"', answer["html"]) == ["Endroit", "Taille"]


def test_a_farm_file_can_be_dropped(empty_site, run_xitek, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE.replace("Terroir", "Sol"), "utf-8")
    assert run_xitek("farm", "add", tmp_path / "ferme.db", tmp_path / "a.csv").returncode == 0
    answer = understood(empty_site, "ferme.db", (tmp_path / "ferme.db").read_bytes())
    assert "Le Haut 12,5 Craie" in words(answer["html"])
