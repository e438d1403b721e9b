// Lecture mode. The page's own elements become the slides, so formulas and sliders stay as they are.
// A chapter is cut into pieces that are packed into screenfuls; a deck has a slide for each section.

// The room must not see notes or answers, nor the page that is about to become slides.
if (new URLSearchParams(location.search).has("slides")) {
  document.documentElement.classList.add("before-the-room", "awaiting-slides");
}

document.addEventListener("DOMContentLoaded", () =>
  prepareSlides().finally(() => document.documentElement.classList.remove("awaiting-slides")),
);

async function prepareSlides() {
  const button = document.querySelector(".lecture-start");
  if (!button) return;
  const root = document.documentElement;
  const article = document.querySelector("article.bd-article");
  const CONTAINER = "section, div.admonition, details.dropdown, div.cell-group, div.cell, ul, ol, .assessment, div:has(.assessment)";
  const SMALLEST_ZOOM = 0.6;
  let slides = [];
  let folded = [];
  let current = 0;
  let typed = "";
  const isDeck = "deck" in button.dataset;
  const hasNotes = !!article.querySelector(".notes");
  const answers = [...article.querySelectorAll(".answer")];
  const lecturing = () => root.classList.contains("lecture");

  const tool = (key, name, title) =>
    `<button type="button" data-key="${key}" title="${title}">${name}<span> (${key.slice(0, 3)})</span></button>`;
  const bar = document.createElement("nav");
  bar.className = "lecture-bar";
  bar.setAttribute("aria-label", "Slides");
  bar.innerHTML = `<span class="lecture-section"></span>
    <button type="button" data-key="PageUp">Back</button>
    <span class="lecture-count" aria-live="polite"></span>
    <button type="button" data-key="PageDown">Next</button>
    ${hasNotes ? tool("N", "Notes", "Open the notes in another window") : ""}
    ${isDeck ? "" : tool("S", "Skip", "Skip this proof or solution")}
    ${tool("Z", "Zoom", "Enlarge the next panel of a figure")}
    ${tool("Escape", "Exit", "Leave the slides")}`;
  document.body.append(bar);

  const unveil = Object.assign(document.createElement("button"), { type: "button", className: "lecture-unveil" });
  unveil.textContent = "Show notes and answers";
  unveil.addEventListener("click", () => root.classList.remove("before-the-room"));
  if (hasNotes || answers.length) button.after(unveil);

  // An answer that the room has seen stays, through a reload too.
  function setSeen(seen) {
    answers.forEach((answer, index) => answer.classList.toggle("seen", seen.includes(index)));
    sessionStorage.setItem(`seen:${location.pathname}`, JSON.stringify(seen));
  }
  const seen = () => JSON.parse(sessionStorage.getItem(`seen:${location.pathname}`)) ?? [];

  function pieces(parent) {
    return [...parent.children].flatMap((child) => {
      if (child.matches(".admonition-title") || !child.offsetHeight) return [];
      return child.matches(CONTAINER) ? pieces(child) : [child];
    });
  }

  const foldedBox = (piece) => piece.closest("details.dropdown");
  const isHeading = (piece) => piece.matches("h1, h2, h3");

  function height(group) {
    const box = group[0].closest(".admonition");
    const title = box?.querySelector(".admonition-title").offsetHeight ?? 0;
    const top = group[0].getBoundingClientRect().top - title * 1.5;
    return group.at(-1).getBoundingClientRect().bottom - top;
  }

  // Joins each run to the one before it if `belongs` says so and the two fit in `room`.
  function join(runs, room, belongs) {
    const joined = [];
    for (const run of runs) {
      const last = joined.at(-1);
      const fits = last && foldedBox(last[0]) === foldedBox(run[0]) && height([...last, ...run]) <= room;
      if (fits && belongs(last.at(-1), run[0])) last.push(...run);
      else joined.push(run);
    }
    return joined;
  }

  const inOneSentence = (before, piece) => piece.matches("div.math") && before.matches("p");
  const inOneBox = (before, piece) =>
    piece.closest("div.admonition, div.cell")?.contains(before);

  function paginate() {
    reveal(null);
    if (isDeck) {
      const parts = [...article.querySelector("section").children].filter((part) => !part.matches(".toctree-wrapper"));
      const sections = parts.filter((part) => part.matches("section"));
      slides = [parts.filter((part) => !sections.includes(part)), ...sections.map((s) => [...s.children])];
      return;
    }
    const room = innerHeight - bar.offsetHeight - 70;
    const roomIfShrunk = 1.25 * room;
    let runs = pieces(article).map((piece) => [piece]);
    runs = join(runs, roomIfShrunk, inOneSentence);
    runs = join(runs, roomIfShrunk, inOneBox);
    runs = join(runs, roomIfShrunk, isHeading);
    slides = join(runs, room, (_, piece) => !isHeading(piece));
  }

  function reveal(slide) {
    article.style.zoom = "";
    article.querySelectorAll(".lecture-off").forEach((e) => e.classList.remove("lecture-off"));
    const hideOthers = (parent) => {
      for (const child of parent.children) {
        if (slide.includes(child) || child.matches(".admonition-title")) continue;
        if (slide.some((piece) => child.contains(piece))) hideOthers(child);
        else child.classList.add("lecture-off");
      }
    };
    if (slide) hideOthers(article);
  }

  function shrinkToFit() {
    const overflows = () =>
      article.scrollHeight > article.clientHeight + 1 ||
      [...article.querySelectorAll(".formula")].some(
        (formula) => formula.scrollWidth > formula.clientWidth + 2,
      );
    for (let zoom = 0.95; zoom >= SMALLEST_ZOOM && overflows(); zoom -= 0.05) {
      article.style.zoom = zoom;
    }
  }

  function setAddress(slide) {
    const url = new URL(location);
    url.hash = "";
    if (slide) url.searchParams.set("slides", slide);
    else url.searchParams.delete("slides");
    history.replaceState(null, "", url);
  }

  const onSlide = (selector, index = current) =>
    (slides[index] ?? []).flatMap((piece) => (piece.matches(selector) ? [piece] : [...piece.querySelectorAll(selector)]));
  const titleAt = (index) => slides.slice(0, index + 1).flat().findLast(isHeading).textContent.replace(/#$/, "");

  // The slide that holds an element, or the first one inside it or after it.
  function slideOf(target) {
    const follows = (piece) => target.compareDocumentPosition(piece) & Node.DOCUMENT_POSITION_FOLLOWING;
    return slides.findIndex((slide) => slide.some((piece) => piece.contains(target) || follows(piece)));
  }

  function linkedSlide() {
    const label = CSS.escape(anchorOf(location));
    const target = label && article.querySelector(`#${label}, #equation-${label}, [data-label="${label}"]`);
    return target ? slideOf(target) : -1;
  }

  function show(index) {
    current = Math.max(0, Math.min(index, slides.length - 1));
    sessionStorage.setItem(`slide:${location.pathname}`, current);
    reveal(slides[current]);
    shrinkToFit();
    article.scrollTop = 0;
    bar.querySelector(".lecture-section").textContent = titleAt(isDeck ? 0 : current);
    const next = slides[current + 1] && titleAt(current + 1);
    const plan = slides.slice(0, current + 1).flat().findLast((piece) => piece.matches(".plan"));
    presenter.show(`${current + 1}. ${titleAt(current)}`, onSlide(".notes:not(.plan), .answer"), next, plan);
    bar.querySelector(".lecture-count").textContent = `${current + 1} / ${slides.length}`;
    setAddress(current + 1);
  }

  // Before the next slide comes, an answer shows and a slide that is too tall scrolls to its end.
  function forward() {
    const [answer] = onSlide(".answer:not(.seen)");
    if (answer) return setSeen([...seen(), answers.indexOf(answer)]);
    const hidden = article.scrollHeight - article.clientHeight - article.scrollTop;
    if (hidden > 2) article.scrollBy({ top: 0.8 * article.clientHeight, behavior: "instant" });
    else show(current + 1);
  }

  function skip() {
    const box = foldedBox(slides[current][0]) ?? foldedBox(slides[current + 1]?.[0] ?? article);
    const after = slides.findIndex((slide, i) => i > current && !box?.contains(slide[0]));
    show(after < 0 ? slides.length - 1 : after);
  }

  function nextSection(direction) {
    let index = current + direction;
    while (slides[index] && !isHeading(slides[index][0])) index += direction;
    show(index);
  }

  async function start(index) {
    folded = [...article.querySelectorAll("details.dropdown:not([open])")];
    for (const fold of folded) fold.open = true;
    numberItems();
    root.classList.add("lecture", "before-the-room");
    root.classList.toggle("deck", isDeck);
    setSeen(performance.getEntriesByType("navigation")[0].type === "navigate" && !slides.length ? [] : seen());
    await document.fonts.ready;
    paginate();
    show(linkedSlide() >= 0 ? linkedSlide() : index);
  }

  function stop() {
    reveal(null);
    root.classList.remove("lecture");
    for (const fold of folded) fold.open = false;
    setAddress(null);
    presenter.pause();
    (foldedBox(slides[current][0]) ?? slides[current][0]).scrollIntoView({ behavior: "instant" });
  }

  // Panels in a row are small on a projector, so Z shows them one at a time.
  function enlargeNextPanel() {
    const panels = onSlide(".figure-panel");
    const enlarged = panels.findIndex((panel) => panel.classList.contains("lecture-enlarged"));
    panels.forEach((panel, i) => panel.classList.toggle("lecture-enlarged", i === enlarged + 1));
    show(current);
  }

  function fromTheTop() {
    setSeen([]);
    show(0);
  }

  const back = () => show(current - 1);
  const resumed = () => Number(sessionStorage.getItem(`slide:${location.pathname}`));
  function resume() {
    setAddress(null);
    start(resumed());
  }

  const ALWAYS = {
    PageDown: forward,
    " ": forward,
    PageUp: back,
    Escape: stop,
    F5: () => {},
    Z: enlargeNextPanel,
    N: () => hasNotes && presenter.open(),
  };
  const OUTSIDE_CONTROLS = {
    ArrowRight: forward,
    ArrowLeft: back,
    ArrowDown: () => nextSection(1),
    ArrowUp: () => nextSection(-1),
    Home: fromTheTop,
    End: () => show(slides.length - 1),
    S: skip,
  };

  // Digits, and then Enter, choose a slide.
  function type(key) {
    const isDigit = /^\d$/.test(key);
    if (isDigit) bar.querySelector(".lecture-count").textContent = `${typed + key} ↵`;
    else show(key === "Enter" ? typed - 1 : current);
    typed = isDigit ? typed + key : "";
  }

  // A clicker's start button sends F5 and Esc in turn, so F5 starts the slides and does not reload.
  function actionOf(key, inControl = false) {
    if (!lecturing()) return key === "F5" && (isDeck || slides.length) ? resume : null;
    if (key !== "Shift" && (typed || /^\d$/.test(key))) return () => type(key);
    const name = key.length === 1 ? key.toUpperCase() : key;
    return ALWAYS[name] ?? (inControl ? null : OUTSIDE_CONTROLS[name]);
  }

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const inControl = event.target.matches(".explorer :is(input, select)");
    const action = actionOf(event.key, inControl);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    if (inControl) event.target.blur();
    action();
  }, true);
  presenter.listen((key) => actionOf(key)?.());

  // A finger that moves a slider, a wide formula or a magnified page is not turning the slide.
  let touched = null;
  article.addEventListener("touchstart", (event) => {
    const isTaken = (node) => node.matches?.("input, select") ||
      (node.matches?.(".formula, pre, .pst-scrollable-table-container") && node.scrollWidth > node.clientWidth + 2);
    const isFree = event.touches.length === 1 && visualViewport.scale < 1.05 && !event.composedPath().some(isTaken);
    touched = lecturing() && isFree ? event.touches[0] : null;
  }, { passive: true });
  article.addEventListener("touchend", ({ changedTouches: [end] }) => {
    if (!touched) return;
    const [across, down] = [end.clientX - touched.clientX, end.clientY - touched.clientY];
    if (Math.abs(across) > Math.max(50, 2 * Math.abs(down))) (across < 0 ? forward : back)();
  });

  addEventListener("resize", () => {
    if (!lecturing() || !slides.length || matchMedia("print").matches) return;
    const [first] = slides[current];
    paginate();
    show(slides.findIndex((slide) => slide.includes(first)));
  });
  bar.addEventListener("click", ({ target }) => {
    const pressed = target.closest("button");
    if (pressed) actionOf(pressed.dataset.key)?.();
  });
  article.addEventListener("click", (event) => {
    const panel = event.composedPath().find((node) => node.matches?.(".lecture .figure-panel"));
    if (!panel) return;
    panel.classList.toggle("lecture-enlarged");
    show(current);
  });
  addEventListener("hashchange", () => lecturing() && show(linkedSlide() >= 0 ? linkedSlide() : current));
  article.addEventListener("setting", ({ target }) => lecturing() && show(slideOf(target)));
  button.addEventListener("click", resume);

  // A deck always prints as slides, and a chapter as a page.
  let wasLecturing;
  addEventListener("beforeprint", () => {
    wasLecturing = lecturing();
    reveal(null);
    for (const mode of ["lecture", "deck"]) root.classList.toggle(mode, isDeck);
  });
  addEventListener("afterprint", () => {
    root.classList.toggle("lecture", wasLecturing);
    if (wasLecturing) show(current);
  });

  const requested = new URLSearchParams(location.search).get("slides");
  if (requested !== null) await start(requested ? (parseInt(requested, 10) || 1) - 1 : resumed());
}
