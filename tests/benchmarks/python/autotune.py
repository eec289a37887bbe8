"""Tunes experiments/triton_matmul with triton.autotune, and prints the seconds that this takes and the winner."""

import itertools
import time

import torch
import triton
from triton_matmul import tile_of_product

configurations = [
    triton.Config({"height": height, "width": width, "depth": depth}, num_warps=warps, num_stages=stages)
    for height, width, depth, warps, stages in itertools.product((64, 128), (128, 256), (32, 64), (4, 8), (2, 3, 4, 5))
]
tuned = triton.autotune(configurations, key=["m", "n", "k"])(tile_of_product)
n = 4096
a, b, c = (torch.rand(n, n, device="cuda", dtype=torch.half) * 2 - 1 for _ in range(3))
start = time.perf_counter()
tuned[lambda tile: (n // tile["height"] * (n // tile["width"]),)](a, b, c, n, n, n)
torch.cuda.synchronize()
best = tuned.best_config
winner = {**best.kwargs, "num_warps": best.num_warps, "num_stages": best.num_stages}
print(time.perf_counter() - start, *(f"{name}={value}" for name, value in winner.items()))
