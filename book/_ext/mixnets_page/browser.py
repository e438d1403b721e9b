"""What the worker calls: JSON in and out, and libraries that arrive when first imported."""

import gc
import importlib.machinery
import io
import json
import os
import shutil
import site
import sys
import warnings
import zipfile
from collections.abc import Callable
from typing import Any

from mixnets_page.plan import Cell
from mixnets_page.session import Session

FOLDER = "/home/reader"


class _Unpacker:
    """Asked last of all the finders, so only for what is not installed yet."""

    def __init__(self, addresses: dict[str, str], download: Callable[[str], Any]) -> None:
        self._addresses, self._download = addresses, download

    def find_spec(self, name: str, path: Any = None, *_: Any) -> Any:
        if name not in self._addresses:
            return None
        content = self._download(self._addresses[name])
        if content is None:
            raise ConnectionError(f"{name} could not be downloaded from the site; try again")
        with zipfile.ZipFile(io.BytesIO(content.to_bytes())) as library:
            library.extractall(site.getsitepackages()[0])
        importlib.invalidate_caches()
        return importlib.machinery.PathFinder.find_spec(name, path)


class Python:
    """The worker copies the interpreter after `prepare`, and puts it back before each run."""

    def __init__(
        self, addresses: str, download: Callable[[str], Any], post: Callable[[str], None]
    ) -> None:
        os.environ["MPLBACKEND"] = "module://mixnets_page.backend"
        warnings.filterwarnings("ignore", "JsProxy.as_object_map")  # from threadpoolctl
        gc.set_threshold(100_000)  # an import makes many objects, and no garbage
        sys.meta_path.append(_Unpacker(json.loads(addresses), download))
        self._emit = lambda kind, content: post(json.dumps([kind, content]))

    def prepare(self, cells: str, libraries: str) -> str:
        """Empty the reader's folder, and import what the cells and the last run call for."""
        os.chdir("/")
        for folder in (FOLDER, "/tmp"):
            shutil.rmtree(folder, ignore_errors=True)
            os.makedirs(folder, exist_ok=True)
        os.chdir(FOLDER)
        importlib.invalidate_caches()
        before = len(sys.modules)
        try:
            self._start(cells).load_libraries()
            for name in json.loads(libraries):
                importlib.import_module(name)
        except Exception:  # the run will meet it again, and show it
            return "failed"
        if len(sys.modules) <= before:
            return "unchanged"
        # An import can leave a file open, in a cache or in garbage. Every run would close it again.
        importlib.invalidate_caches()
        gc.collect()
        return "loaded"

    def run(self, cells: str) -> bool:
        for name in ("random", "numpy.random"):  # or unseeded draws would repeat with the copy
            if name in sys.modules:
                sys.modules[name].seed()
        self._session = self._start(cells)
        return self._session.run()

    def move(self, which: int, position: str) -> bool:
        return self._session.move(which, json.loads(position))

    def libraries(self) -> str:
        """The installed modules that have been imported, the outermost first."""
        files = {name: getattr(module, "__file__", "") for name, module in [*sys.modules.items()]}
        return json.dumps([name for name in reversed(files) if _is_installed(name, files[name])])

    def _start(self, cells: str) -> Session:
        return Session([Cell(**cell) for cell in json.loads(cells)], self._emit)


def _is_installed(name: str, file: object) -> bool:
    """Not the reader's own module, nor another's alias."""
    return str(file).startswith("/lib/") and f"/{name.replace('.', '/')}" in str(file)
