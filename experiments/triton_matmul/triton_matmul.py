"""A product of row-major matrices in Triton, and cuBLAS through PyTorch."""

import torch
import triton
import triton.language as tl


def library(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return a @ b


@triton.jit
def tile_of_product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: int,
    n: int,
    k: int,
    height: tl.constexpr,
    width: tl.constexpr,
    depth: tl.constexpr,
) -> None:
    # Neighbouring programs go down a band of eight tiles before they go across, so they share what L2 holds.
    down, across = tl.cdiv(m, height), tl.cdiv(n, width)
    tile_row, tile_column = tl.swizzle2d(tl.program_id(0) // across, tl.program_id(0) % across, down, across, 8)
    rows = tile_row * height + tl.arange(0, height)[:, None]
    columns = tile_column * width + tl.arange(0, width)[None, :]
    inner = tl.arange(0, depth)

    sums = tl.zeros((height, width), tl.float32)
    for start in range(0, k, depth):
        left = tl.load(a + rows * k + (start + inner[None, :]), (rows < m) & (inner[None, :] < k - start), other=0)
        right = tl.load(
            b + (start + inner[:, None]) * n + columns, (columns < n) & (inner[:, None] < k - start), other=0
        )
        sums = tl.dot(left, right, sums)
    tl.store(c + rows * n + columns, sums, (rows < m) & (columns < n))


def tiled(a: torch.Tensor, b: torch.Tensor, c: torch.Tensor, height: int, width: int, **tuning: int) -> None:
    (m, k), n = a.shape, b.shape[1]
    tiles = triton.cdiv(m, height) * triton.cdiv(n, width)
    tile_of_product[(tiles,)](a, b, c, m, n, k, height, width, **tuning)
