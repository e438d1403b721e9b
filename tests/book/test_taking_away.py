"""What a reader saves or copies from a page of the made-up book."""

from xml.etree import ElementTree

import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


@pytest.fixture
def coins(tiny, serve):
    return f"{serve(tiny)}book/part/coins.html"


def saved(page, kind):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Save {kind}").last.click()
    return download.value


def test_a_png_from_the_dark_theme_shows_the_current_setting_in_black_on_white(visit, tiny):
    page = visit((tiny / "book/part/coins.html").as_uri(), color_scheme="dark")
    areas = []
    for key in ("Home", "End"):
        page.press("[name=l]", key)
        file = saved(page, "PNG")
        with file.path().open("rb") as content:
            picture = imread(content, format="png")
        red = (picture == (1, 0, 0, 1)).all(axis=2)
        panels = 3 * (10 + 216)  # the margin and a panel's height, at three pixels a point
        areas.append(red[:panels].sum())
        assert red[panels:].any(), "the legend's swatch"
    assert file.suggested_filename == "coins-tosses.png"
    assert areas[1] / areas[0] == pytest.approx(3, rel=0.05)
    assert (picture == 1).all(axis=2).mean() > 0.5
    assert (picture[..., :3] < 0.2).all(axis=2).sum() > 2000, "axes and labels"


@pytest.mark.parametrize("path", ["book/part/coins.html", "book/course/meetings/01.html"])
def test_an_svg_stands_alone(visit, tiny, path):
    page = visit((tiny / path).as_uri(), color_scheme="dark")
    text = saved(page, "SVG").path().read_text(encoding="utf-8")
    parts = list(ElementTree.fromstring(text).iter())
    used = {part.get("{http://www.w3.org/1999/xlink}href", "#")[1:] for part in parts} - {""}
    assert len(parts) > 3
    assert used <= {part.get("id") for part in parts}
    assert "var(" not in text
    assert "currentColor" not in text


def test_a_copied_link_opens_on_its_explorer_at_its_setting_and_draw(visit, coins):
    page = visit(coins + "#lem-coins", **CLIPBOARD)
    page.press("[name=l]", "End")
    page.get_by_role("button", name="Draw again").click()
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    opened = visit(page.evaluate("navigator.clipboard.readText()"), width=375, height=667)
    expect(opened.locator(".explorer-readout")).to_have_text("With l = 3, this is seed 1.")
    expect(opened.locator(".figure-panel").first).to_be_in_viewport(ratio=0.99)


def test_a_moved_explorer_shows_what_one_opened_there_does(visit, coins):
    moved = visit(coins)
    for _ in range(2):
        moved.press("[name=l]", "ArrowRight")
        moved.get_by_role("button", name="Draw again").click()
    moved.press("[name=l]", "Home")
    moved.get_by_role("button", name="Draw again").click()
    same = "(a, b) => a.isEqualNode(Object.assign(a.cloneNode(), {innerHTML: b}))"
    written = visit(coins, java_script_enabled=False).inner_html(".figure-panels")
    assert moved.locator(".figure-panels").evaluate(same, written)


def test_a_copied_passage_has_its_formulas_as_latex(visit, coins):
    page = visit(coins, **CLIPBOARD)

    def copied(selector):
        page.locator(selector).first.evaluate("part => getSelection().selectAllChildren(part)")
        page.keyboard.press("ControlOrMeta+c")
        return " ".join(page.evaluate("navigator.clipboard.readText()").split())

    assert r"If $n\ge1$, then $$ \mathbb E\,\bar x_n = \frac12 \tag{3.1} $$ by Lemma" in copied(
        "#thm-coins"
    )
    assert r"$\frac12$, and $h_n\le\sqrt{n}\,\ln n+\sqrt{2n\ln(1/\delta)}$ for $n<9$." in copied(
        "article p:has(math)"
    )
    assert copied("article mfrac") == r"$\frac12$,"


@pytest.mark.parametrize("last", ["li:last-child", "ol + p"])
def test_a_copied_list_keeps_its_numbers_without_its_first_item(visit, coins, last):
    page = visit(coins, **CLIPBOARD)
    select = """(box, last) => {
      const range = new Range();
      range.setStart(box.querySelector("li + li p"), 0);
      range.setEndAfter(box.querySelector(last));
      getSelection().addRange(range);
    }"""
    page.locator("#def-coins").evaluate(select, last)
    page.keyboard.press("ControlOrMeta+c")
    copied = " ".join(page.evaluate("navigator.clipboard.readText()").split())
    assert copied.startswith("2. a tail has chance $1/2$; 3. an edge has chance $0$.")
