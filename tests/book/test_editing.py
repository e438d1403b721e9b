"""Editing and running cells, on a made-up page and in a small built book, under a sub-path."""

import html
import json
import re

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from mixnets_book.commands.build import build_course
from mixnets_book.editor import bundle, bytecode, runtime
from mixnets_book.editor.cells import describe
from mixnets_book.source.pages import listed_pages

KEY = "mixnets-edit:page:"
CELLS = {
    "imports": "import numpy as np\nfrom mixnets.explore import Explorer, Panel, Slider\n"
    "from mixnets.selfcheck import self_check",
    "START": "START, rng = [0.45], np.random.default_rng(0)",
    "scale": "SCALE = 10\nscale = lambda k: SCALE * k",
    "figure": "panel = Panel(lambda ax, y: ax.plot([y]))\n"
    "Explorer(scale, Slider('k', 'k', [1, 7]), panel, str, 'A caption.')",
    "FILE": "FILE = None  # for read_csv",
    "last": "print(START, rng.integers(99))",
    "ex-twice": "def twice(n):\n    raise NotImplementedError('write your solution here')",
}
CHECK = "with self_check() as call:\n    call(twice, 3).gives(6, hint='Add.')"
RIGHT = "def twice(n):\n    return 2 * n"


def markup(label, code):
    """A figure's output stands before its folded code, and any other inside its cell."""
    button = '<button data-act="Edit">Edit</button>'
    tools = f'<div class="cell-tools" data-cell="{label}">{button}</div>'
    inside = f'{tools}<div class="cell_input"><pre>{html.escape(code)}</pre></div>'
    output = '<div class="cell_output">as built</div>'
    if label == "figure":
        folded = f'<details><div class="cell" data-result="result">{inside}</div></details>'
        return f'<div id="result">{output}</div>{folded}'
    return f'<div class="cell">{inside}{output * (label == "last")}</div>'


@pytest.fixture(scope="module")
def address(pyodide, browser, serve, tmp_path_factory):
    root = tmp_path_factory.mktemp("made-up")
    bundle._write_editor(root, "_editor/edition", bytecode.compiled(runtime.FOLDER))
    cells = [
        {"label": label, "original": code, "place": at, "torch": False, "figure": label == "figure"}
        for at, (label, code) in enumerate(CELLS.items())
    ]
    cells[-1] |= {"check": CHECK, "place": None}
    about = {"page": "page", "notebook": "page.ipynb", "cells": cells}
    (root / "_editor/edition/page.json").write_text(json.dumps(about))
    sources = [*CELLS.values()][:-1] + [CHECK]
    (root / "notebooks").mkdir()
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    nbformat.write(notebook, root / "notebooks" / "page.ipynb")
    (root / "page.html").write_text(
        '<!doctype html><meta charset="utf-8"><div class="page-tools"></div>'
        '<script src="_editor/edition/start.js" data-page="page"></script>'
        + "".join(markup(*cell) for cell in CELLS.items())
    )
    return f"{serve(root)}page.html"


@pytest.fixture(scope="module")
def started(browser, address):
    """One Python for most of the tests, since its libraries take long to load."""
    page = browser.new_page()
    page.set_default_timeout(300_000)
    page.goto(address)
    yield page
    page.close()


@pytest.fixture
def page(started):
    yield started
    for reset in started.get_by_role("button", name="Reset", exact=True).element_handles():
        reset.click()
    assert not started.page_errors()


@pytest.fixture
def without_python(visit, address):
    page = visit(address)
    page.context.route("**/worker.js", lambda route: route.fulfill(content_type="text/javascript"))
    return page


def cell(page, label):
    return page.locator(f'.cell:has(> [data-cell="{label}"])')


def press(where, name):
    where.get_by_role("button", name=name, exact=True).filter(visible=True).click()


def settle(page):
    page.wait_for_function("!document.querySelector('.running')", timeout=600_000)


def edit(page, label, code=None):
    found = cell(page, label)
    if not found.locator("textarea").count():
        press(found, "Edit")
    found.locator("textarea").fill(CELLS[label] if code is None else code)
    return found


def run(found, button="Run"):
    press(found, button)
    settle(found.page)
    return found.locator(".live-output")


def printed(page, label, code=None):
    return run(edit(page, label, code)).inner_text().strip()


def natively(capsys, *codes):
    exec("\n".join(["import numpy as np", *codes]), {})
    return capsys.readouterr().out.strip()


def saved_cells(page):
    with page.expect_download() as download:
        press(page, "Download my edits")
    notebook = nbformat.read(download.value.path(), as_version=4)
    nbformat.validate(notebook)
    return notebook.cells


def test_a_run_is_the_native_one_twice_over_after_reset_and_after_a_reload(visit, address, capsys):
    page, change = visit(address), "mine = START; mine[0] -= 0.05; rng.random()"
    edit(page, "FILE", change)
    edit(page, "scale", "")
    page.locator("details").evaluate("fold => fold.open = true")
    edit(page, "figure", "")  # which would take long to load
    changed = natively(capsys, CELLS["START"], change, CELLS["last"])
    assert [printed(page, "last"), printed(page, "last")] == [changed, changed]
    page.reload()
    expect(cell(page, "last").locator(".outdated-mark")).to_be_visible()
    assert run(cell(page, "last"), "Run again").inner_text().strip() == changed
    press(cell(page, "FILE"), "Reset")
    assert printed(page, "last") == natively(capsys, CELLS["START"], CELLS["last"]) != changed


def test_nothing_outside_the_namespace_outlasts_a_run(page):
    look = (
        "import os, js, matplotlib, mixnets.explore, scipy.special; held = js.Math, js.JSON\n"
        "print(np.pi, matplotlib.rcParams['lines.linewidth'], mixnets.explore.COLOURS['measured'],"
        " os.listdir(), scipy.special.gamma(4), np.get_printoptions()['precision'])"
    )
    meddle = (
        "np.pi = matplotlib.rcParams['lines.linewidth'] = mixnets.explore.COLOURS['measured'] = 3\n"
        "open('left', 'w'); scipy.special.gamma = abs; np.set_printoptions(2); np.random.seed(0)"
    )
    before = printed(page, "last", look)
    assert before.startswith("3.14159")
    assert printed(page, "last", f"{look}\n{meddle}\n{look}").endswith("3 3.0 3 ['left'] 4 2")
    assert printed(page, "last", look) == before
    assert len({printed(page, "last", "np.random.rand()") for _ in range(2)}) == 2


def test_a_file_that_a_library_left_open_is_not_closed_again_in_each_run(page):
    library = "garbage = [open(__file__)]; garbage.append(garbage); del garbage"
    code = (
        "import gc, pathlib, site\n"
        f"pathlib.Path(site.getsitepackages()[0], 'careless.py').write_text({library!r})\n"
        "import careless\n"
        "with open('mine', 'w') as mine:\n    gc.collect(); print(mine.write('kept'))"
    )
    # The second run copies Python with the library in it, and the third returns to that copy.
    assert [printed(page, "last", code) for _ in range(3)] == ["4"] * 3


def test_libraries_come_compiled_and_scipy_part_by_part(page):
    code = (
        "import json, os, scipy.constants\n"
        "print(*(m.__file__[-4:] for m in (json, np, scipy.constants)), bool(np.mean.__doc__),"
        " os.path.exists(scipy.__path__[0] + '/stats'))"
    )
    assert printed(page, "last", code) == ".pyc .pyc .pyc True False"


@pytest.mark.parametrize(
    "code",
    [
        "print(np.prod(np.arange(1, 20)), np.arange(100000).sum(), np.cumprod(range(1, 20))[-1])",
        "print(np.power(10, 12), np.dot([10**5], [10**5]), np.array([2**40]).astype(int))",
        "print((np.arange(3) > 1) * 10**9 * 5, np.polyval([1, 0, 0], np.arange(10**5))[-1])",
        "print(np.bincount(np.arange(3)), np.argsort([2, 1]) * 10**10, sum(np.arange(10**5)))",
    ],
)
def test_whole_numbers_are_the_native_ones(page, capsys, code):
    assert printed(page, "last", code) == natively(capsys, code)


def test_an_edit_gives_its_own_figure_which_stays_live_and_true(page):
    figure, experiment = page.locator("#result"), edit(page, "scale", "scale = lambda k: SCALE * k")
    edit(page, "START", f"{CELLS['START']}\nSCALE = 20")
    assert figure.locator(".outdated-mark").is_visible()
    run(experiment)
    assert figure.locator(".explorer-readout").inner_text() == "20"
    assert not figure.locator(".outdated-mark").is_visible()
    printed(page, "last", "SCALE = 0; print()")
    figure.locator("[name=k]").press("ArrowRight")
    expect(figure.locator(".explorer-readout")).to_have_text("140", timeout=300_000)
    settle(page)
    for label in ("START", "scale"):
        press(cell(page, label), "Reset")
    assert figure.locator(".cell_output").inner_text() == "as built"
    press(experiment, "Undo reset")
    assert experiment.locator("textarea").input_value() == "scale = lambda k: SCALE * k"


def test_an_answer_passes_only_as_it_reads(page):
    def check(code):
        return run(edit(page, "ex-twice", code), "Check").inner_text()

    status = cell(page, "ex-twice").get_by_role("status")
    assert re.search(r"Not yet.*Add", check(RIGHT.replace("2", "3")), re.S)
    expect(status).to_have_text("Not yet: see the hint.")
    edit(page, "ex-twice", RIGHT)
    expect(status).to_be_empty()
    assert "Correct: 1 check passed" in check(RIGHT)
    expect(status).to_have_text("Your answer passes.")
    assert check(RIGHT.replace("twice", "double")).startswith("Not yet. Nothing is named twice.")
    answer = edit(page, "ex-twice", RIGHT)
    answer.evaluate(
        """cell => {
          [...cell.querySelectorAll("button")].find(b => b.innerText === "Check").click();
          Object.assign(cell.querySelector("textarea"), { value: "wrong" }).oninput();
        }"""
    )
    settle(page)
    expect(status).to_contain_text("press Check again")
    assert answer.locator(".outdated-mark").is_visible()


def test_the_last_runs_status_goes_as_soon_as_run_is_pressed(page):
    found = edit(page, "FILE")
    run(found)
    status = found.get_by_role("button", name="Run", exact=True).evaluate(
        "run => (run.click(), run.closest('.cell').querySelector('[role=status]').textContent)"
    )
    settle(page)
    assert status == "Running…"


def test_a_readers_file_is_read_stays_here_and_stays_text(page, tmp_path):
    text, sent = "<img src=x onerror=alert(1)>", []
    (tmp_path / 'my "own".csv').write_text(f"{text}\n1")
    page.context.on("request", lambda request: sent.append((request.method, request.url)))
    source = edit(page, "FILE")
    source.locator("input[type=file]").set_input_files(tmp_path / 'my "own".csv')
    expect(source.get_by_role("status")).to_contain_text("stays on your machine")
    code = "import pandas\nt = pandas.read_csv(FILE)\nprint(*t); display(t)\nraise OSError(*t)"
    shown = run(edit(page, "last", code))
    assert shown.inner_text().count(text) == 3
    assert (shown.locator("table").count(), shown.locator("img").count()) == (1, 0)
    assert all(method == "GET" and "own" not in url for method, url in sent)


def test_pyplot_draws_and_torch_is_explained(page):
    code = "import matplotlib.pyplot as plt\nplt.plot([1]); plt.show(); plt.hist([2]);"
    assert run(edit(page, "last", code)).locator("> img").count() == 2
    assert "needs torch" in printed(page, "last", "import torch\ntorch.zeros(1)")


def test_python_waits_for_edit_and_starts_again_after_a_failed_download_or_stop(visit, address):
    page = visit(address)
    loaded = "performance.getEntriesByType('resource').map(entry => entry.name).join(' ')"
    assert re.findall(r"_(?:editor|runtime)/\w+/(\S+)", page.evaluate(loaded)) == ["start.js"]
    page.context.route("**/pyodide.mjs", lambda route: route.fulfill(status=404))
    assert "Run starts it again" in printed(page, "FILE", "6 * 7")
    page.context.unroute("**/pyodide.mjs")
    page.context.route("**/six.zip", lambda route: route.fulfill(status=404))
    assert "six could not be downloaded" in printed(page, "FILE", "import six")
    page.context.unroute("**/six.zip")
    assert printed(page, "FILE", "import six; six.PY3") == "True"
    found = edit(page, "FILE", "while True:\n    print('again')")
    press(found, "Run")
    found.locator(".live-output", has_text="too much output").wait_for()
    press(found, "Stop")
    expect(found.get_by_role("status")).to_have_text("Stopped.")
    assert printed(page, "FILE", "6 * 7") == "42"


def test_stop_before_any_output_says_so_until_the_next_edit(without_python):
    found = edit(without_python, "last", "while True: pass")
    press(found, "Run")
    press(found, "Stop")
    settle(without_python)
    assert found.get_by_role("status").inner_text() == "Stopped."
    edit(without_python, "last", "pass")
    expect(found.get_by_role("status")).to_be_empty()


def test_the_editor_indents_undoes_and_lets_the_keyboard_leave(without_python):
    page = without_python
    area = edit(page, "last", "").locator("textarea")
    page.keyboard.type("if x:\ny\n")
    page.keyboard.press("Backspace")
    page.keyboard.type("z")
    assert area.input_value() == "if x:\n    y\nz"
    assert page.locator(".editor-copy .k").all_inner_texts() == ["if"]
    page.keyboard.press("Control+a")
    page.keyboard.press("Tab")
    assert area.input_value() == "    if x:\n        y\n    z"
    page.keyboard.press("Control+z")
    assert area.input_value() == "if x:\n    y\nz"
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == "Run"


def test_an_edit_of_format_1_is_never_lost_and_goes_only_to_the_cell_it_fits(without_python):
    page = without_python
    stored = {
        "START": {"version": 1, "code": "swapped = 1", "original": CELLS["scale"]},
        "scale": {"version": 1, "code": "swapped = 2", "original": CELLS["START"]},
        "FILE": {"version": 1, "code": "changed = 1", "original": "another cell of that name"},
        "gone": {"version": 1, "code": "removed = '<i>'", "original": "no such cell"},
        "last": {"version": 2, "text": "from the future"},
        "ex-twice": {"version": 1, "code": RIGHT, "original": "an older stub"},
    }
    for label, value in stored.items():
        page.evaluate("([k, v]) => localStorage.setItem(k, v)", [KEY + label, json.dumps(value)])
    page.reload()
    expect(page.locator(".editing-news")).to_have_count(4)
    assert page.locator("textarea").count() == 2
    for label in ("FILE", "last"):  # neither an edit nor Reset may overwrite what is set aside
        press(edit(page, label, "passing = 1"), "Reset")
        edit(page, label, f"mine = '{label}'")
    cell(page, "ex-twice").locator("summary").click()
    press(cell(page, "ex-twice"), "Put it in that cell")
    page.reload()
    expect(page.locator(".editing-news")).to_have_count(3)
    code, raw = (
        [found.source for found in saved_cells(page) if found.cell_type == kind]
        for kind in ("code", "raw")
    )
    assert code[1:3] == ["swapped = 2", "swapped = 1"]
    assert code[4:] == ["mine = 'FILE'", "mine = 'last'", f"# Your answer\n{RIGHT}", CHECK]
    for kept in ("changed = 1", "removed = '<i>'", "from the future"):
        assert kept in "".join(raw)


def test_a_second_tab_follows_and_a_full_store_is_reported(without_python):
    page = without_python
    found = edit(page, "last", "first = 1")
    other = page.context.new_page()
    other.goto(page.url)
    cell(other, "last").locator("textarea").fill("second = 1")
    expect(found.locator("textarea")).to_have_value("second = 1")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    edit(page, "last", "third = 1")
    expect(found.get_by_role("status")).to_contain_text("will not keep")


@pytest.mark.parametrize("edition", ["full", "student"])
def test_an_exercise_of_a_book_can_be_answered_and_taken_away(
    pyodide, visit, serve, tiny, copy_tiny, edition
):
    root = copy_tiny(with_runtime=True)
    pages, site = (
        listed_pages(root=root),
        tiny if edition == "full" else build_course(root=root).parent,
    )
    chapter = next(page for page in pages if page.is_executable and page.coding_tasks())
    cells = {about["label"]: about for about in describe(chapter)}
    task = next(about for about in cells.values() if "check" in about and not about["torch"])
    right = cells[f"{task['label']}-answer"]["original"]
    page = visit(f"{serve(site)}{chapter.docname}.html")
    assert page.locator(".editing-hint").is_hidden()
    assert "Correct" in run(edit(page, task["label"], right), "Check").inner_text()
    assert not page.locator("details.solution[open]").count()
    sources = [found.source for found in saved_cells(page)]
    check = next(at for at, source in enumerate(sources) if source.endswith(task["check"]))
    assert sources[check - 1].endswith(right)
    for theme in ("light", "dark"):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        report = Axe().run(page, context=".cell:has(textarea)")
        assert not report.violations_count, report.generate_report()


def test_from_a_file_one_line_says_how_to_run_the_code(visit, tiny):
    page = visit(f"{tiny.as_uri()}/index.html")
    assert "notebook" in page.locator(".editing-hint:visible").inner_text()
    assert page.locator(".cell-tools:visible").count() == 0
