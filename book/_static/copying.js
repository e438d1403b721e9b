// Lets an item keep its number when it is copied or shown without those before it.
function numberItems() {
  for (const { start, children } of document.querySelectorAll("ol")) {
    [...children].forEach((item, index) => (item.value = start + index));
  }
}

// A copied passage has its formulas as LaTeX. A formula that is partly selected is copied whole.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (selection.isCollapsed || document.activeElement.matches("input, textarea")) return;
  const range = selection.getRangeAt(0).cloneRange();
  const formulaAt = (node) => (node.closest ? node : node.parentElement).closest("[data-tex]");
  if (formulaAt(range.startContainer)) range.setStartBefore(formulaAt(range.startContainer));
  if (formulaAt(range.endContainer)) range.setEndAfter(formulaAt(range.endContainer));
  numberItems();
  const passage = document.createElement("div");
  passage.append(range.cloneContents());
  const formulas = passage.querySelectorAll("[data-tex]");
  if (!formulas.length) return;

  for (const formula of formulas) {
    const { tex } = formula.dataset;
    if (formula.matches("div")) {
      const number = formula.querySelector(".eqno")?.textContent.slice(1, -1);
      formula.innerText = `$$\n${tex}${number ? ` \\tag{${number}}` : ""}\n$$`;
    } else {
      formula.querySelectorAll("math, wbr").forEach((piece) => piece.remove()); // its punctuation stays
      formula.prepend(`$${tex}$`);
    }
    formula.removeAttribute("class");
  }
  passage.querySelectorAll("script, style, svg, .headerlink, .figure-tools, .cell-tools").forEach((e) => e.remove());
  passage.querySelectorAll("a[href]").forEach((link) => link.setAttribute("href", link.href));
  event.clipboardData.setData("text/html", passage.innerHTML);
  for (const item of passage.querySelectorAll("li[value]")) {
    (item.querySelector("p") ?? item).prepend(`${item.value}. `); // plain text has no numbers of its own
  }
  // Only an element in the page knows where its lines break.
  passage.style = "position: fixed; left: -200vw";
  document.body.append(passage);
  event.clipboardData.setData("text/plain", passage.innerText.trim());
  passage.remove();
  event.preventDefault();
});
