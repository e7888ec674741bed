"""The guards and the routes, against the page's own server."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

import xitek
from xitek.app.context import MOST_SENT_BYTES
from xitek.app.server import ROUTES

APP = Path(xitek.__file__).parent / "app"
MARKUP = "<img src=x onerror=alert(1)>"

with_links = pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_route_refuses_a_missing_token_another_host_and_another_origin(site):
    before = files_in(site.folder)
    requests = [("../static/app.css", None)]
    for route in ROUTES:
        path = route.path.format(run="run", sheet="rules", screen="edit").removeprefix("/")
        requests.append((path, {} if "POST" in route.methods else None))
    strangers = [
        {"Host": f"example.org:{site.port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://example.org"},
        {"Origin": f"http://127.0.0.1:{site.port + 1}"},
        {"Origin": "null"},
    ]
    for path, body in requests:
        for start in ("/en/", f"/{'0' * len(site.token)}/en/", "/%C3%A9/en/"):
            assert site.ask(start + path, body).status == 403, path
        for headers in strangers:
            assert site.ask(path, body, headers).status == 403, (path, headers)
    assert [site.ask(path).status for path in ("/", "/?token=", "/?token=0")] == [403] * 3
    assert files_in(site.folder) == before


def test_the_address_leads_to_the_page_in_the_browsers_language(empty_site):
    entry = empty_site.ask(f"/?token={empty_site.token}", headers={"Accept-Language": "fr-FR,en"})
    page = empty_site.ask(entry.headers["Location"])
    assert "Que voulez-vous savoir" in page.text
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "Set-Cookie" not in entry.headers


def test_a_websocket_is_refused(empty_site):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    assert (
        empty_site.ask("", headers=upgrade | {"Sec-WebSocket-Key": "A" * 22 + "=="}).status == 403
    )


def test_the_page_names_no_other_site():
    for path in [*APP.glob("templates/*"), *APP.glob("static/*.[jc]*"), *APP.glob("*.py")]:
        assert not re.search(r"https?://\w", path.read_text("utf-8")), path


@with_links
def test_a_study_cannot_name_a_file_outside_the_folder(site, tmp_path):
    outside = tmp_path / "outside.csv"
    xitek.generate_weather("chartres", 1).to_csv(outside)
    (site.folder / "link.csv").symlink_to(outside)
    for name in (outside, site.folder / ".." / outside.name, site.folder / "link.csv"):
        for action in ("understood", "explore"):
            answer = site.ask(action, {"typed": {"weather.files": [str(name)]}})
            assert "outside the page's folder" in answer.json["fault"]
    study = site.folder / "run" / "study.toml"
    study.write_text(study.read_text("utf-8").replace("climate.toml", "../../c.toml"), "utf-8")
    assert "outside the page's folder" in site.ask("runs/run/edit").json["fault"]


@with_links
def test_only_its_own_folders_are_opened(empty_site, explored):
    (empty_site.folder / "linked").symlink_to(explored)
    for name in ("linked", "..", quote(str(explored), safe=""), "%00"):
        assert empty_site.ask(f"runs/{name}/report").status in (400, 404)
    assert empty_site.ask(f"/{empty_site.token}/static/../server.py").status == 404


def test_uploads_stay_in_the_folder_and_replace_nothing(empty_site):
    def kept(name, content):
        return Path(empty_site.ask(f"upload?name={quote(name)}", content).json["path"])

    paths = [kept("a.csv.gz", content) for content in (b"1", b"2", b"1")]
    assert [path.name for path in paths] == ["a.csv.gz", "a-2.csv.gz", "a.csv.gz"]
    assert paths[0].read_bytes() == b"1"
    for name in ("../../up.csv", "..\\up.csv", "..", "", "a\0b", MARKUP, "é" * 300):
        assert kept(name, b"3").parent == empty_site.folder / "uploads"


def test_too_much_and_nonsense_are_refused(site):
    assert site.ask("runs/run/score", b" " * (MOST_SENT_BYTES + 1)).status == 413
    for body in (b"", b"\xff", b"[]", b'{"text": 1}'):
        assert site.ask("runs/run/score", body).status == 400
    for path in ("?study=/etc", "runs/run/edit?sheet=../x", "runs/run/season?season=²"):
        assert site.ask(quote(path, safe="/?=")).status == 400


def test_users_text_stays_text(site):
    study, sheet = site.folder / "run" / "study.toml", site.folder / "run" / "mine.txt"
    text = re.sub(r'(?m)^(name|question) = ".*"', rf'\1 = "{MARKUP}"', study.read_text("utf-8"))
    study.write_text(text, "utf-8")
    text = f"# {MARKUP}\n\n" + sheet.read_text("utf-8").replace("SI ", f"# {MARKUP}\nSI ")
    sheet.write_text(text, "utf-8")
    paths = ["runs", "?like=run", "runs/run", "runs/run/edit?sheet=mine", "runs/run/sheets/mine"]
    pages = [site.ask(path).text for path in (*paths, "runs/run/compare?a=mine")]
    pages.append(site.ask("runs/run/score", {"text": text}).json["sentences"])
    faulty = text.replace("Apache", f'"{MARKUP}"')
    pages.append(site.ask("runs/run/score", {"text": faulty}).json["findings"])
    pages.append(
        site.ask(f"runs/run/edit?sheet={quote(MARKUP)}", None, {"Accept": "text/html"}).text
    )
    for page in pages:
        assert "&lt;img src=x" in page
        assert MARKUP not in page
    assert site.ask("runs/run/report").headers["Content-Security-Policy"].startswith("sandbox;")


def test_saving_twice_keeps_the_first(site, mine):
    text = xitek.format_rules(mine)
    assert site.ask("runs/run/save", {"text": text, "name": "Essai"}).status == 200
    before = files_in(site.folder)
    again = site.ask(
        "runs/run/save", {"text": text.replace("40", "50"), "name": "essai"}, lang="fr"
    )
    assert "existe déjà" in again.json["fault"]
    assert "#study|" in site.ask("runs/run/sheets/Essai/export?as=txt").text
    assert files_in(site.folder) == before


def test_a_change_that_would_break_the_sheet_is_refused(site, mine):
    text = xitek.format_rules(mine).replace("< 45", "dans [20 ; 45]")
    change = {"do": "set", "place": "1.0.if.0.0", "typed": "60"}
    answer = site.ask("runs/run/score", {"text": text, "change": change}).json
    assert (answer["text"], answer["runs"]) == (text, True)
    assert "ends before it starts" in answer["refused"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.slow
def test_cancel_ends_the_work_and_its_workers(empty_site):
    def working():
        children = set(psutil.Process().children(recursive=True)) - earlier
        return [child for child in children if "resource_tracker" not in str(child.cmdline())]

    earlier = set(psutil.Process().children(recursive=True))
    typed = {"search.effort": ["0.3"]}
    run = empty_site.ask("explore", {"typed": typed}).json["next"]
    wait_until(lambda: "baselines" in empty_site.ask(f"{run}/progress").json["html"])
    wait_until(lambda: len(working()) > 1 or os.cpu_count() == 1)
    processes = working()
    empty_site.ask(f"{run}/cancel", {})
    wait_until(lambda: not any(map(is_alive, processes)), 10)
    assert "cancelled" in empty_site.ask(run).text
    assert list(empty_site.folder.iterdir()) == []


@pytest.mark.slow
def test_an_exploration_that_fails_says_why_and_keeps_its_study(empty_site):
    path = empty_site.ask("upload?name=notes.csv", b"no weather here").json["path"]
    typed = {"name": ["Mine"], "prices.wheat_eur_t": ["177"], "weather.files": [path]}
    run = empty_site.ask("explore", {"typed": typed}, lang="fr").json["next"]
    wait_until(lambda: "over" in empty_site.ask(f"{run}/progress").json)
    assert "pas un fichier météo reconnu" in empty_site.ask(run, lang="fr").text
    assert 'value="177"' in empty_site.ask("?like=xitek-Mine").text


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_the_command_prints_its_address_and_listens_on_loopback_alone(tmp_path):
    command = [sys.executable, "-m", "xitek", "app", "new", "--no-browser"]
    environment = os.environ | {"PYTHONPATH": str(APP.parents[1])}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            address = process.stdout.readline().strip()
            assert b"XITEK" in build_opener(ProxyHandler({})).open(address).read()
            sockets = psutil.Process(process.pid).net_connections()
            assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stdout.read()) == (0, "")
    assert (tmp_path / "new").is_dir()


def test_a_port_that_is_taken_is_a_mistake_of_the_user(run_xitek, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ended = run_xitek("app", tmp_path, "--no-browser", "--port", taken.getsockname()[1])
    assert (ended.returncode, ended.stdout) == (2, "")
    assert "is taken" in ended.stderr
