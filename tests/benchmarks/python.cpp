// Python functions beside triton.autotune and hand-written graphs. The peers are the scripts in python/.
#include "support/python.hpp"

#include "benchmarks/scoreboard.hpp"
#include "support/kernels.hpp"

namespace warpsweep::test {
namespace {

// It has the scripts and the experiment in its folder, and empty caches.
struct TritonBox : PythonBox {
  explicit TritonBox(const std::string& experiment) : PythonBox("torch triton") {
    for (const fs::path& folder : {installation() / "tests/python", example(experiment).parent_path()})
      fs::copy(folder / "", path());
    environment["TRITON_CACHE_DIR"] = path("triton");
    environment["TORCHINDUCTOR_CACHE_DIR"] = path("inductor");
  }
};

}  // namespace

TEST_CASE("python: 64 configurations of a Triton matmul beside triton.autotune") {
  const TritonBox box("triton_matmul"), peers("triton_matmul");
  if (lacks_gpu() || box.lacks_python()) return;
  box.execute(
      {box.python(), "-c", "import torch, triton"});  // Neither side pays for reading them from the disk.
  const Result ours = box.run(split("run triton_matmul.yaml -o out.csv"));
  REQUIRE_STATUS(ours, 0);
  const Result theirs = peers.execute({peers.python(), "autotune.py"});
  REQUIRE_STATUS(theirs, 0);

  const Strings words = split(trim(theirs.out));
  Cells winner;
  for (const std::string& word : words | std::views::drop(1))
    winner["param." + split(word, '=')[0]] = split(word, '=')[1];
  const Rows rows = where(box.rows(), {{"variant", "triton"}, {"status", "ok"}});
  report("whole processes",
         fmt::format(
             "{:.1f} s for {} ok rows, and {:.1f} s for autotune, of which it tunes for {:.1f} s: {:.3f}",
             ours.seconds, rows.size(), theirs.seconds, std::stod(words[0]), ours.seconds / theirs.seconds),
         "at most 0.25", ours.seconds <= theirs.seconds / 4);

  // A search times its losers only roughly, so the two winners are compared in a plain sweep.
  std::string sweep = box.read("triton_matmul.yaml");
  box.write("plain.yaml", sweep.erase(sweep.find("search:"), sweep.find("measure:") - sweep.find("search:")));
  fs::remove_all(box.path("triton"));
  const Result plain = box.run(split("run plain.yaml -o plain.csv"));
  REQUIRE_STATUS(plain, 0);
  report("without `search`", fmt::format("{:.1f} s: {:.3f}", plain.seconds, plain.seconds / theirs.seconds));
  const Rows all = where(box.rows("plain.csv"), {{"variant", "triton"}});
  report_tie("the winners", only(all, {{"point", std::string(fastest(rows, {})["point"])}}),
             only(all, winner));
}

TEST_CASE("python: steady times beside hand-written graphs") {
  const TritonBox box("softmax");
  if (lacks_gpu() || box.lacks_python()) return;
  Strings variants;
  for (const std::string& name :
       split("returns_softmax writes_softmax returns_chain writes_triton returns_triton returns_compiled"))
    variants.push_back(fmt::format("{0}: {{function: {0}, arguments: {1}}}", name,
                                   name.starts_with("returns") ? "[x], returns: y" : "[x, y]"));
  const auto sweep = [&](const char* reference, const char* names) {
    return fmt::format(R"(
  - plugin:
      name: {0}
      python: graphs.py
      parameters: {{rows: 1}}
      buffers: {{x: {{type: float, shape: [rows, 1024]}}, y: {{type: float, shape: [rows, 1024], role: output}}}}
      variants: {{{1}}}
      reference: {0}
    axes: {{variant: [{2}], rows: [8, 512, 4096, 32768], cache: [cold, warm]}})",
                       reference, join(variants), names);
  };
  const Rows rows =
      box.measure("measure: {transfers: false}\nsweeps:" +
                  sweep("returns_softmax", "returns_softmax, writes_softmax, writes_triton, returns_triton") +
                  sweep("returns_chain", "returns_chain, returns_compiled"));
  const Result peer = box.execute(
      {"env", "PYTORCH_NVML_BASED_CUDA_CHECK=1", box.python(), "graphs.py", "8", "512", "4096", "32768"});
  REQUIRE_STATUS(peer, 0);
  for (const std::string& line : split(peer.out, '\n')) {
    const Strings words = split(line);
    const Row row = only(rows, {{"variant", words[0]}, {"param.rows", words[1]}, {"cache", words[2]}});
    const double ours = number(row, "kernel_us"), theirs = std::stod(words[3]);
    report(fmt::format("{}, {} rows, {}", words[0], words[1], words[2]),
           fmt::format("{:.2f} us ({}) beside {:.2f} us", ours, row["timing"], theirs), "within 5% or 0.2 us",
           std::abs(ours - theirs) <= std::max(0.05 * theirs, 0.2));
  }
}

TEST_CASE("python: the next row after a fault of the GPU") {
  const PythonBox box("torch triton");
  if (lacks_gpu() || box.lacks_python()) return;
  box.write("k.py", R"(import torch, triton, triton.language as tl
@triton.jit
def double(x, y, offset):
    places = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(y + places + offset, 2 * tl.load(x + places))
def twice(x): return 2 * x
def kernel(x, y, turn): double[(len(x) // 1024,)](x, y, turn % 2 << 40)
)");
  box.write("sweep.yaml",
            functions_of_floats("baseline: {function: twice, arguments: x, returns: y}, "
                                "kernel: {function: kernel, arguments: [x, y], tuning: {turn: 0}}") +
                "axes: {variant: kernel, n: 2^20, turn: {from: 0, to: 12}}");
  const auto process = box.start(split("run sweep.yaml -o out.csv"));
  std::vector<double> times;
  while (!process->wait_for(Seconds(0.005))) {
    const auto lines = box.has("out.csv") ? std::ranges::count(box.read("out.csv"), '\n') : 0;
    if (lines > std::ssize(times) + 1) times.resize(static_cast<std::size_t>(lines - 1), steady_seconds());
  }
  const Rows rows = box.rows();
  std::vector<double> waits;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (rows[i - 1]["status"] == "failed" && rows[i]["status"] == "ok")
      waits.push_back(times[i] - times[i - 1]);
  }
  REQUIRE(waits.size() == 6);
  report("from a failed row to the next",
         fmt::format("{:.2f} s, and at most {:.2f} s", median(waits), std::ranges::max(waits)), "1 s",
         std::ranges::max(waits) <= 1);
}

}  // namespace warpsweep::test
