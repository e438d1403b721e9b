"""Each page's weight, and how long its explorers take to answer a move. Run `make book` first."""

import gzip
import statistics

from support.served import SITE, served_site

BUDGET_MS = 20

# Each move is timed from the start of a frame until that frame has been laid out and painted.
TIME_MOVES = """async explorer => {
  explorer.scrollIntoView({behavior: "instant"});
  const times = [];
  for (const control of explorer.querySelectorAll("[data-values]")) {
    const start = control.value, count = JSON.parse(control.dataset.values).length;
    for (let step = 1; step <= 2 * count; step++) {
      await new Promise(requestAnimationFrame);
      const began = performance.now();
      control.value = (Number(start) + step) % count;
      control.dispatchEvent(new Event("input", {bubbles: true}));
      await new Promise(done => setTimeout(done));
      times.push(performance.now() - began);
    }
  }
  return times;
}"""


def main() -> None:
    print("| Page | Gzipped kB | Median response of each explorer, ms |\n|---|---|---|")
    slowest = 0.0
    with served_site() as (browser, address):
        for path in [SITE / "index.html", *sorted(SITE.glob("book/**/*.html"))]:
            if "meetings" in path.parts:
                continue
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.goto(address + path.relative_to(SITE).as_posix())
            page.evaluate("document.querySelectorAll('.dropdown').forEach(d => d.open = true)")
            page.wait_for_function("!document.querySelector('.explorer:not(.explorer-ready)')")
            moves = [explorer.evaluate(TIME_MOVES) for explorer in page.locator(".explorer").all()]
            if moves:
                medians = ", ".join(f"{statistics.median(times):.0f}" for times in moves)
                weight = len(gzip.compress(path.read_bytes())) / 1000
                print(f"| {path.stem} | {weight:.0f} | {medians} |")
                slowest = max(slowest, *map(statistics.median, moves))
            page.close()
    print(f"\nThe slowest median is {slowest:.0f} ms; the budget is {BUDGET_MS} ms.")


if __name__ == "__main__":
    main()
