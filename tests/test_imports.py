"""Imports run one way, and change nothing. Source: the table in docs/architecture.md."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

import surprisecli

PACKAGE = Path(surprisecli.__file__).parent
LAYERS = [
    {"errors", "version", "arrays", "jit"},
    {"vector_math"},
    {"beliefs"},
    {"models"},
    {"console", "parallel"},
    {"io"},
    {"eyetracking"},
    {"metrics"},
    {"drawing"},
    {"pipelines"},
    {"cli"},
    {"__init__", "__main__"},
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}
GAZE_STEPS = ["formats", "trials", "read", "events", "placement"]


def imported(path):
    """Every name that a file imports, also inside functions and for type checking."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


IMPORTS = {module_name(path): set(imported(path)) for path in PACKAGE.rglob("*.py")}


def test_there_is_no_import_cycle():
    graph = {
        module: {name if name in IMPORTS else name.rpartition(".")[0] for name in names} - {module}
        for module, names in IMPORTS.items()
    }
    graph["surprisecli"] = set()  # It loads its names on first use.
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("surprisecli.beliefs.gamma") < order.index("surprisecli.beliefs.cascade")


def test_each_part_imports_only_from_below():
    for module, names in IMPORTS.items():
        part = (*module.split("."), "__init__")[1]
        for top, *inner in (name.split(".") for name in names):
            if top == "surprisecli" and inner[0] != part:
                assert LEVELS[inner[0]] < LEVELS[part], f"{module} imports {inner[0]}"
            assert top != "click" or part == "cli", f"{module} imports click"
            opens_files = top in ("av", "PIL", "polars")
            assert not (opens_files and part in ("beliefs", "models")), f"{module} imports {top}"


def test_gaze_goes_through_its_steps_in_order():
    def step(name):
        parts = name.split(".")[1:3]
        return (
            GAZE_STEPS.index(parts[1]) if parts in (["eyetracking", s] for s in GAZE_STEPS) else -1
        )

    for module, names in IMPORTS.items():
        if module.startswith("surprisecli.eyetracking."):
            assert max(map(step, names), default=-1) <= step(module), module


def test_importing_changes_no_global_setting():
    code = """
import gc, logging, os, signal
import av, cv2, matplotlib.figure, numba, polars, scipy.stats, tqdm
from numba.core import event
from PIL import Image

def settings():
    listeners = {kind: len(found) for kind, found in event._registered.items() if found}
    handlers = logging.root.handlers[:], signal.getsignal(signal.SIGINT)
    limits = Image.MAX_IMAGE_PIXELS, cv2.getNumThreads(), gc.get_threshold()
    return limits, dict(os.environ), listeners, handlers

before = settings()
from surprisecli import *
assert settings() == before
assert callable(analyse_video) and callable(gamma_kl)
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("name", surprisecli.__all__)
def test_public_names_load_and_are_documented(name):
    assert getattr(surprisecli, name).__doc__
    assert f"`{name}" in (PACKAGE.parent / "docs" / "python.md").read_text()
