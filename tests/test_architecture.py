"""Imports point one way, nothing but a modality knows its kind of input, and heavy libraries load late."""

import ast
import graphlib
import re
import subprocess
import sys
from functools import cache

import pytest

import semcont
from semcont.engine.catalogue import modalities

from helpers import ROOT

# A package imports from lower floors only, but for the few named here.
FLOORS = [
    {"core", "verdict"},
    {"runtimes", "tasks", "explainers"},
    {"models"},
    {"modalities"},
    {"engine", "store"},
    {"questions", "paper"},
    {"api", "cli", "ui", "report"},
]
ON_ONE_FLOOR = {
    ("core", "verdict"),
    ("store", "engine"),
    ("paper", "questions"),
    ("api", "report"),
    ("cli", "api"),
    ("cli", "report"),
    ("cli", "ui"),  # the launcher
    ("ui", "report"),
}
FLOOR = {package: floor for floor, packages in enumerate(FLOORS) for package in packages}
FILES = sorted((ROOT / "semcont").glob("*/**/*.py"))


# These gather the modalities, read what earlier releases stored, or are by nature about pictures.
MAY_NAME_MODALITIES = (
    *("modalities/", "engine/catalogue.py", "store/migrations.py", "paper/", "report/paper/"),
    *(f"cli/{command}.py" for command in ("generate", "train", "reproduce", "check")),
    *("ui/learn.py", "ui/quiz.py"),
)
# The flag of `check` and `generate`, the scrubber's key for what is played back, and a report's table.
OTHER_MEANINGS = {
    "cli/__init__.py": {"image"},
    "report/scrubber.py": {"sounds"},
    "report/comparison/page.py": {"table"},
    "report/gallery/page.py": {"table"},
}


@cache
def nodes(path):
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def below_the_package(path):
    return path.relative_to(ROOT / "semcont").as_posix()


def imports(path):
    for node in nodes(path):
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


def test_the_packages_form_no_cycle():
    needs = {package: set() for package in FLOOR}
    for path in FILES:
        own = module_of(path).split(".")[1]
        needs[own] |= {name.split(".")[1] for name in imports(path) if name.startswith("semcont.")} - {own}
    assert set(graphlib.TopologicalSorter(needs).static_order()) == set(FLOOR)


def test_only_the_modalities_know_their_kind_of_input():
    names, shared = (
        set(),
        set.intersection(*({group.prefix() for group in one.groups} for one in modalities().values())),
    )
    for one in modalities().values():
        groups = [group for group in (*one.groups, *one.variations.values()) if group.prefix() not in shared]
        names |= {
            one.name,
            one.plural,
            *(f"{group.prefix()}.{field}" for group in groups for field in group.model_fields),
        }
    assert {"image", "sounds", "synonyms.model", "rotation.end"} <= names
    found = {}
    for path in (path for path in FILES if not below_the_package(path).startswith(MAY_NAME_MODALITIES)):
        said = {node.value for node in nodes(path) if isinstance(node, ast.Constant)} & names
        said |= {name for name in imports(path) if name.startswith("semcont.modalities")}
        found[below_the_package(path)] = said - OTHER_MEANINGS.get(below_the_package(path), set())
    assert {path: said for path, said in found.items() if said} == {}


@pytest.mark.parametrize("own", sorted(path.name for path in (ROOT / "semcont/modalities").glob("[a-z]*/")))
def test_no_modality_imports_another(own):
    folder = ROOT / "semcont/modalities"
    used = {
        name.split(".")[2] for path in (folder / own).rglob("*.py") for name in imports(path) if ".modalities." in name
    }
    assert {name for name in used if (folder / name).is_dir()} == {own}


def test_one_file_asks_a_drawings_kind():
    asks = re.compile(r"isinstance\([^\n]*\b(Picture|WordRow)\b")
    assert [below_the_package(path) for path in FILES if asks.search(path.read_text("utf-8"))] == ["report/drawings.py"]


def test_imports_point_down():
    for path in FILES:
        part = path.relative_to(ROOT / "semcont").parts[0]
        for library, other, *_ in (f"{name}.".split(".") for name in imports(path)):
            if library == "semcont" and other != part:
                assert FLOOR[other] < FLOOR[part] or (part, other) in ON_ONE_FLOOR, f"{path} imports {other}"
            assert library != "streamlit" or part == "ui" or path.name == "serve.py", path


def test_the_engine_runs_without_the_heavy_libraries(tmp_path):
    code = """
import sys
sys.modules.update(streamlit=None)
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
    assert {"Experiment", "Explainer", "InputError", "Modality", "Task", "Variation"} <= set(semcont.__all__)
    assert {"choose", "load", "run", "save", "score", "score_arrays"} <= set(semcont.__all__)
    assert dir(semcont) == sorted(semcont.__all__)
    assert all(callable(getattr(semcont, name)) for name in semcont.__all__)
