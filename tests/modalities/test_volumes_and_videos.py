"""NIfTI against nibabel, and video against PyAV."""

import gzip
import sys

import nibabel
import numpy as np
import pytest
from nibabel import orientations

import semcont
from semcont.cli import main
from semcont.core.request import Request
from semcont.engine.planning import plan
from semcont.engine.privacy import code
from semcont.engine.requests import request_of
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.sources import PictureSeries

from helpers import codes, quick_run, small_cnn
from scans import clip

HEAD = np.random.default_rng(0).integers(0, 256, (12, 10, 8), np.uint8)  # to the right, to the front, upwards


def read(path, size, channels=1, **settings):
    settings = {key.replace("_", ".", 1): value for key, value in settings.items()}
    return PictureSeries(request_of(Request, model=None, series=[str(path)], settings=settings)).series(
        Canvas(size, channels)
    )


def volume(path, voxels=HEAD, axes="RAS", kind=nibabel.Nifti1Image):
    turn = orientations.ornt_transform(*map(orientations.axcodes2ornt, ("RAS", axes)))
    nibabel.save(kind(voxels, np.diag([1, 1, 3, 1])).as_reoriented(turn), path)
    return path


@pytest.mark.parametrize("axes", ["RAS", "LPS", "LAI", "PIR", "SLA"])
def test_slices_lie_the_right_way_up_however_they_are_stored(axes, tmp_path):
    path = volume(tmp_path / "head.nii.gz", axes=axes)
    front_up = HEAD.transpose(2, 1, 0)[:, ::-1]
    np.testing.assert_allclose(read(path, (10, 12)).frames[..., 0], front_up / 255, atol=1e-6)
    head_up = HEAD.transpose(1, 2, 0)[:, ::-1]
    np.testing.assert_allclose(read(path, (8, 12), image_plane="coronal").frames[..., 0], head_up / 255, atol=1e-6)


def test_scaled_numbers_blanks_and_further_volumes(tmp_path):
    image = nibabel.Nifti2Image(HEAD * 10.0 - 1000, np.eye(4), dtype=np.int16)
    nibabel.save(image, tmp_path / "ct.nii")
    right = np.rot90(nibabel.load(tmp_path / "ct.nii").get_fdata()[..., 3]) / 400 + 0.4
    found = read(tmp_path / "ct.nii", (10, 12), image_window="40,400", series_start=3)
    np.testing.assert_allclose(found.frames[0, ..., 0], right.clip(0, 1), atol=1e-5)
    assert found.thetas.tolist() == [3, 4, 5, 6, 7]

    masked = volume(tmp_path / "masked.nii", np.where(HEAD > 0, HEAD / 255, np.nan).astype(np.float32))
    np.testing.assert_allclose(read(masked, (10, 12)).frames[2, ..., 0], np.rot90(HEAD[..., 2]) / 255, atol=0.005)
    several = volume(tmp_path / "four.nii", np.stack([HEAD // step for step in (1, 2, 3, 4)], axis=-1))
    np.testing.assert_allclose(
        read(several, (10, 12), 4).frames[0, ..., 2], np.rot90(HEAD[..., 0] // 3) / 255, atol=1e-6
    )
    two_times = volume(tmp_path / "two.nii", np.stack([HEAD, HEAD // 2], axis=-1))
    with pytest.raises(semcont.InputError, match=r"2 bands.*image\.bands"):
        read(two_times, (10, 12))
    second = read(two_times, (10, 12), image_bands="2").frames[0, ..., 0]
    np.testing.assert_allclose(second, np.rot90(HEAD[..., 0] // 2) / 255, atol=1e-6)


def test_as_an_image_a_volume_is_its_middle_slice(tmp_path):
    trace = quick_run(small_cnn(channels=1), image=volume(tmp_path / "head.nii"))
    np.testing.assert_allclose(trace.frames[0, ..., 0], np.rot90(HEAD[..., 4]) / 255, atol=1e-6)
    assert "middle_slice" in codes(trace)


def test_a_vast_volume_is_refused_by_its_header(tmp_path):
    header = nibabel.Nifti1Header()
    header.set_data_shape((2000, 2000, 900))
    (tmp_path / "vast.nii.gz").write_bytes(gzip.compress(header.binaryblock + bytes(4)))
    with pytest.raises(semcont.InputError, match="over 1024 MB"):
        read(tmp_path / "vast.nii.gz", (8, 8))


CONTAINERS = {"mp4": "libx264", "mkv": "libx264", "webm": "libvpx-vp9", "avi": "mpeg4", "mpg": "mpeg2video"}


@pytest.mark.parametrize("suffix", CONTAINERS)
def test_a_long_clip_gives_evenly_spaced_frames_at_their_times(suffix, tmp_path):
    path = tmp_path / f"long.{suffix}"
    right = clip(path, 201, CONTAINERS[suffix])
    assert len(read(path, (48, 64), 3).frames) == 60
    series = read(path, (48, 64), 3, series_start=1.2, series_end=7.6, series_frames=5)
    np.testing.assert_allclose(series.thetas, [1.2, 2.8, 4.4, 6, 7.6])
    np.testing.assert_allclose(series.frames, right[30:191:40], atol=1e-6)
    assert series.axis == "Time (seconds)"
    with pytest.raises(semcont.InputError, match="runs from 0 to 8"):
        read(path, (48, 64), 3, series_start=9)


def test_start_and_end_are_in_the_users_own_thetas(tmp_path):
    path = volume(tmp_path / "head.nii")
    series = read(path, (10, 12), series_thetas=list(range(0, 80, 10)), series_start=20, series_end=40)
    assert series.thetas.tolist() == [20, 30, 40]
    np.testing.assert_array_equal(series.frames, read(path, (10, 12)).frames[2:5])


def test_a_varying_frame_rate_gives_true_times(tmp_path):
    clip(tmp_path / "phone.mov", 4, stamps=[0, 1, 5, 25])
    np.testing.assert_allclose(read(tmp_path / "phone.mov", (48, 64), 3).thetas, [0, 0.04, 0.2, 1])


@pytest.mark.parametrize(("degrees", "mirrored"), [(-90, False), (90, False), (180, False), (0, True), (90, True)])
def test_a_clip_is_turned_as_it_says(degrees, mirrored, tmp_path):
    right = np.rot90(clip(tmp_path / "turned.mp4", turn=(degrees, mirrored)), degrees // 90, (1, 2))
    right = right[:, :, ::-1] if mirrored else right
    np.testing.assert_allclose(read(tmp_path / "turned.mp4", right.shape[1:3], 3).frames, right, atol=1e-6)


@pytest.mark.parametrize("name", ["a.mp4", "streamed.mp4", "a.mkv", "a.avi", "a.nii", "a.nii.gz"])
def test_a_cut_off_file_is_refused(name, tmp_path):
    path = tmp_path / name
    if "nii" in name:
        volume(path)
    else:
        clip(path, 100, CONTAINERS[path.suffix[1:]], **{"movflags": "faststart"} if "streamed" in name else {})
    path.write_bytes(path.read_bytes()[: int(0.8 * path.stat().st_size)])
    with pytest.raises(semcont.InputError, match="damaged"):
        read(path, (48, 64))


def test_a_playlist_named_as_a_video_opens_nothing(tmp_path):
    clip(tmp_path / "private.mp4")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    with pytest.raises(semcont.InputError, match="not what its name says"):
        read(tmp_path / "list.mp4", (48, 64))


def test_a_study_takes_both_and_a_missing_extra_is_named(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    clip(tmp_path / "in/clip.mp4")
    volume(tmp_path / "in/head.nii.gz")
    assert main(f"study --model shapes --series {tmp_path}/in --explainers gradcam --out {tmp_path}/out".split()) == 0
    assert {code(str(path)) for path in (tmp_path / "in").iterdir()} == {
        row.split('"')[1] for row in (tmp_path / "out/series.csv").open() if '"' in row
    }
    monkeypatch.setitem(sys.modules, "nibabel", None)
    with pytest.raises(semcont.InputError, match=r"pip install '\.\[nifti\]'"):
        plan(request_of(Request, model="shapes", series=tmp_path / "in/head.nii.gz")).source.extent()
