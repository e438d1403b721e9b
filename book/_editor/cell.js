// One cell of the page: its editor, its buttons, and its runs.
import { button, element } from "./dom.js";
import { Editor } from "./editor.js";
import { Outputs } from "./outputs.js";

const LARGEST_FILE = 100e6;
const KEYS = "Shift+Enter runs. Tab indents, and Esc then Tab leaves the editor.";

export class Cell {
  constructor(about, page) {
    Object.assign(this, about, { page, code: about.original, storedAs: null, file: 0 });
    this.tools = document.querySelector(`[data-cell="${CSS.escape(this.label)}"]`);
    this.element = this.tools.parentElement;
    this.input = this.element.querySelector(".cell_input");
    this.result = document.getElementById(this.element.dataset.result) ?? this.element;
    this.outputs = new Outputs(this.result, (...place) => this.move(...place));
    this.status = element("span", { role: "status" });
    this.again = button("Run again", () => this.run(this.wasChecked));
    this.mark = element("span", { className: "outdated-mark" }, "This output is from before an edit.");
    this.stop = button("Stop", () => page.kernel.stop());
    this.buttons = element("span");
    const parts = [this.buttons, this.stop, this.mark, this.again, this.status];
    for (const part of [this.stop, this.mark, this.again]) part.hidden = true;
    this.actions = element("div", { className: "cell-actions" }, ...parts);
    // A figure's notices must be in view while its code is folded.
    if (this.result !== this.element) this.result.append(this.actions);
    else this.input.after(this.actions);
    this.busy = 0;
  }

  // What an output depends on, of this cell.
  get state() {
    return this.file ? `${this.file} ${this.code}` : this.code;
  }

  open() {
    for (let fold = this.input; (fold = fold.parentElement.closest("details")); ) fold.open = true;
    if (this.editor) return;
    this.input.after(this.actions);
    const name = `${this.check ? "Your answer" : "Code"}: ${this.label}. ${KEYS}`;
    const run = () => this.run(Boolean(this.check));
    this.editor = new Editor(name, this.code, { changed: (code) => this.change(code), run });
    this.input.replaceChildren(this.editor.element);
    this.tools.hidden = !this.torch;
    this.reset = button("Reset", () => this.takeBack());
    if (!this.torch) this.buttons.append(button("Run", () => this.run(false)));
    if (!this.torch && this.check) this.buttons.append(button("Check", run));
    this.buttons.append(this.reset);
    if (this.original.includes("read_csv")) this.buttons.append(this.picker());
    const task = this.check && this.code === this.original ? "Write your answer, then press Check." : "";
    this.status.textContent = `${task} ${this.page.kernel.started ? "" : this.page.cost} ${KEYS}`;
  }

  // Shows code that came from elsewhere than the reader's keys.
  load(code) {
    this.code = code;
    this.open();
    this.editor.code = code;
    if (!this.file && /^FILE = "/m.test(code)) this.status.textContent = `Choose your file again. ${this.page.cost}`;
  }

  // Says whether the store has it.
  change(code) {
    const { store } = this.page;
    Object.assign(this, { code, undone: null });
    this.reset.textContent = "Reset";
    let kept = true;
    if (code !== this.original) kept = store.write((this.storedAs ??= store.vacant(this.label)), code, this.original);
    else if (this.storedAs) store.remove(this.storedAs);
    if (code === this.original) this.storedAs = null;
    this.page.refresh();
    if (!kept) this.status.textContent = "This browser will not keep your edit. Download your edits before you leave.";
    return kept;
  }

  takeBack() {
    const edit = this.code;
    this.load(this.undone ?? this.original);
    this.change(this.code);
    if (this.code !== this.original || edit === this.original) return;
    this.undone = edit;
    this.reset.textContent = "Undo reset";
  }

  picker() {
    const input = element("input", { type: "file", accept: ".csv,.tsv,.txt", hidden: true });
    input.onchange = async () => {
      const [file] = input.files;
      if (file.size > LARGEST_FILE) {
        this.status.textContent = `${file.name} is over ${LARGEST_FILE / 1e6} MB. Use the notebook for it.`;
        return;
      }
      await this.page.kernel.add(file);
      input.value = "";
      this.file += 1;
      this.editor.code = this.code.replace(/^FILE = .*/m, () => `FILE = ${JSON.stringify(file.name)}`);
      this.change(this.editor.area.value);
      this.status.textContent = `Run can now read ${file.name}, which stays on your machine.`;
    };
    return element("span", {}, input, button("Choose a CSV file", () => input.click()));
  }

  // What a run would read now.
  get inputs() {
    return JSON.stringify(this.page.upTo(this).map((cell) => cell.state));
  }

  // Marks an outdated output, or brings back the book's own if no edit bears on it any longer.
  refresh() {
    const isEdited = this.page.upTo(this).some((cell) => cell.code !== cell.original);
    const hasChanged = this.ranWith ? this.ranWith !== this.inputs : isEdited;
    if (this.statusOf && this.statusOf !== this.inputs && !this.busy) {
      this.status.textContent = ""; // it spoke of other code
      this.statusOf = null;
    }
    if (hasChanged && !this.busy && !isEdited) {
      this.ranWith = null;
      this.outputs.restore();
    }
    const outdated = hasChanged && isEdited && !this.busy && !this.outputs.isEmpty;
    this.outdated = this.result.classList.toggle("outdated", outdated);
    this.mark.hidden = !outdated;
    this.again.hidden = !outdated || this.torch || Boolean(this.editor);
  }

  async run(checking) {
    if (this.busy || this.torch) return;
    const request = this.page.request(this, checking);
    const ranWith = this.inputs;
    let begun = false, note = "";
    // The old output stays until there is a new one, so that the page does not jump meanwhile.
    const begin = () => {
      if (!begun) this.outputs.begin();
      begun = true;
      Object.assign(this, { ranWith, lastRequest: request, wasChecked: checking });
    };
    const ok = await this.ask(request, (kind, content) => {
      if (kind === "note") return (note = content);
      if (kind === "stopped") return begun && this.outputs.text("stderr", "\nStopped.");
      begin();
      if (kind === "stdout" || kind === "stderr") this.outputs.text(kind, content);
      else if (kind in this.outputs) this.outputs[kind](content);
      else this.outputs.text("error", this.explain(kind, content));
    });
    if (ok) begin();
    this.page.refresh();
    if (!ok) return;
    if (ranWith !== this.inputs) {
      this.status.textContent = `The code changed meanwhile, so press ${checking ? "Check" : "Run"} again.`;
      return;
    }
    this.status.textContent = `${checking ? "Your answer passes." : "Done."} ${note}`;
    this.page.showing(this)?.run(false);
  }

  async move(which, position, hear) {
    await this.ask({ ...this.lastRequest, which, position }, hear);
    this.page.refresh();
  }

  // Shows progress and Stop while Python works, and passes every other message to `hear`.
  async ask(request, hear) {
    const say = (text) => (this.status.textContent = text);
    let ending = "", inputs = this.inputs;
    // A slider's quick redraws must not make the buttons flicker.
    const slow = setTimeout(() => (this.stop.hidden = false), "position" in request ? 600 : 0);
    this.busy += 1;
    this.element.classList.add("running");
    if (!("position" in request)) say("Running…");
    const ok = await this.page.kernel.ask(request, (kind, content) => {
      if (kind === "starting") return say(`Starting Python. ${this.page.cost}`);
      if (kind === "progress") return content && say(content);
      if (kind === "step") return say(`Running cell ${content[0]} of the ${content[1]} needed…`);
      if (kind === "stopped") [ending, inputs] = ["Stopped.", this.inputs];
      if (["error", "torch", "crash"].includes(kind)) ending = "It failed: see its output.";
      if (kind === "error" && content.text.startsWith("Not yet")) ending = "Not yet: see the hint.";
      hear(kind, content);
    });
    clearTimeout(slow);
    this.busy -= 1;
    if (!this.busy && document.activeElement === this.stop) this.editor?.area.focus();
    this.stop.hidden = !this.busy;
    this.element.classList.toggle("running", this.busy > 0);
    say(ending);
    this.statusOf = inputs;
    return ok;
  }

  explain(kind, fault) {
    if (kind === "crash") return `Python has stopped: ${fault}\nRun starts it again.`;
    if (kind === "torch") return "This needs torch, which does not run in a browser. Download your edits as a notebook, at the top of the page.";
    if (this.check && fault.text.includes("NotImplementedError: write")) return "Replace the line that raises NotImplementedError with your answer.";
    const elsewhere = fault.cell !== this.label && this.page.cells.has(fault.cell);
    return `${elsewhere ? `A cell above this one, ${fault.cell}, failed.\n\n` : ""}${fault.text}`;
  }
}
