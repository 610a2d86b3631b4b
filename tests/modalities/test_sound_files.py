"""Sound files as programs write them: long, through a pipe, or with tags in an old encoding."""

import struct
import tracemalloc

import av
import numpy as np
import pytest
import soundfile

from semcont import InputError
from semcont.modalities.audio import files
from semcont.modalities.audio.files import AudioSettings
from semcont.modalities.image.formats.video import Clip

RATE = 16000
CODECS = {"wav": "pcm_s16le", "aiff": "pcm_s16be", "caf": "pcm_s16le", "flac": "flac"}
CODECS |= {"mp3": "mp3", "m4a": "aac", "aac": "aac", "opus": "libopus", "webm": "libopus"}


def sweep(seconds):
    """No two stretches are alike, and it is loudest at three quarters."""
    times = np.arange(seconds * RATE) / RATE
    loudness = 0.1 + 0.6 * np.exp(-(((times - 0.75 * seconds) / 0.2) ** 2))
    return (loudness * np.sin(2 * np.pi * (100 + 200 * times / seconds) * times)).astype(np.float32)


def written(path, seconds, title="plain"):
    with av.open(path, "w", options={"movflags": "faststart"}) as container:
        container.metadata["title"] = title
        stream = container.add_stream(CODECS[path.suffix[1:]], RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(sweep(seconds)[None], "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return str(path)


@pytest.mark.parametrize("kind", CODECS)
def test_a_part_is_those_samples_of_the_whole(kind, tmp_path):
    path = written(tmp_path / f"long.{kind}", 20)
    whole = files.read(path)
    loudest = np.convolve(whole.wave[14 * whole.rate : 16 * whole.rate] ** 2.0, np.hanning(whole.rate // 10), "valid")
    for start, seconds in ((0, 1), (9.3, 1), (19.5, 1), (12, None), (None, 0.1)):
        first = 14 * whole.rate + loudest.argmax() if start is None else round(start * whole.rate)
        expected = whole.wave[first:][: seconds and round(seconds * whole.rate)]
        part = files.read(path, AudioSettings(start=start, seconds=seconds))
        np.testing.assert_allclose(part.wave, expected, atol=0.002, err_msg=f"from {start}")
    with pytest.raises(InputError, match=r"ends after 20\.\d s"):
        files.read(path, AudioSettings(start=25))


def test_a_part_of_a_vorbis_file_with_short_and_long_blocks(tmp_path):
    wave = sweep(10)
    wave[::3000] = 0.9  # clicks
    soundfile.write(path := str(tmp_path / "clicks.ogg"), wave, RATE)
    whole = files.read(path).wave
    for start in np.arange(3, 9, 0.37):
        part = files.read(path, AudioSettings(start=start)).wave
        np.testing.assert_array_equal(part, whole[round(start * RATE) :])


@pytest.mark.parametrize("start", [None, 100])
def test_a_second_of_a_long_file_takes_little_memory(start, tmp_path):
    soundfile.write(path := tmp_path / "long.wav", np.tile(sweep(10), 60), RATE)
    files.read("yes", AudioSettings(seconds=0.5))  # imports are not counted
    tracemalloc.start()
    try:
        assert len(files.read(str(path), AudioSettings(seconds=1, start=start)).wave) == RATE
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 3
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kind", ["wav", "rf64", "w64", "aiff", "flac", "mp3", "m4a", "opus"])
def test_a_cut_file_is_named_whatever_part_is_taken(kind, tmp_path):
    path = tmp_path / f"cut.{kind}"
    written(path, 8) if kind in CODECS else soundfile.write(path, sweep(8), RATE)
    assert len(files.read(str(path), AudioSettings(start=0, seconds=1)).wave) >= RATE
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    for part in (files.WHOLE, AudioSettings(seconds=1), AudioSettings(start=0, seconds=1)):
        with pytest.raises(InputError, match="is cut off"):
            files.read(str(path), part)


def with_size(path, size):
    data = path.read_bytes()
    path.write_bytes(b"RIFF" + struct.pack("<I", min(size + 36, 2**32 - 1)) + data[8:40] + struct.pack("<I", size))
    with path.open("ab") as file:
        file.write(data[44:])
    return str(path)


@pytest.mark.parametrize("size", [0, 10**9, 2 * 10**9, 2**30 - 1, 0x7FFF0000, 0x7FFFF000, 2**31, 2**32 - 1])
def test_a_wav_from_a_pipe_is_read_whole(size, tmp_path):
    soundfile.write(path := tmp_path / "piped.wav", sweep(1), RATE)
    clean = files.read(str(path)).wave
    np.testing.assert_array_equal(files.read(with_size(path, size)).wave, clean)


def test_the_start_of_a_huge_wav_is_still_cut_off(tmp_path):
    soundfile.write(path := tmp_path / "cut.wav", sweep(1), RATE)
    with pytest.raises(InputError, match="is cut off"):
        files.read(with_size(path, 1_234_567_890))


def in_latin_1(path):
    data = path.read_bytes()
    assert b"Cafe" in data
    path.write_bytes(data.replace(b"Cafe", "Café".encode("latin-1")))


@pytest.mark.parametrize("kind", ["wav", "aiff", "flac", "m4a"])
def test_a_sounds_title_may_be_in_any_encoding(kind, tmp_path):
    clean = files.read(written(path := tmp_path / f"titled.{kind}", 1, "Cafe noir")).wave
    in_latin_1(path)
    np.testing.assert_array_equal(files.read(str(path)).wave, clean)


def test_a_videos_title_may_be_in_any_encoding(tmp_path):
    with av.open(path := tmp_path / "titled.avi", "w") as container:
        stream = container.add_stream("mpeg4", 10, width=32, height=32)
        container.metadata["title"] = stream.metadata["title"] = "Cafe noir"
        for shade in (0, 100, 200):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((32, 32, 3), shade, np.uint8), "rgb24")))
        container.mux(stream.encode(None))
    in_latin_1(path)
    assert [page.pixels.mean() for page in Clip(path).pages([0, 1, 2])] == pytest.approx([0, 100, 200], abs=3)
