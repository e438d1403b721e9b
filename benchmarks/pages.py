"""What a page costs a phone: bytes, processor time and layout shift. Run `make book` first.

Every load has an empty cache. Bytes are uncompressed. Time is the main thread's, until the page has
loaded, every explorer is live and the thread has come to rest. The longest pages load five times at
375 px, with scripts and without, and medians are printed. Then every page loads once at each width.
"""

import statistics
from typing import NamedTuple

from support.served import SITE, served_site

LONGEST = 4
WIDTHS = (320, 375, 390, 768, 1024, 1366)
REARRANGED = ["search.html?q=mixing", "book/course/meetings/01.html?slides=3"]  # by their scripts
BUDGETS = "2 MB, twice the time without scripts, and a layout shift of 0.05"
READY = """document.fonts.status == "loaded"
  && !document.querySelector(".explorer-live:not(.explorer-ready)")"""
SHIFT = """(() => {
  const observer = new PerformanceObserver(() => {});
  observer.observe({type: "layout-shift", buffered: true});
  return observer.takeRecords().reduce((total, shift) => total + shift.value, 0);
})()"""


class Cost(NamedTuple):
    megabytes: float
    seconds: float
    shift: float


def loads(browser, urls, width=375, scripts=True):
    """The cost of each page in turn, in one new tab."""
    page = browser.new_page(viewport={"width": width, "height": 800}, java_script_enabled=scripts)
    session, sizes = page.context.new_cdp_session(page), []
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    session.send("Network.enable")
    session.send("Network.setCacheDisabled", {"cacheDisabled": True})
    session.on("Network.dataReceived", lambda chunk: sizes.append(chunk["dataLength"]))

    def value(expression):  # Playwright's own would add a long script to the page's time
        return session.send("Runtime.evaluate", {"expression": expression})["result"]["value"]

    def seconds():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(row["value"] for row in metrics if row["name"] == "TaskDuration")

    for url in urls:
        sizes.clear()
        page.goto(url, timeout=120_000)
        while scripts and not value(READY):
            page.wait_for_timeout(100)
        before = 0
        while (spent := seconds()) > before + 0.005:
            before = spent
            page.wait_for_timeout(250)
        yield Cost(sum(sizes) / 1e6, spent, value(SHIFT) if scripts else 0)
    page.close()


def first_visit(browser, url, scripts):
    (cost,) = loads(browser, [url], scripts=scripts)
    return cost.seconds


def main():
    pages = [*SITE.glob("*.html"), *SITE.glob("book/**/*.html")]
    pages.sort(key=lambda path: -path.stat().st_size)
    names = [path.relative_to(SITE).as_posix() for path in pages] + REARRANGED
    print("| Page | Time, s | Without scripts, s | Ratio |\n|---|---|---|---|")
    with served_site() as (browser, address):
        for name in names[:LONGEST]:
            url = address + name
            runs = [[first_visit(browser, url, on) for on in (True, False)] for _ in range(5)]
            time, bare = map(statistics.median, zip(*runs, strict=True))
            print(f"| {name} | {time:.2f} | {bare:.2f} | {time / bare:.1f} |")
        print("\n| Width | Most MB | In | Largest shift | In |\n|---|---|---|---|---|")
        for width in WIDTHS:
            urls = [address + name for name in names]
            costs = dict(zip(names, loads(browser, urls, width), strict=True))
            size, heaviest = max((cost.megabytes, name) for name, cost in costs.items())
            shift, shakiest = max((cost.shift, name) for name, cost in costs.items())
            print(f"| {width} | {size:.2f} | {heaviest} | {shift:.3f} | {shakiest} |")
    print(f"\nThe budgets are {BUDGETS}.")


if __name__ == "__main__":
    main()
