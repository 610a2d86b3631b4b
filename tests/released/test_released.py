"""The frames and maps whose method has not changed are those of the first release, which arrays.npz holds."""

from pathlib import Path

import numpy as np
import pytest

import semcont

HERE = Path(__file__).resolve().parent
# Fresh samples are seeded by a frame's bytes. Unlike a variation's, these are the same on every CPU.
FACES = str(HERE / "faces.npz")
NO_EVIDENCE = {"evidence.seeds": 0, "evidence.deletion": False}
FEW = {"rise.masks": 40, "lime.samples": 60, "kernelshap.samples": 60, "kernelshap.segments": 12}
FEW |= {"occluder.places": 5, "integrated_gradients.samples": 4, "smoothgrad.samples": 4}


def rows(predict, frame, target):
    bands = np.arange(len(frame)) // 8
    hidden = [np.where((bands == band)[:, None, None], 0.5, frame) for band in range(8)]
    drops = predict([frame])[0, target] - predict(hidden)[:, target]
    return np.broadcast_to(drops[bands, None], frame.shape[:2])


def coarse_noise(predict, frame, target, seed):
    return np.random.default_rng(seed).random((8, 8)) * frame[::8, ::8, 0]


def on_faces(explainers, *settings, **more):
    """Settings are written as for --set."""
    settings = NO_EVIDENCE | FEW | dict(setting.split("=") for setting in settings)
    return {"model": "glasses", "series": FACES, "explainers": explainers, "settings": settings} | more


def varied(image, variation, *settings, **more):
    return on_faces([rows], *settings, series=None, image=image, variation=variation, steps=2, **more)


RUNS = {
    "defaults": on_faces(["occlusion", "integrated_gradients", "smoothgrad", "gradcam", "gradcam_plus_plus"]),
    "seed_and_target": on_faces(["smoothgrad", "gradcam"], seed=7, target="glasses"),
    "fresh": on_faces(["smoothgrad"], "explain.samples=fresh", seed=3),
    "paper": on_faces(["rise", "lime", "kernelshap"], preset="paper"),
    "log_odds": on_faces(["occlusion"], "occluder.score=log_odds"),
    "border_fill": on_faces(
        ["occlusion", "integrated_gradients"], "occluder.fill=border", "integrated_gradients.fill=border"
    ),
    "every_coalition": on_faces(["kernelshap"], "kernelshap.segmentation=grid", "kernelshap.segments=4"),
    "rise_plain": on_faces(["rise"], "rise.estimator=plain"),
    "sizes": on_faces(["occlusion", "smoothgrad"], "occluder.size=0.15", "smoothgrad.noise=0.05"),
    "functions": on_faces([rows, coarse_noise], seed=5),
    "own_maps": on_faces(
        [], f"series.maps={HERE / 'maps.npz'}", "series.thetas=0,2,5", "series.changes_class=true", labels=["a", "b"]
    ),
    "scaling": on_faces(["gradcam", rows], "model.scale=symmetric", "model.bgr=true"),
    "rotation": varied("portrait", "rotation", "rotation.fill=mirror", "rotation.end=30"),
    "transition": varied("circle", "transition", model="shapes"),
    "glasses": varied("face:3", "glasses", "glasses.style=round"),
    "glasses_on_a_photo": varied("portrait", "glasses"),
    "brightness": varied("cat", "brightness", "brightness.end=-0.3", "image.fit=pad"),
    "zoom": varied("coffee", "zoom", "image.fit=stretch"),
    "shift": varied("face", "shift", "shift.direction=up", "shift.fill=black"),
    "blur": varied("astronaut", "blur"),
    "noise": varied("face", "noise", "noise.seed=2"),
    "hue": varied("rocket", "hue"),
    "occlusion": varied("face", "occlusion", "occlusion.x=0.3"),
    "blend": varied("face", "blend", "blend.image=portrait"),
}


def sketch(stack):
    """A few pixels of each picture, and two sums over all of them."""
    whole = stack.reshape(len(stack), -1)
    return np.column_stack([stack[:, 2::6, 3::6].reshape(len(stack), -1), whole.mean(axis=1), whole.std(axis=1)])


@pytest.mark.parametrize("name", RUNS)
def test_a_run_gives_the_same_arrays(name):
    trace, then = semcont.run(semcont.Experiment(**RUNS[name]), device="cpu"), np.load(HERE / "arrays.npz")
    now = {"frames": sketch(trace.frames), "thetas": trace.thetas, "probabilities": trace.probabilities}
    assert trace.maps and not trace.failures
    for key, values in (now | {f"map_{one}": sketch(maps) for one, maps in trace.maps.items()}).items():
        expected = then[f"{name}.{key}"]
        np.testing.assert_allclose(values, expected, rtol=1e-6, atol=2e-3 * np.ptp(expected), err_msg=key)
