"""Small vision transformers."""

import warnings

import torch
from timm.models.swin_transformer import SwinTransformer
from timm.models.vision_transformer import VisionTransformer
from torchvision.models import vision_transformer


def lively(module):
    torch.manual_seed(0)
    for name, parameter in module.named_parameters():
        is_a_gain = parameter.ndim == 1 and name.endswith("weight")
        parameter.data = float(is_a_gain) + 0.15 * torch.randn_like(parameter)
    return module.eval()


def timm_vit(**more):
    return lively(
        VisionTransformer(32, num_classes=3, embed_dim=16, num_heads=2, **{"patch_size": 8, "depth": 3} | more)
    )


def eager_vit():
    module = timm_vit()
    for block in module.blocks:
        block.attn.fused_attn = False
    return module


MODELS = {
    "eager": eager_vit,
    "class token": timm_vit,
    "mean of the tokens": lambda: timm_vit(class_token=False, global_pool="avg"),
    "strips": lambda: timm_vit(patch_size=(16, 4)),
    "torchvision": lambda: lively(vision_transformer.VisionTransformer(32, 8, 2, 2, 16, 32, num_classes=3)),
    "swin": lambda: lively(
        SwinTransformer(32, 4, num_classes=3, embed_dim=8, depths=(2, 2), num_heads=(2, 2), window_size=4)
    ),
}


def exported(module, path, batch=1, **how):
    with warnings.catch_warnings(action="ignore"), torch.enable_grad():
        torch.onnx.export(module, (torch.rand(batch, 3, 32, 32),), path, verbose=False, **{"dynamo": False} | how)
    return path
