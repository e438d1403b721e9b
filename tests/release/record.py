"""Records what this checkout promises, for the tests beside this file to hold later versions to.

    python tests/release/record.py interface   # at a release: names, pages, anchors and commands
    python tests/release/record.py format-3    # when what users store has changed its form

A `format-N` folder is never edited afterwards.
"""

import ast
import dis
import inspect
import itertools
import json
import pickle
import re
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from docutils.nodes import make_id

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "book/_ext"))

from mixnets_book.notebooks.downloads import ARCHIVE  # noqa: E402
from mixnets_book.notebooks.lab import write_notebooks  # noqa: E402
from mixnets_book.site import docstrings  # noqa: E402
from mixnets_book.source import myst  # noqa: E402
from mixnets_book.source.pages import ROOT, listed_pages  # noqa: E402

SAMPLE_NOTEBOOK = "04-recurrent-networks.ipynb"
WINDOWS = "np.linspace(0, 1, 24).reshape(4, 3, 2)"
NETWORK_CALLS = [f"saved({WINDOWS})", f"saved.states({WINDOWS})[0]", "[saved.width, saved.depth]"]
CHAIN_CALLS = [
    "saved.beta([1, 2, 5, 40])",
    "saved.phi([1, 2, 5, 40])",
    "saved.mu([1, 2, 5, 40])",
    "saved.sample(12, seed=3)",
    "saved.states(12, seed=3)",
    "saved.transition",
]


def signature(function):
    """The parameters as `name`, `name=default`, `*name` and `*`. A long default is just `name=`."""
    words = []
    for parameter in inspect.signature(function).parameters.values():
        word = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        if parameter.kind == parameter.KEYWORD_ONLY and not any(w[0] == "*" for w in words):
            words.append("*")
        word += parameter.name
        if parameter.default is not parameter.empty:
            word += "=" + (repr(parameter.default) if is_literal(parameter.default) else "")
        words.append(word)
    return words


def is_literal(value):
    if isinstance(value, tuple):
        return all(map(is_literal, value))
    return value is None or type(value) in (bool, int, float, str)


def members(cls):
    """The public methods, properties and fields that the package itself gives a class."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("mixnets")]
    names = {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)]}
    for base in ours:  # and the attributes that its methods set
        for method in filter(inspect.isfunction, vars(base).values()):
            for owner, step in itertools.pairwise(dis.get_instructions(method)):
                if step.opname == "STORE_ATTR" and owner.argrepr.split(", ")[-1] == "self":
                    names.add(step.argval)
    special = r"__(call|len|iter|getitem|neg|r?(add|sub|mul|matmul|truediv))__"
    return sorted(
        name
        for name in names
        if (not name.startswith("_") or re.fullmatch(special, name))
        and not re.fullmatch(r"set_\w+_request", name)  # scikit-learn's own
    )


def describe(address, thing):
    """Entries `address: signature`, with None for what is not called."""
    is_error = inspect.isclass(thing) and issubclass(thing, Exception)
    if is_error or inspect.ismodule(thing) or not callable(thing):
        return {address: None}
    entries = {address: signature(thing)}
    if inspect.isclass(thing):
        for name in members(thing):
            member = getattr(thing, name, None)
            entries[f"{address}.{name}"] = signature(member) if callable(member) else None
    return entries


def public_names(pages):
    """What the API page lists, and whatever the chapters import from the package."""
    api = (ROOT / "book/reference/api.md").read_text(encoding="utf-8")
    modules = ["mixnets", *re.findall(r"automodule:: (\S+)", api)]
    names = {(m, name) for m in modules for name in docstrings.public_names(m)}
    for cell in (block for page in pages for block in page.blocks if block.kind == "code-cell"):
        for node in ast.parse(cell.code).body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("mixnets"):
                names.update((node.module, alias.name) for alias in node.names)
    entries = {}
    for module, name in sorted(names):
        entries |= describe(f"{module}:{name}", load(module, name))
    return entries


def load(module, name):
    return getattr(__import__(module, fromlist=[name]), name)


def book(pages):
    return {
        page.docname: {
            "chapter": page.number,
            "notebook": page.notebook_name if page.is_executable else None,
            "labels": [block.label for block in myst.walk(page.blocks) if block.label],
        }
        for page in pages
    }


def anchors(pages):
    """Each file of the site that a link may name, with the ids that Sphinx gives its labels."""

    def anchor(block):
        if block.kind == "math":
            return make_id(f"equation-{block.label}")
        return make_id(block.label) if block.kind == "target" else block.label

    files = {f"notebooks/{ARCHIVE}": []}
    for page in pages:
        blocks = myst.walk(page.blocks)
        files[f"{page.docname}.html"] = [anchor(block) for block in blocks if block.label]
        if page.is_executable:
            files[f"notebooks/{page.notebook_name}"] = []
    return files


def commands():
    makefile, script = (ROOT / "Makefile").read_text(), (ROOT / "book/_ext/make.py").read_text()
    return {
        "make": " ".join(re.findall(r"^([a-z ]+):", makefile, re.M)).split(),
        "make.py": re.findall(r'add_parser\(\s*"(\w+)"', script),
    }


def stored_objects():
    """What users pickle, each with expressions whose values must not change."""
    from scipy.sparse import csr_array

    from mixnets import FNN, RNN, MarkovChain, RNNRegressor

    rng = np.random.default_rng(0)
    P, Q = rng.normal(size=(4, 2)), rng.normal(size=(2, 4))
    layers = [(*rng.normal(size=(2, 4, 4)), rng.uniform(size=4)) for _ in range(2)]
    sparse_layers = [(csr_array(np.triu(A)), csr_array(np.tril(B)), c) for A, B, c in layers]
    X = rng.uniform(size=(60, 3, 2))
    fitted = RNNRegressor(4, 2, steps=60, random_state=0).fit(X, X[:, 0, 0] + X[:, 2, 1])
    flat = RNNRegressor(4, 1, K=2.0, steps=60, random_state=0).fit(X[..., 0], X[:, 1, 0])
    transition = [[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.25, 0.25, 0.5]]
    used = MarkovChain(transition, start=[1, 0, 0], d=2)
    used.beta([1, 3])  # so that whatever it remembers is stored too
    settings = "[saved.get_params()[name] for name in ('width', 'depth', 'steps')]"
    refit = f"clone(saved).fit({WINDOWS}, [0, 1, 0, 1]).predict({WINDOWS}).shape"
    return {
        "rnn": (RNN(P, layers, Q), NETWORK_CALLS),
        "sparse-rnn": (RNN(csr_array(P), sparse_layers, csr_array(Q)), NETWORK_CALLS),
        "fnn": (
            FNN([(P, rng.uniform(size=4)), (Q, rng.normal(size=2))]),
            ["saved(np.linspace(-1, 1, 10).reshape(5, 2))", "[saved.width, saved.depth]"],
        ),
        "regressor": (
            fitted,
            [f"saved.predict({WINDOWS})", settings, refit, "'RNNRegressor' in repr(saved)"],
        ),
        "flat-regressor": (flat, [f"saved.predict({WINDOWS}[..., 0])", settings]),
        "unfitted-regressor": (RNNRegressor(4, 1, steps=5), [settings, refit]),
        "chain": (MarkovChain(transition), CHAIN_CALLS),
        "started-chain": (used, CHAIN_CALLS),
    }


def evaluate(expression, saved):
    from sklearn.base import clone

    return np.asarray(eval(expression, {"np": np, "clone": clone, "saved": saved}))


def write_json(path, entries):
    """One entry a line."""
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def record_interface(folder, pages):
    write_json(folder / "names.json", public_names(pages))
    write_json(folder / "pages.json", book(pages))
    write_json(folder / "anchors.json", anchors(pages))
    write_json(folder / "commands.json", commands())


def record_format(folder, pages):
    folder.mkdir()
    results = {}
    for name, (thing, expressions) in stored_objects().items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing))
        results[name] = {text: evaluate(text, thing).tolist() for text in expressions}
    write_json(folder / "results.json", results)
    with tempfile.TemporaryDirectory() as scratch:
        write_notebooks(pages, Path(scratch))
        with zipfile.ZipFile(folder / "notebooks.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(Path(scratch, SAMPLE_NOTEBOOK), SAMPLE_NOTEBOOK)


if __name__ == "__main__":
    if len(sys.argv) != 2 or not re.fullmatch(r"interface|format-\d+", sys.argv[1]):
        sys.exit(__doc__)
    record = record_interface if sys.argv[1] == "interface" else record_format
    record(HERE / sys.argv[1], listed_pages())
