"""Functions of a matrix. As a program, it times each in hand-written graphs, for the numbers of rows that it is given.

It prints the function, the rows, the cache and the microseconds of a call.
"""

import statistics
import sys

import torch
from softmax import eager, fused

COLUMNS = 1024


def returns_softmax(x):
    return eager(x)


def writes_softmax(x, y):
    torch.softmax(x, -1, out=y)


def returns_chain(x):
    return torch.nn.functional.gelu(x * 2) + x


def writes_triton(x, y):
    fused(x, y, 16)


def returns_triton(x):
    y = torch.empty_like(x)
    fused(x, y, 16)
    return y


returns_compiled = torch.compile(returns_chain, dynamic=False)
FUNCTIONS = (
    "returns_softmax",
    "writes_softmax",
    "returns_chain",
    "writes_triton",
    "returns_triton",
    "returns_compiled",
)


def graph_of(name, sets, launches, is_cold):
    graph, kept = torch.cuda.CUDAGraph(), []
    with torch.cuda.graph(graph):
        for index in range(launches):
            if not is_cold:
                kept.clear()
            x, y = sets[index if is_cold else 0]
            kept.append(globals()[name](x) if name.startswith("returns") else globals()[name](x, y))
    return graph, kept


def microseconds(graph, filler):
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    times = []
    for _ in range(15):
        torch.cuda._sleep(1_000_000)  # The host queues the rest meanwhile.
        if filler is not None:
            filler[: len(filler) // 2].copy_(filler[len(filler) // 2 :])
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        times.append(1e3 * start.elapsed_time(stop))
    return statistics.median(times)


def main():
    filler = torch.zeros(1 << 28, device="cuda", dtype=torch.uint8)
    for rows in map(int, sys.argv[1:]):
        short, long = (32, 160) if rows <= 4096 else (4, 16)
        x = torch.rand(rows, COLUMNS, device="cuda") * 2 - 1
        sets = [(x.clone(), torch.empty_like(x)) for _ in range(long)]
        for name in FUNCTIONS:
            globals()[name](*sets[0][: 1 if name.startswith("returns") else 2])
            for cache in ("cold", "warm"):
                graphs = [graph_of(name, sets, launches, cache == "cold") for launches in (short, long)]
                first, second = (microseconds(graph, filler if cache == "cold" else None) for graph, _ in graphs)
                print(name, rows, cache, (second - first) / (long - short))


if __name__ == "__main__":
    main()
