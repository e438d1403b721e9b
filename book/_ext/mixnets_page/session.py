"""One run of a cell, after those above it. The worker gives each run an unused interpreter."""

import ast
import copy
import linecache
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from mixnets_page import integers, outputs
from mixnets_page.names import Names, is_import
from mixnets_page.outputs import Emit
from mixnets_page.plan import Cell, first_edit, plan


class Session:
    """Runs the last of `cells`, and then serves that cell's sliders."""

    def __init__(self, cells: Sequence[Cell], emit: Emit) -> None:
        self.cells, self.emit = cells, emit
        self.planned = [cells[at] for at in plan(cells)]
        self._shown = outputs.Shown(emit)
        self._is_edited = any(cell.is_edited for cell in cells)
        self._before_edits = cells[: first_edit(cells)]
        self._without_torch: set[str] = set()
        self.namespace: dict[str, Any] = {
            "__name__": "__main__",
            "__integers__": integers,
            "display": self._shown.display,
            "input": _no_input,
        }

    def load_libraries(self) -> None:
        """Make the book's imports that the run will make, and nothing else."""
        for cell in self.planned:
            for statement in (
                self._imports(cell) if cell.only_imports and not cell.is_edited else ()
            ):
                try:
                    exec(ast.unparse(statement), {})
                except ImportError as error:
                    if not self._is_for_want_of_torch(error):
                        raise

    def run(self) -> bool:
        """Emit the last cell's outputs, and say whether it ran to its end."""
        for step, cell in enumerate(self.planned, start=1):
            self.emit("step", [step, len(self.planned)])
            try:
                with self._shown.capturing(quiet=cell is not self.cells[-1]):
                    self._run_cell(cell)
            except BaseException as error:  # a reader may call exit()
                return self._report(cell, error)
        if self._is_edited and any(cell.torch for cell in self.planned):
            self.emit("note", "What needs torch in the cells above was left out.")
        return True

    def move(self, which: int, position: list[int]) -> bool:
        """Emit another picture of one of the explorers that `run` showed."""
        try:
            with outputs.Shown(self.emit).capturing(quiet=True):
                self.emit("view", self._shown.explorers[which]._redraw(position))
        except BaseException as error:
            return self._report(self.cells[-1], error)
        return True

    def _report(self, cell: Cell, error: BaseException) -> bool:
        kind = "torch" if self._is_for_want_of_torch(error) else "error"
        self.emit(kind, {"cell": cell.label, "text": outputs.describe(error)})
        return False

    def _run_cell(self, cell: Cell) -> None:
        file = f"cell {cell.label}"
        linecache.cache[file] = (len(cell.code), None, cell.code.splitlines(keepends=True), file)
        compile(cell.code, file, "exec")  # a syntax error comes before anything runs
        if cell.only_imports or cell.torch:
            return self._run_without_torch(cell, file)
        body = cell.body
        if cell in self._before_edits and body and _is_a_figure(body[-1]):
            body = body[:-1]
        for statement in body:
            value = self._execute(statement, file)
            if statement is cell.body[-1] and value is not None and cell.code.rstrip()[-1] != ";":
                self._shown.display(value)

    def _run_without_torch(self, cell: Cell, file: str) -> None:
        """Only imports, definitions and what calls nothing. The rest leaves its names undefined."""
        for statement in self._imports(cell) if cell.only_imports else cell.body:
            if _calls(statement):
                self._leave_out(statement)
                continue
            try:
                self._execute(statement, file)
            except (ImportError, NameError) as error:
                if not self._is_for_want_of_torch(error):
                    raise
                self._leave_out(statement)
                if cell is self.cells[-1]:
                    self.emit("stderr", f"Left out, as it needs torch: {ast.unparse(statement)}\n")

    def _leave_out(self, statement: ast.stmt) -> None:
        """A generator that it would have drawn from, or a list that it might have filled, goes."""
        names = Names([statement])
        generator = getattr(sys.modules.get("numpy.random"), "Generator", Iterator)
        for name in names.mentions:
            is_moving = isinstance(self.namespace.get(name), list | dict | set | generator)
            if name in names.binds or (is_moving and not name.isupper()):
                self._without_torch.add(name)
                self.namespace.pop(name, None)

    def _execute(self, statement: ast.stmt, file: str) -> Any:
        if self._is_edited:  # the book's own numbers are known to fit
            statement = integers.guarded(statement)
        if isinstance(statement, ast.Expr):
            return eval(compile(ast.Expression(statement.value), file, "eval"), self.namespace)
        return exec(compile(ast.Module([statement], []), file, "exec"), self.namespace)

    def _imports(self, cell: Cell) -> Iterator[ast.stmt]:
        """One for each name, and of the book's only those in use: a library takes seconds."""
        users = [other for other in self.planned if other is not cell]
        wanted = {name for other in users for name in other.names.mentions} | {"*"}
        takes_all = cell.is_edited or cell is self.cells[-1]
        takes_all |= any(other.may_read_anything for other in users)
        for statement in cell.body:
            assert isinstance(statement, ast.Import | ast.ImportFrom)
            for alias in statement.names:
                if takes_all or (alias.asname or alias.name.partition(".")[0]) in wanted:
                    single = copy.copy(statement)
                    single.names = [alias]
                    yield single

    def _is_for_want_of_torch(self, error: BaseException | None) -> bool:
        if isinstance(error, NameError):
            return error.name in self._without_torch
        return isinstance(error, ImportError) and (
            error.name == "torch" or self._is_for_want_of_torch(error.__cause__)
        )


def _calls(statement: ast.stmt) -> bool:
    if is_import(statement) or isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return False
    return any(isinstance(node, ast.Call) for node in ast.walk(statement))


def _is_a_figure(statement: ast.stmt) -> bool:
    """The book's figures only draw, so one that is not shown need not be made."""
    return ast.unparse(statement).startswith(("Explorer(", "Still("))


def _no_input(prompt: str = "") -> str:
    raise EOFError("a page cannot ask for input; write the value in the cell")
