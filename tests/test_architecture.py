"""Imports point one way, and heavy libraries load late."""

import ast
import graphlib
import re
import subprocess
import sys

import semcont

from helpers import ROOT

# A package imports from lower floors only, but for the few named here.
FLOORS = [
    {"core", "verdict"},
    {"runtimes", "tasks", "explainers"},
    {"models"},
    {"modalities"},
    {"engine", "store"},
    {"questions", "paper"},
    {"cli", "ui", "report"},
]
ON_ONE_FLOOR = {
    ("core", "verdict"),
    ("store", "engine"),
    ("paper", "questions"),
    ("cli", "report"),
    ("cli", "ui"),  # the launcher
    ("ui", "report"),
}
FLOOR = {package: floor for floor, packages in enumerate(FLOORS) for package in packages}
FILES = sorted((ROOT / "semcont").glob("*/**/*.py"))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Constant) and re.fullmatch(r"semcont(\.\w+){2,}", str(node.value)):
            yield node.value  # as import_module is given


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def test_the_package_holds_only_packages_on_their_floors():
    assert {path.name for path in (ROOT / "semcont").glob("[a-z]*")} == set(FLOOR)


def test_there_is_no_cycle():
    modules = {module_of(path): path for path in FILES}
    needs = {
        module: {name if name in modules else name.rpartition(".")[0] for name in imports(path)} - {module}
        for module, path in modules.items()
    }
    assert set(graphlib.TopologicalSorter(needs).static_order()) >= set(modules)


def test_imports_point_down():
    for path in FILES:
        part = path.relative_to(ROOT / "semcont").parts[0]
        for library, other, *_ in (f"{name}.".split(".") for name in imports(path)):
            if library == "semcont" and other != part:
                assert FLOOR[other] < FLOOR[part] or (part, other) in ON_ONE_FLOOR, f"{path} imports {other}"
            assert library != "streamlit" or part == "ui" or path.name == "serve.py", path
            assert library != "plotly" or part in ("ui", "report"), path


def test_the_engine_runs_without_the_heavy_libraries(tmp_path):
    code = """
import sys
sys.modules.update(streamlit=None, plotly=None)
from semcont.cli import main
assert main("run --model shapes --image circle --variation blur --steps 1 --device cpu --out .".split()) == 0
assert not {"torch", "dianna"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert len(semcont.load(tmp_path).maps) == 4


def test_help_loads_no_engine():
    code = "import sys; sys.modules['numpy'] = None; import semcont.__main__"
    assert b"dashboard" in subprocess.check_output([sys.executable, "-c", code, "--help"])


def test_the_public_names():
    assert {"Experiment", "Explainer", "InputError", "Variation"} <= set(semcont.__all__)
    assert {"choose", "load", "run", "save", "score", "score_arrays"} <= set(semcont.__all__)
    assert all(callable(getattr(semcont, name)) for name in semcont.__all__)
