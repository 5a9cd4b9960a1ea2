"""The Share page says what is shared, and a table that is deleted is gone for everyone."""

import io
import json
import subprocess
import sys
import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import TimeoutError as TimedOut
from playwright.sync_api import expect

from benchmarks.serving import served
from regress_core.dashboard.link import decode
from tests.browser.test_classroom import PHONE
from tests.dashboard.test_disclosure import patients
from tests.pages.app import token

TABLE = patients()


def links(visitor):
    return [one.strip() for one in visitor.page.get_by_test_id("stCode").all_inner_texts()]


def analysis_in(address):
    return decode(parse_qs(urlsplit(address).query)["a"][0])


def button(visitor, name):
    return visitor.page.get_by_role("button", name=name)


def sharing(visit, **options):
    sharer = visit("data", **options).upload(TABLE, "mine.csv").go("Model").go("Share")
    return sharer.press("Include my data").sees("includes your data")


def test_a_script_is_offered_alone_only_if_it_runs_beside_the_users_file(visit, tmp_path):
    visitor = visit("share")
    expect(button(visitor, "analysis.py")).to_have_count(0)
    padded = TABLE.assign(g=" " + TABLE["g"])
    visitor.go("Data").upload(padded).go("Share").sees("comes only in the zip")
    expect(button(visitor, "analysis.py")).to_have_count(0)

    large = patients(9_000)
    visitor.go("Data").upload(large, "large.csv").go("Share")
    expect(button(visitor, "analysis.py")).to_have_count(0)
    visitor.page.get_by_text("Also make a script").click()
    large.to_csv(tmp_path / "large.csv", index=False)
    subprocess.run(
        [sys.executable, "-c", visitor.download("analysis.py")], cwd=tmp_path, check=True
    )
    zipped = zipfile.ZipFile(io.BytesIO(visitor.download("analysis.zip")))
    assert not any(b"@example" in zipped.read(name) for name in zipped.namelist())


def test_identifiers_and_free_text_are_shared_only_when_chosen(visit):
    sharer = visit("data").upload(TABLE).go("Model")
    numbers = sharer.readouts()
    sharer.go("Share").sees("patient_id, email, remark").choose("Also share", "email")
    sharer.page.keyboard.press("Escape")
    sharer.sees("patient_id, remark").press("Include my data")
    recipient = visit(links(sharer)[0])
    assert recipient.readouts() == numbers
    recipient.go("Data").sees("7 columns")
    sharer.sees("x0, x1, x2, y, g, w, email")


def test_delete_stays_on_offer_after_a_reload_a_new_reading_or_another_file(visit):
    sharer = sharing(visit)
    link, deletion = links(sharer)
    sharer.page.reload()
    sharer.rest().sees("is still shared").upload(TABLE, "mine.csv").sees("includes your data")
    assert analysis_in(links(sharer)[0]) == analysis_in(link)
    assert links(sharer)[1] == deletion

    stranger = visit("data").upload(TABLE, "mine.csv").go("Share").sees("holds no rows")
    expect(button(stranger, "Delete")).to_have_count(0)

    sharer.go("Data").pick("Column review").choose("Column", "g").choose("Kind", "text").go("Share")
    sharer.sees("would not give these numbers").sees("is still shared")
    assert analysis_in(links(sharer)[0]).source.kind == "upload"

    sharer.go("Data").upload(TABLE[5:], "other.csv").go("Share").sees("“mine.csv” is still shared")
    assert deletion.rpartition(".")[2] not in sharer.page.url + str(analysis_in(sharer.page.url))
    sharer.press("Delete the shared table").sees("was deleted")
    expect(button(sharer, "Delete")).to_have_count(0)
    visit(link).sees("deleted or has expired")


def test_the_delete_link_is_whole_names_its_table_and_leaves_no_key_in_the_address(visit):
    sharer = sharing(visit)
    link, deletion = links(sharer)
    sharer.page.set_viewport_size(PHONE["viewport"])
    shown = sharer.rest().page.get_by_test_id("stCode").last.locator("pre")
    assert shown.evaluate("e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight")
    visit(deletion[:-3]).sees("cut short")

    deleter = visit(deletion).sees("mine.csv").sees("90 rows")
    deleter.page.wait_for_url("**/share?a=*")
    history = deleter.page.evaluate("navigation.entries().map(entry => entry.url)")
    assert "delete" not in " ".join(history)
    deleter.press("Delete the shared table").sees("was deleted")
    visit(deletion).sees("nothing to delete")

    sharer.sees("holds no rows")  # With no click.
    assert link not in links(sharer)


def test_open_tabs_get_nothing_more_of_a_table_deleted_on_another_replica(visit, tmp_path):
    settings = {"REGRESS_STORE": str(tmp_path)}
    with served(settings=settings) as one, served(settings=settings) as two:
        sharer = sharing(visit, on=one)
        link = links(sharer)[0].replace(one.url, two.url)
        browsing = visit(link)
        sliding = visit(link).pick("Ridge").type("λ", 7)
        numbers = sliding.readouts()
        saving = visit(link).go("Compare").press("Pin")
        assert b"OLS" in saving.download("comparison.csv")
        saving.rest()
        sharer.press("Delete the shared table")

        browsing.go("Data").sees("deleted or has expired")
        expect(browsing.page.get_by_test_id("stDataFrame")).to_have_count(0)
        browsing.page.go_back()
        browsing.rest().sees("deleted or has expired")

        with pytest.raises(TimedOut), saving.page.expect_download(timeout=3_000):
            button(saving, "comparison.csv").click()
        saving.sees("deleted or has expired")

        sliding.type("λ", 9).sees("deleted or has expired")
        expect(sliding.page.locator(".rl-panel")).to_have_count(0)
        sliding.page.reload()
        assert analysis_in(sliding.rest().page.url).spec.solver == "ridge"
        sliding.upload(TABLE).sees("applied to your file")
        assert sliding.type("λ", 7).readouts() == numbers


def test_a_local_regressions_model_file_is_said_to_hold_rows(visit):
    visitor = visit(f"share?a={token('advertising', solver='lwr')}").sees("this file holds them")
    expect(visitor.page.get_by_text("no rows")).to_have_count(0)
    expect(button(visitor, "model.json")).to_be_disabled()
    visitor.page.get_by_text("Let the file hold").click()
    assert json.loads(visitor.rest().download("model.json"))["model"]["points"]
