"""The site by keyboard, without scripts, on paper and in Firefox."""

import itertools
import json
import os
import re
import shutil
import subprocess
import unicodedata

import lxml.html
import pytest
import websocket
from axe_playwright_python.sync_playwright import Axe
from fontTools.ttLib import TTFont
from playwright.sync_api import expect

from mixnets_book.source.pages import ROOT, listed_pages

COINS = "book/part/coins.html"
AUDITED = [COINS, "book/part/walks.html", "book/course/meetings/01.html", "search.html?q=walk"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("path", AUDITED)
def test_axe_finds_nothing_serious(visit, tiny, path, scheme):
    page = visit(f"{tiny.as_uri()}/{path}", color_scheme=scheme)
    expect(page.locator(".bd-main")).to_have_css("opacity", "1")
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    found = Axe().run(page).response["violations"]
    assert not {
        fault["id"]: [
            (node["html"][:90], node["failureSummary"][-150:]) for node in fault["nodes"][:4]
        ]
        for fault in found
        if fault["impact"] in ("serious", "critical")
    }


def test_tab_skips_formulas_and_always_shows_where_it_is(visit, tiny):
    page = visit((tiny / COINS).as_uri())
    page.locator("article .page-tools button").first.focus()
    for stops in itertools.count(1):
        page.keyboard.press("Tab")
        focused = page.locator(":focus")
        assert not focused.evaluate("e => e.closest('.math')")
        assert focused.evaluate("e => getComputedStyle(e).outlineStyle") != "none"
        if focused.evaluate("e => e.matches('.proof > summary')"):
            break
        assert stops < 100


def test_folded_code_is_measured_when_it_opens_and_is_a_stop_only_if_it_scrolls(visit, tiny):
    page = visit((tiny / COINS).as_uri(), width=375)
    code = page.locator(".code-fold pre")
    assert code.get_attribute("tabindex") is None
    page.locator(".code-fold > summary").click()
    expect(code).to_have_attribute("tabindex", "0")
    page.set_viewport_size({"width": 1366, "height": 850})
    page.wait_for_function("!document.querySelector('.code-fold pre').hasAttribute('tabindex')")


def test_formulas_and_proofs_need_no_script(visit, tiny):
    page = visit((tiny / COINS).as_uri(), java_script_enabled=False)
    assert page.locator("#equation-eq-coins math").bounding_box()["height"] > 30
    page.locator("details.proof > summary").first.press("Enter")
    assert page.get_by_text("The last step").is_visible()


def test_the_book_s_indexes_fit_a_phone_and_none_lists_labels(visit, site):
    assert not (site / "prf-prf.html").exists()
    for name in ("genindex", "py-modindex"):
        page = visit((site / f"{name}.html").as_uri(), width=375)
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_font_has_every_character_in_a_formula(site):
    covered = TTFont(ROOT / "book/_static/fonts/book-math.woff").getBestCmap()
    for source in listed_pages():
        page = lxml.html.fromstring((site / f"{source.docname}.html").read_bytes())
        used = set("".join(formula.text_content() for formula in page.iter("math")))
        visible = {c for c in used if unicodedata.category(c)[0] not in "CZ"}
        assert not {c for c in visible if ord(c) not in covered}, "extend make_font.py's list"


def test_printing_from_the_dark_theme_gives_dark_ink_and_no_furniture(visit, tiny):
    page = visit((tiny / COINS).as_uri(), width=600, color_scheme="dark")
    page.emulate_media(media="print")
    inks = page.locator("article :is(.figure-panel > svg, p, h2, pre span, td, math)").evaluate_all(
        "all => [...new Set(all.map(element => getComputedStyle(element).color))]"
    )
    assert all(max(map(int, re.findall(r"\d+", ink)[:3])) < 110 for ink in inks), inks
    assert page.locator("button:not(.setting):visible, .code-fold:visible").count() == 0
    assert page.locator(".cell:visible").evaluate_all("all => all.every(c => c.offsetHeight > 15)")
    assert page.locator("pre:visible").evaluate_all(
        "all => all.every(p => p.scrollWidth <= p.clientWidth + 1)"
    )
    assert page.get_by_text("The last step").evaluate("step => step.checkVisibility()")


IN_FIREFOX = """(async () => {
  const until = async test => { while (!test()) await new Promise(go => setTimeout(go, 50)) };
  await until(() => document.querySelector('.explorer-ready'));
  await document.fonts.ready;
  const link = document.querySelector("article a[href$='#thm-coins']");
  link.dispatchEvent(new PointerEvent('pointerover', {bubbles: true, pointerType: 'mouse'}));
  await until(() => document.querySelector('#preview').textContent);
  const size = css => parseFloat(getComputedStyle(document.querySelector(css)).fontSize);
  return JSON.stringify({
    label: size('munder > mtext') / size('munder'),
    readout: document.querySelector('.explorer-readout').textContent,
    preview: document.querySelector('#preview').textContent,
    fonts: [...document.fonts].filter(font => font.status == 'loaded').map(font => font.family),
    formula: document.querySelector('#equation-eq-coins math').clientHeight,
  });
})()"""


def test_firefox_shows_formulas_settings_and_previews(browser, tiny, tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Firefox is not on PATH")
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            socket = next(line for line in firefox.stderr if "ws://" in line).split()[-1]
            driver = websocket.create_connection(f"{socket}/session", 120, suppress_origin=True)

            def ask(method, **params):
                driver.send(json.dumps({"id": 1, "method": method, "params": params}))
                return json.loads(driver.recv())["result"]

            ask("session.new", capabilities={})
            tab = ask("browsingContext.create", type="tab")
            url = f"{tiny.as_uri()}/{COINS}?tosses.l=2&tosses.seed=1"
            ask("browsingContext.navigate", url=url, wait="complete", **tab)
            answer = ask("script.evaluate", expression=IN_FIREFOX, target=tab, awaitPromise=True)
        finally:
            firefox.terminate()
    seen = json.loads(answer["result"]["value"])
    assert seen["readout"] == "With l = 2, this is seed 1."
    assert "JWY Theorem 11" in seen["preview"]
    assert any("Book Math" in font for font in seen["fonts"])
    assert seen["formula"] > 30
    assert seen["label"] == pytest.approx(0.7, abs=0.02)  # as TeX sets a subscript
