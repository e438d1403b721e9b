// Brings the explorer that holds this script to life, from the states packed just before it.
(async (script) => {
  const explorer = script.closest(".explorer");
  const controls = [...explorer.querySelectorAll("[data-values]")];
  const values = explorer.querySelectorAll(".explorer-value");
  const slots = explorer.querySelectorAll("[data-slot]");
  const packed = atob(script.previousElementSibling.textContent);
  const stream = new Blob([Uint8Array.from(packed, (c) => c.charCodeAt(0))]).stream();
  const unpacked = stream.pipeThrough(new DecompressionStream("gzip"));
  const [texts, fragments, states] = await new Response(unpacked).json();

  const position = () =>
    controls.reduce((index, control, i) => index * texts[i].length + Number(control.value), 0);
  const shown = [];

  // Each fragment is parsed once, in a document that shows nothing and so does no other work.
  const [parsed, inert] = [[], document.implementation.createHTMLDocument()];
  const nodesOf = (part, slot) =>
    (parsed[part] ??= [...Object.assign(inert.importNode(slot), { innerHTML: fragments[part] }).childNodes]);

  // Keeps what has not changed: a letter of an axis's label is slow to make anew.
  function update(old, wanted) {
    const kept = [...old.childNodes];
    wanted.forEach((node, i) => {
      const was = kept[i];
      if (was?.isEqualNode(node)) return;
      if (!was) old.append(node.cloneNode(true));
      else if (!node.attributes || was.nodeName !== node.nodeName) was.replaceWith(node.cloneNode(true));
      else {
        for (const { name } of [...was.attributes]) if (!node.hasAttribute(name)) was.removeAttribute(name);
        for (const { namespaceURI, name, value } of node.attributes) {
          if (was.getAttribute(name) !== value) was.setAttributeNS(namespaceURI, name, value);
        }
        update(was, [...node.childNodes]);
      }
    });
    kept.slice(wanted.length).forEach((node) => node.remove());
  }

  function show() {
    controls.forEach((control, i) => {
      values[i].textContent = texts[i][control.value];
      if (control.type === "range") control.setAttribute("aria-valuetext", values[i].textContent);
    });
    states[position()].forEach((parts, slot) => {
      if (shown[slot] === String(parts)) return;
      shown[slot] = String(parts);
      update(slots[slot], parts.flatMap((part) => nodesOf(part, slots[slot])));
    });
  }

  // A move that changed the figure's height, even by half a pixel, would shift the page under it.
  // So what wraps may grow but not shrink, until the figure's width changes.
  const wrapping = [...explorer.querySelectorAll(".figure-panels, .explorer-readout")];
  const hold = (heights) => wrapping.forEach((part, i) => (part.style.minHeight = heights[i] ?? ""));
  let width;
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width !== width) requestAnimationFrame(() => hold([]));
    width = contentRect.width;
  }).observe(explorer);
  explorer.addEventListener("input", () => {
    hold(wrapping.map((part) => `${Math.ceil(parseFloat(getComputedStyle(part).height))}px`));
  });

  explorer.addEventListener("input", show);
  explorer.addEventListener("change", show);
  show();
  explorer.classList.add("explorer-ready");
})(document.currentScript);
