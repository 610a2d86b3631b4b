"""Sound files, hiding in the STFT, and the variations of sound."""

import sys

import av
import librosa
import numpy as np
import pytest
import soundfile

import semcont
from semcont import InputError
from semcont.modalities.audio import files, vocoder
from semcont.modalities.audio.modality import marked
from semcont.modalities.audio.sound import wave_of
from semcont.modalities.audio.spectrum import Spectrum, hop_at
from semcont.modalities.audio.variations import Pitch, SoundReference, Tempo

RATE = 8000
HIDING = ("rise", "lime", "kernelshap", "occlusion")
ONLY_MAPS = {"evidence.deletion": False, "evidence.bisection": False, "model.rate": RATE, "model.returns": "logits"}


def tone(hertz=1000, rate=RATE, seconds=1.0):
    """It swells around 0.6 s."""
    times = np.arange(round(rate * seconds)) / rate
    return 0.5 * np.sin(2 * np.pi * hertz * times) * np.exp(-(((times - 0.6) / 0.08) ** 2))


def hiss(seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, RATE).astype(np.float32)


def listener(waves):
    """Hears only 1,400 to 1,700 Hz, from 0.25 to 0.35 s."""
    power = np.abs(np.fft.rfft(waves[:, 2000:2800] * np.hanning(800))) ** 2
    return power[:, 140:170].sum(axis=1) / 40 - 1


def run(audio, explainers=("occlusion",), model=listener, settings=(), **more):
    asked = {"variation": "gain", "steps": 1} | more
    return semcont.run(
        semcont.Experiment(
            model=model,
            audio=audio,
            explainers=explainers,
            settings=ONLY_MAPS | dict(settings),
            **asked,
        )
    )


def encoded(path, codec, rate, channels):
    wave = np.tile(tone(rate=rate).astype(np.float32), (channels, 1))
    layout = "stereo" if channels == 2 else "mono"
    with av.open(path, "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(wave, "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


KINDS = {
    "a.wav": ("pcm_s16le", 44100, 2),
    "b.WAV": ("pcm_u8", 11025, 1),
    "c.wav": ("pcm_s24le", 96000, 1),
    "d.wav": ("pcm_f32le", 8000, 2),
    "e.flac": ("flac", 22050, 2),
    "f.mp3": ("mp3", 44100, 2),
    "g.ogg": ("libopus", 48000, 1),
    "h.m4a": ("aac", 48000, 2),
}


@pytest.mark.parametrize("name", KINDS)
def test_every_usual_file_gives_the_same_wave_and_a_cut_one_is_refused(name, tmp_path):
    path = encoded(tmp_path / name, *KINDS[name])
    wave = SoundReference.load(str(path), RATE).wave
    assert len(wave) == RATE  # or a model of one second would refuse it
    np.testing.assert_allclose(wave[:7900], tone()[:7900], atol=0.06 if name[0] in "fgh" else 0.01)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match="is cut off"):
        files.read(str(path))


@pytest.mark.parametrize(
    ("wave", "words"),
    [
        (np.zeros(RATE), "is silent"),
        (tone(seconds=31), "limit of 30 s"),
        (hiss()[:400], "under 0.1 s"),
        (np.c_[tone(), -tone()], "cancel each other"),
    ],
    ids=["silence", "long", "short", "opposed"],
)
def test_a_sound_that_cannot_serve_is_named(wave, words, tmp_path):
    soundfile.write(tmp_path / "sound.wav", wave, RATE)
    with pytest.raises(InputError, match=words):
        run(tmp_path / "sound.wav")


def test_a_playlist_opens_no_other_file(tmp_path):
    soundfile.write(tmp_path / "other.wav", tone(), RATE)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="no sound file"):
        files.read(str(tmp_path / "list.wav"))


def test_the_loudest_part_of_a_long_recording_is_taken(tmp_path):
    soundfile.write(tmp_path / "long.flac", np.pad(tone(), (40 * RATE, RATE)), RATE)
    wave = wave_of(run(tmp_path / "long.flac", settings={"audio.seconds": 1}).frames[0])
    assert (len(wave), np.abs(wave).argmax()) == (RATE, pytest.approx(RATE / 2, abs=20))


def test_hiding_is_librosas_stft_and_back_and_hiding_nothing_changes_nothing():
    spectrum = Spectrum(SoundReference(hiss(), RATE).frame)
    np.testing.assert_array_equal(spectrum.under(np.ones((1, *spectrum.shape)))[0], hiss())
    low = np.arange(48)[:, None] < 20
    options = {"n_fft": 256, "hop_length": 128, "window": np.sqrt(librosa.filters.get_window("hann", 256))}
    kept = (
        librosa.stft(hiss(), **options) * np.interp(spectrum.heights(129) * 48 - 0.5, np.arange(48), low[:, 0])[:, None]
    )
    ours = spectrum.under(np.broadcast_to(low, (1, *spectrum.shape)))[0]
    np.testing.assert_allclose(ours[:7800], librosa.istft(kept, **options)[:7800], atol=1e-5)


@pytest.mark.parametrize(("rate", "factor"), [(8000, 0.5), (8000, 1.07), (16000, 2), (44100, 1.3)])
def test_the_vocoder_comes_closer_to_the_stretched_spectrogram_than_librosas(rate, factor):
    wave, hop = SoundReference.load("yes", rate).wave, hop_at(rate)
    options = {"n_fft": 2 * hop, "hop_length": hop // 2}
    wanted = abs(librosa.phase_vocoder(librosa.stft(wave, **options), rate=factor))

    def error(stretched):
        heard = abs(librosa.stft(stretched, **options))
        frames = min(heard.shape[1], wanted.shape[1])
        return np.linalg.norm(heard[:, :frames] - wanted[:, :frames]) / np.linalg.norm(wanted)

    ours, theirs = vocoder.time_stretch(wave, rate, factor), librosa.effects.time_stretch(wave, rate=factor, **options)
    assert len(ours) == len(theirs) and error(ours) < min(0.2, error(theirs))


@pytest.mark.parametrize("variation", [Pitch(), Tempo()])
def test_pitch_and_tempo_change_less_as_a_step_is_halved(variation):
    render = variation.series(SoundReference.load("left", RATE), 1).render

    def apart(share, width):
        first, second = (Spectrum(render(variation.end * one)).loudness() for one in (share, share + width))
        return np.linalg.norm(first - second)

    assert all(apart(share, 1 / 1000) < 0.25 * apart(share, 1 / 10) for share in (0.2, 0.5, 0.8))


@pytest.mark.parametrize("hide", ["cells", "time"])
def test_every_explainer_peaks_at_the_planted_band_and_moment(hide, tmp_path):
    trace = run(hiss(), HIDING, target=1, settings={"model.hide": hide})
    semcont.save(trace, tmp_path)
    arrays = np.load(tmp_path / "trace.npz")
    for name in HIDING:
        values = arrays[f"map_{name}"][0]
        bands, columns = np.nonzero(values >= values.max() - 0.02 * np.ptp(values))
        # The peak may be a whole cell of a 6 x 6 grid, which must then overlap what the model hears.
        early, late = arrays["times"][[columns.min(), columns.max()]]
        assert early < 0.35 and late > 0.25 and late - early < 0.2, name
        low, high = arrays["frequencies"][[bands.min(), bands.max()]]
        assert len(set(bands)) == 48 if hide == "time" else low < 1700 and high > 1400 and np.ptp(bands) < 48 / 5, name
    np.testing.assert_equal(semcont.load(tmp_path).maps, trace.maps)
    # What is played as marked is what the model hears, and little else.
    played = marked(Spectrum(trace.frames[0]), trace.maps["occlusion"][0])
    assert (
        listener(played[None]) == pytest.approx(listener(hiss()[None]), abs=0.1) and played.std() < 0.7 * hiss().std()
    )


def test_noise_gain_and_blend_are_what_they_say(tmp_path):
    def last(variation, **settings):
        return wave_of(run(tone(), variation=variation, settings=settings).frames[-1])

    soundfile.write(tmp_path / "second.wav", tone(500), RATE)
    assert 20 * np.log10(tone().std() / (last("noise", **{"noise.snr": 6}) - tone()).std()) == pytest.approx(
        6, abs=0.01
    )
    np.testing.assert_allclose(last("gain"), tone() / 10, atol=1e-6)
    np.testing.assert_allclose(last("blend", **{"blend.audio": tmp_path / "second.wav"}), tone(500), atol=1e-4)
    soundfile.write(tmp_path / "late.wav", np.pad(tone(500), (2 * RATE, RATE)), RATE)
    assert last("blend", **{"blend.audio": tmp_path / "late.wav"}).std() == pytest.approx(tone(500).std(), rel=0.01)


@pytest.mark.parametrize(
    ("variation", "end", "hertz", "length"),
    [("pitch", 12, 2000, RATE), ("tempo", 1, 1000, RATE / 2), ("tempo", -0.5, 1000, 2 * RATE)],
)
def test_maps_are_aligned_for_pitch_and_tempo(variation, end, hertz, length, monkeypatch):
    stft = librosa.stft
    monkeypatch.setitem(sys.modules, "librosa", None)  # only the tests have it
    monkeypatch.setitem(sys.modules, "librosa.effects", None)

    def own_stft(predict, frame, target):
        return np.abs(stft(np.asarray(frame), n_fft=256, hop_length=64))

    trace = run(
        tone(), [own_stft], lambda waves: 30 * waves.std(axis=1) - 9, {f"{variation}.end": end}, variation=variation
    )
    wave = wave_of(trace.frames[1])
    assert (len(wave), np.abs(np.fft.rfft(wave)).argmax() * RATE / len(wave)) == pytest.approx(
        (length, hertz), rel=0.01
    )
    for values in trace.maps["own_stft"]:
        band, column = np.unravel_index(values.argmax(), values.shape)
        assert (trace.frequencies[band], trace.times[column]) == pytest.approx((1000, 0.6), rel=0.07)
