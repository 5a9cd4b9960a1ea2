"""The store for shared tables: what goes in comes out whole, and only for as long as promised."""

import io
import json
import multiprocessing
import re
import shutil
import stat
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyarrow import fs

import regress_core as rc
from regress_core.dashboard.store import DAY, SMALLEST_CLAIM, Store, store_from_environment
from regress_core.dashboard.store_folder import Folder
from regress_core.dashboard.store_format import packed, unpacked
from regress_core.design.questions import answered
from regress_core.notes import Note
from regress_core.tables.options import ReadOptions
from regress_core.tables.table import Table
from regress_core.text import catalogue
from tests.made import numbers

FIXTURE = Path(__file__).parents[1] / "fixtures" / "shared_table_v1.zip"
NOW = 1_800_000_000


def every_kind():
    """What the version 1 fixture holds."""
    frame = pd.DataFrame(
        {
            'price "€"\n': [0.1 + 0.2, np.nan, -0.0, 1e300],
            "=count": np.array([1, -2, 2**62 + 1, 4]),
            "类别": pd.Categorical(["b", None, "<b>a</b>", "b"]),
            "![when](x)": np.array(["2024-02-29T01:02:03.5", "NaT", "1500", "1970"], "M8[us]"),
            "../remark\\": pd.array(["NA", "", None, "two\r\nlines"], dtype="str"),
        },
        index=[3, 4, 6, 9],
    )
    cells = [Note("read.cell", value="n/a", row=4)]
    return Table(
        frame,
        (
            Note("read.stray_dates", column="![when](x)", count=1, cells=cells),
            Note("read.sheet", sheet="One", others=("Two",)),
        ),
        reading=ReadOptions.of(sheet="One", na_values=["-999"], kinds={"类别": "category"}),
        format="xlsx",
        sheets=("One", "Two"),
        missing_codes=("9999",),
        name="made up.xlsx",
    )


def assert_same(found, table):
    pd.testing.assert_frame_equal(found.frame, table.frame, check_exact=True)
    for part in (
        "digest",
        "kinds",
        "notes",
        "reading",
        "format",
        "sheets",
        "missing_codes",
        "name",
    ):
        assert getattr(found, part) == getattr(table, part), part
    assert found.to_dict() == table.to_dict()


def refusal(call, *arguments):
    with pytest.raises(rc.InputError) as caught:
        call(*arguments)
    assert "/" not in str(caught.value)
    return caught.value.note.code


def later(store, seconds):
    return replace(store, clock=lambda: NOW + seconds)


@pytest.fixture
def local(tmp_path):
    return Store(Folder.at(str(tmp_path / "store")), clock=lambda: NOW)


@pytest.fixture(params=["folder", "file", "memory", "subtree"])
def store(request, tmp_path):
    folders = {
        "folder": Folder.at(str(tmp_path / "store")),
        "file": Folder.at((tmp_path / "store").as_uri()),
        "memory": Folder.at("mock:///store"),
        "subtree": Folder(fs.SubTreeFileSystem(str(tmp_path), fs.LocalFileSystem()), "store"),
    }
    return Store(folders[request.param], clock=lambda: NOW)


def test_a_table_comes_back_whole(store):
    receipt = store.put(every_kind())
    assert_same(store.get(receipt.id), every_kind())
    assert (
        store.expires(receipt.id) == receipt.expires == datetime.fromtimestamp(NOW + 30 * DAY, UTC)
    )


@pytest.mark.parametrize(
    "table",
    [
        rc.read_table(b"Title\n\na;a;d;e\n1,5;x;01/02/2020;\n-9;y;13/02/2020;\n", na_values="-9"),
        Table(pd.DataFrame({"a": np.float32([1, -np.nan]), "b": np.uint8([1, 2])})),
        Table(pd.DataFrame({"a": pd.Categorical.from_codes([-1], pd.Index([], dtype="str"))})),
        Table(pd.DataFrame({"a": pd.array([None], dtype="str"), "b": np.array(["NaT"], "M8[s]")})),
    ],
    ids=["read", "narrow numbers", "no levels", "only gaps"],
)
def test_odd_tables_keep_their_digest(table):
    assert_same(unpacked(packed(table)), table)


def test_a_table_stored_by_version_1_opens_by_its_link(local):
    local.folder.create()
    shutil.copy(
        FIXTURE, Path(local.folder.path) / "0ffffffff-89cc4d2485003e368b02b62c80b78b47.table"
    )
    assert_same(local.get("0ffffffff" + "A" * 24), every_kind())


def test_a_table_stored_by_version_2_keeps_its_order_and_its_question():
    table = unpacked(FIXTURE.with_name("shared_table_v2.zip").read_bytes())
    assert table.frame["size"].cat.categories.tolist() == ["small", "large"]
    assert refusal(rc.fit, table, "y") == "design.gap_codes"
    fit = rc.fit(answered(table, ReadOptions.of(na_codes={"age": 999})), "y")
    assert fit.coefficients["coef"].tolist() == pytest.approx([1, 2, -3])
    assert rc.fit(answered(table, ReadOptions.of(keep_codes=True)), "y").status == "converged"


def test_notes_on_guesses_that_are_no_longer_made_still_print():
    old = Note("read.sums", row=7), Note("read.date_numbers", column="d", value="45376", date="x")
    assert all(map(str, unpacked(packed(replace(every_kind(), notes=old))).notes))


def test_only_the_key_deletes_and_neither_secret_is_on_disk(local):
    receipt, other = local.put(every_kind()), local.put(every_kind())
    assert re.fullmatch(r"[\w-]{33}", receipt.id, re.ASCII) and receipt.id != other.id
    for file in Path(local.folder.path).iterdir():
        for secret in (receipt.key, receipt.id[9:]):
            assert secret.encode() not in file.name.encode() + file.read_bytes()
    for wrong in (other.key, receipt.id, receipt.id[9:], "", "钥匙\ud800"):
        assert refusal(local.delete, receipt.id, wrong) == "store.wrong_key"
    assert local.expires(receipt.id)


def test_deleting_leaves_nothing_and_spares_the_rest(store):
    kept = store.put(every_kind())
    before = store.folder.names()
    receipt = store.put(every_kind())
    for _ in range(2):
        store.delete(receipt.id, receipt.key)
    assert store.expires(receipt.id) is None
    assert refusal(store.get, receipt.id) == "store.gone"
    assert sorted(store.folder.names()) == sorted(before) and store.expires(kept.id)


def test_expired_tables_are_refused_at_once_and_swept(store):
    old = store.put(every_kind())
    store.folder.touch("the host's notes.txt")
    new = later(store, DAY).put(every_kind())
    assert later(store, 30 * DAY - 1).expires(old.id)
    after = later(store, 30 * DAY)
    assert after.expires(old.id) is None
    assert refusal(after.get, old.id) == "store.expired"
    assert refusal(after.get, new.id[:9] + old.id[9:]) == "store.gone"
    assert after.remove_expired() == 1 and after.expires(new.id)
    assert later(store, 31 * DAY).remove_expired() == 1
    assert store.folder.names() == ["the host's notes.txt"]


@pytest.mark.parametrize(
    "id", ["", "../../x", "/x", "0ffffffff" + "../" * 8, "0ffffffff" + "A" * 24 + "\n", "٠" * 33]
)
def test_a_malformed_id_names_nothing(local, id):
    assert refusal(local.get, id) == refusal(local.delete, id, "key") == "store.bad_id"
    assert local.expires(id) is None


def test_a_full_store_refuses_until_there_is_room(store):
    store = replace(store, quota=2 * SMALLEST_CLAIM)
    first, second = store.put(every_kind()), store.put(every_kind())
    assert refusal(store.put, every_kind()) == "store.full"
    assert refusal(store.put, Table(numbers(5_000))) == "store.too_large"
    assert store.expires(first.id) and store.expires(second.id)
    store.delete(first.id, first.key)
    assert store.expires(store.put(every_kind()).id)
    assert later(store, 30 * DAY).put(every_kind()).expires > second.expires


@pytest.mark.parametrize("replicas", [False, True], ids=["threads", "processes"])
def test_the_quota_holds_under_a_crowd(tmp_path, replicas):
    store = Store(Folder.at(str(tmp_path)), quota=5 * SMALLEST_CLAIM)
    spawning = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(3, spawning) if replicas else ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(store.put, Table(numbers(9, seed=seed))) for seed in range(24)]
    stored = {seed: one.result() for seed, one in enumerate(attempts) if not one.exception()}
    assert len(stored) == 5 and len(store.folder.names()) == 10
    assert {str(one.exception().args[0]) for one in attempts if one.exception()} == {"store.full"}
    for seed, receipt in stored.items():
        assert store.get(receipt.id).digest == Table(numbers(9, seed=seed)).digest


def test_a_failed_write_leaves_nothing(local, monkeypatch):
    def full_disk(descriptor):
        if any(name.endswith(".part") for name in local.folder.names()):
            raise OSError(28, "No space left on device", local.folder.path)

    monkeypatch.setattr("os.fsync", full_disk)
    assert refusal(local.put, every_kind()) == "store.unwritable"
    assert local.folder.names() == []


def test_a_write_cut_short_by_a_crash_is_swept_later(local):
    receipt = local.put(every_kind())
    (file,) = Path(local.folder.path).glob("*.table")
    file.rename(f"{file}.part")
    assert local.expires(receipt.id) is None
    assert (later(local, 60).remove_expired(), later(local, DAY).remove_expired()) == (0, 1)
    assert local.folder.names() == []


def test_an_unusable_folder_is_explained(tmp_path):
    (tmp_path / "file").touch()
    store = Store(Folder.at(str(tmp_path / "file" / "store")))
    assert refusal(store.put, every_kind()) == "store.unwritable"


def test_damage_never_gives_another_table():
    table = every_kind()
    content, codes = packed(table), set()
    for place in range(0, len(content), 7):
        assert refusal(unpacked, content[:place]) == "store.damaged"
        try:
            changed = content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]
            assert_same(unpacked(changed), table)
        except rc.InputError as error:
            codes.add(error.note.code)
    assert codes == {"store.damaged"}


def test_a_later_format_is_named():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("table.json", json.dumps({"version": 3}))
    assert refusal(unpacked, buffer.getvalue()) == "store.newer"


@pytest.fixture
def environment(monkeypatch, tmp_path):
    for name in ("REGRESS_STORE", "REGRESS_STORE_DAYS", "REGRESS_STORE_MB"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    return monkeypatch


def test_the_default_store_is_private_and_made_on_first_use(environment, tmp_path):
    store = store_from_environment()
    assert (store.days, store.quota, store.is_local) == (30, 1000 * 2**20, True)
    assert (store.remove_expired(), store.expires("f" * 33), list(tmp_path.iterdir())) == (
        0,
        None,
        [],
    )
    store.put(every_kind())
    folder = tmp_path / "regress-lab" / "shared"
    assert {stat.S_IMODE(one.stat().st_mode) for one in (folder, *folder.iterdir())} == {
        0o700,
        0o600,
    }


def test_the_host_chooses_place_days_and_quota(environment):
    for name, value in {"": "mock:///here", "_DAYS": "7", "_MB": "2"}.items():
        environment.setenv(f"REGRESS_STORE{name}", value)
    store = store_from_environment()
    assert (store.days, store.quota, store.is_local) == (7, 2 * 2**20, False)
    environment.setenv("REGRESS_STORE", "Off")
    assert store_from_environment() is None


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("REGRESS_STORE", "file://not-a-path", "store.bad_location"),
        ("REGRESS_STORE_DAYS", "0", "store.bad_setting"),
        ("REGRESS_STORE_MB", "/lots", "store.bad_setting"),
    ],
)
def test_a_bad_setting_is_explained(environment, name, value, code):
    environment.setenv(name, value)
    assert refusal(store_from_environment) == code


def test_both_languages_have_every_sentence():
    assert catalogue("en", "store").keys() == catalogue("zh", "store").keys()
