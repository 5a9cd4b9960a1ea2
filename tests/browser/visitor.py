"""What a person does in the browser."""

from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

expect.set_options(timeout=20_000)

AT_REST = """() => document.querySelector('[data-test-script-state=notRunning]')
    && document.querySelector('.st-key-context')
    && [...document.querySelectorAll('.st-key-body [data-testid^=stBidiComponent]')]
        .every(host => host.querySelector('.rl-panel[data-answers]'))
    && !document.querySelector('[data-testid=stSkeleton]')
    && !document.querySelector('.rl-stage:not([hidden]) > .rl-plot:empty')
    && !document.querySelector('.rl-panel[aria-busy], [data-unfinished]')
    && !document.querySelector('[data-painted], [data-stale=true]')"""


class Visitor:
    def __init__(self, browser, **options):
        options.setdefault("viewport", {"width": 1366, "height": 768})
        self.page, self.faults = browser.new_context(**options).new_page(), []
        self.page.set_default_timeout(40_000)
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), self._stray)

    def _stray(self, route):
        self.faults.append(route.request.url)
        route.abort()

    def open(self, url):
        self.page.goto(url)
        return self.rest()

    def rest(self):
        """Until the page has been still twice running, since one rerun can lead to another."""
        for _ in range(2):
            self.page.wait_for_timeout(150)
            self.page.wait_for_function(AT_REST)
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
        return self

    def go(self, name):
        self.page.get_by_test_id("stHeader").get_by_role("link", name=name, exact=True).click()
        return self.rest()

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.rest()

    def pick(self, name):
        self.page.get_by_role("radio", name=name, exact=True).click()
        return self.rest()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.rest()

    def upload(self, content, name="table.csv"):
        raw = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.page.locator("input[type=file]").first.set_input_files(
                {"name": name, "mimeType": "text/csv", "buffer": raw}
            )
        return self.rest()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).click()
        return Path(started.value.path()).read_bytes()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()
        return self

    def slider(self, name):
        return self.page.get_by_role("slider", name=name)

    def field(self, name):
        return self.page.locator(".rl-slider").filter(has=self.slider(name)).get_by_role("textbox")

    def type(self, name, value):
        self.field(name).fill(str(value))
        self.field(name).press("Enter")
        return self.rest()

    def hold(self, name, to):
        """Drag a slider to a share of its track, and keep the button down."""
        slider = self.slider(name)
        slider.scroll_into_view_if_needed()
        box, at = slider.bounding_box(), slider.evaluate("s => s.value / s.max")
        places = [box["x"] + 8 + (box["width"] - 16) * share for share in (at, to)]
        self.page.mouse.move(places[0], box["y"] + box["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.move(places[1], box["y"] + box["height"] / 2, steps=4)
        self.page.wait_for_function("!document.querySelector('.rl-panel[aria-busy]')")
        return self

    def release(self):
        self.page.mouse.up()
        return self.rest()

    def chart(self, title):
        heading = self.page.get_by_role("heading", name=title)
        return self.page.locator(".rl-chart").filter(has=heading).locator(".rl-stage").first

    def traces(self, title):
        script = "plot => plot.data.map(t => ({name: t.name, x: [...t.x], y: [...t.y]}))"
        return self.chart(title).locator(".js-plotly-plot").evaluate(script)

    def figures(self, row):
        """The numbers in a row of one of the panel's tables."""
        header = self.page.get_by_role("rowheader", name=row, exact=True).first
        cells = header.locator("xpath=following-sibling::td").all_inner_texts()
        return [float(cell.replace(",", "").replace("–", "nan")) for cell in cells]

    def readouts(self):
        return self.page.locator(".rl-readouts").inner_text()

    def shared_link(self):
        return self.go("Share").page.get_by_test_id("stCode").first.inner_text().strip()
