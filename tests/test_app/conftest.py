import http.client
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import xitek
from xitek.app.server import open_page

PATIENCE_MS = 180_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# Written by hand, so that expected values do not depend on what a search finds.
SHEET = """\
ÉTAPE semis
TOUJOURS date_semis = 15/10 ET variete = Apache ET densite = 250
ÉTAPE N1
SI reliquat < 45 ALORS date_N1 = 20/02 ET qt_N1 = 40
SINON date_N1 = 01/03 ET qt_N1 = 30
ÉTAPE N2
TOUJOURS date_N2 = J_1cm + 5 ET qt_N2 = 60
ÉTAPE N3
TOUJOURS qt_N3 = 40
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""


@pytest.fixture(scope="session")
def explored(tmp_path_factory):
    """A results folder, with the sheet `mine` beside its own. No cap cuts that sheet's doses."""
    folder = tmp_path_factory.mktemp("explored") / "run"
    study = xitek.revise(regulation={"programme": "none"})
    xitek.explore(study, out=folder, learners="rollout", effort=0.01, seasons=300, jobs=1)
    (folder / "mine.txt").write_text(SHEET, encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def bench(explored):
    return xitek.open_workbench(explored)


@pytest.fixture(scope="session")
def mine(bench):
    return bench.sheet("mine")


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    @property
    def text(self):
        return self.content.decode()

    @property
    def json(self):
        return json.loads(self.content)


@dataclass
class Site:
    """The page's own server, on loopback."""

    address: str
    folder: Path

    @property
    def port(self):
        return urlsplit(self.address).port

    @property
    def token(self):
        return self.address.partition("token=")[2]

    def url(self, path="", lang="en"):
        return f"http://127.0.0.1:{self.port}/{self.token}/{lang}/{path}"

    def ask(self, path, body=None, headers=None, lang="en"):
        """A path that does not start with / is below the page's base."""
        path = path if path.startswith("/") else f"/{self.token}/{lang}/{path}"
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        try:
            connection.request("GET" if body is None else "POST", path, body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()


@pytest.fixture
def empty_site(tmp_path):
    with open_page(tmp_path / "work") as served:
        thread = Thread(target=served.run)
        thread.start()
        yield Site(served.address, tmp_path / "work")
        served.stop()
        thread.join()


@pytest.fixture
def site(empty_site, explored):
    shutil.copytree(explored, empty_site.folder / "run")
    return empty_site


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("chromium is not on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic", *QUIET]
        )
        yield browser
        browser.close()


@pytest.fixture
def page(browser, empty_site):
    """A test fails on any error of a script, and on any request that is not for the page."""
    context, faults = browser.new_context(locale="en-GB"), []
    context.set_default_timeout(PATIENCE_MS)
    own = f"http://127.0.0.1:{empty_site.port}/"
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda r: r.url.startswith((own, "data:", "blob:")) or faults.append(r))
    yield context.new_page()
    context.close()
    assert faults == []
