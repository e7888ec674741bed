"""How long the page of `xitek app` takes to answer, from the request to the last byte.

python benchmarks/edit_response.py RESULTS_FOLDER
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread
from urllib.parse import quote, urlsplit

import xitek
from xitek.app.server import open_page


def measure(address: str, folder: Path) -> None:
    connection = HTTPConnection(urlsplit(address).netloc)
    base = f"/{address.partition('token=')[2]}/en/runs/{quote(folder.name)}"
    sheet = xitek.open_workbench(folder).sheet("rules")
    text, sentences = xitek.format_rules(sheet), xitek.sheet_sentences(sheet)
    controls = (c for stage in sentences for rule in stage for c in rule.controls.values())
    places = [control.place for control in controls if control.choices is None]

    def ask(path: str, **body: object) -> None:
        sent = json.dumps({"text": text, **body}) if body else None
        connection.request("POST" if body else "GET", f"{base}/{path}", sent)
        answer = connection.getresponse()
        assert answer.status == 200, answer.read()
        answer.read()

    def report(name: str, count: int, request: Callable[[int], None]) -> None:
        cpu_s = []
        for rank in range(count):
            start = time.process_time()
            request(rank)
            cpu_s.append(time.process_time() - start)
        print(f"| {name} | {statistics.median(cpu_s):.2f} | {max(cpu_s):.2f} |")

    def step(rank: int) -> dict[str, object]:
        return {"do": "set", "place": places[rank], "steps": -1}

    print("| Request | Median CPU seconds | Longest |\n|---|--:|--:|")
    report("Opening the editor", 1, lambda _: ask("score", prices={}))
    report("A step of each control", len(places), lambda rank: ask("score", change=step(rank)))
    report(
        "Another price, on an edited sheet",
        5,
        lambda rank: ask("score", change=step(0), prices={"prices.wheat_eur_t": str(200 + rank)}),
    )
    report(
        "The first use of a scenario",
        3,
        lambda rank: ask("score", change=step(0), scenario=f"tracc-{(2030, 2050, 2100)[rank]}"),
    )
    report("Two sheets over one season", 3, lambda rank: ask(f"season?season={rank + 1}"))


if __name__ == "__main__":
    results = Path(sys.argv[1]).resolve()
    with open_page(results.parent) as served:
        thread = Thread(target=served.run, daemon=True)
        thread.start()
        measure(served.address, results)
        served.stop()
        thread.join()
