// Two jobs of the theme's own script, which together would cost a long page half its time again.

// It chooses light or dark once the page is drawn, so every element would be styled twice.
if (!["light", "dark"].includes(document.documentElement.dataset.mode)) {
  const theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  Object.assign(document.documentElement.dataset, { mode: "auto", theme });
}

// On load it measures every block of code, which lays out all that is folded. An observer waits
// until a box shows. Only a box that must be scrolled is a stop for the Tab key.
addEventListener("load", (event) => {
  event.stopImmediatePropagation();
  const watcher = new ResizeObserver((changes) => {
    const wide = changes.map(({ target }) => target.scrollWidth > target.clientWidth + 1);
    changes.forEach(({ target }, index) => {
      if (wide[index]) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    });
  });
  const boxes = document.querySelectorAll(
    ".formula, pre:not([tabindex]), .cell_output > .output, .pst-scrollable-table-container",
  );
  document.fonts.ready.then(() => boxes.forEach((box) => watcher.observe(box)));
});
