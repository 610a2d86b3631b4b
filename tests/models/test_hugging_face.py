"""transformers models, against transformers' own pipeline."""

import json

import numpy as np
import pytest
import timm
import torch
import transformers as hf
from PIL import Image

import semcont
from semcont.cli import main
from semcont.core.paths import ASSETS
from semcont.core.request import Request
from semcont.engine.requests import request_of, validated

from helpers import codes, quick_run

PHOTO = ASSETS / json.loads((ASSETS / "gallery.json").read_text())["cat"]["file"]
NAMES = {0: "moss", 1: "fern, bracken", 2: "lichen"}
SMALL = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}


def vit(**more):
    torch.manual_seed(0)
    config = {"image_size": 32, "patch_size": 8, "initializer_range": 0.2, "id2label": NAMES} | SMALL | more
    return hf.ViTForImageClassification(hf.ViTConfig(**config))


def resnet():
    torch.manual_seed(0)
    config = hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1], id2label=NAMES)
    return hf.ResNetForImageClassification(config)


def saved(folder, model, processor=None, **more):
    model.save_pretrained(folder, **more)
    (processor or hf.ViTImageProcessor(size={"height": 32, "width": 32})).save_pretrained(folder)
    return folder


PROCESSORS = {
    "squashed": lambda: hf.ViTImageProcessor(size={"height": 64, "width": 64}),
    "cropped by a share": lambda: hf.ConvNextImageProcessor(size={"shortest_edge": 224}, crop_pct=0.875),
    "squashed and cropped": lambda: hf.DeiTImageProcessor(size=73, crop_size=64),
    "blue first": lambda: hf.MobileViTImageProcessor(size={"shortest_edge": 73}, crop_size=64),
    "normalised twice": lambda: hf.EfficientNetImageProcessor(size=64, resample=3),
}


@pytest.mark.parametrize("kind", PROCESSORS)
def test_the_model_gets_what_its_processor_would_give_it(kind, tmp_path):
    folder = saved(tmp_path / "Model", resnet(), PROCESSORS[kind]())
    trace = quick_run(f"hf:{folder}", image=PHOTO)
    model = hf.AutoModelForImageClassification.from_pretrained(folder)
    given = PROCESSORS[kind]()(Image.open(PHOTO), return_tensors="pt")
    with torch.no_grad():
        logits = model(**given).logits
    # Each channel is the processor's own, but for its gain and bias.
    theirs = given.pixel_values[0].numpy()[:: -1 if kind == "blue first" else 1]
    assert min(np.corrcoef(trace.frames[0, ..., one].ravel(), theirs[one].ravel())[0, 1] for one in range(3)) > 0.9999
    np.testing.assert_allclose(trace.probabilities[0], logits.softmax(1)[0], atol=2e-3)
    assert trace.labels == list(NAMES.values()) and trace.maps["gradcam"].shape[1:] == theirs.shape[1:]
    assert not {"processor_differs", "softmax_assumed"} & set(codes(trace))


@pytest.mark.parametrize("problem", [None, "multi_label_classification", "regression"])
def test_its_outputs_are_read_as_the_pipeline_reads_them(problem, tmp_path):
    folder = saved(tmp_path / "vit", vit(problem_type=problem), max_shard_size="20KB")
    function = "none" if problem == "regression" else None
    right = hf.pipeline("image-classification", str(folder))(str(PHOTO), function_to_apply=function)
    trace = quick_run(folder, image=PHOTO)
    ours = dict(zip(trace.labels, (trace.values if problem == "regression" else trace.probabilities)[0], strict=True))
    assert ours == pytest.approx({one["label"]: one["score"] for one in right}, abs=0.01)


def test_a_saved_run_repeats_and_an_uploads_file_stands_for_its_folder(tmp_path):
    folder = saved(tmp_path / "vit", vit())
    line = f"run --model {folder}/model.safetensors --image cat --variation blur --steps 1 --explainers gradcam"
    assert main([*line.split(), "--out", str(tmp_path / "a")]) == 0
    assert main(["run", str(tmp_path / "a"), "--out", str(tmp_path / "b")]) == 0
    np.testing.assert_equal(semcont.load(tmp_path / "a").maps, semcont.load(tmp_path / "b").maps)


def test_a_timm_model_in_transformers_clothes_has_its_processor_in_its_config(tmp_path):
    own = timm.create_model("test_resnet", num_classes=3)
    timm.models._hub.save_for_hf(own, tmp_path / "tuned", safe_serialization=True)
    trace = quick_run(tmp_path / "tuned", image=PHOTO)
    right = timm.data.create_transform(**timm.data.resolve_data_config(own.pretrained_cfg) | {"normalize": False})
    np.testing.assert_allclose(trace.frames[0], right(Image.open(PHOTO)).permute(1, 2, 0) / 255, atol=0.01)
    assert "processor_differs" not in codes(trace)


def test_no_code_is_run_and_no_pickle_opened(tmp_path):
    folder = saved(tmp_path / "vit", vit())
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"auto_map": {"AutoModelForImageClassification": "own.M"}}))
    with pytest.raises(semcont.InputError, match="own code is never run"):
        quick_run(folder)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "model.safetensors").unlink()
    torch.save(vit().state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(semcont.InputError, match=r"no model\.safetensors"):
        quick_run(folder)
    assert not (tmp_path / "ran").exists()


def test_a_backbone_or_a_text_model_is_no_classifier(tmp_path):
    with pytest.raises(semcont.InputError, match="gives an embedding"):
        quick_run(saved(tmp_path / "backbone", vit().vit))
    hf.BertConfig().save_pretrained(tmp_path / "bert")
    with pytest.raises(semcont.InputError, match="'bert' model"):
        quick_run(tmp_path / "bert")


def test_without_a_processor_the_scaling_is_asked_for(tmp_path):
    vit().save_pretrained(tmp_path / "vit")
    with pytest.raises(semcont.InputError, match=r"model\.scale=symmetric"):
        quick_run(tmp_path / "vit")
    assert "preprocessing_assumed" in codes(quick_run(tmp_path / "vit", settings={"model.scale": "symmetric"}))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("hf:Owner/Net-50", "hf:Owner/Net-50"),
        ("HF: Owner/Net-50 ", "hf:Owner/Net-50"),
        ("Owner/Net-50", "hf:Owner/Net-50"),
        ("https://huggingface.co/Owner/Net-50", "hf:Owner/Net-50"),
        ("hf:https://huggingface.co/Owner/Net-50/tree/main", "hf:Owner/Net-50"),
        ("hf.co/Owner/Net-50/blob/v2/config.json?download=true", "hf:Owner/Net-50@v2"),
        ("https://huggingface.co/timm/resnet18.a1_in1k", "timm:resnet18.a1_in1k"),
        ("missing/net.onnx", "{here}/missing/net.onnx"),
        ("mine/typo", "{here}/mine/typo"),
        ("hf:mine/tuned", "{here}/mine/tuned"),
    ],
)
def test_a_name_is_understood_and_a_path_stays_one(typed, meant, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine/tuned").mkdir(parents=True)
    once = validated(request_of(Request, model=typed, modality="image"))
    assert once.model == validated(once).model == meant.format(here=tmp_path)
