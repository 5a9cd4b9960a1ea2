"""The calls under "The same fit elsewhere", as a visitor copies them."""

from playwright.sync_api import expect

import regress_core as rc
from regress_core.studies.equivalents import equivalents
from tests.pages.app import token


def test_a_click_selects_a_whole_call_below_charts_that_are_drawn(visit):
    options = {"solver": "elastic-net", "test_size": 0}
    visitor = visit(f"regularization?a={token('abalone', **options)}")
    expect(visitor.chart("Residuals against").locator(".scatterlayer path").first).to_be_attached()
    for library, code in equivalents(rc.fit(rc.sample("abalone"), "age", **options)).items():
        visitor.page.get_by_text(f"# {library}").click()
        assert visitor.page.evaluate("getSelection().toString()") == f"# {library}\n{code}"
