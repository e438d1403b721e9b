"""The decks: how the made-up one behaves, and whether the real ones fit a projector."""

import re

import pytest
from playwright.sync_api import expect

from mixnets_book.source.pages import find_page, listed_pages

DECKS = [page for page in listed_pages() if page.is_deck]
LECTURES = [deck for deck in DECKS if deck.path.stem.isdigit()]
TITLE, THEOREM, VOTE, DRAWING, BREAK, PANELS = range(1, 7)  # the made-up deck's slides

# What is wrong with the slide on the screen.
FAULTS = """() => {
  const article = document.querySelector('article.bd-article'), faults = [];
  const shown = css => [...article.querySelectorAll(css)].filter(e => e.checkVisibility());
  if (article.style.zoom || article.scrollHeight > article.clientHeight + 1)
    faults.push('too large');
  if (shown('.notes').length) faults.push('notes show');
  for (const text of shown('.picture text')) {
    const box = text.getBoundingClientRect(), frame = text.ownerSVGElement.getBoundingClientRect();
    if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 4
        || box.bottom > frame.bottom + 4) faults.push(`cut off: ${text.textContent}`);
  }
  for (const explorer of shown('.explorer')) {
    const picture = () => explorer.querySelector('.figure-panels').innerHTML, before = picture();
    const moves = [...explorer.querySelectorAll('[data-values]')].map(control => {
      control.value = Number(control.value) ? 0 : 1;
      control.dispatchEvent(new Event('input', {bubbles: true}));
      return picture() != before;
    });
    if (!moves.includes(true)) faults.push('the explorer is not live');
  }
  return faults.map(fault => `${document.querySelector('.lecture-count').textContent}: ${fault}`);
}"""
WALK = f"""() => {{
  const faults = [], place = () => document.querySelector('.lecture-count').textContent.split('/');
  for (let slide = 1; slide <= Number(place()[1]); slide++) {{
    faults.push(...({FAULTS})());
    document.body.dispatchEvent(new KeyboardEvent('keydown', {{key: 'ArrowDown', bubbles: true}}));
  }}
  return Number(place()[0]) == Number(place()[1]) ? faults : ['the last slide never came'];
}}"""


@pytest.fixture
def present(visit, tiny):
    def start(slide, root=None, width=1280, height=720, **options):
        root = root or f"{tiny.as_uri()}/"
        page = visit(f"{root}book/course/meetings/01.html?slides={slide}", width, height, **options)
        page.locator(".lecture-count", has_text="/").wait_for()
        return page

    return start


def position(page):
    return int(page.inner_text(".lecture-count").split("/")[0])


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_the_syllabus_links_to_every_deck():
    linked = set(re.findall(r"\{deck\}`([^`]+)`", find_page("syllabus").text))
    assert linked == {deck.path.stem for deck in DECKS}


@pytest.mark.parametrize("deck", LECTURES, ids=lambda page: page.path.stem)
def test_a_lecture_is_two_meetings_of_at_most_two_proofs(deck):
    first, second = deck.text.split("\n## Break\n")
    for meeting in (first, second):
        (plan,) = re.findall(r":class: notes plan\n(.*?)\n:::", meeting, re.S)
        assert sum(map(int, re.findall(r"^\| (\d+) \|", plan, re.M))) == 90
        assert plan.lower().count("**prove**") <= 2


@pytest.mark.parametrize("deck", DECKS, ids=lambda page: page.path.stem)
def test_every_slide_fits(visit, site, deck):
    page = visit(f"{(site / deck.docname).as_uri()}.html?slides", 1280, 720)
    page.locator(".lecture-count", has_text="/").wait_for()
    assert not page.evaluate(WALK)


def test_an_answer_waits_for_a_key_and_then_stays_until_home(present):
    page = present(VOTE)
    answer = page.locator(".answer")
    expect(page.locator("#explorer-line .explorer-readout")).to_have_text("It ends at 3.")
    assert answer.is_hidden()
    press(page, "Space")
    assert (answer.is_visible(), position(page)) == (True, VOTE)
    press(page, "Space", "PageUp")
    assert answer.is_visible()
    page.reload()
    expect(answer).to_be_visible()
    press(page, "Home", str(VOTE), "Enter")
    assert (answer.is_visible(), position(page)) == (False, VOTE)


def test_a_clickers_start_button_gives_nothing_away(present):
    page = present(VOTE)
    press(page, "Escape")
    assert page.is_visible("article h1")
    assert "SECRET" not in page.inner_text("body")
    press(page, "F5")
    expect(page.locator("article h1")).to_be_hidden()
    assert position(page) == VOTE
    press(page, "Escape")
    page.get_by_role("button", name="Show notes and answers").click()
    assert page.inner_text("article").count("SECRET") == 3


@pytest.mark.parametrize("scheme", ["file", "http"])
def test_the_notes_follow_through_a_reload_and_say_when_they_cannot(present, tiny, serve, scheme):
    page = present(TITLE, serve(tiny) if scheme == "http" else None)
    with page.expect_popup() as opened:
        press(page, "N")
    notes = opened.value
    expect(notes.locator("#notes")).to_contain_text("SECRET note")
    page.reload()
    page.locator(".lecture-count", has_text="/").wait_for()
    press(page, "PageDown")
    expect(notes.locator("h1")).to_have_text("2. The theorem")
    press(notes, "PageDown")
    expect(notes.locator("body")).to_contain_text(re.compile("SECRET answer.*SECRET plan", re.S))
    assert position(page) == VOTE
    press(page, "Escape")
    expect(notes.get_by_role("alert")).to_be_visible()


def test_a_students_deck_offers_no_notes(present, course):
    page = present(TITLE, f"{course.as_uri()}/")
    press(page, "n", "Escape")
    assert not page.locator("button", has_text=re.compile("notes", re.I)).count()
    assert len(page.context.pages) == 1


def test_a_printed_deck_has_its_title_its_answers_every_panel_and_a_page_a_slide(present):
    page = present(PANELS)
    panels = page.locator("#explorer-tosses .figure-panel:visible")
    press(page, "Z")
    assert panels.count() == 1
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == PANELS
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.locator("h1:visible").all_inner_texts() == ["Meeting 1: walks"]
    assert re.findall(r"SECRET \w+", page.inner_text("body")) == ["SECRET answer"]
    assert panels.count() == 2


def test_a_link_starts_at_the_break_and_a_badge_there_leads_to_the_proof(visit, tiny):
    page = visit((tiny / "book/reference/results.html").as_uri())
    page.get_by_role("link", name="start at the break").click()
    expect(page.locator(".lecture-count")).to_contain_text(f"{BREAK} /")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Proved").click()
    expect(opened.value.locator("details.proof p", has_text="∎")).to_be_in_viewport()
    assert position(page) == BREAK
    without_a_folded_proof = page.locator("[data-label=thm-walks] .status a")
    assert without_a_folded_proof.get_attribute("href").endswith("/walks.html#thm-walks")


def test_an_upright_tablet_is_filled_and_a_swipe_turns_the_slide(present):
    page = present(PANELS, width=768, height=1024, has_touch=True, is_mobile=True)
    finger = page.context.new_cdp_session(page)

    def swipe(x, y, across):
        for kind, shifts in [
            ("Start", [0]),
            ("Move", [across / 2]),
            ("Move", [across]),
            ("End", []),
        ]:
            points = [{"x": x + shift, "y": y} for shift in shifts]
            finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    assert page.locator("#two-panels").bounding_box()["height"] > 0.7 * 1024
    assert all(b.bounding_box()["height"] >= 44 for b in page.locator(".lecture-bar button").all())
    slider = page.locator("#explorer-tosses [name=l]").bounding_box()
    swipe(slider["x"] + 8, slider["y"] + slider["height"] / 2, 200)
    expect(page.locator("#explorer-tosses .explorer-readout")).not_to_contain_text("l = 1")
    assert position(page) == PANELS
    swipe(200, 500, 300)
    expect(page.locator(".lecture-count")).to_contain_text(f"{BREAK} /")
    swipe(500, 500, -300)
    expect(page.locator(".lecture-count")).to_contain_text(f"{PANELS} /")
