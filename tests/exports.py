"""One small network, in each of the ways that exporters write it."""

import torch

from helpers import Wrapped, small_cnn

NET = small_cnn().requires_grad_(False)
BYTES = torch.zeros((1, 32, 32, 3), dtype=torch.uint8)
EXPORTS = {
    "channels last": (Wrapped(NET, lambda x: x.permute(0, 3, 1, 2)), (1, 32, 32, 3), (0,)),
    "any size": (NET, (1, 3, 20, 20), (0, 2, 3)),
    "any size and channels, last": (Wrapped(NET, lambda x: x.permute(0, 3, 1, 2)), (1, 20, 20, 3), (0, 1, 2, 3)),
    "batch of one": (Wrapped(NET, after=lambda y: y.view(1, -1)), (1, 3, 32, 32), ()),
    "batch of one, called dynamic": (Wrapped(NET, after=lambda y: y.view(1, -1)), (1, 3, 32, 32), (0,)),
    "batch of eight": (NET, (8, 3, 32, 32), ()),
    "batch dropped from the output": (Wrapped(NET, after=lambda y: y[0]), (1, 3, 32, 32), (0,)),
    "batch averaged": (Wrapped(NET, after=lambda y: (y + y.mean(dim=0)) / 2), (1, 3, 32, 32), (0,)),
    "no batch axis": (Wrapped(NET, lambda x: x[None]), (3, 32, 32), ()),
    "uint8": (Wrapped(NET, lambda x: x.permute(0, 3, 1, 2).float() / 255), BYTES, (0,)),
    "fp16": (small_cnn().half(), torch.rand(1, 3, 32, 32).half(), (0,)),
    "float64": (Wrapped(NET, lambda x: x.float()), torch.rand(1, 3, 32, 32).double(), (0,)),
}
