"""A detector, a segmenter and an encoder that go by colour, so that their right answers are known."""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import avg_pool2d

from helpers import of_unit_pixels

SIDE, SIZE = 64, 12  # of a picture, and of a square in it
COLOURS = {"red": (1, 0, 0), "green": (0, 1, 0)}
LAYOUTS = ("ssd", "ssd_logits", "detr", "yolov5", "yolov8", "suppressed", "suppressed_table")


def squares(*placed, shape=(SIDE, SIDE)):
    """Each is a colour, the x and y of its centre, and perhaps its strength."""
    picture = np.full((*shape, 3), 0.4, np.float32) + 0.05 * np.random.default_rng(0).random((*shape, 1), np.float32)
    for colour, x, y, *strength in placed:
        part = picture[y - SIZE // 2 : y + SIZE // 2, x - SIZE // 2 : x + SIZE // 2]
        part += np.prod(strength) * (COLOURS[colour] - part)
    return picture


def box(x, y):
    return (np.array([x, y, x, y]) + np.array([-1, -1, 1, 1]) * SIZE / 2) / SIDE


THREE = (("red", 16, 20), ("red", 46, 22, 0.85), ("green", 30, 48, 0.75))


def _colours():
    layer = nn.Conv2d(3, 4, 1, bias=False)
    layer.weight.data[:, :, 0, 0] = torch.tensor([[1, -1, 0], [-1, 1, 0], [0, 0, 1], [0.3, 0.3, 0.3]])
    return nn.Sequential(layer, nn.ReLU())


class Detector(nn.Module):
    def __init__(self, layout):
        super().__init__()
        self.layout, self.features = layout, _colours()
        self.register_buffer("places", torch.stack(torch.meshgrid(*[torch.arange(SIDE) + 0.5] * 2, indexing="xy")))
        of_unit_pixels(self)

    def forward(self, pictures):
        def pooled(planes, side=14):
            return avg_pool2d(planes, side, 2, side // 2 - 1).flatten(2).transpose(1, 2)

        colours = self.features(pictures)[:, :2]
        mass = colours[:, :1] + colours[:, 1:] + 1e-3
        logits, centres = 16 * pooled(colours) - 7, pooled(mass * self.places, 22) / pooled(mass, 22)
        sized, corners = (torch.cat(two, 2) for two in ((centres, 0 * centres + SIZE), (centres - 6, centres + 6)))
        nothing, chances = 0 * logits[..., :1], logits.sigmoid()
        match self.layout:
            case "ssd":
                return {"scores": torch.cat([nothing, logits], 2).softmax(2), "boxes": corners / SIDE}
            case "ssd_logits":
                return {"conf": torch.cat([nothing + 7, logits + 7], 2), "loc": corners}
            case "detr":
                return {"logits": torch.cat([logits, nothing], 2), "pred_boxes": sized / SIDE}
            case "yolov5":
                return torch.cat([sized, nothing + 0.999, chances], 2)
            case "yolov8":
                return torch.cat([sized, chances], 2).transpose(1, 2)
        return self._suppressed(corners[0], *chances[0].max(1))

    def _suppressed(self, corners, scores, kinds):
        from torchvision.ops import nms

        (sure,) = torch.where(scores > 0.5)
        kept = sure[nms(corners[sure], scores[sure], 0.45)]
        if self.layout == "suppressed":
            return {"boxes": corners[kept], "scores": scores[kept], "labels": kinds[kept]}
        return torch.cat([corners[kept], scores[kept, None], kinds[kept, None].float()], 1)


class Segmenter(nn.Module):
    """Its classes are the background, red and green. With one channel, it finds red."""

    def __init__(self, ending="logits", stride=1):
        super().__init__()
        self.ending, self.features, self.head = ending, _colours(), nn.Conv2d(4, 3, stride, stride)
        weights = torch.tensor([[0.0, 0, 0, 0], [8, 0, 0, 0], [0, 8, 0, 0]])[..., None, None]
        self.head.weight.data[:], self.head.bias.data[:] = weights / stride**2, torch.tensor([0, -4.0, -4])
        of_unit_pixels(self)

    def forward(self, pictures):
        logits = self.head(self.features(pictures))
        match self.ending:
            case "softmax":
                return logits.softmax(1)
            case "channels_last":
                return logits.permute(0, 2, 3, 1)
            case "named":
                return {"aux": -logits, "out": logits}
            case "one_sigmoid":
                return logits[:, 1:2].sigmoid()
            case "one_bare":
                return logits[:, 1]
        return logits


def encoder(width=16):
    torch.manual_seed(0)
    return of_unit_pixels(nn.Sequential(_colours(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(4, width, False)))
