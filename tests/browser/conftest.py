import pytest

from benchmarks.serving import CHROMIUM, chromium, served
from tests.browser.visitor import Visitor


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("Browser tests need Chromium on PATH.")
    # Whatever passes here also works where there is no WebGL.
    with chromium("--disable-3d-apis") as running:
        yield running


@pytest.fixture(scope="package")
def server(browser):
    with served() as running:
        yield running
        assert "Traceback" not in running.log()


@pytest.fixture
def visit(browser, server):
    """Opens an address as a new visitor. Each must meet no script error and no other host."""
    visitors = []

    def start(address="", on=server, **options):
        visitors.append(visitor := Visitor(browser, **options))
        return visitor.open(address if "://" in address else f"{on.url}/{address}")

    yield start
    for visitor in visitors:
        visitor.page.context.close()
        assert visitor.faults == []
