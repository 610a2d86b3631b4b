"""The manual's commands and snippets run, and its links lead somewhere."""

import re
import shlex
import subprocess

import pytest
from manual import hurried, provide

from semcont import cli
from semcont.core.limits import Limits
from semcont.engine.catalogue import catalogue, modalities
from semcont.paper.generative import SETTINGS
from semcont.report.glossary import TERMS

from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@each_page
def test_its_blocks_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    monkeypatch.setenv("KERAS_HOME", str(tmp_path))
    for language, code in blocks(page):
        if language == "python":  # in this process, which has loaded torch already
            exec(provide(code), {"__name__": "__main__"})
        elif language == "bash":
            for line in provide(code).replace("\\\n", "").splitlines():
                program, *words = shlex.split(line)
                status = cli.main(hurried(words)) if program == "semcont" else subprocess.call(["bash", "-ec", line])
                assert status == 0, line
        elif language == "console":
            for line in re.findall(r"^(?:\$ )?semcont\b(.*)", code.replace("\\\n", ""), re.MULTILINE):
                cli._parser().parse_args(shlex.split(line, comments=True))


@each_page
def test_its_links_and_settings_exist(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
    groups = [pair for kind in modalities() for pair in catalogue(kind).groups.items()]
    groups += [(group.name, group) for group in SETTINGS]
    keys = {f"{prefix}.{field}" for prefix, group in groups for field in group.model_fields}
    typed = set(re.findall(r"(?:`|--set )([a-z_]+\.[a-z_]+)=", text))
    named = {name for name in re.findall(r"`(\w+\.\w+)`", text) if name.split(".")[0] in dict(groups)}
    files = {name for name in named if name.endswith((".csv", ".npz", ".onnx", ".py"))}
    plug_ins = {"bands.count"}
    assert (typed | named) - files - plug_ins <= keys


def test_the_glossary_and_the_limits_are_those_of_the_code():
    def rows(name):
        lines = (ROOT / "docs" / name).read_text(encoding="utf-8").splitlines()
        return dict(line[2:-2].split(" | ")[:2] for line in lines if line.startswith("| "))

    assert rows("glossary.md") == {"Word": "Means"} | TERMS
    for name, default in Limits().model_dump(exclude={"models"}).items():
        assert rows("hosting.md")[f"`{name}`"] == f"{default:,.0f}"


def test_the_readme_lists_every_page_and_the_architecture_every_part():
    readme, parts = ((ROOT / name).read_text(encoding="utf-8") for name in ("README.md", "docs/extending.md"))
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    names = [f"{path.name}/" for path in (ROOT / "semcont").glob("[a-z]*")]
    assert [name for name in names if f"`{name}`" not in parts] == []
