"""semcont as pip installs it, outside the checkout, and with a plug-in beside it."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

import semcont

from dashboard import Server, button, fill, finished, folder_of, only_gradcam, pick, run, settle, unfold
from helpers import ROOT

SHIPPED = ("semcont", "pages", "assets", "models", ".streamlit")
FILES = ("app.py", "pyproject.toml", "requirements.txt", "README.md", "LICENSE")


def pip(*arguments):
    """The dependencies are this environment's, so nothing is downloaded."""
    flags = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *flags], check=True)


def environment(*sites):
    return {"PYTHONPATH": os.pathsep.join(map(str, sites))}


def command(site, folder, line, *more):
    env = os.environ | environment(site, *more)
    return subprocess.run([site / "bin/semcont", *line.split()], cwd=folder, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The working tree as a repository, so that what is not yet committed is tested too."""
    folder = tmp_path_factory.mktemp("clone")
    for name in SHIPPED:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, folder)
    for line in ("init -q", "add -A", "-c user.name=test -c user.email=test@localhost commit -qm test"):
        subprocess.run(["git", *line.split()], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def site(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", clone, "--wheel-dir", folder)
    pip("install", *folder.glob("*.whl"), ROOT / "docs/plugin", "--target", folder / "site")
    return folder / "site"


def test_a_git_url_installs_what_the_wheel_does_and_runs_anywhere(clone, site, tmp_path):
    pip("install", f"git+{clone.as_uri()}", "--target", tmp_path / "site")

    def files(home):
        return {path.relative_to(home) for path in home.glob("semcont/**/*") if "__pycache__" not in path.parts}

    assert files(tmp_path / "site") == files(site)
    code = "from semcont.core.paths import MODELS; print(MODELS)"
    where = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment(tmp_path / "site"))
    assert where.decode().startswith(str(tmp_path / "site"))
    line = "run --model glasses --image portrait --variation glasses --steps 2 --explainers gradcam --out out"
    assert command(tmp_path / "site", tmp_path, line).returncode == 0
    assert semcont.load(tmp_path / "out").maps["gradcam"].shape == (3, 64, 64)
    assert "<style>" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_the_wheel_has_the_sounds_and_names_a_missing_extra(site, tmp_path):
    line = "run --model keywords --audio yes --variation gain --steps 1 --explainers occlusion --out out"
    assert command(site, tmp_path, line).returncode == 0
    assert semcont.load(tmp_path / "out").probabilities[0].argmax() == 0
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['transformers'] = None")
    refused = command(site, tmp_path, "run --model hf:a/b --text good --variation typos --out other", tmp_path)
    assert refused.returncode == 2 and "needs the hf extra" in refused.stderr


def test_the_wheel_serves_every_page_and_the_plug_ins_forms(site, visit, first_home, tmp_path):
    shutil.copytree(first_home, tmp_path, dirs_exist_ok=True)
    with Server(tmp_path, [site / "bin/semcont", "--port"], environment(site)) as server:
        pages = {
            "paper": "Precomputed",
            "study": "Run the study",
            "runs": "Nothing yet",
            "compare": "What changed?",
            "learn": "Reading the panels",
        }
        page = visit("about:blank")
        for path, text in pages.items():
            page.goto(f"{server.url}/{path}")
            expect(page.get_by_text(text).first).to_be_visible()
        page.goto(server.url)
        expect(page.get_by_alt_text("Grad-CAM, frame 20")).to_be_visible()
        only_gradcam(page)
        pick(page, "Image", "cat")
        page.get_by_text("Others", exact=True).click()
        page.get_by_role("radio", name="Gamma").check()
        settle(page)
        unfold(page, "More explainers")
        button(page, "Bands").click()
        unfold(page, "Bands settings")
        fill(page, "Count", 4)
        fill(page, "Steps", 5)
        run(page)
        expect(page.get_by_alt_text("Bands, frame 5")).to_be_visible()
        finished(page)
        expect(page.locator(".chart")).to_contain_text("Gamma less one")
        trace = semcont.load(folder_of(page, server))
    assert len(np.unique(trace.maps["bands"][0])) == 4
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_streamlit_runs_the_clone(clone, visit, first_home, tmp_path):
    shutil.copytree(first_home, tmp_path, dirs_exist_ok=True)
    line = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]
    with Server(tmp_path, line, folder=clone) as server:
        expect(visit(server.url).get_by_alt_text("Grad-CAM, frame 20")).to_be_visible()
    log = (tmp_path / "log").read_text()
    assert "127.0.0.1" in log and "External URL" not in log and "usage statistics" not in log


def test_the_example_plug_in_on_the_command_line(site, tmp_path):
    listed = command(site, tmp_path, "list").stdout
    assert all(text in listed for text in ("bands.count=8", "gamma.end=2", "Darken the mid-tones"))
    line = "run --model shapes --image cat --variation gamma --steps 2 --explainers bands --out out --set bands.count="
    assert "bands.count cannot be '99'" in command(site, tmp_path, f"{line}99").stderr
    assert "Bands" in command(site, tmp_path, f"{line}2").stdout
    line = (
        "choose --model shapes --images triangle --variation gamma,rotation --explainers bands --seconds 3 --out answer"
    )
    assert command(site, tmp_path, line).returncode == 0
    assert json.loads((tmp_path / "answer/answer.json").read_text())["explainers"]["bands"]["marked"] > 0

    trace = semcont.load(tmp_path / "out")
    np.testing.assert_allclose(trace.frames[2], trace.frames[0] ** 3, atol=1e-6)
    hidden = trace.frames[0].copy()
    hidden[:32] = 0.5
    pair = semcont.Experiment(model="shapes", series=[trace.frames[0], hidden], explainers="gradcam")
    whole, without = semcont.run(pair).probabilities[:, trace.target]
    np.testing.assert_allclose(trace.maps["bands"][0, :32], whole - without, atol=1e-5)
