"""Print PCSE's water-limited WOFOST seasons per CPU second, on its bundled winter wheat."""

import time

import pcse

SEASONS = 20


def season() -> None:
    model = pcse.start_wofost(mode="wlp")
    model.run_till_terminate()
    assert model.get_summary_output()[0]["TWSO"] > 0


season()
started = time.process_time()
for _ in range(SEASONS):
    season()
print(SEASONS / (time.process_time() - started))
