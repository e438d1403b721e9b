import gc
import os
import shutil
import subprocess
import sys
import threading
import warnings

import pytest
from filelock import FileLock

from mixnets_book.commands.build import build_course
from mixnets_book.commands.serving import server
from mixnets_book.editor import runtime
from mixnets_book.source.pages import ROOT, Page

TINY = ROOT / "tests/book/tiny"
FRONT_MATTER = """---
file_format: mystnb
kernelspec: {name: python3, display_name: Python 3, language: python}
---
"""


@pytest.fixture(scope="module", autouse=True)
def collect_event_loops():
    """Jupyter leaves a loop open in each thread. Collected later, it would warn in another test."""
    yield
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        gc.collect()


@pytest.fixture(scope="session")
def shared(tmp_path_factory, worker_id):
    """A folder that all of this run's processes see, so that only one of them builds."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


def run_once(command, stamp):
    with FileLock(f"{stamp}.lock"):
        if not stamp.exists():
            subprocess.run([sys.executable, *command], check=True)
            stamp.touch()


@pytest.fixture(scope="session")
def site(browser):
    """The site as `make book` left it. `make test-site` runs that first."""
    assert (ROOT / "_build/html/index.html").exists(), "run `make book` first"
    return ROOT / "_build/html"


@pytest.fixture(scope="session")
def tiny(shared):
    """The site of the made-up book in `tiny`, from the standard command, with any runtime."""
    root = shared / "a tiny book"
    with FileLock(shared / "copy.lock"):
        if not root.exists():
            shutil.copytree(TINY, root)
            if runtime.installed():
                shutil.copytree(runtime.FOLDER, root / runtime.FOLDER.name)
    program = ["-c", "from jupyter_book.cli.main import main; main()"]
    options = ["--config", ROOT / "_config.yml", "--warningiserror", "--nitpick", "--quiet"]
    run_once([*program, "build", root, *options], shared / "tiny-built")
    return root / "_build" / "html"


@pytest.fixture(scope="session")
def copy_tiny(tiny, tmp_path_factory):
    """Gives a copy of that book to change and build, with its cells' outputs."""

    def copy(with_runtime=False):
        root = shutil.copytree(TINY, tmp_path_factory.mktemp("copy") / "a book")
        shutil.copytree(tiny.parent / "cache", root / "_build/cache")
        if with_runtime:
            shutil.copytree(runtime.FOLDER, root / runtime.FOLDER.name)
        return root

    return copy


@pytest.fixture(scope="session")
def course(copy_tiny):
    """That book's student edition, without the runtime."""
    return build_course(root=copy_tiny()).parent


@pytest.fixture(scope="session")
def serve():
    """Gives a folder's address, under a sub-path, until the tests end."""
    servers = []

    def start(folder):
        servers.append(server(folder.parent, port=0))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/{folder.name}/"

    yield start
    for started in servers:
        started.shutdown()
        started.server_close()


@pytest.fixture(scope="session", params=["file", "http"])
def address(request, site, serve):
    """The site's root, from its folder and from a server."""
    return f"{site.as_uri()}/" if request.param == "file" else serve(site)


@pytest.fixture(scope="session")
def pyodide():
    if not runtime.installed():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it needs `make runtime`")


@pytest.fixture
def write_page(tmp_path):
    def write(name, body):
        (tmp_path / f"{name}.md").write_text(FRONT_MATTER + body, encoding="utf-8")
        return Page(name, root=tmp_path)

    return write
