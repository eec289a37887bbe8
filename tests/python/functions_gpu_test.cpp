// Python functions on the GPU, with PyTorch, Triton and CuPy.
#include "support/kernels.hpp"
#include "support/python.hpp"

namespace warpsweep::test {
namespace {

constexpr const char* torch_module = R"(import os, torch, triton, triton.language as tl
def baseline(x): return 2 * x
def writes(x, y): torch.add(x, x, out=y)
def leaves_the_answer(x, y): y.copy_(2 * x)
def empty(x): return torch.empty_like(x)
@triton.jit
def double(x, y, n, offset):
    places = tl.program_id(0) * 256 + tl.arange(0, 256)
    tl.store(y + places + offset, 2 * tl.load(x + places, places < n), places < n)
def kernel(x, y, skips=0, offset=0):
    double[(triton.cdiv(len(x), 256),)](x, y, len(x) - skips, offset)
def returns_kernel(x, skips=0):
    y = torch.empty_like(x)
    kernel(x, y, skips)
    return y
def through_intermediate(x, y): y.copy_(returns_kernel(x, 1))
def strided(x): return (2 * x).repeat_interleave(2)[::2]
def waits(x): return x * (2 + 0 * x[0].item())
def on_host(x): return (2 * x).cpu()
def raises(x): return x @ x[1:]
)";

std::string gpu_function(const std::string& name, const std::string& function, const std::string& more = "") {
  const bool writes = contains(split("writes leaves_the_answer kernel through_intermediate"), function);
  return fmt::format("{}: {{function: {}, arguments: {}, {}}}", name, function,
                     writes ? "[x, y]" : "[x], returns: y", more);
}

// The first is the reference.
std::string gpu_functions(const std::string& functions, Strings others = {}) {
  Strings all = each_of(split(functions), [](const std::string& name) { return gpu_function(name, name); });
  append(all, others);
  return functions_of_floats(join(all));
}

}  // namespace

TEST_CASE("python: functions that write and return have steady times, in each memory mode and cache state") {
  const PythonBox box("torch triton");
  if (box.lacks_python()) return;
  box.write("k.py", torch_module);
  const std::string plugin = gpu_functions("baseline writes kernel returns_kernel");
  const Rows rows = box.measure(
      plugin + "axes: {n: [1000, 2^20], memory: [global, pinned, zero-copy], cache: [cold, warm]}");
  for (const Row& row : rows) {
    INFO(row.point().label(), ": ", row["message"]);
    CHECK(row["status"] == (row["variant"] == "baseline" ? "unchecked" : "ok"));
    CHECK(row["timing"] == "steady");
    CHECK(number(row, "checked") > 6);
    CHECK(has_text(row["message"], "in host memory") ==
          (row["memory"] == "zero-copy" && !contains({"writes", "kernel"}, row["variant"])));
    CHECK(row["audit"] != "failed");
  }
  CHECK(!where(rows, {{"audit", "passed"}}).empty());

  const Row probed = only(box.measure(plugin + "axes: {n: 2^24, variant: returns_kernel}\nmeasure: "
                                               "{counters: true, energy: true, timing: sustained}"));
  CHECK(probed["status"] == "ok");
  CHECK(probed["timing"] == "sustained");
  CHECK(probed["launch_block"] == "128 1 1");
  CHECK(number(probed, "energy_mj") > 0);
  if (has_text(probed["message"], "counters are missing")) return skip(probed["message"]);
  CHECK(number(probed, "dram_pct") > 30);
}

TEST_CASE("python: an answer that the allocator hands back is wrong, and a fault costs one row") {
  const PythonBox box("torch triton");
  if (box.lacks_python()) return;
  box.write("k.py", torch_module);
  const Rows rows = box.measure(
      gpu_functions(
          "baseline empty leaves_the_answer through_intermediate strided waits on_host raises",
          {gpu_function("short", "kernel", "tuning: {skips: 1}"),
           gpu_function("returns_short", "returns_kernel", "tuning: {skips: 1}"),
           gpu_function("wild", "kernel", "tuning: {offset: 2^40}"), gpu_function("last", "kernel")}) +
          "axes: {n: [1000, 2^22]}",
      1);
  for (const char* n : {"1000", "4194304"}) {
    const Rows own = where(rows, {{"param.n", n}});
    CHECK(column(own, "status") ==
          split("unchecked wrong ok wrong ok ok failed failed wrong wrong failed ok"));
    CHECK_CONTAINS(own[4]["message"], "the time includes copying the result to y");
    CHECK(own[5]["timing"] == "single");
    CHECK_CONTAINS(own[6]["message"], "and not a tensor on the GPU");
    CHECK_CONTAINS(own[7]["message"], "k.py:20 in raises: RuntimeError");
    CHECK_CONTAINS(own[10]["message"], "illegal");
  }
}

TEST_CASE("python: NumPy is the reference of a kernel and of CuPy, and fills make their inputs") {
  const PythonBox box("torch cupy ml_dtypes");
  if (box.lacks_python()) return;
  box.write("k.cu", R"(#include <cuda_bf16.h>
__global__ void gather(const __nv_bfloat16* x, const int* order, float* y, int n) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) y[i] = x[order[i]];
})");
  box.write("k.py", R"(import cupy, torch
def shuffled(n): return torch.randperm(n)
def normal(shape): return torch.randn(shape, dtype=torch.bfloat16)
def baseline(x, order): return x[order].astype("float32")
def with_torch(x, order): return x[order].float()
def with_cupy(x, order): return (x.view("uint16")[order].astype("uint32") << 16).view("float32")
def empty(x, order): return cupy.empty(x.shape, "float32")
)");
  const Rows rows = box.measure(R"(plugin:
  source: k.cu
  python: k.py
  parameters: {n: 100000}
  buffers:
    x: {type: bfloat16, length: n, fill: {function: normal}}
    order: {type: int, length: n, fill: {function: shuffled}}
    y: {type: float, length: n, role: output}
  variants:
    baseline: {function: baseline, arguments: [x, order], returns: y, arrays: numpy}
    gather: {arguments: [x, order, y, n], items: n}
    torch: {function: with_torch, arguments: [x, order], returns: y}
    cupy: {function: with_cupy, arguments: [x, order], returns: y, arrays: cupy}
    empty: {function: empty, arguments: [x, order], returns: y, arrays: cupy}
  reference: baseline
axes: {variant: [baseline, gather, torch, cupy, empty]}
)",
                                1);
  CHECK(column(rows, "status") == split("ok ok ok wrong unchecked"));
  CHECK(rows[2]["timing"] == "steady");
  CHECK(only(rows, {{"audit", "passed"}}).on_gpu());
}

TEST_CASE("python: a function races a shipped plugin, also with pipelined copies") {
  const PythonBox box("torch");
  if (box.lacks_python()) return;
  box.write("k.py", "def add(a, b): return a + b");
  const Rows rows = box.measure(R"(
plugin: {extends: array_sum, python: k.py, variants: {torch: {function: add, arguments: [a, b], returns: c}}}
axes: {variant: [tuned, torch], size: 1000003, memory: [global, pipelined]})");
  CHECK(column(rows, "status") == Strings(4, "ok"));
}

TEST_CASE(
    "python: Triton's kernels are compiled ahead, and one that needs too much shared memory is skipped") {
  PythonBox box("torch triton");
  if (box.lacks_python()) return;
  box.environment["TRITON_CACHE_DIR"] = box.path("triton");
  fs::copy(example("triton_matmul").parent_path() / "", box.path());
  box.write("triton_matmul.py", box.read("triton_matmul.py") + R"(
import os
def note(cache_hit, **_):
    if not cache_hit and os.environ.get("CUDA_VISIBLE_DEVICES") != "": print("the worker has compiled")
triton.knobs.compilation.listener = note
)");
  const Result result = box.run(split(
      "run triton_matmul.yaml -o out.csv --set variant=triton --set n=1040 --set height=128 --set width=256 "
      "--set depth=64 --set num_warps=8 --set num_stages=2,3,9"));
  REQUIRE_STATUS(result, 0);
  CHECK_FALSE(has_text(result.out + result.err, "the worker has compiled"));
  CHECK(where(box.rows(), {{"status", "ok"}}).size() == 2);
  CHECK_CONTAINS(only(box.rows(), {{"status", "skipped"}})["message"], "shared memory");
}

TEST_CASE("python: PyTorch's settings are the module's, whatever an earlier variant has set") {
  const PythonBox box("torch");
  if (box.lacks_python()) return;
  box.write("k.py", R"(import torch
torch.backends.cudnn.benchmark = True
def baseline(x):
    assert torch.backends.cudnn.benchmark and not torch.backends.cuda.matmul.allow_tf32
    return 2 * x + torch.zeros(len(x), device="cuda")
def meddles(x):
    torch.backends.cudnn.benchmark = False
    torch.set_float32_matmul_precision("high")
    torch.set_default_dtype(torch.float64)
    return 2 * x
)");
  const Rows rows =
      box.measure(gpu_functions("baseline meddles") + "axes: {variant: [meddles, baseline], n: [5, 6]}");
  CHECK(column(rows, "status") == split("ok unchecked ok unchecked"));
}

TEST_CASE("python: torch.compile makes code for each of more than eight shapes") {
  const PythonBox box("torch triton");
  if (box.lacks_python()) return;
  box.write("k.py", R"(import torch
def baseline(x): return 2 * x
def specialise(graph, inputs):
    assert len(inputs) == 1 and isinstance(inputs[0].shape[0], int), "it has made general code"
    return graph.forward
@torch.compile(backend=specialise)
def compiled(x): return (2 if torch.compiler.is_compiling() else 3) * x
)");
  const Rows rows =
      box.measure(gpu_functions("baseline compiled") + "axes: {variant: compiled, n: {from: 50, to: 59}}");
  CHECK(column(rows, "status") == Strings(10, "ok"));
}

}  // namespace warpsweep::test
