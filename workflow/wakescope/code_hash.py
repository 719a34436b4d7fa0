"""A fingerprint of the code that a file can reach: editing that re-runs a rule, and no other edit does."""

import ast
import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from wakescope.paths import PACKAGE

# How a job logs, fails and is scheduled changes no result.
IGNORED = ("wakescope.jobs", "wakescope.errors", "wakescope.running", "wakescope.code_hash")
EVERYTHING, ON_IMPORT = "*", ""


@dataclass
class Definition:
    """The top-level statements that bind one name, and what they mention."""

    trees: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    imports: set[tuple[str, str]] = field(default_factory=set)


@cache
def code_hash(file: Path, package: Path = PACKAGE) -> str:
    """Hash the syntax trees of `file` and of each of the library's definitions that it uses, directly or not."""
    reached: dict[tuple[Path, str], list[str]] = {}
    waiting = [(file, EVERYTHING)]
    while waiting:
        path, name = place = waiting.pop()
        if place in reached:
            continue
        definitions = _definitions(path)
        definition = definitions.get(name, Definition())
        reached[place] = definition.trees
        mentioned = definitions.keys() if name == EVERYTHING else definitions.keys() & {ON_IMPORT, *definition.names}
        waiting += [(path, other) for other in mentioned]
        waiting += [found for imported in definition.imports if (found := _find(*imported, package))]
    return hashlib.sha256(repr(sorted(trees for trees in reached.values() if trees)).encode()).hexdigest()[:16]


@cache
def _find(module: str, name: str, package: Path) -> tuple[Path, str] | None:
    if module.split(".")[0] != "wakescope" or f"{module}.{name}".startswith(IGNORED):
        return None
    stem = package.joinpath(*module.split(".")[1:])
    for place, wanted in ((stem / name, EVERYTHING), (stem, name)):
        for path in (place.with_suffix(".py"), place / "__init__.py"):
            if path.is_file():
                return path, wanted
    return None


@cache
def _definitions(path: Path) -> dict[str, Definition]:
    definitions: dict[str, Definition] = defaultdict(Definition)
    module = ast.parse(path.read_bytes())
    for statement in module.body[ast.get_docstring(module) is not None :]:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for bound, imported in _imports(statement):
                definitions[bound].trees.append(repr((bound, imported)))
                definitions[bound].imports.add(imported)
        elif not (isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING"):
            names, imports = _strip_prose(statement)
            tree = hashlib.sha256(ast.dump(statement).encode()).hexdigest()
            for bound in _bound_names(statement):
                definitions[bound].trees.append(tree)
                definitions[bound].names |= names
                definitions[bound].imports |= imports
    return dict(definitions)


def _imports(statement: ast.Import | ast.ImportFrom) -> list[tuple[str, tuple[str, str]]]:
    """Each name that the statement binds, with the module and the name in it that it stands for."""
    if isinstance(statement, ast.Import):
        return [(alias.asname or alias.name.split(".")[0], (alias.name, EVERYTHING)) for alias in statement.names]
    return [(alias.asname or alias.name, (statement.module or "", alias.name)) for alias in statement.names]


def _bound_names(statement: ast.stmt) -> list[str]:
    """Anything but a plain definition may act when its module is imported, so it counts for all of the module."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        parts = [part for target in targets for part in (target.elts if isinstance(target, ast.Tuple) else [target])]
        return [part.id if isinstance(part, ast.Name) else ON_IMPORT for part in parts]
    return [ON_IMPORT]


def _strip_prose(statement: ast.stmt) -> tuple[set[str], set[tuple[str, str]]]:
    """Take out docstrings and the descriptions of settings. Returns the names and imports in what is left."""
    names, imports = set(), set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            imports |= {imported for _, imported in _imports(node)}
        elif isinstance(node, ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "setting":
            del node.args[1:]
    return names, imports
