"""The stepping page, driven in headless Chromium."""

import os
import shutil

import pytest

import mistakebound as mb
from mistakebound.learners.kernel import KernelPerceptron

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses root
    with playwright.sync_playwright() as driver:
        context = driver.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=CHROMIUM,
            args=FLAGS,
            headless=True,
            chromium_sandbox=not root,
            offline=True,
        )
        yield context
        context.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Open a run's page, which must log no error and ask for no other file."""
    page, errors, requests, path = browser.new_page(), [], [], tmp_path / "run.html"
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def opened(trace):
        mb.plot.save_run(trace, path)
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert errors == [] and requests == [path.as_uri()]


def test_buttons_keys_and_slider(visit, homework):
    page = visit(homework)
    assert page.inner_text("#heading") == "Start" and page.is_disabled("#back")
    assert page.get_attribute("#line", "d") == ""
    page.click("#next")
    assert page.inner_text("#heading") == "Mistake 1 of 6: pass 1, row 1 (tie)"
    first = page.get_attribute("#line", "d")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#heading") == "Mistake 2 of 6: pass 1, row 3 (wrong side)"
    assert "w = (−2, 9)" in page.inner_text("#details")
    assert page.get_attribute("#before", "d") == first != page.get_attribute("#line", "d")
    page.click("#last")
    assert "w = (−6, 5)" in page.inner_text("#details") and page.is_disabled("#next")
    page.click("#back")
    assert "w = (−5, 6)" in page.inner_text("#details")
    page.fill("#slider", "3")
    assert "w = (−3, 8)" in page.inner_text("#details")
    page.keyboard.press("ArrowLeft")  # one step, though the slider has the focus
    assert page.input_value("#slider") == "2"
    page.click("#first")
    assert page.inner_text("#heading") == "Start"


def test_play_pauses_and_stops_at_the_end(visit, homework):
    page = visit(homework)
    page.clock.install()
    page.click("#play")
    page.clock.run_for(1_000)
    page.click("#play")
    paused = page.input_value("#slider")
    page.clock.run_for(10_000)
    assert page.input_value("#slider") == paused != "0"
    page.click("#play")
    page.clock.run_for(10_000)
    assert (page.input_value("#slider"), page.inner_text("#play")) == ("6", "Play")


@pytest.mark.parametrize(
    ("learner", "data"),
    [
        (mb.Perceptron(dead_zone=1), mb.separable(n=20, margin=0.2)),
        (mb.Perceptron(dead_zone=1), mb.separable(n=20, d=6, margin=0.2)),
        (mb.Perceptron(dead_zone=1), mb.Dataset([[1], [2], [4]], [0, 0, 1])),
        (
            KernelPerceptron("poly", degree=2),
            mb.Dataset([[1, 1], [1, -1], [-1, 1], [-1, -1]], [0, 1, 1, 0]),
        ),
    ],
)
def test_at_the_end_every_point_lies_in_its_own_colour(visit, learner, data):
    page = visit(mb.run(learner, data))
    page.keyboard.press("End")
    colours = page.evaluate("""() => [...document.querySelectorAll("#points polygon")].map(mark => {
        const {e, f} = mark.transform.baseVal[0].matrix;
        const under = [...document.querySelectorAll("#regions path")]
            .filter(region => region.isPointInFill(new DOMPoint(e, f)));
        return [mark.getAttribute("fill"), under.map(region => region.getAttribute("fill"))];
    })""")
    assert len(colours) == data.n and all(under == [own] for own, under in colours)


def test_users_text_stays_text(visit, awkward_text):
    page = visit(awkward_text)
    page.click("#last")
    assert page.evaluate("window.ran") is None and page.locator("img").count() == 0
    assert "</script><script>" in page.inner_text("#legend")
    assert "<img src=x><!--" in page.text_content("#axes")


def test_a_long_stopped_run_says_so(visit):
    data = mb.Dataset([[-1, -1], [1, 0], [-1, 30_000]], [1, -1, 1])
    page = visit(mb.run(mb.OriginPerceptron(), data, max_epochs=6_000).until(5_001))
    page.click("#last")
    assert page.inner_text("#heading").startswith("Mistake 5,001 of 5,001 so far")
    assert "of the 5,001 updates" in page.inner_text("#notes")
