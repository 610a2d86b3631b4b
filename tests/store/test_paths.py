"""Saved work leads to its inputs from its own folder, and never says where the user's home is."""

import json
import shutil
from pathlib import Path

import pytest

import semcont
from semcont.cli import main
from semcont.core.paths import MODELS, without_folders
from semcont.core.request import Request
from semcont.engine.requests import request_of
from semcont.questions.choose import saved as saved_answer
from semcont.questions.study import saved as saved_study
from semcont.store import places, uploads, visitors

from studies import draw_images

QUICK = "--model net.onnx --set model.scale=unit --labels names.txt --explainers gradcam --variation blur"
RUN = f"run {QUICK} --image photos/0.png --steps 1 --set evidence.deletion=false"


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "alice/project"
    folder.mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder.parent))
    monkeypatch.chdir(folder)
    next(draw_images(folder / "photos", 1).iterdir()).rename("photos/0.png")
    (folder / "photos/gone.png").symlink_to("nowhere")  # its message gives its whole path
    shutil.copy(MODELS / "shapes.onnx", "net.onnx")
    Path("names.txt").write_text("round\npointed\n")
    return folder


def telling(folder, *words):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    assert files
    return [path.name for path in files if any(str(word).encode() in path.read_bytes() for word in words)]


def experiment(folder):
    return json.loads(Path(folder, "run.json").read_text())["experiment"]


def test_work_moves_with_its_project(project, tmp_path, monkeypatch):
    assert main([*RUN.split(), "--out", "out/run"]) == 0
    assert main(f"study {QUICK} --images photos --steps 1 --out out/study".split()) == 0
    assert main(f"choose {QUICK} --images photos --set choose.check=false --out out/answer".split()) == 0
    assert telling("out", tmp_path, "alice/", "project/") == []
    assert experiment("out/run")["image"] == "../../photos/0.png"

    moved = project.rename(tmp_path / "elsewhere")
    monkeypatch.chdir(tmp_path)
    photo, model = str(moved / "photos/0.png"), str(moved / "net.onnx")
    study, answer = saved_study.load(moved / "out/study"), saved_answer.load(moved / "out/answer")
    assert (study.finished[0].source, study.options.model) == (photo, model)
    assert (answer.pictures["0.png"], answer.request.model) == (photo, model)
    assert "'gone.png' does not exist" in study.failed[0].error and "'gone.png'" in answer.left_out["gone.png"]
    assert semcont.load(moved / "out/run").request.input == photo
    assert main(["run", str(moved / "out/run"), "--out", "run"]) == 0
    assert main(["choose", str(moved / "out/answer"), "--out", "answer"]) == 0


def test_from_outside_the_home_it_is_not_spelt_out(project, tmp_path):
    assert main([*RUN.split(), "--out", str(tmp_path / "shared")]) == 0
    assert experiment(tmp_path / "shared")["model"] == "~/project/net.onnx"
    assert telling(tmp_path / "shared", "alice/") == []
    assert main(["run", str(tmp_path / "shared"), "--out", "again"]) == 0


def test_a_linked_folder_leads_back(project):
    (project.parent / "disk/deep").mkdir(parents=True)
    Path("out").symlink_to(project.parent / "disk/deep")
    assert main([*RUN.split(), "--out", "out"]) == 0
    assert semcont.load("out").request.input == str(project / "photos/0.png")


def test_absolute_paths_of_earlier_releases_repeat_and_go_when_it_is_saved_again(project, tmp_path, capsys):
    assert main([*RUN.split(), "--out", "old"]) == 0
    record = json.loads(Path("old/run.json").read_text())
    record["experiment"] |= {"model": str(project / "net.onnx"), "image": r"C:\Users\alice\photo.png"}
    Path("old/run.json").write_text(json.dumps(record))
    semcont.save(semcont.load("old"), "new")
    assert (experiment("new")["model"], experiment("new")["image"]) == ("../net.onnx", "./photo.png")
    assert main(["run", "old", "--image", "photos/0.png", "--out", "again"]) == 0
    assert main(["run", "again", "--image", "photos/0.png", "--out", "again"]) == 2
    assert "repeated as it was" in capsys.readouterr().err


def test_a_message_keeps_only_the_names(project):
    message = f"'{project}/photos/a.png' and '{project.parent}/lib/b.py' differ, by 1/2."
    assert without_folders(message, [str(project / "photos/a.png")]) == "'a.png' and 'lib/b.py' differ, by 1/2."
    assert without_folders(message) == "'~/project/photos/a.png' and '~/lib/b.py' differ, by 1/2."


def test_the_dashboards_work_moves_with_its_home(home, tmp_path, monkeypatch):
    (photo,) = uploads.keep("her", {"a.png": b"x"})
    run = visitors.create("her", request_of(Request, model="shapes", image=photo))
    assert visitors.request(run).input == photo and telling(places.folder(run), tmp_path) == []
    monkeypatch.setenv("SEMCONT_HOME", str(home.rename(tmp_path / "moved")))
    assert Path(visitors.request(run).input).read_bytes() == b"x"


def test_an_explainers_own_error_names_no_folder(project):
    def broken(predict, frame, target, seed):
        return (project / "missing.npy").read_bytes()

    job = {"model": "shapes", "explainers": ["gradcam", broken]}
    semcont.save(semcont.run(semcont.Experiment(**job, image="circle", variation="blur", steps=1)), "out/run")
    semcont.save(semcont.choose(**job, images=["circle"], settings={"choose.check": False}), "out/answer")
    assert {"run.json", "answer.json"} <= set(telling("out", "missing.npy")) and telling("out", "alice/") == []
