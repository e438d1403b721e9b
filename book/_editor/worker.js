// Pyodide, off the page's thread, so that an endless loop can be stopped.
import { Checkpoint } from "./checkpoint.js";
import { json } from "./dom.js";

const say = (kind, content) => postMessage(JSON.stringify([kind, content]));

// An import cannot wait for a promise, and a worker may block.
function download(address) {
  const library = address.match(/([^/]+)\.zip$/)[1];
  say("progress", `Loading ${library}…`);
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {} // the status is then 0
  return request.status === 200 ? request.response : undefined;
}

async function start() {
  const runtime = await json("runtime.json");
  const indexURL = new URL(runtime.pyodide, location).href;
  const book = fetch("book.zip").then((response) => response.arrayBuffer());
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`);
  // It lists no packages, since the libraries come through `download`.
  const lockFileContents = { info: { abi_version: runtime.abi }, packages: {} };
  const pyodide = await loadPyodide({ indexURL, lockFileContents, packageBaseUrl: indexURL });
  // WebKit ends a worker only inside JavaScript. Polling this buffer takes an endless loop there.
  pyodide.setInterruptBuffer(new Uint8Array(1));
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(await book, "zip", { extractDir });
  const browser = pyodide.pyimport("mixnets_page.browser");
  const python = browser.Python(JSON.stringify(runtime.libraries), download, (text) => postMessage(text));
  // Taken once, since a handle made after a checkpoint would point at nothing after a return to it.
  const { prepare, run, move, libraries } = python;
  const files = new Map();
  let unused = new Checkpoint(pyodide), imported = "[]", lastRun = null;

  // Leaves an interpreter in which no cell has ever run, with the libraries that these will need.
  function rewind(cells) {
    lastRun = null;
    unused.restore();
    const outcome = prepare(cells, imported);
    imported = "[]";
    if (outcome === "loaded") unused = new Checkpoint(pyodide);
    if (outcome === "failed") unused.restore();
    for (const [name, content] of files) pyodide.FS.writeFile(name, new Uint8Array(content));
  }

  function answer({ files: added, which, position, onlyPrepare, ...request }) {
    const cells = JSON.stringify(request.cells);
    for (const { name, content } of added) files.set(name, content);
    // A slider goes on from its own cell's run, provided that nothing has run since.
    if (!position || cells !== lastRun || added.length) {
      rewind(cells);
      if (onlyPrepare) return true;
      if (run(cells)) lastRun = cells;
    }
    const ok = lastRun !== null && (!position || move(which, JSON.stringify(position)));
    if (!position) imported = libraries();
    return ok;
  }
  return answer;
}

const started = start();
started.catch(() => {}); // reported to each request
onmessage = async ({ data }) => {
  try {
    const answer = await started;
    say("done", { ok: answer(data) });
  } catch (error) {
    say("crash", String(error?.message ?? error));
  }
};
