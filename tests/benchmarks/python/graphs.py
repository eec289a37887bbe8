"""Functions of a matrix. As a program, it times each in hand-written graphs, for the numbers of rows that it is given.

It prints the function, the rows, the cache and the microseconds of a call.
"""

import itertools
import multiprocessing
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
    with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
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


def measure(name, rows, cache):
    torch.cuda.set_stream(torch.cuda.Stream())
    filler = torch.zeros(1 << 28, device="cuda", dtype=torch.uint8) if cache == "cold" else None
    short, long = (32, 160) if rows <= 4096 else (4, 16)
    x = torch.rand(rows, COLUMNS, device="cuda") * 2 - 1
    sets = [(x.clone(), torch.empty_like(x)) for _ in range(long)]
    globals()[name](*sets[0][: 1 if name.startswith("returns") else 2])
    graphs = [graph_of(name, sets, launches, cache == "cold") for launches in (short, long)]
    first, second = (microseconds(graph, filler) for graph, _ in graphs)
    print(name, rows, cache, (second - first) / (long - short), flush=True)


if __name__ == "__main__":
    # Kernels on further streams slow all later graphs of a process, so each case has its own, with one stream.
    for case in itertools.product(FUNCTIONS, map(int, sys.argv[1:]), ("cold", "warm")):
        process = multiprocessing.get_context("fork").Process(target=measure, args=case)
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(1)
