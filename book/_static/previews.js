// Shows the theorem, equation or work that a link points to, and the chapter's symbols, in place.
document.addEventListener("DOMContentLoaded", () => {
  const article = document.querySelector("article.bd-article");
  if (!article) return;
  const tip = document.createElement("div");
  Object.assign(tip, { id: "preview", className: "bd-article", role: "tooltip", hidden: true });
  document.body.append(tip);
  let shownFor = null;
  let timer;

  const lecturing = () => document.documentElement.classList.contains("lecture");
  const linkAt = (target) => target.closest?.("article a.reference.internal[href*='#']");

  function hide() {
    clearTimeout(timer);
    shownFor?.removeAttribute("aria-describedby");
    shownFor = null;
    tip.hidden = true;
  }

  async function show(link) {
    hide();
    shownFor = link;
    const page = link.pathname.slice(SITE.pathname.length).replace(/\.html$/, "") || "index";
    const markup = page.includes("/meetings/") ? null : (await lookUp(page))?.[anchorOf(link)];
    if (!markup || shownFor !== link) return false;
    quote(tip, markup);
    const onward = Object.assign(document.createElement("a"), { href: link.getAttribute("href") });
    onward.textContent = "Go there";
    tip.append(onward);
    link.removeAttribute("title");
    link.setAttribute("aria-describedby", tip.id);
    tip.hidden = false;
    place(link);
    return true;
  }

  function place(link) {
    const { left, top, bottom } = link.getBoundingClientRect();
    const below = innerHeight - bottom;
    tip.style.maxHeight = `${Math.max(top, below) - 16}px`;
    const y = tip.offsetHeight + 12 < below || below > top ? bottom + 4 : top - 4 - tip.offsetHeight;
    const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
    tip.style.left = `${scrollX + Math.max(8, Math.min(left - 40, room))}px`;
    tip.style.top = `${scrollY + y}px`;
  }

  function later(action, delay) {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  }

  let touching = false;
  document.addEventListener("pointerdown", (event) => {
    touching = event.pointerType !== "mouse";
    if (!tip.contains(event.target) && linkAt(event.target) !== shownFor) hide();
  });
  document.addEventListener("pointerover", ({ target, pointerType }) => {
    if (pointerType !== "mouse") return;
    const link = linkAt(target);
    if (tip.contains(target) || (link && link === shownFor)) clearTimeout(timer);
    else if (link) later(() => show(link), 150);
    else if (!shownFor?.matches(":focus-visible")) later(hide, 250);
  });
  document.addEventListener("focusin", ({ target }) => {
    if (linkAt(target)?.matches(":focus-visible")) show(target);
    else if (!tip.contains(target) && linkAt(target) !== shownFor) hide();
  });
  // A lecture goes on, so another page opens in a new tab.
  function follow(link) {
    hide();
    if (link.pathname === location.pathname) location.hash = link.hash;
    else if (lecturing()) open(link.href);
    else location.href = link.href;
  }

  // A first tap previews and a second follows. In a lecture, a click previews.
  document.addEventListener("click", async (event) => {
    const link = event.target.closest("article a[href]:not([download]), #preview a");
    const firstTap = touching && linkAt(event.target) && (link !== shownFor || tip.hidden);
    if (!link || !(lecturing() || firstTap)) return;
    event.preventDefault();
    if (!linkAt(link) || (!(await show(link)) && shownFor === link)) follow(link);
  });
  addEventListener("hashchange", hide);
  addEventListener("keydown", (event) => {
    if (tip.hidden || !(event.key === "Escape" || lecturing())) return;
    hide();
    if (event.key === "Escape") event.stopImmediatePropagation();
  }, true);

  const opener = document.querySelector(".symbols-open");
  if (!opener) return;
  const panel = document.querySelector("#symbols");
  opener.addEventListener("click", async () => {
    const found = await lookUp(DOCUMENTATION_OPTIONS.pagename);
    const failure = "<tr><td>The symbols did not load. Check your connection, and try again.</td></tr>";
    quote(panel.querySelector("tbody"), found ? (found.symbols ?? "") : failure);
    panel.showModal();
  });
  panel.addEventListener("click", ({ target }) => {
    if (target === panel || target.closest("a, button")) panel.close();
  });
});
