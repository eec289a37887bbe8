#include "support/kernels.hpp"

#include <minizip/zip.h>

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

void write_npz(const fs::path& path, const Cells& arrays) {
  zipFile archive = zipOpen64(path.c_str(), APPEND_STATUS_CREATE);
  constexpr int deflated = 8, level = 6;
  for (const auto& [name, bytes] : arrays) {
    REQUIRE(zipOpenNewFileInZip(archive, (name + ".npy").c_str(), nullptr, nullptr, 0, nullptr, 0, nullptr,
                                deflated, level) == ZIP_OK);
    zipWriteInFileInZip(archive, bytes.data(), static_cast<unsigned>(bytes.size()));
    zipCloseFileInZip(archive);
  }
  REQUIRE(zipClose(archive, nullptr) == ZIP_OK);
}

}  // namespace warpsweep::test
