"""Writes what the in-page editor loads: its scripts, Python, the package, and each page's cells."""

import hashlib
import importlib.metadata
import json
import shutil
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from mixnets_book.book import book_of
from mixnets_book.editor import runtime
from mixnets_book.editor.bytecode import compiled, pack
from mixnets_book.editor.cells import describe
from mixnets_book.files import fingerprint
from mixnets_book.running.execution import PACKAGE_FILES
from mixnets_book.source.pages import ROOT

# Taken from this environment, as they hold no compiled code.
PURE_LIBRARIES = ("lazy_loader", "tqdm", "tzdata")


def setup(app: Sphinx) -> None:
    app.add_config_value("mixnets_editor", "", "html")  # its folder in the site, if it has one
    app.connect("config-inited", _choose_folder, priority=950)
    app.connect("html-page-context", _add_script)
    app.connect("build-finished", _write)


@lru_cache(maxsize=1)
def _descriptions(app: Sphinx) -> dict[str, str]:
    """The name and the text of the file that tells the editor of each page's cells."""
    return {
        f"{page.path.stem}.json": json.dumps(
            {"page": page.docname, "notebook": page.notebook_name, "cells": describe(page)}
        )
        for page in book_of(app).pages.values()
        if page.is_executable
    }


def _choose_folder(app: Sphinx, config: Config) -> None:
    """An address for each edition, so that a browser never joins one's pages to another's code."""
    if pyodide := runtime.installed(book_of(app).root / runtime.FOLDER.name):
        code = fingerprint(ROOT, *PACKAGE_FILES, "book/_editor/*", "book/_ext/mixnets_page/*")
        edition = f"{code}{compiled(pyodide).name}{_descriptions(app)}"
        config.mixnets_editor = f"_editor/{hashlib.sha256(edition.encode()).hexdigest()[:16]}"


def _add_script(app: Sphinx, docname: str, template: str, context: Any, tree: Any) -> None:
    if tree is not None and tree.get("is_editable"):
        start = f"../{app.config.mixnets_editor}/start.js"  # from _static
        app.add_js_file(start, **{"data-page": docname})  # type: ignore[arg-type]


def _write(app: Sphinx, error: Exception | None) -> None:
    site, editor = Path(app.outdir), app.config.mixnets_editor
    if error or app.builder.format != "html":
        return
    for stale in ("_editor", "_runtime"):
        shutil.rmtree(site / stale, ignore_errors=True)
    if editor:
        _write_editor(site, editor, compiled(book_of(app).root / runtime.FOLDER.name))
        for name, description in _descriptions(app).items():
            (site / editor / name).write_text(description)


def _write_editor(site: Path, editor: str, pyodide: Path) -> None:
    folder = shutil.copytree(ROOT / "book/_editor", site / editor)
    served = shutil.copytree(pyodide, site / "_runtime" / pyodide.name)
    pack(folder / "book.zip", _own_code())
    base = f"../../_runtime/{served.name}/"
    addresses = {path: f"{base}libraries/{path.name}" for path in served.glob("libraries/*")}
    for name in PURE_LIBRARIES:
        installed = importlib.metadata.files(name) or []
        files = {str(f): Path(f.locate()) for f in installed if ".." not in f.parts}
        pack(folder / f"{name}.zip", files)
        addresses[folder / f"{name}.zip"] = f"{name}.zip"
    core = [*served.glob("py*"), folder / "book.zip"]
    about = {
        "pyodide": base,
        "abi": runtime.ABI,
        "megabytes": [_megabytes(core), _megabytes([*core, *addresses])],
        "libraries": {module: addresses[path] for path in addresses for module in _modules(path)},
    }
    (folder / "runtime.json").write_text(json.dumps(about, sort_keys=True))


def _own_code() -> dict[str, Path]:
    packages = (ROOT / "src/mixnets", ROOT / "book/_ext/mixnets_page")
    return {f.relative_to(p.parent).as_posix(): f for p in packages for f in p.rglob("*")}


def _modules(library: Path) -> set[str]:
    if "." in library.stem:  # a part of SciPy
        return {library.stem}
    with zipfile.ZipFile(library) as archive:
        tops = {name.partition("/")[0].removesuffix(".pyc") for name in archive.namelist()}
    return set(filter(str.isidentifier, tops))


def _megabytes(files: list[Path]) -> int:
    return round(sum(file.stat().st_size for file in files) / 1e6)
