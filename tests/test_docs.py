"""The manual's commands and snippets run, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from semcont import cli
from semcont.engine.catalogue import catalogue
from semcont.paper.generative import SETTINGS

from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@each_page
def test_its_blocks_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    monkeypatch.setenv("KERAS_HOME", str(tmp_path))
    for language, code in blocks(page):
        if language == "python":  # in this process, which has loaded torch already
            exec(code, {"__name__": "__main__"})
        elif language == "bash":
            result = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert result.returncode == 0, f"{code}\n{result.stderr}"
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
    groups = {**catalogue().groups, **{group.name: group for group in SETTINGS}}
    keys = {f"{prefix}.{field}" for prefix, group in groups.items() for field in group.model_fields}
    typed = set(re.findall(r"(?:`|--set )([a-z_]+\.[a-z_]+)=", text))
    named = {name for name in re.findall(r"`(\w+\.\w+)`", text) if name.split(".")[0] in groups}
    files = {name for name in named if name.endswith((".csv", ".npz", ".onnx", ".py"))}
    plug_ins = {"bands.count"}
    assert (typed | named) - files - plug_ins <= keys


def test_the_readme_lists_every_page_and_the_architecture_every_part():
    readme, parts = ((ROOT / name).read_text(encoding="utf-8") for name in ("README.md", "docs/extending.md"))
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    names = [f"{path.name}/" for path in (ROOT / "semcont").glob("[a-z]*")]
    assert [name for name in names if f"`{name}`" not in parts] == []
