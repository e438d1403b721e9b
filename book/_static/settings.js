// Keeps each explorer's setting in the address, as ?explorer.slider=value, and runs its buttons.
const controlsOf = (explorer) => [...explorer.querySelectorAll("[data-values]")];
const valuesOf = (control) => JSON.parse(control.dataset.values).map(String);
const settingKey = (explorer, control) => `${explorer.id.replace(/^explorer-/, "")}.${control.name}`;

function withSettings(url, explorers) {
  for (const explorer of explorers) {
    for (const control of controlsOf(explorer)) {
      if (control.value === control.dataset.start) url.searchParams.delete(settingKey(explorer, control));
      else url.searchParams.set(settingKey(explorer, control), valuesOf(control)[control.value]);
    }
  }
  return url;
}

document.addEventListener("DOMContentLoaded", () => {
  // Looked up each time, since running an edited cell puts a new explorer in the old one's place.
  const explorers = () => [...document.querySelectorAll(".explorer[id]")];
  const address = () => withSettings(new URL(location), explorers());

  const indexOf = (control, value) =>
    valuesOf(control).findIndex((other) => other === value || Math.abs(other - value) < 1e-9 * Math.abs(value));
  const explorerOf = (button) =>
    explorers().findLast((other) => other.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING);

  // Sliders that `wanted` does not name, or whose value is not on offer, go to their start.
  function move(explorer, wanted) {
    for (const control of controlsOf(explorer)) {
      const index = indexOf(control, String(wanted(control)));
      control.value = index < 0 ? control.dataset.start : index;
    }
    explorer.dispatchEvent(new Event("input"));
  }

  function restore() {
    const query = new URLSearchParams(location.search);
    for (const explorer of explorers()) move(explorer, (control) => query.get(settingKey(explorer, control)));
  }

  // On a small screen the readout of the explorer in use stays at the foot, until that one is left.
  const inSight = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) {
      target.classList.toggle("in-use", isIntersecting);
      if (!isIntersecting) inSight.unobserve(target);
    }
  });

  function bringIntoView(explorer) {
    for (const fold of document.querySelectorAll("details")) if (fold.contains(explorer)) fold.open = true;
    const { top, bottom } = explorer.getBoundingClientRect();
    if (top < 50 || bottom > innerHeight) explorer.scrollIntoView({ behavior: "instant" });
    inSight.observe(explorer);
  }

  let pending;
  function remember() {
    clearTimeout(pending);
    history.replaceState(history.state, "", address());
  }
  // Browsers limit how often the address may change, so a drag is recorded when it rests.
  document.addEventListener("change", ({ target }) => target.matches("[data-values]") && remember());
  document.addEventListener("input", ({ target }) => {
    if (!target.matches("[data-values]")) return;
    clearTimeout(pending);
    pending = setTimeout(remember, 200);
    inSight.observe(target.closest(".explorer"));
  });

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button.setting");
    if (!button) return;
    const explorer = explorerOf(button);
    const setting = JSON.parse(button.dataset.setting);
    const sameDraw = (control) => (control.matches("button") ? control.value : null);
    move(explorer, (control) => setting[control.name] ?? sameDraw(control));
    if (address().href !== location.href) history.pushState(null, "", address());
    bringIntoView(explorer);
    explorer.dispatchEvent(new Event("setting", { bubbles: true }));
  });

  // A sans-serif font draws a lone l and a lone I alike.
  for (const button of document.querySelectorAll("button.setting")) {
    const letter = (textContent) => Object.assign(document.createElement("var"), { textContent });
    button.replaceChildren(...button.textContent.split(/\b([lI])\b/).map((text, i) => (i % 2 ? letter(text) : text)));
  }

  addEventListener("popstate", restore);
  document.addEventListener("newexplorer", () => {
    restore();
    for (const button of document.querySelectorAll("button.setting")) {
      const explorer = explorerOf(button);
      const offered = ([name, value]) =>
        explorer && controlsOf(explorer).some((c) => c.name === name && indexOf(c, String(value)) >= 0);
      button.disabled = !Object.entries(JSON.parse(button.dataset.setting)).every(offered);
      button.title = button.disabled ? "Your edited explorer does not have this setting." : "";
    }
  });
  restore();
  const isSet = (explorer) => controlsOf(explorer).some((c) => c.value !== c.dataset.start);
  const arrived = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  const first = explorers().find(isSet);
  if (arrived && first && !location.hash) document.fonts.ready.then(() => bringIntoView(first));
});
