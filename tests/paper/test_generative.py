"""Series from a latent walk and from semantic guidance."""

import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from scipy.special import logit
from torch import nn

import semcont
from semcont.cli import main
from semcont.paper.generative.generator import Generator

from helpers import Wrapped, classifier, patch_model, to_onnx

# The toy generator's two lit cells follow these directions of its latent space.
FIRST, SECOND = np.array([0.6, 0.8, 0, 0]), np.array([0, 0.6, 0.8, 0])


def toy(path, after=lambda picture: picture, example=(1, 4)):
    cells = nn.Linear(4, 16, bias=False)
    cells.weight.data[:] = 0
    cells.weight.data[[0, 5]] = torch.tensor(np.array([FIRST, SECOND]), dtype=torch.float32)
    net = nn.Sequential(cells, nn.Sigmoid(), nn.Unflatten(1, (1, 4, 4)), nn.Upsample(scale_factor=8))
    wrapped = Wrapped(net, lambda z: z.reshape(-1, 4), lambda grey: after(grey.repeat(1, 3, 1, 1)))
    return to_onnx(wrapped, path, example, dynamic=None)


@pytest.fixture
def generate(tmp_path, monkeypatch, capsys):
    """Runs the command, and gives the arrays that it wrote, or None, and all that it said."""
    monkeypatch.chdir(tmp_path)

    def generate(arguments, out="out.npz"):
        status = main(["generate", *arguments.split(), "--out", out])
        assert status == (0 if (tmp_path / out).exists() else 2)
        return None if status else dict(np.load(out)), "".join(capsys.readouterr())

    return generate


@pytest.fixture
def walk(generate, tmp_path):
    toy(tmp_path / "toy.onnx")
    to_onnx(patch_model(0, 0), tmp_path / "first.onnx")
    to_onnx(patch_model(1, 1), tmp_path / "second.onnx")
    common = "latent --set latent.generator=toy.onnx --set latent.samples=400 --target 0 --steps 4"
    return lambda arguments, **more: generate(f"{common} {arguments}", **more)


def test_the_bundled_generator_puts_glasses_on_and_the_series_runs(generate):
    made, said = generate("latent --steps 8 --set latent.samples=400")
    assert made["frames"].shape == (9, 64, 64, 3) and made["destination"].shape == ()
    assert str(made["destination"]) == "glasses" and "Warning" not in said
    trace = semcont.run(semcont.Experiment(model="glasses", series="out.npz", explainers=["gradcam"]))
    assert trace.probabilities[0, 1] < 0.2 and trace.probabilities[-1, 1] > 0.8
    np.testing.assert_array_equal(trace.thetas, made["thetas"])


def test_the_fitted_boundary_is_the_true_one_and_can_be_used_again(walk):
    made, said = walk("--model first.onnx")
    assert made["boundary"] @ FIRST > 0.99 and str(made["destination"]) == "0" and "Warning" not in said
    assert (np.diff(made["frames"][:, 0, 0, 0]) > 0).all()
    np.testing.assert_allclose(np.linalg.norm(made["latents"] - made["latents"][0], axis=1), made["thetas"])
    again, _ = walk("--model first.onnx --set latent.boundary=out.npz", out="again.npz")
    np.testing.assert_allclose(again["frames"], made["frames"], atol=1e-6)


def test_a_held_attribute_stays_still(walk):
    np.save("second.npy", 3 * SECOND[None])
    free, _ = walk("--model first.onnx", out="free.npz")
    held, _ = walk("--model first.onnx --set latent.hold=second.npy")
    drift = FIRST @ SECOND * free["thetas"][-1]
    assert np.ptp(logit(free["frames"][:, 8, 8, 0])) == pytest.approx(drift, rel=0.1)
    assert np.ptp(held["frames"][:, 8, 8, 0]) < 1e-6
    assert np.ptp(held["frames"][:, 0, 0, 0]) > 0.5


def test_a_series_that_misses_its_class_is_saved_with_a_warning(walk):
    np.save("backwards.npy", -FIRST)
    made, said = walk("--model first.onnx --set latent.boundary=backwards.npy")
    assert classifier("first.onnx").scores(made["frames"])[-1].argmax() == 1
    assert "does not end in class 0; the model sees class 1" in said and "first frame already" in said


@pytest.mark.parametrize(
    ("after", "example"),
    [(lambda p: 2 * p - 1, (1, 4, 1, 1)), (lambda p: 255 * p.permute(0, 2, 3, 1), (3, 4)), (lambda p: p[0], (4,))],
)
def test_generators_of_other_layouts_and_scales_give_the_same_picture(tmp_path, after, example):
    picture = Generator(toy(tmp_path / "toy.onnx", after, example))(FIRST)
    assert picture.shape == (32, 32, 3)
    assert picture[[0, 8, 31], [0, 8, 0], 0] == pytest.approx(1 / (1 + np.exp([-1, -0.48, 0])), abs=1e-5)


def test_unusable_boundaries_and_generators_are_refused(walk):
    np.save("short.npy", np.ones(3))
    np.save("pickled.npy", np.array([{}]), allow_pickle=True)
    np.save("first.npy", FIRST)
    to_onnx(patch_model(3, 3), "blind.onnx")
    for arguments, message in {
        "--model first.onnx --set latent.boundary=short.npy": "takes 4 numbers",
        "--model first.onnx --set latent.boundary=pickled.npy": "never opened",
        "--model first.onnx --set latent.boundary=first.npy --set latent.hold=first.npy": "the one to change",
        "--model first.onnx --set latent.generator=first.onnx": "no generator",
        "--model blind.onnx": "same score",
        "--model first.onnx --image face": "Leave out --image",
        "--model first.onnx --set sega.end=1": "no setting",
        "": "Give --model",
    }.items():
        made, said = walk(arguments)
        assert made is None and message in said


@pytest.fixture(scope="module")
def tiny_diffusion(tmp_path_factory):
    """A Stable Diffusion of random weights, saved as real ones are."""
    diffusers, transformers = pytest.importorskip("diffusers"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("diffusion")
    torch.manual_seed(0)
    letters = [letter + end for letter in "aeghlst" for end in ("", "</w>")]
    tokens = ["<|startoftext|>", "<|endoftext|>", *letters]
    (folder / "vocab.json").write_text(json.dumps({token: index for index, token in enumerate(tokens)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    small = {"block_out_channels": (8, 8), "norm_num_groups": 4, "layers_per_block": 1}
    text = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    diffusers.StableDiffusionPipeline(
        vae=diffusers.AutoencoderKL(
            down_block_types=["DownEncoderBlock2D"] * 2, up_block_types=["UpDecoderBlock2D"] * 2, **small
        ),
        unet=diffusers.UNet2DConditionModel(
            sample_size=16,
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
            up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
            cross_attention_dim=8,
            attention_head_dim=2,
            **small,
        ),
        text_encoder=transformers.CLIPTextModel(
            transformers.CLIPTextConfig(vocab_size=len(tokens), bos_token_id=0, eos_token_id=1, **text)
        ),
        tokenizer=transformers.CLIPTokenizer.from_pretrained(folder, model_max_length=16),
        scheduler=diffusers.PNDMScheduler(steps_offset=1, skip_prk_steps=True),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder / "model")
    return folder / "model"


def test_guidance_moves_the_picture_further_as_it_strengthens(generate, tiny_diffusion):
    common = f"sega --model glasses --image face --set sega.model={tiny_diffusion} --set sega.steps=4 --device cpu"
    made, said = generate(f"{common} --steps 4 --set sega.prompt=glasses")
    frames = made["frames"]
    assert frames.shape == (5, 32, 32, 3) and made["thetas"].tolist() == [0, 2.5, 5, 7.5, 10]
    assert (np.diff(((frames - frames[0]) ** 2).mean(axis=(1, 2, 3))) > 0).all()
    assert str(made["destination"]) == "glasses" and "Warning" in said  # random weights know no glasses

    coarse, _ = generate(f"{common} --steps 1 --set sega.prompt=glasses", out="coarse.npz")
    np.testing.assert_allclose(coarse["frames"], frames[::4], atol=1e-5)
    other, _ = generate(f"{common} --steps 1 --set sega.prompt=hat", out="other.npz")
    np.testing.assert_allclose(other["frames"][0], frames[0], atol=1e-5)
    assert abs(other["frames"][1] - frames[-1]).max() > 1e-3


def test_sega_says_what_it_lacks(generate, monkeypatch, tmp_path):
    pytest.importorskip("diffusers")
    common = "sega --model glasses --image face --set sega.prompt=glasses"
    assert "sega.model=NAME" in generate(common)[1]
    assert "is no folder" in generate(f"{common} --set sega.model=./absent")[1]
    assert "cannot be loaded" in generate(f"{common} --set sega.model={tmp_path}")[1]
    monkeypatch.setitem(sys.modules, "diffusers", None)
    assert "semcont[sega]" in generate(f"{common} --set sega.model={tmp_path}")[1]


def test_the_settings_load_without_torch():
    code = (
        "import sys; sys.modules['torch'] = None; import semcont.paper.generative as g;"
        "print(*(s.name for s in g.SETTINGS))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"latent", b"sega"]
