#include "model/digest.hpp"
#include "support/references.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

// A kernel that is its own reference, and adds each `stride`th term into one of its bins with atomics.
void write_binning(const Sandbox& box, int stride, const std::string& axes) {
  box.write("bins.cu", fmt::format(R"(__global__ void add(const float* x, float* y, int n, int bins) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && i / bins % {} == 0) atomicAdd(&y[i % bins], x[i]);
}})",
                                   stride));
  box.write("s.yaml", R"(plugin:
  source: bins.cu
  parameters: {size: 2^18, bins: 1024}
  buffers: {x: {type: float, length: size}, y: {type: float, length: bins, role: in-out, fill: 0}}
  variants: {baseline: {kernel: add, arguments: [x, y, size, bins], items: size}}
  reference: baseline
measure: {samples: 3, transfers: false}
axes: )" + axes);
}

}  // namespace

TEST_CASE("expected: a kernel that drops half its terms is `changed`, although it is its own reference") {
  const Sandbox box;
  for (const auto& [stride, output] : {std::pair(1, "old.csv"), {2, "new.csv"}}) {
    write_binning(box, stride, "{block: [64, 128]}");
    REQUIRE_STATUS(box.run({"run", "s.yaml", "-o", output}), 0);
  }
  const Result compared = box.run(split("compare old.csv new.csv --csv"));
  REQUIRE_STATUS(compared, 1);
  CHECK(column(parse_csv(compared.out), "verdict") == split("changed changed"));
}

TEST_CASE("expected: a reference that adds with atomics has not changed from run to run") {
  const Sandbox box;
  write_binning(box, 1, "{bins: [1, 7, 1024], block: 128}");
  const Rows first = box.measure(box.read("s.yaml"));
  for (int run = 0; run < 4; ++run) {
    const Rows rows = box.measure(box.read("s.yaml"));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      CHECK_FALSE(rows[i]["expected"].empty());
      CHECK(changed_outputs(first.at(i)["expected"], rows[i]["expected"]).empty());
    }
  }
}

TEST_CASE("reference: the default build's kernel computes it, in any order of the points") {
  check_default_build_is_the_reference(true);
}

}  // namespace warpsweep::test
