"""The book's commands. The Makefile calls this script; on Windows, call it directly."""

import argparse
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mixnets_book.commands import serving
from mixnets_book.commands.build import build_chapter, build_course, build_site
from mixnets_book.commands.formatting import format_pages
from mixnets_book.commands.pdf import build_pdf
from mixnets_book.editor import bytecode, runtime
from mixnets_book.notebooks.lab import write_notebooks
from mixnets_book.source.pages import ROOT, BookError, find_page, listed_pages


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("book", help="execute the chapters and build the site")
    course = commands.add_parser("course", help="build the student edition, without solutions")
    course.add_argument("names", nargs="*", help="its pages; all the listed ones by default")
    commands.add_parser("pdf", help="typeset the whole book")
    commands.add_parser("chapter", help="build one chapter apart").add_argument("name")
    commands.add_parser("lab", help="open the chapters in JupyterLab, passing it other options")
    fetcher = commands.add_parser("runtime", help="fetch the Python that runs in the site's pages")
    fetcher.add_argument("source", nargs="?", help="a folder or archive of Pyodide's release")
    server = commands.add_parser("serve", help="build the site, and serve it to this machine")
    served = server.add_mutually_exclusive_group()
    served.add_argument("--course", nargs="*", metavar="NAME", help="the student edition, or part")
    served.add_argument("--chapter", metavar="NAME", help="one chapter")
    server.add_argument("--port", type=int, default=serving.PORT)
    formatter = commands.add_parser("format", help="format the pages' code cells")
    formatter.add_argument("names", nargs="*", help="pages; all the listed ones by default")
    formatter.add_argument("--check", action="store_true", help="change nothing, and fail instead")
    options, others = parser.parse_known_args()
    if options.command == "lab":
        return open_lab(others)
    if others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    if options.command == "format":
        return format_cells(options.names, options.check)
    if options.command == "runtime":
        runtime.fetch(options.source or runtime.RELEASE)
        bytecode.compiled(runtime.FOLDER)
        return 0
    if options.command == "serve":
        return serve(options.course, options.chapter, options.port)
    if options.command == "chapter":
        page = build_chapter(find_page(options.name))
    elif options.command == "course":
        page = build_course(options.names)
    else:
        page = {"book": build_site, "pdf": build_pdf}[options.command]()
    print(f"\nOpen {page.relative_to(ROOT).as_posix()}\n  or {page.as_uri()}")
    if options.command == "chapter" and runtime.installed():
        print(f'To try Edit and Check: make serve OPTIONS="--chapter {options.name}"')
    return 0


def open_lab(options: list[str]) -> int:
    """JupyterLab runs in this process, so that it gets Ctrl-C and can stop its own kernels."""
    from jupyterlab.labapp import LabApp

    folder = ROOT / "notebooks"
    for message in write_notebooks(listed_pages(), folder):
        print(message, flush=True)
    os.chdir(folder)
    if not any("default_url" in option for option in options):
        options = [*options, f"--LabApp.default_url=/lab/tree/{find_page('index').notebook_name}"]
    LabApp.launch_instance(options)
    return 0


def serve(course: list[str] | None, chapter: str | None, port: int) -> int:
    build: Callable[[], Path] = build_site
    folder = "html"
    if chapter:
        page = find_page(chapter)
        folder, build = f"chapter/{page.path.stem}", partial(build_chapter, page)
    elif course is not None:
        folder, build = "course", partial(build_course, course)
    # The port is taken first, so that a busy one is refused before minutes of building.
    with serving.server(ROOT / "_build" / folder, port) as server:
        build()
        if not runtime.installed():
            print("\nTo edit and run cells in the pages, first run `make runtime`.")
        print(f"\nOpen http://127.0.0.1:{server.server_port}/  (Ctrl-C stops it)", flush=True)
        server.serve_forever()
    return 0


def format_cells(names: list[str], check: bool) -> int:
    changed = format_pages([find_page(name) for name in names] or listed_pages(), check=check)
    for page in changed:
        print(f"{page.docname}.md {'needs `make format`' if check else 'was formatted'}.")
    return int(check and bool(changed))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BookError as error:
        sys.exit(f"\n{error}")
    except KeyboardInterrupt:
        sys.exit(130)
