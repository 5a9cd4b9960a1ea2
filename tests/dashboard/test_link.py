import base64
import json
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import regress_core as rc
from regress_core.dashboard.link import Analysis, decode, encode
from regress_core.datasets.synthetic import made_up

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORED = [one for n in (1, 2) for one in json.loads((FIXTURES / f"links_v{n}.json").read_text())]


def packed(content):
    return "1." + base64.urlsafe_b64encode(zlib.compress(json.dumps(content).encode())).decode()


def holds(found, stored):
    if isinstance(stored, dict):
        return all(holds(found[name], one) for name, one in stored.items() if name != "version")
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == stored


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["token"][:14])
def test_a_stored_link_opens_whole_with_the_same_numbers(stored):
    """Links leave defaults out, so this also fails if a default changes without a migration."""
    analysis = decode(stored["token"])
    assert holds(analysis.model_dump(mode="json"), stored["analysis"])
    assert decode(encode(analysis)) == analysis
    source = analysis.source
    if source.kind == "upload":
        table = rc.read_table(stored["file"].encode(), **source.reading.to_dict())
    else:
        table = rc.sample(source.name) if source.kind == "sample" else made_up(source.recipe)
    metrics = rc.fit(table, **analysis.spec.to_dict()).metrics
    assert (metrics["test"] or metrics["train"])["rmse"] == pytest.approx(stored["rmse"], rel=1e-9)


@given(name=st.text(max_size=40), lam=st.floats(0, 1e150))
def test_any_name_and_number_survives(name, lam):
    spec = {"target": name, "features": [name], "reference": {name: name}, "lam": lam}
    analysis = Analysis.of(spec=spec, view={"across": name, "point": lam, "matrix": (name,)})
    assert decode(encode(analysis)) == analysis


@given(at=st.integers(0, len(STORED[0]["token"]) - 3), other=st.sampled_from(["", "A", "%", "é"]))
def test_a_cut_or_altered_link_never_opens_as_something_else(at, other):
    token = STORED[0]["token"]
    for spoilt in (token[:at], token[:at] + other + token[at + 1 :]):
        try:
            assert decode(spoilt) == decode(token)
        except rc.InputError as error:
            assert "link" in str(error)


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("3.abc", "newer"),
        (packed({"spec": {"target": "y" * 5_000_000}}), "more than any analysis"),
        (packed({"spec": {"target": "y", "steps": 10**12}}), "at most"),
        (packed({"spec": {"target": "y"}, "source": {"recipe": {"rows": 10**9}}}), "at most"),
        (packed({"spec": {"target": "y"}, "source": {"kind": "path"}}), "not opened"),
        (packed([1]), "damaged"),
        (packed({"spec": 1, "source": []}), "damaged"),
    ],
    ids=lambda value: value[:12],
)
def test_a_link_that_asks_too_much_is_refused(token, words):
    with pytest.raises(rc.InputError, match=words):
        decode(token)
