"""Links, private uploads, shared tables and replicas."""

import io
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks import serving
from benchmarks.serving import free_port, served, wait_for
from regress_core.site import SITE
from tests.made import mixed
from tests.pages.app import token

TABLE = mixed(70).drop(columns="w")
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def test_the_address_restores_the_analysis_and_so_do_back_and_forward(visit):
    visitor = visit("model").pick("Ridge").go("Regularization")
    seen = [visitor.readouts()]
    seen.append(visitor.type("λ", 500).readouts())
    seen.append(visitor.go("Descent").readouts())
    assert visit(visitor.page.url).readouts() == seen[2]
    assert len(set(seen)) == 3
    for move, expected in [("go_back", 1), ("go_back", 0), ("go_forward", 1), ("go_forward", 2)]:
        getattr(visitor.page, move)()
        assert visitor.rest().readouts() == seen[expected]


def test_a_damaged_link_says_so_and_opens_the_sample(visit):
    visit(f"model?a={token('auto')[:-6]}").sees("This link is damaged").sees("age = ")


def test_an_upload_is_private_until_it_is_included_and_after_it_is_deleted(visit):
    sharer = visit("data").upload(TABLE, "mine.csv").go("Model").pick("LASSO").type("λ", 0.3)
    numbers, private = sharer.readouts(), sharer.shared_link()
    expect(sharer.page.get_by_test_id("stImage").locator("img")).to_be_visible()
    assert "analysis.py" in zipfile.ZipFile(io.BytesIO(sharer.download("analysis.zip"))).namelist()

    recipient = visit(private).sees("does not include the data")
    expect(recipient.page.locator(".rl-panel")).to_have_count(0)
    assert recipient.upload(TABLE, "copy.csv").readouts() == numbers
    visit(private).upload(TABLE[1:]).sees("not exactly the file")

    public = sharer.sees("for 30 days").press("Include my data").shared_link()
    assert visit(public).readouts() == numbers
    deletion = sharer.page.get_by_test_id("stCode").last.inner_text().strip()
    visit(deletion).press("Delete the shared table").sees("was deleted")
    visit(public).sees("deleted or has expired")


@contextmanager
def nginx(replicas, folder):
    port, shipped = free_port(), (SITE / "deploy/nginx.conf").read_text()
    changes = {"listen 8080": f"listen 127.0.0.1:{port}", "/var/log/nginx": str(folder)}
    changes |= {
        f"127.0.0.1:{8501 + i};": f"{one.url.removeprefix('http://')};"
        for i, one in enumerate(replicas)
    }
    for old, new in changes.items():
        assert old in shipped
        shipped = shipped.replace(old, new)
    spools = "".join(
        f"{kind}_temp_path {folder}/spool;"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    main += f"http {{ access_log off; {spools} {shipped} }}"
    (folder / "nginx.conf").write_text(main)
    process = subprocess.Popen([NGINX, "-c", folder / "nginx.conf", "-e", folder / "errors.log"])
    try:
        wait_for(port, process)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


@pytest.mark.skipif(not NGINX, reason="This test needs nginx.")
def test_a_link_made_on_one_replica_opens_on_the_other(visit, tmp_path):
    settings = {"REGRESS_STORE": str(tmp_path / "store"), "STREAMLIT_SERVER_COOKIE_SECRET": "test"}
    with (
        served(settings=settings) as one,
        served(settings=settings) as two,
        nginx([one, two], tmp_path) as front,
    ):
        sharer = visit(f"{front}/data").upload(TABLE).go("Model").pick("Stochastic descent")
        numbers = sharer.readouts()
        link = sharer.go("Share").press("Include my data").shared_link()
        assert link.startswith(front)

        maker = max((one, two), key=open_sockets)
        sharer.page.close()
        maker.process.kill()
        assert visit(link).readouts() == numbers


@pytest.mark.skipif(not NGINX, reason="This test needs nginx.")
def test_nginx_logs_no_link_key_or_download_even_when_its_replicas_fail(visit, tmp_path):
    with served() as replica, nginx([replica, replica], tmp_path) as front:
        sharer = visit(f"{front}/data").upload(TABLE).go("Share").press("Include my data")
        sharer.download("analysis.zip")
        link, deletion = map(str.strip, sharer.page.get_by_test_id("stCode").all_inner_texts())
        sharer.page.close()
        replica.process.kill()
        replica.process.wait()
        for address in (link, deletion):
            assert sharer.page.request.get(address, headers={"Referer": address}).status == 502
    logged = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    assert "GET /share 502" in logged
    secrets = [link.partition("=")[2], *deletion.partition("=")[2].split(".")]
    assert [one for one in (*secrets, " /media/", "upload_file/") if one in logged] == []


# Python reports each file that it opens, even a temporary one that never has a name.
AUDITED = """import os, runpy, sys
def report(event, details):
    if event == "open" and str(details[0]).startswith(os.environ["TMPDIR"]):
        print("Spooled", flush=True)
sys.addaudithook(report)
runpy.run_module(sys.argv.pop(1), run_name="__main__")"""
LARGE = mixed(30_000)


def audited(folder, *command):
    return served([sys.executable, "-c", AUDITED, *command], {"TMPDIR": str(folder)})


def test_the_first_upload_to_a_cold_server_stays_off_its_disk(visit, tmp_path):
    with audited(tmp_path, "streamlit", "run", "app.py") as cold:
        visitor = visit("data", on=cold)
        before = cold.log().count("Spooled")
        visitor.upload(LARGE).sees("30,000 rows")
        assert cold.log().count("Spooled") == before


def test_so_does_one_from_a_tab_that_outlived_the_last_server(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(serving, "free_port", lambda port=free_port(): port)  # noqa: B008
    monkeypatch.setenv("STREAMLIT_SERVER_COOKIE_SECRET", "test")
    with served() as old:
        visitor = visit("data", on=old)
    expect(visitor.page.locator("input[type=file]")).to_be_disabled()
    with audited(tmp_path, "regress_core", "app") as cold:
        expect(visitor.page.locator("input[type=file]")).to_be_enabled(timeout=60_000)
        before = cold.log().count("Spooled")
        with visitor.page.expect_response(lambda answer: "upload_file" in answer.url) as sent:
            visitor.upload(LARGE)
        assert sent.value.ok
        assert cold.log().count("Spooled") == before


def open_sockets(replica):
    return sum(
        one.status == "ESTABLISHED" for one in psutil.Process(replica.process.pid).net_connections()
    )
