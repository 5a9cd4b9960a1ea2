"""Every learning-rate limit on the Descent page can be typed in."""

import numpy as np
from playwright.sync_api import expect

import regress_core as rc
from tests.pages.app import token


def test_the_race_tables_limit_converges_when_typed(visit):
    terms = rc.sample("advertising").frame.drop(columns="sales")
    exact = 2 / np.linalg.eigvalsh(terms.corr()).max()
    visitor = visit(f"descent?a={token('advertising', solver='bgd', test_size=0)}").pick("Race")
    limit = visitor.figures("Batch")[1]
    assert exact - 0.01 < limit < exact
    assert visitor.type("Learning rate", limit).figures("Batch")[:2] == [limit, limit]
    visitor.pick("Rate sweep")
    assert {t["name"]: t["x"] for t in visitor.traces("earning rate")}["Stability limit"][
        0
    ] == limit
    assert "Diverged" not in visitor.readouts()
    visitor.type("Learning rate", limit + 0.01).sees(f"stable rate for this data is {limit}.")
    visitor.press(f"Stable below {limit}")
    expect(visitor.field("Learning rate")).to_have_value(str(limit))
    assert "Diverged" not in visitor.readouts()
