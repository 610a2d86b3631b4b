"""No path or name of a scan is saved, and a repeat takes the same scans again."""

import hashlib
import io
import json
import shutil
import zipfile
from pathlib import Path

import nibabel
import numpy as np
import pytest

import semcont
from semcont.cli import main
from semcont.core.paths import MODELS
from semcont.core.request import Request
from semcont.engine import privacy
from semcont.engine.planning import plan
from semcont.engine.requests import request_of
from semcont.questions.study import saved as saved_study
from semcont.report.page import report
from semcont.store import packing, uploads, visitors
from semcont.ui.downloads import command

from scans import DETAILS, scan, slices, written

# Most of these are in no tag, so they could never be recognised.
NAMES = (*DETAILS, "Mueller", "MRN123456", "Brien")
QUICK = ["--model", "shapes", "--explainers", "gradcam", "--set", "evidence.deletion=false"]


def found_in(content):
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return [
                one for name in archive.namelist() for one in found_in(name.encode()) + found_in(archive.read(name))
            ]
    # Without the pictures and fonts, whose base64 may spell anything.
    words = b" ".join(word for word in content.lower().replace(b'"', b" ").split() if len(word) < 400)
    return [name for name in NAMES if name.lower().encode() in words]


def leaks(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    assert files
    return {path.name: found for path in files if (found := found_in(path.read_bytes()))}


def code_of(path):
    return f"scan:{hashlib.sha256(Path(path).read_bytes()).hexdigest()[:12]}"


@pytest.fixture
def ward(tmp_path, monkeypatch):
    """A patient's folder of slices that only their names order, with a letter and a damaged file beside it."""
    monkeypatch.chdir(tmp_path)
    y, x = np.mgrid[:32, :32]
    for number in range(3):
        stored = (1500 * (np.hypot(x - 12, y - 16) < 6 + number)).astype(np.uint16)
        written(scan(stored), tmp_path / f"ward/Mueller/{number}_QUILLFEATHER_MARZIPAN.dcm")
    Path("ward/Mueller/MRN123456.pdf").write_text("a letter")
    Path("ward/O'Brien (1).dcm").write_bytes(Path("ward/Mueller/0_QUILLFEATHER_MARZIPAN.dcm").read_bytes()[:300])
    volume = np.random.default_rng(0).random((16, 16, 3), np.float32)
    nibabel.save(nibabel.Nifti1Image(volume, np.eye(4)), "ward/MRN123456.nii.gz")
    shutil.make_archive("ward/Mueller", "zip", "ward", "Mueller")
    return tmp_path / "ward"


@pytest.mark.parametrize(
    "given",
    [
        "--series ward/Mueller",
        "--series ward/Mueller.zip",
        "--series ward/MRN123456.nii.gz",
        "--series ward/Mueller/2_QUILLFEATHER_MARZIPAN.dcm ward/Mueller/0_QUILLFEATHER_MARZIPAN.dcm",
        "--image ward/Mueller/0_QUILLFEATHER_MARZIPAN.dcm --variation blur --steps 1",
    ],
)
def test_a_run_names_no_scan_and_repeats_with_the_same_one(given, ward, capsys):
    flag = given.split()[0]
    assert main(["run", *given.split(), *QUICK, "--out", "out"]) == 0
    assert leaks("out") == {}
    assert main(["run", "out/run.json", "--out", "again"]) == 2
    assert f"Give them again, with {flag} PATH" in capsys.readouterr().err
    assert main(["run", "out/run.json", flag, str(slices(Path("others"))), "--out", "again"]) == 2
    assert "None of the given files is scan:" in capsys.readouterr().err
    ward.rename("moved")
    assert main(["run", "out/run.json", flag, "moved", "--out", "again"]) == 0
    np.testing.assert_array_equal(semcont.load("again").frames, semcont.load("out").frames)


def test_the_maps_of_a_scan_go_by_no_name_either(ward):
    np.save("QUILLFEATHER_cam.npy", np.random.default_rng(0).random((3, 32, 32)))
    given = ["--series", "ward/Mueller", "--set", "series.maps=QUILLFEATHER_cam.npy"]
    assert main(["run", *QUICK, *given, "--out", "a"]) == 0
    assert leaks("a") == {} and list(semcont.load("a").maps) == ["gradcam", "given"]
    assert main(["run", "a/run.json", *given, "--out", "b"]) == 0


def test_no_other_file_gives_a_patients_folder_away(ward):
    model = shutil.copy(MODELS / "shapes.onnx", "ward/Mueller/net.onnx")
    second = "blend.image=ward/Mueller/1_QUILLFEATHER_MARZIPAN.dcm"
    line = ["--image", "circle", "--variation", "blend", "--steps", "1", "--set", second]
    assert main(["run", *line, *QUICK, "--model", model, "--set", "model.scale=unit", "--out", "out"]) == 0
    assert leaks("out") == {}
    assert main(["run", "out/run.json", "--set", second, "--model", model, "--out", "again"]) == 0


@pytest.mark.parametrize("given", ["--images ward --variation blur --steps 1", "--series ward"])
def test_a_studys_rows_go_by_codes_that_lead_back_to_the_files(given, ward, capsys):
    shutil.copy("ward/MRN123456.nii.gz", "ward/Mueller again.nii.gz")
    Path("truth.csv").write_text("MRN123456.nii.gz,circle")
    assert main(["study", *given.split(), *QUICK, "--truth", "truth.csv", "--out", "out"]) == 0
    assert leaks("out") == {}
    results, volume = saved_study.load(Path("out")), code_of("ward/MRN123456.nii.gz")
    rows = {entry.name: entry for entry in results.finished}
    assert rows[volume].truth is not None and rows[f"{volume}, copy 2"].truth is None
    (failed,) = results.failed
    assert failed.name == code_of("ward/O'Brien (1).dcm") and failed.error.startswith(f"{failed.name} is ")
    capsys.readouterr()
    assert main(["scans", "ward"]) == 0
    listed = dict(line.split("  ", 1) for line in capsys.readouterr().out.splitlines())
    assert {entry.source for entry in results.finished} <= listed.keys()
    assert main(["scans", "ward", failed.name]) == 0
    assert Path(capsys.readouterr().out.strip()) == Path("ward/O'Brien (1).dcm")


def test_an_answer_names_no_scan_and_repeats_with_the_same_ones(ward, capsys):
    line = ["choose", "--images", "ward", *QUICK[:4], "--set", "choose.check=false", "--variation", "blur"]
    assert main([*line, "--out", "out"]) == 0
    assert leaks("out") == {}
    before = json.loads(Path("out/answer.json").read_text())
    assert code_of("ward/O'Brien (1).dcm") in before["left_out"]
    assert {case["picture"] for case in before["series"]} <= set(map(code_of, filter(Path.is_file, ward.rglob("*"))))
    assert main(["choose", "out/answer.json", "--out", "again"]) == 2
    assert "--images PATH" in capsys.readouterr().err
    assert main(["choose", "out/answer.json", "--images", str(slices(Path("others"))), "--out", "again"]) == 2
    assert "None of the given files is scan:" in capsys.readouterr().err
    assert main(["choose", "out/answer.json", "--images", "ward", "--out", "again"]) == 0
    assert json.loads(Path("again/answer.json").read_text())["series"] == before["series"]


def test_an_error_that_quotes_an_unknown_name_is_not_kept(ward):
    source = str(ward / "MRN123456.nii.gz")
    for error in (f"[Errno 13] Permission denied: {source + '.part'!r}", "'Mueller (2).dcm' is damaged (no tags)."):
        assert found_in(privacy.nameless_error(error, source).encode()) == []


@pytest.mark.parametrize("pattern", ["Mueller/*", "Mueller.zip", "*.nii.gz"])
def test_a_download_neither_holds_nor_names_the_scans(pattern, ward):
    kept = uploads.keep("her", {path.name: path.read_bytes() for path in sorted(ward.glob(pattern))})
    request = request_of(
        Request, model="shapes", series=kept, explainers=["gradcam"], settings={"evidence.deletion": False}
    )
    packed = packing.pack(visitors.create("her", request), semcont.run(plan(request).request), report)
    assert found_in(packed) == [] and "inputs/series/left-out.txt" in zipfile.ZipFile(io.BytesIO(packed)).namelist()
    assert "--series YOUR_SCANS --explainers" in command(request)
