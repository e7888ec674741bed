"""A whole spring for thirty fields, in French, in headless Chromium."""

import re
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

import xitek

pytestmark = pytest.mark.slow

NAMES = ["Le Bourg", "Les Noues", "<b>Côte</b>", *(f"Pièce {n}" for n in range(4, 31))]
SOILS, CROPS = ["Limon profond", "craie", "limon moyen"], ["colza", "blé", "betterave", "pois"]


def write_fields(path):
    rows = [
        f"{name};{5 + n},5;{SOILS[n % 3]};{CROPS[n % 4]};{85 if n else ''};Apache;1{n % 9}/10/26"
        for n, name in enumerate(NAMES)
    ]
    header = "Parcelle;Surface;Terre;Précédent;Objectif;Variété;Date de semis"
    path.write_text("\n".join([header, *rows]), encoding="cp1252")
    return path


def write_weather(path, last_day):
    days = xitek.generate_weather("chartres", 2)
    days.index = days.index.map(lambda day: day.replace(year=day.year - days.index[0].year + 2026))
    days[:last_day].to_csv(path)
    return path


class Screen:
    def __init__(self, page):
        self.page = page

    def cell(self, column, field):
        return self.page.get_by_label(f"{column}, {field}", exact=True)

    def row(self, field):
        return self.page.locator(f'tr[data-field="{field}"]')

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def tab(self, name):
        self.click(name)
        expect(self.page.locator('.tabs [aria-pressed="true"]')).to_contain_text(name)

    def drop(self, name, path):
        self.page.locator(f'[data-files="{name}"] input').set_input_files(path)

    def type(self, column, field, text):
        self.cell(column, field).fill(text)
        self.cell(column, field).press("Enter")

    def paste(self, cell, text):
        cell.focus()
        cell.evaluate(
            """(cell, text) => {
              const clipboardData = new DataTransfer();
              clipboardData.setData("text", text);
              cell.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
            }""",
            text,
        )

    def expect_lines(self, text, count):
        expect(self.page.locator("td.line", has_text=re.compile(text))).to_have_count(count)


def test_a_whole_spring_from_an_empty_folder_to_the_printed_record(page, empty_site, tmp_path):
    screen = Screen(page)

    def look(name):
        page.screenshot(path=tmp_path / f"{name}.png")

    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(empty_site.url(lang="fr"))
    page.get_by_role("link", name="Ce printemps").click()
    expect(page.locator("#fields")).to_contain_text("votre première parcelle")
    look("1-empty")

    # February: the fields, then their soil tests, one of which is mistyped.
    table = write_fields(tmp_path / "parcelles.csv")
    screen.drop("table", table)
    expect(page.locator("#merge")).to_contain_text("30 nouvelles parcelles pour la récolte 2027")
    page.get_by_label("Terre").select_option("soil")
    expect(page.locator("#merge[aria-busy]")).to_have_count(0)
    look("2-preview")
    page.locator("#confirm").click()
    expect(screen.cell("Sol", "Les Noues")).to_have_value("craie")
    look("3-fields")
    screen.tab("Étape N1")
    screen.expect_lines("À saisir : Reliquat", 30)
    tests = ["35", "4O", *(str(30 + n) for n in range(28))]
    screen.paste(screen.cell("Reliquat", "Le Bourg"), "\r\n".join(tests) + "\r\n")
    screen.expect_lines("Apporter 40 kg N/ha le 20/02", 29)
    expect(screen.row("Le Bourg")).to_contain_text(re.compile(r"Supposé :.*Objectif \d\d"))
    page.reload()
    expect(screen.cell("Reliquat", "Les Noues")).to_have_value("4O")
    expect(screen.cell("Reliquat", "Les Noues")).to_have_attribute("aria-invalid", "true")
    look("4-first-dose")
    screen.type("Reliquat", "Les Noues", "40")
    screen.expect_lines("Apporter 40 kg", 30)
    page.get_by_label("Épandu le").fill("22/02")
    page.locator("#spread").click()
    screen.expect_lines("Fait : 40 kg N/ha le 22/02", 30)
    screen.type("N1 épandu", "Pièce 4", "300")
    expect(screen.row("Pièce 4")).to_contain_text("plafond dépassé")
    screen.click("Annuler")
    expect(screen.cell("N1 épandu", "Pièce 4")).to_have_value("40")

    # March, in a new tab: the screen opens at the second dose, and the weather dates it.
    page.close()
    page = screen.page = page.context.new_page()
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(empty_site.url("spring", "fr"))
    expect(page.locator('.tabs [aria-pressed="true"]')).to_contain_text("Étape N2")
    screen.tab("Météo et prévisions")
    screen.drop("weather.files", write_weather(tmp_path / "mars.csv", "2027-03-20"))
    expect(page.locator(".tabs")).to_contain_text("jusqu'au 20/03/2027")
    screen.tab("Étape N2")
    screen.expect_lines(r"Apporter \d+ kg N/ha le \d\d/0[34]", 30)
    screen.expect_lines("Deux nœuds.*Dernière feuille.*Floraison", 30)
    look("5-second-dose")
    screen.type("Épi 1 cm", "Le Bourg", "19/03")
    screen.click("Recopier vers le bas : Épi 1 cm")
    expect(screen.cell("Épi 1 cm", "Pièce 30")).to_have_value("19/03")
    screen.expect_lines(r"Apporter \d+ kg N/ha le 2\d/03", 30)
    page.locator("#spread").click()
    screen.expect_lines("Fait", 30)

    # May: readings are merged by name, and an outlook is kept.
    screen.tab("Météo et prévisions")
    screen.drop("weather.files", write_weather(tmp_path / "mai.csv", "2027-04-28"))
    expect(page.locator(".tabs")).to_contain_text("jusqu'au 28/04/2027")
    screen.click("Faire une prévision")
    expect(page.locator("#outlook h2")).to_have_text("Prévision au 28/04/2027")
    page.reload()
    expect(page.locator("#outlook tr", has_text="Le Bourg")).to_contain_text(re.compile(r"\d/07"))
    look("6-outlook")
    with page.expect_download() as download:
        screen.click("Télécharger cette prévision")
    assert "outlook.csv" in zipfile.ZipFile(download.value.path()).namelist()
    screen.tab("Étape N3")
    readings = [f"{name.upper()}\t0,{80 + n % 20}" for n, name in enumerate(NAMES)]
    screen.paste(screen.cell("INN", "Le Bourg"), "\n".join(["Parcelle\tINN", *readings[::-1]]))
    expect(page.locator("#merge")).to_contain_text("30 cases changent")
    page.locator("#confirm").click()
    screen.expect_lines(r"Apporter \d+ kg N/ha le \d\d/0[45]|Ne rien apporter", 30)
    look("7-third-dose")
    page.locator("#spread").click()
    screen.expect_lines("Fait|Pas d'apport", 30)
    expect(page.locator(".over")).to_have_count(0)

    seasons = xitek.read_farm(empty_site.folder / "farm.db", 2027)
    assert [season.field for season in seasons] == NAMES
    totals = [sum(season.values()[f"qt_N{n}"] for n in (1, 2, 3)) for season in seasons]
    assert page.locator("td.total b").all_inner_texts() == [f"{total:g}" for total in totals]
    with page.expect_download() as download:
        screen.click("Classeur")
    with download.value.path().open("rb") as file:
        sheets = openpyxl.load_workbook(file)
        assert any("Le Bourg" in row for sheet in sheets for row in sheet.values)
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Plan et cahier à imprimer").click()
    page = popup.value
    for text in (*NAMES, "22/02"):
        expect(page.locator("body")).to_contain_text(text)
    page.set_viewport_size({"width": 1366, "height": 650})
    look("8-record")


def test_typed_fields_are_kept_and_menus_agree_with_doses_after_back(page, site):
    screen = Screen(page)
    page.goto(site.url("runs/run/spring?sheet=mine"))
    for name in ("Up", "Down"):
        screen.type("Field", "New field", name)
        expect(screen.row(name)).to_be_visible()
    screen.tab("Stage N1")
    screen.type("Reliquat", "Up", "50")
    expect(screen.row("Up")).to_contain_text("Apply 30 kg N/ha on 01/03")
    page.locator("#sheet").select_option("/national")
    expect(screen.row("Up")).to_contain_text("Apply 40 kg N/ha on 20/02")
    screen.cell("Reliquat", "Down").fill("20")  # and the page is left at once
    page.goto(site.url("runs/run/spring?sheet=mine&stage=N1"))
    expect(screen.row("Up")).to_contain_text("Apply 30 kg N/ha on 01/03")
    page.go_back()
    expect(page.locator("#sheet")).to_have_value("/national")
    expect(screen.row("Up")).to_contain_text("Apply 40 kg N/ha on 20/02")
    expect(screen.cell("Reliquat", "Down")).to_have_value("20")


def test_a_file_dropped_on_the_grid_a_column_read_later_and_a_station(page, empty_site, tmp_path):
    screen = Screen(page)
    page.goto(empty_site.url("spring", "fr"))
    expect(page.locator("#fields")).to_contain_text("votre première parcelle")
    table = page.evaluate_handle(
        """text => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([text], "parcelles.csv"));
          return transfer;
        }""",
        "Parcelle;Terre\nLe Bourg;craie",
    )
    page.dispatch_event("#fields", "drop", {"dataTransfer": table})
    page.locator("#confirm").click()
    page.locator('[data-read-as="Terre"]').select_option("soil")
    expect(screen.cell("Sol", "Le Bourg")).to_have_value("craie")

    header, *days = write_weather(tmp_path / "meteo.csv", "2027-03-20").read_text().splitlines()
    rows = (f"{station},{day}" for station in ("Auneau", "Voves") for day in days)
    (tmp_path / "meteo.csv").write_text("\n".join([f"station,{header}", *rows]))
    screen.tab("Météo et prévisions")
    screen.drop("weather.files", tmp_path / "meteo.csv")
    screen.click("Voves")
    expect(page.locator(".tabs")).to_contain_text("jusqu'au 20/03/2027")
