// Keeps the reader's place: folds open for a link and for printing, and Back returns to the line.
document.addEventListener("DOMContentLoaded", () => {
  const folds = [...document.querySelectorAll("article details")];
  const links = [...document.querySelectorAll("article a[href]")];
  const lecturing = () => document.documentElement.classList.contains("lecture");

  function openTarget() {
    const target = document.getElementById(anchorOf(location));
    const closed = folds.filter((fold) => !fold.open && fold.contains(target));
    for (const fold of closed) fold.open = true;
    if (closed.length) target.scrollIntoView({ behavior: "instant" });
  }

  let resting;
  function record(link = document.activeElement) {
    clearTimeout(resting);
    const place = { open: folds.map((fold) => fold.open), y: scrollY, link: links.indexOf(link) };
    if (!lecturing()) history.replaceState({ ...history.state, place }, "");
  }

  // A browser would go to the address's anchor, however far the reader had read on from it.
  async function arrive() {
    clearTimeout(resting);
    const place = history.state?.place;
    if (place?.open.length !== folds.length) return openTarget();
    folds.forEach((fold, index) => (fold.open = place.open[index]));
    await document.fonts.ready;
    await new Promise(requestAnimationFrame);
    scrollTo({ top: place.y, behavior: "instant" });
    links[place.link]?.focus({ preventScroll: true });
  }

  arrive();
  addEventListener("popstate", () => lecturing() || arrive());
  // iOS gives no warning before it leaves or drops a page, so each change is recorded as it ends.
  function recordSoon() {
    clearTimeout(resting);
    resting = setTimeout(record, 400);
  }
  addEventListener("scroll", recordSoon);
  for (const fold of folds) fold.addEventListener("toggle", recordSoon);
  addEventListener("beforeunload", () => record()); // elsewhere, also a change that has not ended
  document.addEventListener("click", ({ target }) => {
    const link = target.closest("a[href], button.setting");
    if (!link) return;
    record(link.closest("#preview") ? document.querySelector("[aria-describedby=preview]") : link);
    link.closest("dialog[open]")?.close(); // the phone's drawers
    // Without the page's settings in its address, a link to this page would load it again.
    const page = ({ origin, pathname }) => origin + pathname?.replace(/index\.html$/, "");
    if (page(link) === page(location) && !link.search) link.href = link.hash || "#";
  }, true);
  // A link to the anchor that is already in the address would leave Back nothing to return to.
  addEventListener("click", ({ target, defaultPrevented, ctrlKey, metaKey, shiftKey }) => {
    if (defaultPrevented || ctrlKey || metaKey || shiftKey) return;
    if (target.closest("a[href]")?.href === location.href) history.pushState(null, "", location);
  });

  let opened = [];
  addEventListener("beforeprint", () => {
    opened = folds.filter((fold) => !fold.open && fold.matches(".dropdown"));
    for (const fold of opened) fold.open = true;
  });
  addEventListener("afterprint", () => opened.forEach((fold) => (fold.open = false)));
});
