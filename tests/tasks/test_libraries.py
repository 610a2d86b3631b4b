"""Detectors, segmenters and encoders of transformers and torchvision give what their own libraries do."""

import json

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image
from torchvision.models import detection, segmentation

import semcont
from semcont import InputError
from semcont.engine.planning import plan

from helpers import scene
from texts import tiny_bert

PHOTO = Image.fromarray((255 * scene(70, 110)).round().astype(np.uint8))
SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
SMALL["initializer_range"] = 0.5


def loaded(model, given=None, **more):
    """The model about the photo, and its scores as they are shown."""
    given = given or {"image": np.asarray(PHOTO), "variation": "contrast"}
    planned = plan(semcont.Experiment(model=model, explainers="occlusion", **given, **more))
    model = planned.load_model()
    model = model.about(frame := planned.inputs[0].frame(model.form))
    return model, model.task.terms.shown(model.scores(frame[None])[0])


def saved(folder, kind, config, *others):
    torch.manual_seed(0)
    module = kind(config).eval().requires_grad_(False)
    for part in (module, *others):
        part.save_pretrained(folder)
    return module


def test_a_transformers_detector(tmp_path):
    processor = hf.YolosImageProcessor(size={"shortest_edge": 64, "longest_edge": 96})
    config = hf.YolosConfig(image_size=[64, 96], num_detection_tokens=6, id2label={0: "a", 1: "b"}, **SMALL)
    module = saved(tmp_path, hf.YolosForObjectDetection, config, processor)
    (theirs,) = processor.post_process_object_detection(module(**processor(PHOTO, return_tensors="pt")), 0.01, [(1, 1)])
    model, shown = loaded(f"hf:{tmp_path}", settings={"model.threshold": 0.01})
    order = theirs["scores"].argsort(descending=True)
    np.testing.assert_allclose(shown[0], theirs["scores"][order][0], atol=0.01)
    np.testing.assert_allclose(model.task.boxes, theirs["boxes"][order].clip(0, 1), atol=0.01)


def test_a_transformers_segmenter(tmp_path):
    sizes = {"depths": [1] * 4, "hidden_sizes": [8] * 4, "num_attention_heads": [1] * 4, "decoder_hidden_size": 8}
    processor = hf.SegformerImageProcessor(size={"height": 64, "width": 64})
    config = hf.SegformerConfig(id2label=dict(enumerate("abcd")), initializer_range=0.5, **sizes)
    module = saved(tmp_path, hf.SegformerForSemanticSegmentation, config, processor)
    outputs = module(**processor(PHOTO, return_tensors="pt"))
    (classes,), chances = processor.post_process_semantic_segmentation(outputs), outputs.logits[0].softmax(0)
    model, shown = loaded(f"hf:{tmp_path}")
    np.testing.assert_allclose(shown, [chances[k][classes == k].mean().nan_to_num() for k in range(4)], atol=0.01)
    assert model.labels == list("abcd") and model.default_layer()


def test_torchvisions_detectors_as_modules_or_by_name_with_her_weights(tmp_path):
    torch.manual_seed(0)
    module = detection.ssdlite320_mobilenet_v3_large(num_classes=3, weights_backbone=None).requires_grad_(False)
    picture = torch.tensor(np.asarray(PHOTO)).permute(2, 0, 1) / 255
    for layer in module.modules():
        layer.momentum = 1
    module.train().head(list(module.backbone(module.transform([picture, picture.flip(2)])[0].tensors).values()))
    (theirs,) = module.eval()([picture])
    torch.save(module.state_dict(), tmp_path / "own.pt")
    named = "torchvision:ssdlite320_mobilenet_v3_large"
    for source, settings in ((module, {}), (named, {"model.weights": tmp_path / "own.pt"})):
        model, shown = loaded(source, settings=settings)
        np.testing.assert_allclose(shown[0], theirs["scores"][0], atol=0.01)
        np.testing.assert_allclose(model.task.boxes[0] * [110, 70, 110, 70], theirs["boxes"][0], atol=0.5)


def test_a_torchvision_segmenter_by_name(tmp_path):
    torch.manual_seed(0)
    module = segmentation.lraspp_mobilenet_v3_large(num_classes=3, weights_backbone=None).eval()
    torch.save(module.state_dict(), tmp_path / "own.pt")
    settings = {"model.weights": tmp_path / "own.pt", "model.size": "96x64"}
    model, shown = loaded("torchvision:lraspp_mobilenet_v3_large", settings=settings)
    pixels = segmentation.LRASPP_MobileNet_V3_Large_Weights.DEFAULT.transforms(resize_size=61)(
        PHOTO.resize((96, 61), 2)
    )
    chances = module(pixels[None])["out"][0].softmax(0).detach()
    assert model.task.outline(0).shape == (61, 96)
    np.testing.assert_allclose(
        shown, [chances[k][chances.argmax(0) == k].mean().nan_to_num() for k in range(3)], atol=0.01
    )


@pytest.mark.parametrize(("mode", "pool"), [("mean_tokens", lambda t: t.mean(0)), ("cls_token", lambda t: t[0])])
def test_a_text_encoder_is_pooled_as_it_states(mode, pool, tmp_path):
    folder, sentences = tiny_bert(tmp_path), ["the plot was slow", "truly good"]
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{mode}": True}))
    tokenizer, module = hf.AutoTokenizer.from_pretrained(folder), hf.AutoModel.from_pretrained(folder)
    vectors = [pool(module(**tokenizer(one, return_tensors="pt")).last_hidden_state[0]) for one in sentences]
    model, shown = loaded(f"hf:{folder}", {"text": sentences[0], "variation": "typos"}, like=sentences[1])
    assert shown[0] == pytest.approx(torch.cosine_similarity(*vectors, dim=0).item(), abs=1e-5)
    assert model.label(0) == "likeness to \u201ctruly good\u201d" and not model.notes

    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_max_tokens": True}))
    with pytest.raises(InputError, match="does more to its tokens"):
        loaded(f"hf:{folder}", {"text": sentences[0], "variation": "typos"}, like=sentences[1])


@pytest.mark.parametrize("labels", ["good\nslow\nplot\n", "Label\r\ngood\r\n\r\nslow\r\nplot", "good, slow, plot"])
def test_clip_takes_words_as_classes_or_compares_pictures(labels, tmp_path):
    tokenizer = hf.AutoTokenizer.from_pretrained(tiny_bert(tmp_path / "words"), model_max_length=12)
    processor = hf.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32)
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    text = SMALL | {"vocab_size": len(tokenizer), "eos_token_id": tokenizer.sep_token_id, "bos_token_id": 0}
    config = hf.CLIPConfig(text_config=text, vision_config=SMALL | {"image_size": 32, "patch_size": 8})
    module = saved(tmp_path, hf.CLIPModel, config, processor, tokenizer)
    pixels = processor([PHOTO, PHOTO.rotate(180)], return_tensors="pt")
    theirs = module(**tokenizer([f"the {one}" for one in ("good", "slow", "plot")], return_tensors="pt"), **pixels)
    (tmp_path / "words.txt").write_text(labels)
    model, shown = loaded(f"hf:{tmp_path}", labels=tmp_path / "words.txt", settings={"model.prompt": "the {}"})
    assert model.labels == ["good", "slow", "plot"]
    np.testing.assert_allclose(shown, theirs.logits_per_image[0].softmax(0), atol=0.01)
    _, shown = loaded(f"hf:{tmp_path}", like=np.asarray(PHOTO.rotate(180)))
    assert shown[0] == pytest.approx(float(theirs.image_embeds[0] @ theirs.image_embeds[1]), abs=0.01)
