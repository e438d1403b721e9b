// Lines wrap anew when the formulas' font comes, so the text waits for it, though not for long.
document.documentElement.classList.add("awaiting-font");
Promise.race([document.fonts.load('1em "Book Math"'), new Promise((done) => setTimeout(done, 3000))])
  .catch(() => {})
  .then(() => document.documentElement.classList.remove("awaiting-font"));
