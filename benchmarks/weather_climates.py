"""Fit the built-in climates again, from Météo-France's data (Licence Ouverte 2.0).

    python benchmarks/weather_climates.py FOLDER

FOLDER holds series/paris_longchamp.csv, the daily record of station 75116008, and the sheets
normals/FICHECLIM_<station>.data. The files of weather/climates/ are replaced.
"""

import sys
from pathlib import Path

import weather
import xitek
from weather.climate import BUILT_IN_FOLDER

LONGCHAMP_LATITUDE_DEG = 48.8548
STATIONS = {
    "amiens": "80379002",
    "bourges": "18033001",
    "caen": "14137001",
    "chartres": "28070001",
    "clermont-ferrand": "63113001",
    "dijon": "21473001",
    "fagnieres": "51242001",
    "lille": "59343001",
    "poitiers": "86027001",
    "rennes": "35281001",
    "saint-quentin": "02320001",
    "strasbourg": "67124001",
    "toulouse": "31069001",
    "trappes": "78621001",
}


def fit_all(folder: Path) -> list[weather.Climate]:
    series = folder / "series" / "paris_longchamp.csv"
    record = weather.read_weather([series], latitude_deg=LONGCHAMP_LATITUDE_DEG)
    origin = weather.Note(
        "Météo-France's daily record for LONGCHAMP (75), 75116008",
        "les relevés quotidiens de Météo-France à LONGCHAMP (75), 75116008",
    )
    paris = weather.fit_climate(record, "paris").model_copy(update={"origin": origin})
    return [paris] + [
        weather.fit_normals(folder / "normals" / f"FICHECLIM_{station}.data", name, paris)
        for name, station in STATIONS.items()
    ]


if __name__ == "__main__":
    for climate in fit_all(Path(sys.argv[1])):
        xitek.save_climate(climate, BUILT_IN_FOLDER / f"{climate.name}.toml", force=True)
        print(climate)
