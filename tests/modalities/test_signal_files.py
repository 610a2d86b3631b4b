"""A signal is the same in every file that people keep one in. What cannot be told is asked."""

import numpy as np
import pandas as pd
import pytest

from semcont import InputError
from semcont.core.rows import Row
from semcont.modalities import sheets
from semcont.modalities.signal.modality import SIGNAL
from semcont.modalities.signal.settings import SignalSettings
from semcont.modalities.signal.signal import SignalForm, wave_of

from signals import wavy

ONE, TWO = wavy(20, 1), wavy(20, 2)
ROWS = np.array([wavy(20, 1, seed)[:, 0] for seed in range(6)])
CLASSES = [0, 0, 1, 1, 2, 2]
DAYS = pd.date_range("2024-01-05", periods=20)


def read(given, shape, **settings):
    settings = {f"signal.{key}": value for key, value in settings.items()}
    return SIGNAL.reference(SIGNAL.resolve(given), SignalForm(*shape), settings)


def saved(folder, text, name="a.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def lines(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


WITH_CLASSES = [[kind, *row] for kind, row in zip(CLASSES, ROWS, strict=True)]
IN_ROWS = {
    "ucr": lines(WITH_CLASSES, "\t"),
    "old_ucr": lines([["", *(f"{cell:.7e}" for cell in row)] for row in WITH_CLASSES], "  "),
    "bare": lines(ROWS),
    "class_last": lines([[*row[1:], float(row[0])] for row in WITH_CLASSES]),
    "named_classes": lines([[f"kind {row[0]}", *row[1:]] for row in WITH_CLASSES]),
    "excel": "Run 3, May;;\r\n;;\r\n" + lines(WITH_CLASSES, ";", "\r\n;;;\r\n").replace(".", ","),
    "hint": "sep=;\n" + lines(WITH_CLASSES, ";"),
    "old_mac": lines(WITH_CLASSES, end="\r"),
    "pandas": pd.DataFrame(ROWS).to_csv(),
    "pandas_without_index": pd.DataFrame(ROWS).to_csv(index=False),
    "wavelengths": lines([["Class", *range(400, 440, 2)], *WITH_CLASSES]),
    "bare_wavelengths": lines([range(400, 440, 2), *ROWS]),
    "last_separator": lines(WITH_CLASSES, end=",\n"),
}


@pytest.mark.parametrize("kind", IN_ROWS)
def test_a_signal_in_each_row(kind, tmp_path):
    frame = read(saved(tmp_path, IN_ROWS[kind]), (20, 1), row=2).frame
    np.testing.assert_allclose(wave_of(frame)[:, 0], ROWS[2], atol=1e-6)
    assert frame["times"][0, 1] == (402 if "wavelengths" in kind else 1)


def with_days(spelling, separator=",", order=slice(None)):
    rows = [[day.strftime(spelling), *row] for day, row in zip(DAYS, TWO, strict=True)]
    return lines([["Date", "in", "out"], *rows[order]], separator)


IN_COLUMNS = {
    "bare": lines(TWO),
    "titled": "Our logger\n\n" + lines([["in", "out"], ["(mV)", "(mV)"], *TWO]),
    "seconds": lines([["Time (s)", "in", "out"], *np.c_[np.arange(20) / 10, TWO]]),
    "bare_seconds": lines(np.c_[np.arange(20) / 10, TWO], "\t"),
    "in_rows": lines(TWO.T),
    "day_iso": with_days("%Y-%m-%d"),
    "day_us": with_days("%m/%d/%Y"),
    "day_words": with_days("%d %b %Y"),
    "day_newest_first": with_days("%Y/%m/%d", order=slice(None, None, -1)),
}
IN_COLUMNS["day_german"] = lines(
    [["Datum", "in", "out"]]
    + [[f"{day:%d.%m.%Y}", *(str(one).replace(".", ",") for one in row)] for day, row in zip(DAYS, TWO, strict=True)],
    ";",
)


@pytest.mark.parametrize("kind", IN_COLUMNS)
def test_a_channel_in_each_column(kind, tmp_path):
    frame = read(saved(tmp_path, IN_COLUMNS[kind], encoding="utf-16" if kind == "titled" else "utf-8"), (20, 2)).frame
    np.testing.assert_allclose(wave_of(frame), TWO, atol=1e-6)
    marks = SIGNAL.drawing(frame, None, frame, {}).marks
    assert marks[-1] == ("2024-01-24" if "day" in kind else "1.9" if "seconds" in kind else "19")
    assert "bare" in kind or "rows" in kind or frame["channels"][0].tolist() == ["in", "out"]


@pytest.mark.parametrize("text", [lines(ONE), "Grad\n" + lines(ONE, ";").replace(".", ","), lines(ONE.T)])
def test_one_channel_alone(text, tmp_path):
    np.testing.assert_allclose(wave_of(read(saved(tmp_path, text), (20, 1)).frame), ONE, atol=1e-6)


@pytest.mark.parametrize("array", [TWO, TWO.T, TWO[None], TWO.T[None], pd.DataFrame(TWO, columns=["a", "b"])])
def test_arrays_and_workbooks(array, tmp_path):
    if isinstance(array, pd.DataFrame):
        array.assign(when=DAYS).to_excel(path := tmp_path / "a.xlsx", index=False, startrow=2)
    else:
        np.save(path := tmp_path / "a.npy", array)
    for given in (array, path):
        np.testing.assert_allclose(wave_of(read(given, (20, 2)).frame), TWO, atol=1e-6)


def test_the_files_of_recorders(tmp_path):
    import edfio
    import wfdb

    signals = [edfio.EdfSignal(one, 10, label=name) for name, one in zip(("in", "out"), TWO.T, strict=True)]
    slow = edfio.EdfSignal(np.arange(4.0), 2, label="slow")
    edfio.Edf([*signals, slow], patient=edfio.Patient(name="Jane_Doe")).write(tmp_path / "a.edf")
    wfdb.wrsamp("b", 10, ["mV"] * 2, ["in", "out"], TWO, fmt=["16"] * 2, write_dir=str(tmp_path))
    body = "".join(":".join(",".join(map(str, one)) for one in wave.T) + ":walk\n" for wave in (0 * TWO, TWO))
    saved(tmp_path, f"# A comment\n@classLabel true walk run\n@data\n{body}", "c.ts")
    for name, more in (("a.edf", {"channels": "IN, out"}), ("b.hea", {}), ("c.ts", {"row": 1})):
        frame = read(tmp_path / name, (20, 2), **more).frame
        np.testing.assert_allclose(wave_of(frame), TWO, atol=1e-3)
        assert frame["times"][0, -1] == (19 if name == "c.ts" else 1.9) and b"J\0\0\0a" not in frame.tobytes()
    with pytest.raises(InputError, match="'slow' at 2 Hz"):
        read(tmp_path / "a.edf", (20, 2))
    (tmp_path / "b.dat").unlink()
    with pytest.raises(InputError, match=r"keeps its samples in 'b\.dat'"):
        read(tmp_path / "b.hea", (20, 2))


WHOLE = np.random.default_rng(0).integers(0, 3, (6, 21))
REFUSED = [
    (lines(np.random.default_rng(0).random((5, 5))), (5, 5), "signal.layout"),
    (lines(WHOLE), (20, 1), "signal.label"),
    (lines(WITH_CLASSES), (21, 1), "one may be the class"),
    (lines(ROWS), (16, 1), "has 20 samples, and the model takes 16.*signal.fit=cut"),
    (lines(TWO), (20, 1), "has 2 channels, and the model takes 1.*signal.channels"),
    (lines([*TWO[:7], ["NA", "NA"], *TWO[8:]]), (20, 2), "no number at sample 7"),
    (lines([*ONE[:7], ["n.d."], *ONE[8:]]), (20, 1), "no number at sample 7"),
    (with_days("%Y-%m"), (20, 2), "repeat, are out of order"),
    (lines([["1,234", "2,345"]] * 20, "\t"), (20, 2), "signal.decimal"),
    ("a,b\nx,y\n", (20, 2), "no numbers"),
]


@pytest.mark.parametrize(("text", "shape", "words"), REFUSED, ids=range(len(REFUSED)))
def test_what_cannot_be_told_is_named(text, shape, words, tmp_path):
    with pytest.raises(InputError, match=words):
        read(saved(tmp_path, text), shape)


def test_a_pickle_is_never_opened(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}, 1]), allow_pickle=True)
    with pytest.raises(InputError, match="cannot be read"):
        read(tmp_path / "a.npy", (20, 1))


def test_it_is_cut_or_stretched_only_on_her_word():
    cut = read(TWO, (8, 1), fit="cut", start=5, channels="2")
    np.testing.assert_allclose(wave_of(cut.frame), TWO[5:13, 1:], atol=1e-6)
    stretched = read(TWO, (39, 2), fit="stretch")
    np.testing.assert_allclose(wave_of(stretched.frame)[::2], TWO, atol=1e-6)
    assert (cut.frame["times"][0, 0], stretched.frame["times"][0, -1]) == (5, 19)
    assert [*cut.notes, *stretched.notes] == ["cut to 8 of its 20 samples", "stretched from 20 samples to 39"]
    with pytest.raises(InputError, match="has 20 samples"):
        read(TWO, (39, 2), fit="cut")


def test_a_worker_gets_only_the_rows_that_it_needs(tmp_path):
    named = SIGNAL.inputs_by_name([str(saved(tmp_path, IN_ROWS["ucr"]))], {"signal.label": "first"}, [])
    sent = SIGNAL.portable(named["row 0"], {})
    assert isinstance(sent, Row) and sorted(sent.holder.waves) == [0, 2] and len(named) == 6


@pytest.mark.parametrize(("above", "below"), [(",-\n", ""), ("", "Total,6\n"), ("", "Sum:,6\n\nMean,2\n")])
def test_units_and_totals_are_no_samples(above, below, tmp_path):
    (path := tmp_path / "log.csv").write_text(f"date,heat\n{above}2024-01-05,1\n2024-01-06,2\n2024-01-07,3\n{below}")
    cells = sheets.read(path, SignalSettings()).cells
    assert (list(cells), cells["heat"].tolist()) == (["date", "heat"], [1, 2, 3])


def test_a_first_sample_that_is_no_number_is_not_taken_for_the_header(tmp_path):
    (path := tmp_path / "log.csv").write_text(
        "date,heat\n2024-01-05,about 1\n2024-01-06,2\n2024-01-07,3\n2024-01-08,4\n"
    )
    assert sheets.read(path, SignalSettings()).cells["heat"].tolist() == ["about 1", "2", "3", "4"]
