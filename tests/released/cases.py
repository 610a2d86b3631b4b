"""What is asked of the release and of today's code alike, in the words of docs/reference.md."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

import semcont

HERE = Path(__file__).resolve().parent
# Fresh samples are seeded by a frame's bytes. Unlike a variation's, these are the same on every CPU.
FACES = str(HERE / "faces.npz")
NO_EVIDENCE = {"evidence.seeds": 0, "evidence.deletion": False}
FEW = {
    "rise": {"rise.masks": 40},
    "lime": {"lime.samples": 60},
    "kernelshap": {"kernelshap.samples": 60, "kernelshap.segments": 12},
    "occlusion": {"occluder.places": 5},
    "integrated_gradients": {"integrated_gradients.samples": 4},
    "smoothgrad": {"smoothgrad.samples": 4},
}
BUILT_IN = [*FEW, "gradcam", "gradcam_plus_plus"]


def rows(predict, frame, target):
    bands = np.arange(len(frame)) // 8
    hidden = [np.where((bands == band)[:, None, None], 0.5, frame) for band in range(8)]
    drops = predict([frame])[0, target] - predict(hidden)[:, target]
    return np.broadcast_to(drops[bands, None], frame.shape[:2])


def coarse_noise(predict, frame, target, seed):
    return np.random.default_rng(seed).random((8, 8)) * frame[::8, ::8, 0]


def on_faces(explainers, *settings, **more):
    """Settings are written as for --set."""
    request = {"model": "glasses", "series": FACES, "explainers": explainers, "settings": dict(NO_EVIDENCE)}
    for name in explainers:
        request["settings"] |= FEW.get(name, {})
    request["settings"] |= dict(setting.split("=") for setting in settings)
    return request | more


def varied(image, variation, *settings, model="glasses", **more):
    request = on_faces([rows], *settings, model=model, image=image, variation=variation, steps=2)
    del request["series"]
    return request | more


SAMPLING = ["rise", "lime", "kernelshap"]
RUNS = {
    "defaults": on_faces(BUILT_IN),
    "grey": varied("triangle", "contrast", model="shapes", explainers=["rise", "gradcam"], settings=FEW["rise"]),
    "seed_and_target": on_faces([*SAMPLING, "smoothgrad", "gradcam"], seed=7, target="glasses"),
    "fresh": on_faces([*SAMPLING, "smoothgrad"], "explain.samples=fresh", seed=3),
    "predicted": on_faces(["rise", "gradcam"], "explain.target=predicted"),
    "paper": on_faces(SAMPLING, preset="paper"),
    "log_odds": on_faces(
        [*SAMPLING, "occlusion"],
        *(f"{group}.score=log_odds" for group in (*SAMPLING, "occluder")),
    ),
    "border_fill": on_faces(
        [*SAMPLING, "occlusion", "integrated_gradients"],
        *(f"{group}.fill=border" for group in (*SAMPLING, "occluder", "integrated_gradients")),
    ),
    "other_fills": on_faces(
        [*SAMPLING, "occlusion", "integrated_gradients"],
        "rise.fill=mean",
        "kernelshap.fill=segment_mean",
        *(f"{group}.fill=black" for group in ("lime", "occluder", "integrated_gradients")),
    ),
    "grid": on_faces(["lime", "kernelshap"], "lime.segmentation=grid", "kernelshap.segmentation=grid"),
    "every_coalition": on_faces(["kernelshap"], "kernelshap.segmentation=grid", "kernelshap.segments=4"),
    "quickshift": on_faces(["kernelshap"], "kernelshap.segmentation=quickshift", "kernelshap.score=log_probability"),
    "lime_top": on_faces(["lime"], "lime.top=3", "lime.kernel_width=0.5", "lime.segments=16"),
    "rise_paired": on_faces(["rise"], "rise.sampling=paired", "rise.masks=41", "rise.cells=5", "rise.keep=0.7"),
    "rise_plain": on_faces(["rise"], "rise.estimator=plain"),
    "rise_settle": on_faces(["rise"], "rise.settle=0.9", "rise.masks=600", "rise.cells=4", "rise.score=log_odds"),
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
COMMANDS = {
    "scored": "--model shapes --image circle --variation transition --steps 7 --explainers rise,gradcam "
    "--set rise.masks=40 --set scoring.normalisation=raw --set scoring.window=0.9",
    "plug_in": "--model glasses --image face --variation gamma --steps 2 --explainers bands,specks --seed 4 "
    "--set bands.count=4 --set gamma.end=0.5 --set specks.share=0.02 --set specks.flipped=true "
    "--set specks.channels=0,2",
    "plug_in_defaults": "--model shapes --image cat --variation wipe --steps 2 --explainers specks",
}


def command(*words):
    """In a process of its own, where the plug-in is installed."""
    path = os.pathsep.join([str(Path(semcont.__file__).parents[1]), str(HERE / "plugin"), *sys.path[1:]])
    line = [sys.executable, "-P", "-m", "semcont", *map(str, words)]
    result = subprocess.run(line, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def save_run(name, folder):
    if name in COMMANDS:
        command("run", *COMMANDS[name].split(), "--device", "cpu", "--out", folder)
    else:
        semcont.save(semcont.run(semcont.Experiment(**RUNS[name]), device="cpu"), folder)


def sketch(stack):
    """A few pixels of each picture, and two sums over all of them."""
    whole = stack.reshape(len(stack), -1)
    return np.column_stack([stack[:, 2::6, 3::6].reshape(len(stack), -1), whole.mean(axis=1), whole.std(axis=1)])


def arrays(trace):
    found = {"frames": sketch(trace.frames), "thetas": trace.thetas, "probabilities": trace.probabilities}
    return found | {f"map_{name}": sketch(maps) for name, maps in trace.maps.items()}


def record(folder):
    def absolute(path):
        return json.dumps(str((folder / os.path.expanduser(path[1])).resolve()))

    text = re.sub(r'"((?:\.\.|~)/[^"]*)"', absolute, (folder / "run.json").read_text(encoding="utf-8"))
    saved = json.loads(text.replace(str(HERE), "{HERE}"))
    return {key: saved[key] for key in ("experiment", "labels", "axis", "changes_class", "failures")}


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
