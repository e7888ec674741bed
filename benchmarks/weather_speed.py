"""Seasons generated per CPU second, beside numpy drawing as many normal numbers and nothing else.

python benchmarks/weather_speed.py
"""

import time
from collections.abc import Callable

import numpy as np

import weather

BATCH, BATCHES = 1024, 200


def seasons_per_cpu_second(draw: Callable[[int], object]) -> float:
    draw(0)  # compiles
    started = time.process_time()
    for batch in range(BATCHES):
        draw(batch * BATCH)
    return BATCH * BATCHES / (time.process_time() - started)


if __name__ == "__main__":
    climate, scenario = weather.load_climate(), weather.load_scenario("tracc-2100")
    rng = np.random.default_rng(0)
    normals = seasons_per_cpu_second(
        lambda _: rng.standard_normal((4, weather.SEASON_DAYS, BATCH), np.float32)
    )
    print(f"{'four numpy normals a day':28}{normals:9,.0f}")
    for label, change in (("generate_seasons", None), ("with a scenario", scenario)):
        rate = seasons_per_cpu_second(
            lambda first, change=change: weather.generate_seasons(
                climate, 1, 0, first, BATCH, change
            )
        )
        print(f"{label:28}{rate:9,.0f}  ×{rate / normals:.1f}")
