"""Turns Pyodide's libraries into bytecode, once, so that no reader waits for the compiler."""

import shutil
import subprocess
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path

from playwright._impl._driver import compute_driver_executable

from mixnets_book.editor.runtime import ABI, PINS
from mixnets_book.files import fingerprint, publish
from mixnets_book.source.pages import ROOT

STANDARD_LIBRARY = "python_stdlib.zip"
_NEVER_LOADED = {".pyi", ".pyx", ".pxd", ".tp", ".h", ".a"}

# Bytecode belongs to one version of Python, so Pyodide must make its own. It runs in Node.
_COMPILE = """
const [script, abi, root] = process.argv.slice(1);
const { loadPyodide } = await import(script);
const lockFileContents = { info: { abi_version: abi }, packages: {} };
const pyodide = await loadPyodide({ lockFileContents });
pyodide.mountNodeFS("/sources", root);
pyodide.runPython(`
import compileall, os, site, warnings
warnings.simplefilter("ignore", SyntaxWarning)
homes = {"standard": os.path.dirname(os.__file__), "wheels": site.getsitepackages()[0]}
for folder, home in homes.items():
    assert compileall.compile_dir(f"/sources/{folder}", ddir=home, legacy=True, quiet=1)
`);
"""


def compiled(runtime: Path) -> Path:
    """The folder that a site serves: Pyodide's core, and its libraries in `libraries/`."""
    edition = fingerprint(ROOT, "book/_ext/runtime.sha256", "book/_ext/*/editor/bytecode.py")
    folder = runtime / "compiled" / edition
    if not folder.exists():
        print("Compiling Pyodide's libraries, which takes about a minute, once.", flush=True)
        with tempfile.TemporaryDirectory(dir=runtime) as scratch:
            made = Path(scratch, "compiled")
            _compile(runtime, Path(scratch, "sources"), made / edition)
            publish(made, folder.parent)
    return folder


def pack(archive: Path, files: dict[str, Path]) -> None:
    """Zip each file under its name."""
    archive.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, file in files.items():
            if file.is_file() and "__pycache__" not in name:
                packed.write(file, name)


def _compile(runtime: Path, sources: Path, served: Path) -> None:
    standard, wheels = sources / "standard", sources / "wheels"
    archives: dict[str, dict[str, Path]] = defaultdict(dict)
    archives[STANDARD_LIBRARY] = _unpack(runtime / STANDARD_LIBRARY, standard)
    for wheel in (runtime / name for name in PINS if name.endswith(".whl")):
        for name, file in _unpack(wheel, wheels).items():
            archives[f"libraries/{_library(wheel, name)}.zip"][name] = file
    node, _ = compute_driver_executable()  # Playwright's own, so that there is none to install
    script = (runtime / "pyodide.mjs").resolve().as_uri()
    options = ["--input-type=module", "--eval", _COMPILE]
    subprocess.run([node, *options, script, ABI, str(sources)], check=True)
    for name, files in archives.items():
        pack(served / name, files)
    for core in runtime.glob("pyodide.*"):
        shutil.copy(core, served)


def _unpack(archive: Path, folder: Path) -> dict[str, Path]:
    """Gives the files to keep once the folder is compiled, by their names in an archive."""
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(folder)
        names = [name + "c" * name.endswith(".py") for name in packed.namelist()]
    return {name: folder / name for name in names if Path(name).suffix not in _NEVER_LOADED}


def _library(wheel: Path, file: str) -> str:
    """SciPy is large, and a page uses little of it, so each of its parts is a library."""
    top, *inner = file.split("/")
    is_part = top == "scipy" and len(inner) > 1 and not inner[0].startswith("_")
    return f"scipy.{inner[0]}" if is_part else wheel.name.partition("-")[0]
