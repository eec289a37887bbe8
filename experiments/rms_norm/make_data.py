"""Writes rms_norm.npz with PyTorch. usage: python make_data.py [ROWS COLUMNS]"""

import sys

import numpy as np
import torch  # type: ignore[import-not-found]

rows, columns = map(int, sys.argv[1:] or (32, 256))
torch.manual_seed(1)
x = torch.randn(rows, columns).bfloat16()
weight = torch.randn(columns).bfloat16()
y = torch.nn.functional.rms_norm(x.float(), (columns,), weight.float(), eps=1e-6).bfloat16()

# NumPy has no bfloat16, so each tensor is saved as its bits.
tensors = {"x": x, "weight": weight, "y": y}
np.savez_compressed("rms_norm.npz", **{name: each.view(torch.int16).numpy() for name, each in tensors.items()})
