"""A tiny model, an input and a variation of each kind, as arguments of an Experiment. Each may write to a folder."""

import json

import numpy as np
import torch

from helpers import of_unit_pixels, scene, small_cnn, to_onnx, toy_files
from locators import THREE, Detector, Segmenter, squares
from signals import line_cnn, wavy
from texts import tiny_bert
from vits import timm_vit


def pictures(folder):
    return {"model": small_cnn(), "image": scene(32, 32), "variation": "rotation"}


def large_pictures(folder):
    """In a small one, DIANNA's LIME finds one segment."""
    return pictures(folder) | {"image": scene(96, 96)}


def onnx_pictures(folder):
    return pictures(folder) | {"model": str(to_onnx(small_cnn(), folder / "model.onnx"))}


def patches(folder):
    return pictures(folder) | {"model": of_unit_pixels(timm_vit())}


def objects(folder):
    on_a_grid = {"lime.segmentation": "grid", "kernelshap.segmentation": "grid"}  # SLIC finds too few parts in it
    return {"model": Detector("ssd"), "image": squares(*THREE), "variation": "contrast", "settings": on_a_grid}


def regions(folder):
    return objects(folder) | {"model": Segmenter()}


def alike(folder):
    return pictures(folder) | {"like": [scene(32, 32)[::-1], 1 - scene(32, 32)]}


def text(folder):
    return {"model": f"hf:{tiny_bert(folder)}", "text": "the plot was slow but truly good", "variation": "typos"}


def sound(folder):
    def loudness_by_third(waves):
        return np.column_stack([20 * np.abs(part).mean(axis=1) - 1 for part in np.array_split(waves, 3, axis=1)])

    return {"model": loudness_by_third, "audio": np.sin(np.arange(2400) ** 1.2) / 4, "variation": "noise"}


def speech(folder):
    import transformers

    (folder / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(["<pad>", "|", "a", "b"])}))
    transformers.Wav2Vec2CTCTokenizer(folder / "vocab.json").save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    layers = {"conv_dim": (8, 8), "conv_stride": (10, 8), "conv_kernel": (40, 16), "num_conv_pos_embedding_groups": 2}
    torch.manual_seed(0)
    config = transformers.Wav2Vec2Config(vocab_size=4, initializer_range=0.5, **sizes, **layers)
    transformers.Wav2Vec2ForCTC(config).save_pretrained(folder)
    return sound(folder) | {"model": f"hf:{folder}"}


def signal(folder):
    return {"model": line_cnn(), "signal": wavy(), "variation": "noise"}


def onnx_signal(folder):
    return signal(folder) | {"model": str(to_onnx(line_cnn(), folder / "model.onnx", (1, 2, 40)))}


def table(folder):
    weights = np.random.default_rng(0).normal(size=(5, 3))
    rows = np.random.default_rng(1).normal(size=(12, 5))
    return {"model": lambda rows: np.tanh(np.asarray(rows) @ weights) * 3, "table": rows, "variation": "blend"}


def beads(folder):
    model, rows = toy_files(folder)
    return {"model": model, "bead": f"{rows}/0.row", "variation": "fade"}
