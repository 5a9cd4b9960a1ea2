"""The race, the lessons, both languages, the projector and the phone."""

import re

import pytest
from playwright.sync_api import expect

from pages.ui.shell import PAGES
from regress_core.dashboard.lessons import LESSONS, facts
from regress_core.text import say, speaking
from tests.pages.app import token

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def test_the_race_plays_pauses_steps_and_scrubs(visit):
    visitor = visit(f"descent?a={token('advertising', {'descent': 'race'}, learning_rate=0.05)}")
    page, scrubber = visitor.page, visitor.slider("Position in the race")
    drawn = lambda: len(visitor.traces("The race")[0]["x"])  # noqa: E731
    whole, asked = drawn(), page.locator(".rl-panel").get_attribute("data-answers")

    page.get_by_role("button", name="Play").click()
    page.wait_for_function("s => s.value > 5", arg=scrubber.element_handle())
    paused_at = int(visitor.press("Pause").slider("Position in the race").input_value())
    assert 5 < drawn() < whole
    expect(visitor.press("Step forward").slider("Position in the race")).to_have_value(
        str(paused_at + 1)
    )

    scrubber.fill("3")
    assert visitor.sees("Steps: 3").traces("The race")[0]["x"][1:] == [1, 2, 3]
    scrubber.fill("0")
    assert visitor.traces("The line in the data")[1]["y"] == [0, 0]
    assert page.locator(".rl-panel").get_attribute("data-answers") == asked

    visitor.pick("3D").sees("no WebGL")


@pytest.mark.parametrize(("language", "locale"), [("en", "en-GB"), ("zh", "zh-CN")])
def test_every_lesson_opens_its_page_and_work_comes_back(visit, language, locale):
    with speaking(language):
        visitor = visit(f"lessons?a={token('hitters')}", locale=locale).press(say("lesson.start"))
        for name, lesson in LESSONS.items():
            expect(visitor.page).to_have_url(re.compile(f"/{lesson.page}\\?"))
            banner = visitor.page.locator(".st-key-lesson")
            assert say(f"lesson.{name}.notice", **facts(name)) in banner.inner_text().replace(
                "\u2060", ""
            )
            expect(visitor.page.locator(".rl-main :is(.main-svg, table)").first).to_be_visible()
            visitor.press(say("lesson.leave" if name == list(LESSONS)[-1] else "lesson.next"))
        visitor.sees(say("data.sample.hitters"))


def test_one_visitors_language_and_projector_are_their_own(visit):
    first, second = visit("regularization"), visit("regularization")

    def width(visitor):
        line = visitor.chart("LASSO").locator(".js-line").first
        return line.evaluate("line => parseFloat(line.style.strokeWidth)")

    first.press("Projector").press("中文").hold("λ", 0.7).release()
    second.hold("λ", 0.7).release()
    assert re.search("[一-鿿]", first.readouts())
    assert not re.search("[一-鿿]", second.readouts())
    assert width(first) >= 2 * width(second)
    assert visit(first.page.url).readouts() == first.readouts()


def test_every_page_fits_a_phone_and_a_tap_moves_a_slider(visit, server):
    visitor = visit("regularization", **PHONE)
    before = visitor.readouts()
    visitor.slider("λ").tap(position={"x": 280, "y": 12})
    assert visitor.rest().readouts() != before
    for name in PAGES:
        main = visitor.open(f"{server.url}/{name}").page.get_by_test_id("stMain")
        assert main.evaluate("main => main.scrollWidth") <= 390, name
