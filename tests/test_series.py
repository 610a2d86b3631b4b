"""Series as people save them."""

import io
import zipfile

import numpy as np
import pytest
import tifffile
from PIL import Image

from semcont import InputError
from semcont.series.fitting import Canvas
from semcont.series.images import ImageSettings
from semcont.series.reading import SeriesSettings, find, read_series


def series(*paths, **settings):
    return read_series(find(list(map(str, paths))), Canvas((48, 64), 3), ImageSettings(), SeriesSettings(**settings))


def levels(found):
    return (found.frames.mean(axis=(1, 2, 3)) * 255).round().tolist()


def plain(level, size=(64, 48)):
    buffer = io.BytesIO()
    Image.new("L", size, level).save(buffer, "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    "names",
    [
        ["f1.png", "F2.PNG", "f10.png"],
        ["step-1.png", "step-2.png", "step-10.png"],
        ["t0.png", "t0.25.png", "t0.5.png"],
        ["frame.1.png", "frame.2.png", "frame.10.png"],
        ["at 9.59.1.png", "at 9.59.10.png", "at 10.0.0.png"],
    ],
)
def test_frames_come_in_natural_order_from_files_folders_and_zips(names, tmp_path):
    folder = tmp_path / "frames"
    folder.mkdir()
    files = {names[2]: plain(30), names[0]: plain(10), names[1]: plain(20), "notes.txt": b"hi", "._f1.png": b"litter"}
    with zipfile.ZipFile(tmp_path / "frames.ZIP", "w") as archive:
        for name, content in files.items():
            (folder / name).write_bytes(content)
            archive.writestr(f"frames/{name}", content)
            archive.writestr(f"__MACOSX/frames/._{name}", b"litter")
    for source in ([folder], [tmp_path / "frames.ZIP"], [folder / name for name in reversed(names)]):
        assert levels(series(*source)) == [10, 20, 30]
    assert "notes.txt" in " ".join(series(folder).notes)


@pytest.mark.parametrize("suffix", ["gif", "tif", "webp", "png"])
def test_multi_frame_images(suffix, tmp_path):
    first, *rest = (Image.new("RGB", (64, 48), (level,) * 3) for level in (10, 20, 30))
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=rest, lossless=True)
    found = series(tmp_path / f"a.{suffix}", thetas="0; 2.5, 7")
    assert (levels(found), found.thetas.tolist()) == ([10, 20, 30], [0, 2.5, 7])


@pytest.mark.parametrize("shape", [(3, 48, 64), (3, 48, 64, 1), (3, 48, 64, 3), (3, 3, 48, 64)])
@pytest.mark.parametrize("store", [np.uint8, np.int64, np.float64, lambda x: x / 255])
def test_npz_layouts_and_types(shape, store, tmp_path):
    stack = np.ones(shape) * np.reshape([10, 20, 30], (3,) + (1,) * (len(shape) - 1))
    np.savez(tmp_path / "a.npz", frames=store(stack), thetas=[1, 2, 4])
    found = series(tmp_path / "a.npz")
    assert (levels(found), found.thetas.tolist()) == ([10, 20, 30], [1, 2, 4])


def test_a_series_has_one_intensity_scale(tmp_path):
    for index, level in enumerate((4095, 819, 82)):
        tifffile.imwrite(tmp_path / f"{index}.tif", np.full((48, 64), level, np.uint16))
    assert levels(series(tmp_path)) == [255, 51, 5]


def test_bad_series_are_named(tmp_path):
    with pytest.raises(InputError, match="no images"):
        series(tmp_path)
    (tmp_path / "1.png").write_bytes(plain(1))
    with pytest.raises(InputError, match="only one frame"):
        series(tmp_path)
    (tmp_path / "2.png").write_bytes(plain(2))
    with pytest.raises(InputError, match="2 frames but 3 thetas"):
        series(tmp_path, thetas="1,2,3")
    (tmp_path / "3.png").write_bytes(plain(3, (20, 30)))
    with pytest.raises(InputError, match=r"'1.png' is 64x48 but '3.png' is 20x30"):
        series(tmp_path)
    for arrays, message in (
        ({"frames": np.array([{}, {}])}, "pickled"),
        ({"a": [1], "b": [2]}, "no array named 'frames'"),
        ({"frames": np.zeros((8, 8))}, "shape"),
        ({"frames": np.zeros((8, 8, 3))}, "shape"),
        ({"frames": np.zeros((2, 8, 8)), "thetas": [0, np.nan]}, "finite"),
        ({"frames": np.zeros((1002, 8, 8))}, "at most 1001"),
    ):
        np.savez(tmp_path / "a.npz", **arrays)
        with pytest.raises(InputError, match=message):
            series(tmp_path / "a.npz")
