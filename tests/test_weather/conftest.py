import numpy as np
import pytest

import weather


@pytest.fixture(scope="session")
def chartres():
    return weather.load_climate("chartres")


@pytest.fixture(scope="session")
def _thirty_years(chartres):
    return weather.generate_record(chartres, years=30, seed=7).days


@pytest.fixture
def days(_thirty_years):
    """Plausible weather from 2001 to 2030, for a test to spoil."""
    return _thirty_years.copy()


@pytest.fixture
def read(tmp_path):
    """Read text, bytes or a DataFrame as a weather file."""

    def read_content(content, **options):
        if not isinstance(content, str | bytes):
            content = content.to_csv()
        path = tmp_path / "meteo.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return weather.read_weather([path], **options)

    return read_content


@pytest.fixture
def normals_sheet(tmp_path):
    """Write the sheet of normals that a daily series would give."""

    def write(days, latitude="48°30'00\"N", without=()):
        def row(label, daily, total=False):
            by_month = daily.groupby(days.index.month).mean()
            if total:
                by_month *= np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
            cells = [f"{value:.1f}" if value else "." for value in by_month]
            return ";".join([label, *cells, "0", ""])

        blocks = {
            "Température maximale (Moyenne en °C)": [row("", days.tmax)],
            "Température minimale (Moyenne en °C)": [row("", days.tmin)],
            "Nombre moyen de jours avec": [
                *(row(f"Tx >= {t:3}°C ", days.tmax >= t, True) for t in (30, 25)),
                row("Tx <=   0°C ", days.tmax <= 0, True),
                *(row(f"Tn <= {t:3}°C ", days.tmin <= t, True) for t in (0, -5, -10)),
                row("Rr >=  1 mm ", days.rain >= 1, True),
            ],
            "Précipitations : Hauteur moyenne mensuelle (mm)": [row("", days.rain, True)],
            "Rayonnement global (Moyenne en J/cm²)": [row("", 100 * days.radiation, True)],
        }
        lines = ["FICHE CLIMATOLOGIQUE;", "Statistiques  1991-2020  et  records;"]
        lines.append(f"ESSAI (00)      Indicatif : 00000001, alt : 1m, lat : {latitude}, lon : 1°;")
        for heading, rows in blocks.items():
            absent = heading.startswith(without)
            lines += ["", f"{heading};", *(["Données non disponibles;"] if absent else rows)]
        path = tmp_path / "FICHECLIM_00000001.data"
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    return write
