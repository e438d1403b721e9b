"""Running a cell in the page, beside the same cells in a new native Python. On the wall clock.

Each explorer of the ★ chapters is timed from the press of Edit, with Run pressed at once, an empty
cache and a server on loopback. Run is then timed again. Last, each control in turn takes each of
its other values, with the rest at their start, so no state has been drawn before.
"""

import json
import statistics
import subprocess
import sys
import time

from support.served import SITE, served_site

CHAPTERS = [
    "book/approximation/approximating-sequences",
    "book/approximation/covering-numbers",
    "book/regression/oracle-inequality",
]
MOVE_ALL = """async figure => {
  const controls = [...figure.querySelectorAll("[data-values]")], moves = [];
  async function move(control, value) {
    const start = performance.now();
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
    do await new Promise(requestAnimationFrame); while (figure.ariaBusy === "true");
    return [controls.map(c => Number(c.value)), (performance.now() - start) / 1000];
  }
  for (const control of controls) {
    const start = Number(control.value);
    for (const value of JSON.parse(control.dataset.values).keys()) {
      if (value !== start) moves.push(await move(control, value));
    }
    await move(control, start);
  }
  return moves;
}"""


def cells_of(docname):
    (about,) = SITE.glob(f"_editor/*/{docname.rpartition('/')[2]}.json")
    return [cell for cell in json.loads(about.read_text())["cells"] if "check" not in cell]


def in_page(browser, url, label):
    page = browser.new_page()
    page.goto(url)
    cell = page.locator(f'.cell:has(> [data-cell="{label}"])')
    cell.evaluate("cell => cell.closest('details').open = true")
    runs, start = [], time.perf_counter()
    cell.get_by_role("button", name="Edit").click()
    for _ in range(2):
        cell.get_by_role("button", name="Run", exact=True).click()
        cell.locator("[role=status]", has_text="Done").wait_for(timeout=300_000)
        runs.append(time.perf_counter() - start)
        start = time.perf_counter()
    positions, moves = zip(*page.locator(".live-output .explorer").evaluate(MOVE_ALL), strict=True)
    page.close()
    return runs, moves, positions


def natively(docname, count, positions):
    from mixnets_page.plan import Cell
    from mixnets_page.session import Session

    described = cells_of(docname)[:count]
    cells = [Cell(c["label"], c["original"], c["original"]) for c in described]
    session, times = Session(cells, lambda *_: None), [time.perf_counter()]
    session.run()
    for position in positions:
        times.append(time.perf_counter())
        session.move(0, position)
    times.append(time.perf_counter())
    first, *moves = (later - earlier for earlier, later in zip(times, times[1:], strict=False))
    return first, moves


def measure(browser, address, docname, count, label):
    runs, moves, positions = in_page(browser, f"{address}{docname}.html", label)
    command = [sys.executable, __file__, json.dumps([docname, count, positions])]
    native, native_moves = json.loads(subprocess.check_output(command))
    seconds = [f"{run:.1f}" for run in (*runs, native)]
    responses = statistics.median(moves), max(moves), statistics.median(native_moves)
    return [*seconds, *(f"{1000 * response:.0f}" for response in responses)]


def main():
    if not (SITE / "_editor").exists():
        return print("Skipped: the site was built without `make runtime`.")
    print("| Chapter | Cell | First result, s | Second | Native | Move, ms | Slowest | Native |")
    print("|---" * 8 + "|")
    with served_site() as (browser, address):
        for docname in CHAPTERS:
            for count, cell in enumerate(cells_of(docname), start=1):
                if "Explorer(" in cell["original"]:
                    figures = measure(browser, address, docname, count, cell["label"])
                    row = [docname.rpartition("/")[2], cell["label"], *figures]
                    print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(natively(*json.loads(sys.argv[1]))))
    else:
        main()
