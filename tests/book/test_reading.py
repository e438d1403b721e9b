"""A reader who moves a slider, follows a link and presses Back, in the made-up book."""

import io
import json
import re

import lxml.html
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from mixnets_book.source.pages import ROOT, listed_pages

PHONE = {"width": 375, "height": 667}


@pytest.fixture
def coins(tiny, serve):
    return f"{serve(tiny)}book/part/coins.html"


@pytest.fixture(params=["file", "http"])
def coins_anywhere(request, tiny, coins):
    return coins if request.param == "http" else (tiny / "book/part/coins.html").as_uri()


def test_a_setting_and_a_draw_survive_reload_and_back(visit, coins_anywhere):
    page = visit(coins_anywhere + "?tosses.seed=nonsense")
    readout = page.locator(".explorer-readout")
    page.press("[name=l]", "ArrowRight")
    page.get_by_role("button", name="Draw again").click()
    page.wait_for_url("**/coins.html?tosses.l=2&tosses.seed=1")
    page.reload()
    expect(readout).to_have_text("With l = 2, this is seed 1.")
    page.locator(".left-prev").click()
    page.wait_for_url("**/steps.html")
    page.go_back()
    expect(readout).to_have_text("With l = 2, this is seed 1.")


def test_a_button_keeps_the_draw_shows_the_readout_and_back_undoes_it(visit, coins):
    page = visit(coins + "?tosses.seed=2", **PHONE)
    button, readout = page.get_by_role("button", name="l = 3"), page.locator(".explorer-readout")
    button.click()
    expect(readout).to_have_text("With l = 3, this is seed 2.")
    for part in (readout, page.locator("[name=l]"), page.locator(".figure-panel > svg").first):
        expect(part).to_be_in_viewport(ratio=0.99)
    for letter in (button.locator("var"), readout.locator("var")):
        expect(letter).to_have_css("font-family", re.compile(", serif$"))
    page.go_back()
    expect(readout).to_have_text("With l = 1, this is seed 2.")
    expect(button).to_be_in_viewport()


def test_a_slide_draws_again(visit, coins):
    page = visit(coins + "?slides#explorer-tosses")
    page.get_by_role("button", name="Draw again").press("Enter")
    expect(page.locator(".lecture .explorer-readout")).to_have_text("With l = 1, this is seed 1.")


def proof_link(page, label):
    """A link in the middle of the screen, far down the page, and its height there."""
    page.locator("details.proof").evaluate("fold => fold.open = true")
    link = page.locator(f"details.proof a[href$='#{label}']")
    link.evaluate("link => link.scrollIntoView({block: 'center', behavior: 'instant'})")
    return link, link.bounding_box()["y"]


@pytest.mark.parametrize("label", ["thm-coins", "lem-coins", "thm-steps"])
def test_back_returns_to_the_line_and_the_link_whatever_the_anchor(visit, coins, label):
    page = visit(coins + "#thm-coins")
    link, height = proof_link(page, label)
    link.press("Enter")
    expect(page.locator(f"#{label}")).to_be_in_viewport()
    page.go_back()
    expect(link).to_be_focused()
    page.wait_for_timeout(500)  # the browser's own scrolling may come after ours
    assert link.bounding_box()["y"] == pytest.approx(height, abs=5)


def test_a_link_into_a_proof_opens_it_and_a_stray_percent_is_harmless(visit, coins):
    page = visit(coins + "#100%")
    page.evaluate("location.hash = 'equation-eq-coins-proof'")
    expect(page.locator("#equation-eq-coins-proof")).to_be_in_viewport(ratio=0.99)
    page.goto(coins + "?slides#100%")
    expect(page.locator(".lecture-count")).to_contain_text("1 /")


def test_the_browser_s_own_search_opens_a_proof(visit, coins):
    page = visit(coins + "#:~:text=The%20last%20step")
    expect(page.get_by_text("The last step")).to_be_in_viewport()


def test_hover_and_focus_preview_a_reference(visit, coins_anywhere):
    page = visit(coins_anywhere)
    (link, _), tip = proof_link(page, "thm-steps"), page.get_by_role("tooltip")
    link.hover()
    expect(tip).to_contain_text("A step has length")
    expect(tip).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()
    page.mouse.move(0, 0)
    link.focus()
    expect(tip).to_contain_text("A step has length")
    assert link.get_attribute("aria-describedby") == "preview"


def test_a_tap_previews_and_a_link_in_the_preview_keeps_the_page_and_its_settings(visit, coins):
    page = visit(coins + "?tosses.l=2", has_touch=True, **PHONE)
    page.evaluate("window.sameDocument = true")
    for text, label in (("Lemma", "lem-coins"), ("Go there", "thm-coins")):
        link, _ = proof_link(page, "thm-coins")
        link.tap()
        expect(page.get_by_role("tooltip")).to_be_in_viewport(ratio=0.99)
        page.get_by_role("tooltip").get_by_role("link", name=text).tap()
        page.wait_for_url(f"{coins}?tosses.l=2#{label}")
        expect(page.locator(f"#{label}")).to_be_in_viewport()
    assert page.evaluate("window.sameDocument")


def test_the_symbols_say_when_they_fail_to_load_and_come_at_the_next_try(visit, coins):
    page = visit(coins)
    page.route("**/_lookup/**", lambda route: route.fulfill(status=404), times=1)
    for words in ("did not load", "the mean of the tosses"):
        page.get_by_role("button", name="Symbols").click()
        expect(page.locator("#symbols")).to_contain_text(words)
        page.keyboard.press("Escape")


def test_the_symbols_button_stays_in_sight_and_off_the_text(visit, coins):
    page = visit(coins + "#lem-coins", width=320)
    button = page.get_by_role("button", name="Symbols")
    expect(button).to_be_in_viewport(ratio=0.99)
    own, bar = button.bounding_box(), page.locator(".bd-header-article").bounding_box()
    assert bar["y"] <= own["y"] <= bar["y"] + bar["height"] - own["height"]
    assert bar["height"] < 60


@pytest.mark.parametrize(("stored", "theme"), [("", "dark"), ("auto", "dark"), ("light", "light")])
def test_a_dark_system_gets_its_theme_before_the_theme_s_own_script(visit, coins, stored, theme):
    page = visit(coins, color_scheme="dark")
    page.evaluate("mode => Object.assign(localStorage, {mode, theme: 'light'})", stored)
    page.route("**/pydata-sphinx-theme.js*", lambda route: route.fulfill(body=""))
    page.reload()
    assert page.get_attribute("html", "data-theme") == theme


def test_a_fold_opens_anywhere_on_its_bar_whose_arrow_turns(visit, coins):
    bar = visit(coins).locator("details.proof > summary")

    def right_end():
        picture = imread(io.BytesIO(bar.screenshot()))
        middle = len(picture) // 2
        return picture[middle - 10 : middle + 10, -30:-10, :3].mean(axis=2)

    closed = right_end()
    assert closed.max() - closed.min() > 0.3
    bar.click(position={"x": 400, "y": 15})
    assert abs(right_end() - closed).max() > 0.3


def test_the_phone_s_contents_drawer_closes_on_a_choice(visit, coins):
    page = visit(coins, **PHONE)
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open]").get_by_role("link", name="Symmetrisation").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#symmetrisation > h2")).to_be_in_viewport()


def test_a_late_font_moves_nothing_that_the_reader_has_seen(visit, coins):
    page, held = visit("about:blank", width=390, height=800), []
    page.route("**/book-math.woff", lambda route: held.append(route))
    page.goto(coins, wait_until="domcontentloaded")
    page.wait_for_timeout(300)
    held[0].continue_()
    expect(page.locator(".bd-main")).to_have_css("opacity", "1")
    shifts = page.evaluate("""async () => {
      await document.fonts.ready;
      for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
      const observer = new PerformanceObserver(() => {});
      observer.observe({type: "layout-shift", buffered: true});
      return observer.takeRecords().map(shift => shift.value);
    }""")
    assert sum(shifts) < 0.05


def test_each_row_of_the_notation_reads_alone():
    """A chapter's Symbols panel shows some rows without their neighbours."""
    notation = (ROOT / "book/reference/notation.md").read_text(encoding="utf-8")
    leaning = r"^\|[^|]*\| (?:its|their|[^|]* (?:ones|that layer|the same))\b.*"
    assert not re.findall(leaning, notation.partition("(sec-notation-clashes)")[0], re.M)


def test_each_chapter_has_symbols_and_none_that_come_only_later(site):
    met = set()
    for source in listed_pages():
        met.add(f"{source.docname}.html")
        if source.number:
            script = (site / "_lookup" / f"{source.docname}.js").read_text(encoding="utf-8")
            rows = json.loads(script.partition(" = ")[2].removesuffix(";"))["symbols"]
            assert rows, source.docname
            for row in lxml.html.fromstring(f"<table>{rows}</table>").iter("tr"):
                homes = {link.partition("#")[0] for link in row[2].xpath(".//a/@href")}
                assert homes & met, (source.docname, row.text_content())


def test_the_book_s_buttons_name_real_settings(site):
    for source in listed_pages():
        parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
        page = lxml.html.parse(site / f"{source.docname}.html", parser)
        for button in page.xpath("//button[@data-setting]"):
            (explorer,) = button.xpath("preceding::figure[contains(@class, 'explorer')][1]")
            for name, value in json.loads(button.get("data-setting")).items():
                (offered,) = explorer.xpath(".//*[@name=$name]/@data-values", name=name)
                assert pytest.approx(value) in json.loads(offered), (source.docname, button.text)
