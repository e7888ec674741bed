"""From an empty folder to a review of the harvests, and to a study with one's own files."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import xitek

pytestmark = pytest.mark.slow

YIELDS = {"Le Bourg": (92, 88, 95, 90), "<b>Côte</b>": (55, 50, 58, 52)}


def drop(page, name, path):
    page.locator(f'[data-files="{name}"] input').set_input_files(path)


def test_harvests_are_dropped_reviewed_used_in_spring_and_forgotten(page, empty_site, tmp_path):
    rows = [
        f"{name};{2023 + rank};limon profond;180;{q_ha}"
        for name, yields in YIELDS.items()
        for rank, q_ha in enumerate(yields)
    ]
    lines = ["Parcelle;Campagne;Sol;Azote total;Moisson", *rows, "<b>Côte</b>;2027;;;"]
    (table := tmp_path / "moissons.csv").write_text("\n".join(lines), encoding="cp1252")
    days = xitek.generate_weather("chartres", 5)
    days.index = pd.date_range("2022-01-01", periods=len(days), name="date")
    days.to_csv(station := tmp_path / "station.csv")

    page.goto(empty_site.url("harvest", "fr"))
    expect(page.locator("#review")).to_contain_text("pas encore de récolte")
    drop(page, "table", table)
    menu = page.get_by_label("Moisson")
    assert not [text for text in menu.locator("option").all_inner_texts() if "_" in text]
    menu.select_option(label="Rendement récolté")
    expect(page.locator("#merge")).not_to_have_attribute("aria-busy", "true")
    page.click("#confirm")
    expect(page.locator("#review")).to_contain_text("2023, 2024, 2025, 2026")
    drop(page, "weather.files", station)
    poor = page.locator(".reviews section", has_text="<b>Côte</b>")
    expect(poor.locator("circle")).to_have_count(4)
    expect(poor).to_contain_text("En année moyenne")
    with page.expect_download() as download:
        page.click("#table")
    assert download.value.path().read_text("utf-8-sig").startswith("Parcelle;Récolte;Rendement")

    page.goto(empty_site.url("spring?stage=N1"))
    page.get_by_label("Reliquat, <b>Côte</b>", exact=True).fill("40")
    expect(page.locator("td.line")).to_contain_text("learned from the harvests of 2023–2026")
    page.get_by_role("link", name="After harvest").click()
    expect(poor).to_contain_text("Next season")
    page.click("#forget")
    expect(page.locator("#review")).to_contain_text("Drop their weather")
    assert xitek.show_learned(empty_site.folder / "farm.db").table.empty


def test_a_programme_and_a_table_of_varieties_are_dropped_on_a_study(page, empty_site, tmp_path):
    (programme := tmp_path / "ma-region.toml").write_text("oops", encoding="utf-8")
    (varieties := tmp_path / "varietes.csv").write_text("Variété;b\nMaison;3,2\n", encoding="utf-8")
    page.goto(empty_site.url())
    drop(page, "own.programme", programme)
    expect(page.locator('[data-message="own.programme"]')).to_contain_text("ma-region.toml")
    programme.write_text('name = "Ma région"\nbased_on = "national"\n', encoding="utf-8")
    drop(page, "own.programme", programme)
    drop(page, "own.varieties", varieties)
    expect(page.locator("#understood .facts")).to_contain_text("Ma région")
    expect(page.locator("#understood .facts")).to_contain_text("Maison")
