"""How the package's docstrings become the API reference."""

import importlib
import re
from typing import Any

from sphinx.application import Sphinx


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", keep_absolute_values)
    app.connect("autodoc-skip-member", skip_helpers)
    app.connect("autodoc-skip-member", skip_tuple_fields)


def public_names(name: str) -> list[str]:
    """A module's `__all__`, or else what its subpackage exports of its own definitions."""
    module = importlib.import_module(name)
    if hasattr(module, "__all__"):
        return module.__all__
    exported = importlib.import_module(name.rpartition(".")[0]).__all__
    return [n for n in exported if getattr(vars(module).get(n), "__module__", "") == name]


def skip_helpers(app: Sphinx, what: str, name: str, *_: Any) -> bool | None:
    """Modules share some functions that are not public."""
    module = app.env.temp_data.get("autodoc:module", "")
    return True if what == "module" and name not in public_names(module) else None


def keep_absolute_values(*event: Any) -> None:
    """reStructuredText would read |x| as a substitution, so the bars become another character."""
    lines = event[-1]
    in_example = False
    for index, line in enumerate(lines):
        in_example = line.lstrip().startswith(">>>") or (in_example and bool(line.strip()))
        if not in_example:
            lines[index] = re.sub(r"(`+[^`]*`+)|\|", lambda m: m[1] or "\u2223", line)


def skip_tuple_fields(app: Sphinx, what: str, name: str, member: Any, *_: Any) -> bool | None:
    """Python documents each field of a named tuple as an alias for its number."""
    return True if str(member.__doc__).startswith("Alias for field") else None
