"""A fingerprint of the code that a script runs, so that editing it re-runs the rule and editing a comment does not."""

import ast
import hashlib
from functools import cache
from pathlib import Path

from wakescope.paths import PACKAGE

# Settings reach a rule as its params, so a changed value re-runs the rule by itself.
IGNORED = ("wakescope.settings", "wakescope.jobs", "wakescope.errors")


@cache
def code_hash(script: Path, package: Path = PACKAGE) -> str:
    """Hash the syntax trees of `script` and of every library module that it imports, directly or not."""
    digests: dict[Path, str] = {}
    waiting = [script]
    while waiting:
        path = waiting.pop()
        if path not in digests:
            digests[path], modules = _read_module(path)
            waiting += [found for module in modules if (found := _module_file(module, package))]
    return hashlib.sha256("".join(sorted(digests.values())).encode()).hexdigest()[:16]


@cache
def _read_module(path: Path) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    ours = [module for module in modules if module.startswith("wakescope.") and not module.startswith(IGNORED)]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), ours


def _module_file(module: str, package: Path) -> Path | None:
    stem = package.joinpath(*module.split(".")[1:])
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)
