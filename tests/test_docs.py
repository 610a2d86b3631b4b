"""The manual's commands and snippets run, and its links lead somewhere."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from manual import hurried, provide

import semcont
from semcont import cli
from semcont.core.limits import Limits
from semcont.core.trace import Trace
from semcont.engine import explaining
from semcont.engine.catalogue import catalogue, modalities
from semcont.engine.settings import Evidence
from semcont.paper.generative import SETTINGS
from semcont.questions.choose import saved as answers
from semcont.questions.study import saved as studies

from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def with_blocks(*languages):
    """The pages that have such a block."""
    pages = [
        page
        for page in PAGES
        if any(
            language in languages and re.search(r"^import|^(\$ )?semcont", code, re.M)
            for language, code in blocks(page)
        )
    ]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def is_whole(out):
    """Whether what a command wrote there opens again."""
    if out.suffix:
        return out.stat().st_size > 0
    if (out / "study.json").exists():
        return bool(studies.load(out).finished)
    if (out / "comparison.json").exists():
        return bool(semcont.load(out).changes)
    if (out / "explanations.json").exists():
        return all(one.map.size for one in semcont.load(out))
    return bool(answers.load(out).explainers if (out / "answer.json").exists() else semcont.load(out).maps)


@with_blocks("python", "bash")
def test_its_blocks_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # How many samples and frames a verdict takes is tested in engine/.
    monkeypatch.setattr(explaining, "COUNTS", (128,))
    monkeypatch.setattr(Evidence, "added_frames", lambda _, explainer: (24, 24) if explainer.cost < 10 else (3, 3))
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    monkeypatch.setenv("KERAS_HOME", str(tmp_path))
    for language, code in blocks(page):
        if language == "python":  # in this process, which has loaded torch already
            code, names = provide(code), {"__name__": "__main__"}
            before = set(tmp_path.iterdir())
            exec(code, names)
            traces = [one for one in names.values() if isinstance(one, Trace)]
            assert all(trace.maps and not trace.failures for trace in traces), code
            assert traces or names.get("scores") or set(tmp_path.iterdir()) - before or "assert " in code, code
        elif language == "bash":
            for line in provide(code).replace("\\\n", "").splitlines():
                program, *words = shlex.split(line)
                status = (
                    cli.main(hurried(words, code)) if program == "semcont" else subprocess.call(["bash", "-ec", line])
                )
                assert status == 0, line
                assert "--out" not in words or is_whole(Path(words[words.index("--out") + 1])), line


@with_blocks("console")
def test_the_commands_that_serve_or_take_minutes_have_known_flags(page):
    code = "".join(code for language, code in blocks(page) if language == "console").replace("\\\n", "")
    for line in re.findall(r"^(?:\$ )?semcont\b(.*)", code, re.MULTILINE):
        words = shlex.split(line, comments=True)
        assert cli._parser(words).parse_args(words).command in (None, *words[:1])


@each_page
def test_its_links_and_settings_exist(page):
    text = page.read_text(encoding="utf-8")
    assert text.startswith("# ")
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
    files = {name for name in named if name.endswith((".csv", ".npz", ".onnx", ".py", ".tex"))}
    plug_ins = {"bands.count"}
    assert (typed | named) - files - plug_ins <= keys


def test_the_limits_are_those_of_the_code():
    def rows(name):
        lines = (ROOT / "docs" / name).read_text(encoding="utf-8").splitlines()
        return dict(line[2:-2].split(" | ")[:2] for line in lines if line.startswith("| "))

    for name, default in Limits().model_dump(exclude={"models"}).items():
        assert rows("hosting.md")[f"`{name}`"] == f"{default:,.0f}"


def test_the_readme_lists_every_page_and_the_architecture_every_part():
    readme, parts = ((ROOT / name).read_text(encoding="utf-8") for name in ("README.md", "docs/extending.md"))
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    names = [f"{path.name}/" for path in (ROOT / "semcont").glob("[a-z]*")]
    assert [name for name in names if f"`{name}`" not in parts] == []
