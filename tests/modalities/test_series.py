"""Series as people save them."""

import io
import json
import zipfile
from pathlib import PurePath

import numpy as np
import pytest
import tifffile
from PIL import Image

import semcont
from semcont import InputError
from semcont.core.request import Request
from semcont.core.series import check_length
from semcont.engine.planning import plan
from semcont.engine.requests import request_of
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.ready.order import arrange
from semcont.modalities.image.ready.reading import SeriesSettings, read_series
from semcont.modalities.image.ready.stack import find
from semcont.modalities.image.settings import ImageSettings
from semcont.store import visitors
from semcont.store.migrations import with_order
from semcont.store.record import to_repeat

from helpers import EXPLAINERS, small_cnn, to_onnx


def series(*paths, **settings):
    return read_series(find(list(map(str, paths))), Canvas((48, 64), 3), ImageSettings(), SeriesSettings(**settings))


def levels(found):
    return (found.frames.mean(axis=(1, 2, 3)) * 255).round().tolist()


def plain(level, size=(64, 48)):
    buffer = io.BytesIO()
    Image.new("L", size, level).save(buffer, "PNG")
    return buffer.getvalue()


def codes(found):
    return [note.code for note in found.notes]


def folder_of(names, folder):
    """Frames that grow lighter in the order of the names."""
    folder.mkdir(exist_ok=True)
    for level, name in enumerate(names):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(plain(level))
    return folder


def test_a_folder_and_a_zip_go_by_name(tmp_path):
    names = ["angle_-20.png", "Angle_-10.PNG", "angle_0.png", "angle_10.png"]
    folder = folder_of([*names, "notes.txt", "._angle_5.png"], tmp_path / "frames")
    with zipfile.ZipFile(tmp_path / "frames.ZIP", "w") as archive:
        for path in sorted(folder.iterdir()):
            archive.write(path, f"frames/{path.name}")
            archive.writestr(f"__MACOSX/frames/._{path.name}", b"litter")
    for source in (folder, tmp_path / "frames.ZIP"):
        found = series(source)
        assert (levels(found), codes(found)) == ([0, 1, 2, 3], ["frame_order", "files_left_out"])


def arranged(names, order="auto"):
    paths = [PurePath(f"{name}.png") for name in sorted(names.split("|"), reverse=True)]
    places, notes = arrange(paths, order, listed=False)
    return "|".join(paths[place].stem for place in places), notes[1:]


@pytest.mark.parametrize(
    "names",
    [
        "f1|F2|f10",
        "step-1|step-2|step-10",
        "img - 1|img - 2|img - 10",
        "leaf|leaf (2)|leaf (10)",
        "frame.1|frame.2|frame.10",
        "fig1.8|fig1.9|fig1.10|fig1.11",
        "1_bud|2_young|3_mature",
        "bud_1|young_2|mature_3",
        "IMG_1999|IMG_2000|IMG_2001",
        "angle_-30|angle_-20|angle_-5",
        "angle-20|angle-10|angle0|angle10",
        "a--20|a--10|a-0|a-10",
        "-2|-1|0|1",
        "ev-1.5|ev-0.5|ev+0.5|ev+2",
        "t=\u22125|t=\u22121|t=3",
        "t0|t0.25|t0.5",
        "leaf_-0,5|leaf_0|leaf_0,25|leaf_0,5|leaf_1",
        "v1.0_t0.25|v1.0_t0.5|v1.0_t1",
        "t_.25|t_.5|t_1",
        "dose0p25|dose0p5|dose1",
        "lr_1e-05|lr_0.0001|lr_0.01",
        "n500|n1,000|n2,500",
        "28-01-2024|04-02-2024|11-02-2024",
        "p_28.12.2023|p_4.1.2024|p_11.2.2024",
        "12-28-2023|01-04-2024|02-11-2024",
        "28122023|04012024|11022024",
        "IMG_20231228_101105|IMG_20240104_090000|IMG_20240104_110102",
        "28_01_2024_10_11|04_02_2024_09_10|04_02_2024_10_05",
        "3 Dec 2023|1 January 2024|2nd Feb 2024|1 Sept 2024",
        "Dec 3, 2023|Jan 1, 2024|Feb 2, 2024",
        "Mon 29 Jan|Fri 2 Feb|Mon 5 Feb",
        "leaf_march|leaf_april|leaf_may",
        "Nov_2023|Dec_2023|Jan_2024",
        "at 9.59.1|at 9.59.10|at 10.0.0",
        "2024-01-05 at 9.59.01 AM|2024-01-05 at 12.01.00 PM|2024-01-05 at 1.15.03\u202fPM",
        "0min|30min|1.5h|2 days|1 week",
        "1 day|2 days|10 days",
    ],
)
def test_names_that_carry_an_order_are_read_without_doubt(names):
    assert arranged(names) == (names, [])


@pytest.mark.parametrize(
    ("names", "code"),
    [
        ("bud|mature|young", "names_carry_no_order"),
        ("1_Juni_2024|3_Mai_2024", "names_carry_no_order"),
        ("1mm|500um", "names_carry_no_order"),
        ("dose_0_5|dose_0_25|dose_1_0", "ambiguous_numbers"),
        ("2024-01-05 evening|2024-01-05 noon|2024-01-06 noon", "same_date"),
        ("Jan|Nov|Dec", "dates_without_year"),
    ],
)
def test_a_guess_is_said_to_be_one(names, code):
    found, notes = arranged(names)
    assert (found, [note.code for note in notes]) == (names, [code])


@pytest.mark.parametrize(
    ("likelier", "setting", "other"),
    [
        ("05-01-2024|03-02-2024|01-03-2024", "month_first", "01-03-2024|03-02-2024|05-01-2024"),
        ("28-01-24|04-02-24|11-02-24", "year_first", "04-02-24|11-02-24|28-01-24"),
        ("04-02|11-02|28-01", "day_first", "28-01|04-02|11-02"),
        ("11-2023|12-2023|01-2024", "natural", "01-2024|11-2023|12-2023"),
    ],
)
def test_dates_that_read_two_ways_name_the_setting_that_decides(likelier, setting, other):
    found, (note,) = arranged(likelier)
    assert (found, note.code) == (likelier, "ambiguous_dates")
    assert f"series.order={setting}" in note
    assert arranged(likelier, setting)[0] == other


def test_a_way_to_read_dates_that_fits_no_name_is_refused():
    with pytest.raises(InputError, match="month first"):
        arranged("28-01-2024|04-02-2024", "month_first")


def test_listed_files_keep_their_order(tmp_path):
    names = ["bud.png", "young.png", "mature.png"]
    found = series(*(folder_of(names, tmp_path) / name for name in names))
    assert (levels(found), codes(found)) == ([0, 1, 2], ["frame_order"])


@pytest.mark.parametrize("pattern", ["f{}.png", "day{}/leaf.png"])
def test_a_list_against_its_names_gets_a_note(pattern, tmp_path):
    folder_of([pattern.format(number) for number in (1, 2, 10)], tmp_path)
    globbed = sorted(tmp_path.glob(pattern.format("*")))
    found = series(*globbed)
    assert (levels(found), codes(found)) == ([0, 2, 1], ["frame_order", "order_against_names"])
    assert levels(series(*globbed, order="name")) == [0, 1, 2]


def test_a_run_stored_without_an_order_goes_by_name(tmp_path):
    names = ["a_-5.png", "a_0.png", "a_5.png", "a_10.png"]
    folder_of(names, tmp_path)
    stored = {"model": "shapes", "series": sorted(str(tmp_path / name) for name in names), "explainers": ["gradcam"]}
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 1, "experiment": stored | {"settings": {}}}))
    assert levels(semcont.run(to_repeat(tmp_path / "run.json"))) == [0, 1, 2, 3]
    assert levels(semcont.run(visitors.request(visitors.create("someone", request_of(Request, **stored))))) == [
        0,
        1,
        2,
        3,
    ]
    assert levels(semcont.run(with_order(semcont.run(semcont.Experiment(**stored)).request))) == [0, 1, 3, 2]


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


def test_an_array_in_fortran_order_or_of_the_other_byte_order(tmp_path):
    stack = np.random.default_rng(0).random((3, 48, 64, 3)).astype(np.float32)
    for stored in (np.asfortranarray(stack), stack.astype(">f4")):
        np.savez_compressed(tmp_path / "a.npz", Frames=stored, thetas=[0, 1, 2])
        np.save(tmp_path / "a.npy", stored)
        for name in ("a.npz", "a.npy"):
            np.testing.assert_array_equal(series(tmp_path / name).frames, stack)


@pytest.fixture
def refusal(monkeypatch, tmp_path):
    """The code with which a run is refused. It may not have read a frame by then."""
    monkeypatch.setattr("semcont.modalities.image.sources.read_series", lambda *_: pytest.fail("work began"))
    monkeypatch.setattr(
        "semcont.modalities.image.reference.PictureReference.load", lambda *_: pytest.fail("work began")
    )
    model = to_onnx(small_cnn(), tmp_path / "any_size.onnx", dynamic=(0, 2, 3))

    def refusal(settings=None, **source):
        job = semcont.Experiment(model=model, **source, settings={"model.size": "224"} | (settings or {}))
        with pytest.raises(InputError) as caught:
            semcont.run(job)
        return caught.value.note.code

    return refusal


def test_a_run_that_would_not_fit_in_memory_is_refused_before_any_work(refusal, tmp_path):
    blur = {"image": "circle", "variation": "blur"}
    assert refusal({"model.size": "346"}, steps=1000, explainers=["gradcam"], **blur) == "run_too_large"
    functions = [lambda p, f, t: f for _ in range(120)]
    assert refusal(steps=100, explainers=functions, **blur) == "run_too_large"
    assert refusal({"evidence.seeds": 50}, steps=1, explainers=functions, **blur) == "run_too_large"
    tiny = np.zeros((301, 8, 8), np.uint8)
    np.savez_compressed(tmp_path / "a.npz", frames=tiny, **{f"map_{n}": tiny for n in range(32)})
    assert refusal(series=tmp_path / "a.npz", explainers=[]) == "run_too_large"


def test_very_large_frames_may_take_a_third_of_the_memory(monkeypatch):
    monkeypatch.setattr("semcont.core.memory.usable", lambda: 16 * 2**30)
    check_length(21, Canvas((2048, 2048), 3))
    monkeypatch.setattr("semcont.core.memory.usable", lambda: 4 * 2**30)
    with pytest.raises(InputError, match="limit is 2,048 MB"):
        check_length(21, Canvas((2048, 2048), 3))


def test_ordinary_runs_fit():
    for side, steps, explainers in ((224, 500, "rise lime kernelshap gradcam"), (384, 100, list(EXPLAINERS)[:12])):
        job = semcont.Experiment(model="shapes", image="cat", variation="blur", steps=steps, explainers=explainers)
        plan(job).check_room(Canvas((side, side), 3))
        with pytest.raises(InputError, match="at most"):
            plan(job).check_room(Canvas((2 * side, 2 * side), 3))


def test_too_many_frames_are_counted_and_not_decoded(refusal, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for index in range(1002):
            archive.writestr(f"{index}.png", b"?")
        archive.extractall(tmp_path / "folder")
    first, *rest = (Image.new("L", (8, 8), index % 2) for index in range(1002))
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest)
    for source in (tmp_path / "a.zip", tmp_path / "folder", list((tmp_path / "folder").iterdir()), tmp_path / "a.gif"):
        assert refusal(series=source) == "too_many_frames"


def test_a_header_is_not_taken_at_its_word(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": (2, 6000, 6000)})
        file.flush()
        with pytest.raises(InputError, match="damaged"):
            series(tmp_path / "a.npy")
        file.truncate(file.tell() + 2 * 6000 * 6000)
    with pytest.raises(InputError, match="32 megapixels"):
        series(tmp_path / "a.npy")
