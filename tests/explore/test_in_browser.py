import pytest

from mixnets import Explorer, Panel, Slider

MARKUP = """</script><img src=x onerror="throw 1"> & 'q'"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    explorer = Explorer(
        lambda a, word: (a, word),
        sliders=[
            Slider("a", MARKUP, [1, 2, 3], start=2, symbol=MARKUP),
            Slider("word", "word", ["plain", MARKUP]),
        ],
        panels=[Panel(lambda ax, r: ax.plot([0, r[0]], label=r[1]), xlim=(0, 1), ylim=(0, 3))],
        readout=lambda r: f"{r[0]} {r[1]}",
        caption=MARKUP,
    )
    path = tmp_path_factory.mktemp("page") / "explorer.html"
    path.write_text(f"<meta charset=utf-8>{explorer.to_html()}", encoding="utf-8")
    return path.as_uri()


def test_the_keyboard_reaches_each_state_and_text_stays_text(visit, address):
    page = visit(address)
    for key in ("Tab", "ArrowRight", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    assert page.inner_text(".explorer-readout") == f"3 {MARKUP}"
    assert page.locator("label").first.text_content() == f"{MARKUP} {MARKUP} = 3"
    assert page.get_attribute("input", "aria-valuetext") == "3"
    assert page.inner_text("figcaption") == MARKUP
    assert page.locator("img").count() == 0


def test_without_scripts_it_is_a_still_with_its_settings(visit, address):
    page = visit(address, java_script_enabled=False)
    assert page.is_visible(".figure-panel > svg")
    assert page.is_hidden("input")
    assert page.locator(".explorer-value").all_inner_texts() == ["2", "plain"]


def test_print_keeps_the_current_state_without_controls(visit, address):
    page = visit(address)
    page.press("input", "Home")
    page.emulate_media(media="print")
    assert page.is_hidden("input")
    assert page.is_hidden("select")
    assert page.locator(".explorer-value:visible").all_inner_texts() == ["1", "plain"]


def test_draw_again_goes_round_the_stored_draws(visit, tmp_path):
    level = Panel(lambda ax, seed: ax.axhline(seed), ylim=(-1, 3))
    figure = Explorer(lambda seed: seed, [], level, str, "A level.", draws=3)
    (tmp_path / "page.html").write_text(figure.to_html(), encoding="utf-8")
    page = visit((tmp_path / "page.html").as_uri())
    for seed in (1, 2, 0):
        page.get_by_role("button", name="Draw again").click()
        assert page.inner_text(".explorer-readout") == str(seed)
        assert page.inner_text(".explorer-value") == f"{seed + 1} of 3"


def test_a_shorter_readout_moves_nothing_until_the_width_changes(visit, tmp_path):
    level = Panel(lambda ax, n: ax.axhline(n))
    figure = Explorer(lambda n: n, Slider("n", "words", [99, 1]), level, "word ".__mul__, "Words.")
    (tmp_path / "page.html").write_text(figure.to_html(), encoding="utf-8")
    page = visit((tmp_path / "page.html").as_uri())
    caption = page.locator("figcaption")
    before = caption.bounding_box()["y"]
    page.press("input", "End")
    assert page.inner_text(".explorer-readout").strip() == "word"
    assert caption.bounding_box()["y"] == pytest.approx(before, abs=1)
    page.set_viewport_size({"width": 600, "height": 900})
    page.wait_for_function("document.querySelector('.explorer-readout').offsetHeight < 40")
