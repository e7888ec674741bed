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
STATIONS = {  # and their river basins
    "amiens": ("80379002", "artois-picardie"),
    "bourges": ("18033001", "loire"),
    "caen": ("14137001", "normandie"),
    "chartres": ("28070001", "seine"),
    "clermont-ferrand": ("63113001", "loire"),
    "dijon": ("21473001", "saone"),
    "fagnieres": ("51242001", "seine"),
    "lille": ("59343001", "artois-picardie"),
    "poitiers": ("86027001", "loire"),
    "rennes": ("35281001", "bretagne"),
    "saint-quentin": ("02320001", "artois-picardie"),
    "strasbourg": ("67124001", "rhin"),
    "toulouse": ("31069001", "garonne"),
    "trappes": ("78621001", "seine"),
}


def fit_all(folder: Path) -> list[weather.Climate]:
    series = folder / "series" / "paris_longchamp.csv"
    record = weather.read_weather([series], latitude_deg=LONGCHAMP_LATITUDE_DEG)
    origin = weather.Note(
        "Météo-France's daily record for LONGCHAMP (75), 75116008",
        "les relevés quotidiens de Météo-France à LONGCHAMP (75), 75116008",
    )
    paris = weather.fit_climate(record, "paris").model_copy(
        update={"origin": origin, "basin": "seine"}
    )
    return [paris] + [
        weather.fit_normals(
            folder / "normals" / f"FICHECLIM_{station}.data", name, paris
        ).model_copy(update={"basin": basin})
        for name, (station, basin) in STATIONS.items()
    ]


if __name__ == "__main__":
    for climate in fit_all(Path(sys.argv[1])):
        xitek.save_climate(climate, BUILT_IN_FOLDER / f"{climate.name}.toml", force=True)
        print(climate)
