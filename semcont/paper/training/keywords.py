"""The bundled keyword model: eight words, learnt from two synthesised voices and tested on a third."""

from pathlib import Path
from typing import Any

import numpy as np
import soxr
import torch
from torch import nn
from tqdm import trange

from semcont.paper.training.export import export, output
from semcont.paper.training.speech import PHONEMES, Voice

RATE = 8000  # a clip is one second
WORDS = list(PHONEMES)
HEARD, UNHEARD = ("john", "cori"), "ljspeech"
_WINDOW, _BANDS = 256, 32
_BATCH = 64


def _mel_filters() -> np.ndarray:
    """(bands, bins): triangles from 100 Hz up, even on Slaney's mel scale, which is linear below 1 kHz."""
    mels = np.linspace(1.5, 15 + 27 * np.log(RATE / 2000) / np.log(6.4), _BANDS + 2)
    edges = np.where(mels < 15, 1000 * mels / 15, 1000 * 6.4 ** ((mels - 15) / 27))
    bins = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    return np.array([np.interp(bins, edges[band : band + 3], [0, 1, 0]) for band in range(_BANDS)])


class Network(nn.Module):
    """From a waveform, so that it can be explained like anyone's model."""

    def __init__(self) -> None:
        super().__init__()
        waves = np.fft.rfft(np.diag(np.hanning(_WINDOW))).T
        self.waves = nn.Buffer(torch.tensor(np.vstack([waves.real, waves.imag])[:, None], dtype=torch.float32))
        self.bands = nn.Buffer(torch.tensor(_mel_filters(), dtype=torch.float32))
        layers: list[nn.Module] = [nn.BatchNorm1d(_BANDS)]
        for inputs, outputs, stride in ((_BANDS, 32, 1), (32, 48, 2), (48, 64, 2), (64, 64, 1)):
            layers += [nn.Conv1d(inputs, outputs, 5, stride, 2), nn.BatchNorm1d(outputs), nn.ReLU()]
        self.body, self.head = nn.Sequential(*layers), nn.Linear(64, len(WORDS))

    def forward(self, sound: torch.Tensor) -> torch.Tensor:
        real, imaginary = nn.functional.conv1d(sound[:, None], self.waves, stride=_WINDOW // 2).chunk(2, dim=1)
        loudness = torch.log(self.bands @ (real * real + imaginary * imaginary) + 1e-2)
        return self.head(self.body(loudness).mean(dim=-1))


def _spoken(voices: tuple[str, ...], takes: int, seed: int) -> list[tuple[np.ndarray, int]]:
    rng = np.random.default_rng(seed)
    speakers = [Voice(name, seed) for name in voices]
    return [
        (voice.say(word, RATE, rng), label)
        for _ in trange(takes, desc=f"Speaking as {' and '.join(voices)}")
        for voice in speakers
        for label, word in enumerate(WORDS)
    ]


def clip(word: np.ndarray, place: float = 0.5) -> np.ndarray:
    word = word[:RATE]
    before = round(place * (RATE - len(word)))
    return np.pad(word, (before, RATE - len(word) - before))


def _in_another_voice(word: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Played faster or slower, through another microphone, in noise. Two voices alone would be learnt by heart."""
    spectrum = np.fft.rfft(clip(soxr.resample(word, RATE * rng.uniform(0.8, 1.25), RATE, "QQ"), rng.random()))
    colour = np.interp(np.linspace(0, 7, len(spectrum)), np.arange(8), rng.normal(0, 0.6, 8))
    wave = np.fft.irfft(spectrum * np.exp(colour))
    wave *= 10 ** rng.uniform(-1.2, 0) / np.abs(wave).max()
    return wave + wave.std() * 10 ** rng.uniform(-3, -0.5) * rng.standard_normal(RATE)


def train(folder: Path, seed: int, takes: int = 40, steps: int = 2500) -> dict[str, Any]:
    """Returns the card."""
    path = folder / "keywords.onnx"
    output(path).check([])
    heard, unheard = _spoken(HEARD, takes, seed), _spoken((UNHEARD,), takes, seed)
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
    for _ in trange(steps, desc="Training"):
        words, labels = zip(*(heard[place] for place in rng.integers(len(heard), size=_BATCH)), strict=True)
        sounds = torch.tensor(np.array([_in_another_voice(word, rng) for word in words], np.float32))
        loss = nn.functional.cross_entropy(network(sounds), torch.tensor(labels), label_smoothing=0.05)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

    tests = torch.tensor(np.array([0.5 * clip(word) for word, _ in unheard], np.float32))
    with torch.no_grad():
        right = network.eval()(tests).argmax(dim=1).numpy() == [label for _, label in unheard]
    card = {
        "description": f"Tells {', '.join(WORDS)} apart, in a second of sound. It has heard only synthesised speech.",
        "modality": "audio",
        "labels": WORDS,
        "rate": RATE,
        "training": {
            "command": f"semcont train keywords --seed {seed}",
            "network": f"{_BANDS} mel bands, four convolutions along time, and a linear layer",
            "data": f"{len(heard)} words synthesised by the Piper voices {' and '.join(HEARD)}, varied in use",
            "steps": steps,
            "held_out": f"{len(unheard)} words by the Piper voice {UNHEARD}, which it never heard",
            "accuracy": float(right.mean()),
        },
    }
    export(network, tests[:2], path, card, ("sound", "logits"))
    return card
