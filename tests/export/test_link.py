import base64
import json
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import regress_core as rc
from regress_core.export.link import Analysis, decode, encode
from regress_core.tables.synthetic import made_up

STORED = json.loads((Path(__file__).parents[1] / "fixtures" / "links_v1.json").read_text())


def packed(content):
    return "1." + base64.urlsafe_b64encode(zlib.compress(json.dumps(content).encode())).decode()


@pytest.mark.parametrize("stored", STORED)
def test_a_version_1_link_opens_whole_with_the_same_numbers(stored):
    """Links leave defaults out, so this also fails if a default changes without a migration."""
    analysis = decode(stored["token"])
    assert analysis == Analysis.of(**stored["analysis"])
    source = analysis.source
    table = rc.sample(source.name) if source.kind == "sample" else made_up(source.recipe)
    assert rc.fit(table, **analysis.spec.to_dict()).metrics["test"]["rmse"] == pytest.approx(
        stored["rmse"]
    )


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
        ("2.abc", "newer"),
        (packed({"spec": {"target": "y" * 5_000_000}}), "more than any analysis"),
        (packed({"spec": {"target": "y", "steps": 10**12}}), "at most"),
        (packed({"spec": {"target": "y"}, "source": {"recipe": {"rows": 10**9}}}), "at most"),
        (packed({"spec": {"target": "y"}, "source": {"kind": "path"}}), "not opened"),
        (packed([1]), "damaged"),
    ],
    ids=lambda value: value[:12],
)
def test_a_link_that_asks_too_much_is_refused(token, words):
    with pytest.raises(rc.InputError, match=words):
        decode(token)
