"""The layering in docs/architecture.md, and the promise that every public name is documented."""

import ast
import functools
import graphlib
import importlib
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import mixnets
from mixnets_book.site.docstrings import public_names

PACKAGE = Path(mixnets.__file__).parent
CORE = {
    "networks": set(),
    "processes": set(),
    "bounds": {"networks"},
    "approximation": {"networks", "bounds", "processes"},
    "estimators": {"networks", "bounds", "processes"},
}
COMPANIONS = {"data": set(), "explore": set(), "forecasting": {*CORE, "explore"}}
MAY_IMPORT = CORE | COMPANIONS
SHARED = {"_checks", "_missing_codes", "_progress", "_results"}
SLOW_LIBRARIES = {"torch", "sympy", "sklearn", "matplotlib", "ipywidgets", "pandas"}
API_PAGE = (Path(__file__).parents[1] / "book/reference/api.md").read_text(encoding="utf-8")
DOCUMENTED = re.findall(r"automodule:: (\S+)", API_PAGE)


def exported(package):
    """A package's public functions, classes and constants."""
    return [name for name in package.__all__ if not inspect.ismodule(getattr(package, name))]


def name_of(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


MODULES = {name_of(path): path for path in PACKAGE.rglob("*.py")}


@functools.cache
def imports(module):
    """Every dotted name imported anywhere in a module: in functions and for type checkers too."""
    found = []
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            found += [f"{node.module}.{alias.name}" for alias in node.names]
    return found


def ours(module):
    """The package's modules that a module imports, or imports from."""
    names = (name for name in imports(module) if name.split(".")[0] == "mixnets")
    return {name if name in MODULES else name.rpartition(".")[0] for name in names}


def room(module):
    return (module + ".").split(".")[1]


def test_every_subpackage_has_a_place():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(MAY_IMPORT)


def test_the_core_imports_no_companion():
    used = {room(other) for module in MODULES if room(module) in CORE for other in ours(module)}
    assert used <= {*CORE, *SHARED}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    modules = [module for module in MODULES if room(module) == layer]
    siblings = {room(other) for module in modules for other in ours(module)}
    assert siblings <= MAY_IMPORT[layer] | {layer} | SHARED
    for module in modules:
        draws = layer == "explore" or module == "mixnets.forecasting.display"
        forbidden = {"mixnets_book"} | (set() if draws else {"matplotlib", "ipywidgets"})
        assert not forbidden & {name.split(".")[0] for name in imports(module)}, module


def test_top_level_modules_import_no_subpackage():
    assert {path.stem for path in PACKAGE.glob("*.py")} == SHARED | {"__init__", "selfcheck"}
    for name in SHARED:
        assert set(map(room, ours(f"mixnets.{name}"))) <= SHARED
    assert not ours("mixnets.selfcheck")


def test_imports_make_no_circle():
    graphlib.TopologicalSorter({module: ours(module) for module in MODULES}).prepare()


def test_no_subpackage_imports_what_is_private_to_another():
    trespasses = [
        (module, name)
        for module in MODULES
        for name in imports(module)
        if name.startswith("mixnets.")
        and room(name) not in {room(module), *SHARED}
        and "._" in name
    ]
    assert trespasses == []


def test_a_bare_import_reaches_every_subpackage_and_loads_none():
    program = (
        "import sys, mixnets; assert 'numpy' not in sys.modules;"
        f"[getattr(mixnets, name).__all__ for name in {[*MAY_IMPORT, 'selfcheck']}]"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    assert {*MAY_IMPORT, *mixnets.__all__} <= set(dir(mixnets))
    assert not hasattr(mixnets, "nothing")


def test_a_type_checker_sees_the_real_types(tmp_path):
    pytest.importorskip("mypy")
    packages = [mixnets, *(getattr(mixnets, name) for name in MAY_IMPORT)]
    names = [f"{package.__name__}.{name}" for package in packages for name in exported(package)]
    program = ["import mixnets", *(f"reveal_type({name})" for name in names), "mixnets.misspelt"]
    (tmp_path / "user.py").write_text("\n".join(program), encoding="utf-8")
    # Other libraries are left unread, which saves a minute.
    settings = "[mypy]\nignore_missing_imports = True\nno_site_packages = True\n"
    settings += f"mypy_path = {PACKAGE.parent}\nfollow_imports = silent\n"
    (tmp_path / "mypy.ini").write_text(settings, encoding="utf-8")
    command = [sys.executable, "-m", "mypy", "--no-implicit-reexport", "user.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    types = dict(zip(names, re.findall('Revealed type is "(.*)"', report), strict=True))
    assert [name for name in names if types[name] == "Any"] == []
    assert types["mixnets.RNNRegressor"].endswith("-> mixnets.estimators.regressor.RNNRegressor")
    errors = re.findall(r"user.py:\d+: error: .*", report)
    assert ["misspelt" in error for error in errors] == [True], errors


def test_slow_libraries_load_only_when_used():
    program = (
        "import sys; from mixnets import RNN, MarkovChain, approximate, margin_bound, oracle_bound;"
        "from mixnets import sliding_windows; from mixnets.estimators import batch_mean, sweep;"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not SLOW_LIBRARIES & set(loaded)


def test_the_reference_covers_every_public_name():
    public = {
        n: getattr(importlib.import_module(m), n) for m in DOCUMENTED for n in public_names(m)
    }
    assert [name for name, value in public.items() if callable(value) and not value.__doc__] == []
    singled_out = re.findall(r"autofunction:: \S+\.(\w+)", API_PAGE)
    for layer in MAY_IMPORT:
        assert set(exported(getattr(mixnets, layer))) <= {*public, *singled_out}
    for name in exported(mixnets):
        assert getattr(mixnets, name) is public[name]
        assert re.search(rf"\b{name},", API_PAGE)


def test_no_property_is_misread_as_a_type():
    """Sphinx takes whatever precedes a colon in a property's first line for its type."""
    for name in DOCUMENTED:
        for value in vars(importlib.import_module(name)).values():
            if isinstance(value, type) and value.__module__.startswith("mixnets"):
                for member in vars(value).values():
                    if isinstance(member, property | functools.cached_property):
                        assert ":" not in (member.__doc__ or "").split("\n")[0], member.__doc__
