#include "support/kernels.hpp"

#include <zip.h>

namespace warpsweep::test {

const char* const scale_source = R"(#include <stdint.h>
template <class T, int FACTOR>
__global__ void scale(const T* __restrict__ x, T* y, int32_t n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = T(FACTOR * float(x[i]));
}
extern "C" __global__ void twice(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] + x[i];
}
)";

const char* const first_product_source = R"(#define SIDE 16
__global__ void tiled(float* a, float* b, float* c, int m, int n, int k) {
  __shared__ float left[SIDE][SIDE], right[SIDE][SIDE];
  int x = threadIdx.x, y = threadIdx.y;
  int i = blockIdx.y * SIDE + threadIdx.y, j = blockIdx.x * SIDE + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < k; start += SIDE) {
    left[y][x] = i < m && start + x < k ? a[i * k + start + x] : 0;
    right[y][x] = start + y < k && j < n ? b[(start + y) * n + j] : 0;
    __syncthreads();
    for (int step = 0; step < SIDE; step++) sum += left[y][step] * right[step][x];
    __syncthreads();
  }
  if (i < m && j < n) c[i * n + j] = sum;
}
__global__ void simple(float* a, float* b, float* c, int m, int n, int k) {
  int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= m || j >= n) return;
  float sum = 0;
  for (int step = 0; step < k; step++) sum += a[i * k + step] * b[step * n + j];
  c[i * n + j] = sum;
}
)";

std::string scale_sweep(const Cells& changes) {
  std::string text = R"(plugin:
  source: scale.cu
  parameters: {size: 1000, T: float}
  buffers:
    x: {type: T, length: size}
    y: {type: T, length: size, role: output}
  variants:
    plain:
      kernel: scale<T, 2>
      arguments: [x, y, size]
      items: size
  reference: plain
axes: {}
measure: {samples: 3}
)";
  for (const auto& [from, to] : changes) text.replace(text.find(from), from.size(), to);
  return text;
}

fs::path example(const std::string& name, const char* ending) {
  return installation() / "share/warpsweep/experiments" / name / (name + ending);
}

void check_no_doubt_of_outputs(const Rows& rows) {
  for (const Row& row : rows) {
    for (const Caveat caveat : {Caveat::weak_check, Caveat::fragile, Caveat::doubtful_reference})
      CHECK_MESSAGE(!row.has(caveat), row.point().label(), ": ", row["message"]);
  }
}

void check_causes_of_shipped_pairs(const Sandbox& box) {
  const std::string stored = box.read("out.csv");
  const Result result = box.run({"explain", example("causes"), "-o", "out.csv"});
  REQUIRE_STATUS(result, 0);
  const auto part_on = [&](const std::string& plugin) {
    const std::size_t start = result.out.find(plugin + " size=");
    REQUIRE(start != std::string::npos);
    return result.out.substr(start,
                             result.out.find("  A is", result.out.find("  B is limited", start)) - start);
  };
  for (const auto& [plugin, cause, advice] :
       std::vector<std::array<std::string, 3>>{{"coalescing", "uncoalesced access", "wasted sectors"},
                                               {"banks", "bank conflicts", "bank conflicts"},
                                               {"registers", "spills", "spills"},
                                               {"grid", "too few blocks", "too few blocks"},
                                               {"branches", "divergence", "divergence"},
                                               {"powers", "arithmetic", "many instructions"},
                                               {"atomics", "contended atomics", "contended atomics"},
                                               {"literals", "accidental FP64", "accidental FP64"},
                                               {"waves", "partial last wave", "partial last wave"},
                                               {"widths", "narrow loads", "narrow loads"}}) {
    const std::string part = part_on(plugin);
    CHECK_CONTAINS(part, "Cause: " + cause + ".");
    CHECK_MESSAGE(part.find("Cause:") == part.rfind("Cause:"), part);
    const std::size_t first = part.find("Advice: ", part.find("  B is limited"));
    CHECK_MESSAGE((first != std::string::npos && first == part.find("Advice: " + advice, first)), part);
  }
  CHECK_CONTAINS(part_on("twins"), "the counters show no difference");
  CHECK(box.read("out.csv") == stored);
}

void write_npz(const fs::path& path, const Cells& arrays) {
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const auto& [name, bytes] : arrays) {
    const zip_int64_t index = zip_file_add(archive, (name + ".npy").c_str(),
                                           zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
    REQUIRE(index >= 0);
    zip_file_set_mtime(archive, static_cast<zip_uint64_t>(index), 1'000'000'000,
                       0);  // Equal arrays make equal files.
  }
  REQUIRE(zip_close(archive) == 0);
}

}  // namespace warpsweep::test
