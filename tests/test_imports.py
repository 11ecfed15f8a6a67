"""Imports run one way. Source: the table in docs/architecture.md."""

import ast
from pathlib import Path

import pytest

import surprisecli

PACKAGE = Path(surprisecli.__file__).parent
LAYERS = [
    {"errors", "version", "jit"},
    {"models"},
    {"console"},
    {"media"},
    {"gaze"},
    {"scoring"},
    {"drawing", "batch"},
    {"jobs"},
    {"commands"},
    {"__init__", "__main__"},
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


def test_each_part_imports_only_from_below():
    for path in PACKAGE.rglob("*.py"):
        part = Path(path.relative_to(PACKAGE).parts[0]).stem
        for top, *inner in imported(path):
            if top == "surprisecli" and inner[0] != part:
                assert LEVELS[inner[0]] < LEVELS[part], f"{path} imports {inner[0]}"
            assert top != "click" or part == "commands", f"{path} imports click"
            assert part != "models" or top not in ("av", "PIL", "polars"), f"{path} imports {top}"


@pytest.mark.parametrize("name", [name for name in dir(surprisecli) if name in surprisecli._HOMES])
def test_public_names_load_and_are_documented(name):
    assert getattr(surprisecli, name).__doc__
    assert f"`{name}" in (PACKAGE.parent / "docs" / "python.md").read_text()
