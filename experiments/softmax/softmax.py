"""A softmax over each row of a matrix, three times in Python."""

import torch
import triton
import triton.language as tl


def eager(x: torch.Tensor) -> torch.Tensor:
    return torch.softmax(x, dim=-1)


compiled = torch.compile(eager)


@triton.jit
def softmax_of_rows(
    x: tl.tensor, y: tl.tensor, rows: int, columns: int, height: tl.constexpr, width: tl.constexpr
) -> None:
    row = tl.program_id(0).to(tl.int64) * height + tl.arange(0, height)[:, None]
    column = tl.arange(0, width)[None, :]
    is_inside = (row < rows) & (column < columns)
    values = tl.load(x + row * columns + column, is_inside, other=-float("inf")).to(tl.float32)
    weights = tl.exp(values - tl.max(values, 1, keep_dims=True))
    tl.store(y + row * columns + column, weights * (1 / tl.sum(weights, 1, keep_dims=True)), is_inside)


def fused(x: torch.Tensor, y: torch.Tensor, per_thread: int) -> None:
    rows, columns = x.shape
    width = triton.next_power_of_2(columns)
    height = max(128 * per_thread // width, 1)
    warps = min(height * width // (32 * per_thread), 32)
    softmax_of_rows[(triton.cdiv(rows, height),)](x, y, rows, columns, height, width, num_warps=warps)
