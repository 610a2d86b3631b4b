"""Imports point one way, and heavy libraries load late."""

import ast
import subprocess
import sys

import semcont

from helpers import ROOT

# A part may import only parts of earlier layers.
LAYERS = [
    {"errors", "paths", "metrics"},
    {"files", "settings"},
    {"series", "tables"},
    {"classifiers"},
    {"explainers", "training", "generative"},
    {"evidence", "plugins"},
    {"experiment", "trace", "cache"},
    {"inputs", "scoring", "work"},
    {"runner", "record"},
    {"report"},
    {"store"},
    {"jobs"},
    {"study"},
    {"paper"},
    {"ui", "commands"},
    {"cli"},
    {"__init__", "__main__"},
]
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}
FILES = sorted((ROOT / "semcont").rglob("*.py"))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way():
    for path in FILES:
        part = path.relative_to(ROOT / "semcont").parts[0].removesuffix(".py")
        for library, other, *_ in (f"{name}.".split(".") for name in imports(path)):
            if library == "semcont" and other != part:
                assert part != "metrics" and RANK[other] < RANK[part], f"{path} imports {other}"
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
    assert {"load", "run", "save", "score", "score_arrays"} <= set(semcont.__all__)
    assert all(callable(getattr(semcont, name)) for name in semcont.__all__)
