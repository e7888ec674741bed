"""The main paths, in headless Chromium."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import rules
import xitek
from xitek.sheets import open_rules
from xitek.sheets.writing import Export

pytestmark = pytest.mark.slow

DOSE, THRESHOLD = '[id="at-3.0.then.0.constant"]', '[id="at-1.0.if.0.0"]'
NITROGEN = '#effects [data-figure="nitrogen_kg_ha"] .change'


def drop(page, name, path):
    page.locator(f'[data-files="{name}"] input').set_input_files(path)


def test_from_a_question_and_weather_to_results(page, empty_site, tmp_path, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # workers would cost more than this search
    xitek.generate_weather("dijon", 12).to_csv(tmp_path / "station.csv")
    page.goto(empty_site.address)
    page.get_by_role("link", name="Dear nitrogen How should").click()
    price = page.get_by_label("Wheat price")
    expect(price).to_have_value("165")
    price.fill("much")
    page.get_by_role("button", name="Explore").click()
    expect(page.locator('[id="message-prices.wheat_eur_t"]')).to_contain_text("Type a number")
    expect(price).to_be_focused()
    price.fill("170,5")

    drop(page, "weather.files", tmp_path / "station.csv")
    expect(page.locator("#understood")).to_contain_text("the latitude is needed")
    page.get_by_label("Nitrates programme", exact=True).select_option("none")
    page.get_by_label("Latitude").fill("47.3")
    page.locator("summary", has_text="Search").click()
    page.get_by_label("Effort").fill("0.01")
    page.get_by_label("Test seasons").fill("100")
    for learner in ("q", "r", "rh"):
        page.get_by_label(learner, exact=True).uncheck()
    page.reload()
    expect(page.locator("#understood")).to_contain_text("latitude 47.3")

    page.get_by_role("button", name="Explore").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.frame_locator("iframe").locator("#verdict")).to_contain_text("100 seasons")
    study = xitek.open_results(empty_site.folder / "xitek-Dear-nitrogen").study
    assert (study.prices.wheat_eur_t, study.prices.nitrogen_eur_kg) == (170.5, 2)
    assert study.weather.files


def test_editing_from_the_keyboard_with_undo_reload_and_a_second_tab(page, site):
    page.goto(site.url("runs/run/edit?sheet=mine"))
    for _ in range(3):
        page.locator(DOSE).press("ArrowUp")
    expect(page.locator(NITROGEN)).to_contain_text("+30.0")
    expect(page.locator(DOSE)).to_be_focused()

    other = page.context.new_page()
    other.goto(page.url)
    other.locator(DOSE).press("ArrowDown")
    expect(other.locator(NITROGEN)).to_contain_text("−10.0")

    page.locator(THRESHOLD).fill("50")
    page.reload()
    expect(page.locator(THRESHOLD)).to_have_value("50")
    expect(page.locator(DOSE)).to_have_value("70")
    page.keyboard.press("Control+z")
    expect(page.locator(THRESHOLD)).to_have_value("45")

    page.locator(THRESHOLD).fill("plenty")
    page.keyboard.press("Enter")
    expect(page.locator('[data-rule="1.0"]')).to_contain_text("reliquat takes a number")
    page.locator('[data-rule="3.0"] summary').press("Enter")
    page.locator('[data-test="3.0"][value="INN"]').press("Enter")
    expect(page.locator('[id="at-3.0.if.0.0"]')).to_be_focused()

    page.get_by_label("Wheat price").fill("200")
    page.keyboard.press("Tab")
    expect(page.locator("#effects")).to_contain_text("Effect of “what if”")
    page.get_by_label("Name of your sheet").fill("More at flag leaf")
    page.keyboard.press("Enter")
    expect(page.locator('[data-figure="nitrogen_kg_ha"]')).to_be_visible()
    expect(page.get_by_role("heading", name="Score on 300 test seasons")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Plain text").click()
    assert download.value.suggested_filename == "More at flag leaf.txt"
    assert "ELSE qt_N3 = 70" in download.value.path().read_text("utf-8")


def test_saving_stops_on_a_value_that_was_refused(page, site):
    page.goto(site.url("runs/run/edit?sheet=mine", "fr"))
    page.locator("#name").fill("essai")
    page.locator(DOSE).fill("70 kg")
    for _ in range(2):
        page.locator("#save").click()
        expect(page.locator(DOSE)).to_be_focused()
        expect(page.locator("#unsaved")).to_contain_text("Rien n'est enregistré")
        expect(page.locator(DOSE)).to_have_value("70 kg")
    assert not (site.folder / "run" / "essai.txt").exists()
    page.locator(DOSE).press("Escape")
    expect(page.locator("#unsaved")).to_be_hidden()
    expect(page.locator(DOSE)).to_have_value("40")
    page.locator(DOSE).fill("70")
    page.locator("#save").click()
    expect(page.locator(".printed", has_text="qt_N3")).to_have_text("TOUJOURS qt_N3 = 70")


def test_a_control_stays_under_the_hand_that_uses_it(page, site):
    sheet = site.folder / "run" / "mine.txt"
    rules = "SI reliquat > 90 ALORS qt_N1 = 0\nSI reliquat > 70 ALORS qt_N1 = 0\nSI reliquat <"
    sheet.write_text(sheet.read_text("utf-8").replace("SI reliquat <", rules), "utf-8")
    page.goto(site.url("runs/run/edit?sheet=mine", "fr"))
    dose = page.locator('[id="at-1.0.then.1.constant"]')
    dose.press("ArrowUp")
    expect(page.locator('[id="at-1.0.then.0.constant"]')).to_be_visible()
    page.keyboard.press("ArrowUp")
    expect(dose).to_have_value("20")

    page.locator('[data-remove="1.0"]').dblclick(delay=150)
    expect(page.locator(THRESHOLD)).to_have_value("70")
    expect(page.locator("#outcome")).not_to_have_attribute("aria-busy", "true")
    expect(page.locator('[data-rule^="1."]')).to_have_count(3)


def test_a_low_screen_shows_the_verdict_with_what_if(page, site):
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(site.url("runs/run/edit?sheet=mine", "fr"))
    page.locator("#scenario").select_option("tracc-2050")
    expect(page.locator("#effects")).to_contain_text("et si")
    page.get_by_text("Autres prix").click()
    page.locator("#what-if input").last.scroll_into_view_if_needed()
    expect(page.locator(".verdict")).to_be_in_viewport(ratio=1)


def test_the_alert_clears_and_the_change_is_made_once_the_server_answers(page, site):
    page.goto(site.url("runs/run/edit?sheet=mine", "fr"))
    expect(page.locator(DOSE)).to_be_visible()
    page.route("**/*", lambda route: route.abort())
    page.locator(DOSE).press("ArrowUp")
    expect(page.locator("#alert")).to_contain_text("XITEK ne répond pas")
    page.unroute("**/*")
    expect(page.locator("#alert")).to_be_hidden()
    expect(page.locator(DOSE)).to_have_value("50")


def test_a_warning_that_was_never_on_screen_stops_the_start_once(page, empty_site):
    started = []
    page.route(
        "**/explore", lambda route: (started.append(1), route.fulfill(json={"next": "runs"}))
    )
    page.goto(empty_site.url(lang="fr"))
    page.locator('[id="prices.wheat_eur_t"]').fill("19")
    page.locator("#explore").click()
    expect(page.locator(".launch .message")).to_contain_text("cliquez de nouveau")
    expect(page.locator('[id="message-prices.wheat_eur_t"]')).to_be_in_viewport()
    assert started == []
    page.locator("#explore").click()
    page.wait_for_url("**/runs")


def test_files_follow_to_another_question_and_a_latitude_goes_with_its_file(
    page, empty_site, tmp_path
):
    for name in ("dijon", "lille"):
        xitek.generate_weather(name, 12).to_csv(tmp_path / f"{name}.csv")
    page.goto(empty_site.url(lang="fr"))
    latitude, understood = page.get_by_label("Latitude"), page.locator("#understood")
    drop(page, "weather.files", tmp_path / "dijon.csv")
    latitude.fill("47,3")
    page.get_by_role("link", name="Azote cher Comment").click()
    expect(page.locator("#name")).to_have_value("Azote cher")
    expect(understood).to_contain_text(re.compile("dijon.*latitude 47,3", re.IGNORECASE))
    drop(page, "weather.files", tmp_path / "lille.csv")
    expect(page.locator(".chips li")).to_have_count(2)
    expect(latitude).to_have_value("47,3")
    page.get_by_role("button", name="Retirer dijon.csv").click()
    expect(latitude).to_have_value("")
    expect(understood).to_contain_text("lille.csv ne donne pas sa position")


def test_a_column_is_mapped_from_its_menu_and_the_soil_box_says_so(page, empty_site, tmp_path):
    (tmp_path / "a.csv").write_text("Parcelle;Terroir\nLe Haut;craie\n", "utf-8")
    page.goto(empty_site.url(lang="fr"))
    drop(page, "field.fields", tmp_path / "a.csv")
    page.get_by_label("Que contient").select_option(label="Sol")
    expect(page.locator("#understood tr", has_text="Le Haut")).to_contain_text("Craie")
    expect(page.locator('[data-prevailing="field.soil"]')).to_contain_text("Votre tableau")
    page.get_by_role("button", name="Retirer a.csv").click()
    expect(page.locator('[data-prevailing="field.soil"]')).to_be_hidden()
    expect(page.locator('[id="field.columns"]')).to_have_value("")


def test_each_variation_starts_from_its_run(page, site):
    price = page.locator('[id="prices.wheat_eur_t"]')
    for _ in range(2):
        page.goto(site.url("runs/run", "fr"))
        page.get_by_role("link", name="Décliner cette étude").click()
        expect(page.locator("#understood dl")).to_be_visible()
        expect(price).to_have_value("190")
        price.fill("250")
        page.reload()
        expect(price).to_have_value("250")


def test_text_shows_where_it_is_wrong(page, site):
    page.goto(site.url("runs/run/edit?sheet=mine", "fr"))
    page.get_by_role("button", name="Texte").click()
    text = page.locator("#text").input_value()
    page.locator("#text").fill(text.replace("reliquat", "relicat"))
    expect(page.locator("#findings")).to_contain_text("s'agit-il de reliquat")
    line = text[: text.index("reliquat")].count("\n") + 1
    expect(page.locator("#lines mark")).to_have_attribute("data-number", str(line))
    expect(page.locator("#save")).to_be_disabled()
    page.locator("#text").fill(text.replace("qt_N3 = 40", "qt_N3 = 0"))
    expect(page.locator(NITROGEN)).to_contain_text("−40,0")


def test_comparing_two_sheets(page, site):
    page.goto(site.url())
    page.get_by_role("link", name="Compare").click()
    page.locator(".point text", has_text="mine").click()
    expect(page.locator("#a")).to_have_value("mine")
    expect(page.locator("mark.a", has_text="IF reliquat < 45")).to_be_visible()
    page.get_by_role("button", name="A bad year").click()
    expect(page.get_by_role("button", name="A bad year")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".diary").first).to_contain_text("qt_N2 = 60")
    expect(page.locator("#scenarios")).to_contain_text("2100")
    page.locator(".ensemble").last.get_by_role("button").click()
    expect(page.locator(".ensemble").last).to_contain_text("of the 17 members")
    expect(page.locator(".ensemble").last.locator("circle.a > title")).to_have_count(17)
    page.get_by_role("link", name="Français").click()
    expect(page.get_by_role("heading", name="Comparer deux fiches")).to_be_visible()
    expect(page.locator("#a")).to_have_value("mine")


def test_a_column_of_ones_own_is_mapped_and_a_sheet_insisted_on(page, site, tmp_path):
    table = "Nom;Terre;Date de semis;RSH\nLa Côte;argilo-calcaire superficiel;12/10;30\nTotal;;;\n"
    (tmp_path / "parcelles.csv").write_text(table, encoding="utf-8")
    setting, sheet, _ = open_rules(site.folder / "run" / "mine.txt")
    lavish = rules.parse_rules(rules.format_rules(sheet).replace("= 60", "= 120"), sheet.vocabulary)
    replace(Export.of(lavish, setting), is_learned=True).write(site.folder / "run" / "lavish.txt")
    page.goto(site.url("runs/run/spring?sheet=lavish"))
    drop(page, "table", tmp_path / "parcelles.csv")
    expect(page.locator("#merge")).to_contain_text("Total")
    page.locator("#merge").get_by_label("Terre").select_option("soil")
    expect(page.locator("#merge[aria-busy]")).to_have_count(0)
    page.locator("#confirm").click()
    expect(page.locator("#merge")).to_be_hidden()
    page.goto(site.url("spring?sheet=run%2Flavish&stage=N1"))
    row = page.locator("tr", has=page.locator("td.total"))
    expect(row).to_contain_text("advice of practice")
    page.get_by_label("Insist").check()
    expect(row).not_to_contain_text("advice of practice")
