// The yardstick for steady times: a long graph between two events, as one would write it by hand. Its
// arguments are triples of a kernel, a length and a cache state, and it prints the microseconds of a launch
// for each.
#include <algorithm>
#include <array>
#include <cstdio>
#include <string>

#include "kernels.cu"  // NOLINT(bugprone-suspicious-include)

namespace {

__global__ void fill(float* values, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) values[i] = static_cast<float>(static_cast<unsigned>(i) * 0x9E3779B1U >> 8) * 0x1p-24F;
}

double microseconds_of(const std::string& kernel, std::size_t n, bool is_warm, cudaStream_t stream) {
  const std::size_t length = (kernel == "chain" ? 128 * 132 : n) + 1024;
  const std::size_t bytes = (kernel == "peak" ? 1 : 3) * length * sizeof(float);
  const double rough_us =
      kernel == "chain" ? 2e-3 * static_cast<double>(n) : static_cast<double>(bytes) / 3e6;
  const auto launches =
      static_cast<std::size_t>(std::clamp(20'000 / (rough_us + 1), 4.0, is_warm ? 1000.0 : 4000.0));
  const std::size_t copies = is_warm ? 1 : std::clamp<std::size_t>((512 << 20) / bytes, 3, launches);
  float* all = nullptr;
  cudaMalloc(&all, 3 * copies * length * sizeof(float));
  const auto blocks_for = [](std::size_t items) { return static_cast<unsigned>((items + 255) / 256); };
  fill<<<blocks_for(3 * copies * length), 256, 0, stream>>>(all, 3 * copies * length);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (std::size_t launch = 0; launch < launches; ++launch) {
    float *x = all + launch % copies * length, *y = x + copies * length, *z = y + copies * length;
    if (kernel == "add") add<<<blocks_for(n), 256, 0, stream>>>(x, y, z, n);
    if (kernel == "in_place") add<<<blocks_for(n), 256, 0, stream>>>(x, z, z, n);
    if (kernel == "peak") peak<<<blocks_for(n / 8), 256, 0, stream>>>(x, z, n);
    if (kernel == "chain") chain<<<132, 128, 0, stream>>>(x, z, static_cast<int>(n));
  }
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&ready, graph, 0);
  cudaEvent_t start = nullptr, stop = nullptr;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  std::array<float, 5> milliseconds{};
  for (float& each : milliseconds) {
    cudaEventRecord(start, stream);
    cudaGraphLaunch(ready, stream);
    cudaEventRecord(stop, stream);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&each, start, stop);
  }
  cudaGraphExecDestroy(ready), cudaGraphDestroy(graph), cudaFree(all);
  std::ranges::sort(milliseconds);
  return 1e3 * milliseconds[2] / static_cast<double>(launches);
}

}  // namespace

int main(int count, char** words) {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  for (int i = 1; i + 2 < count; i += 3)
    std::printf("%.4f\n", microseconds_of(words[i], std::stoull(words[i + 1]),
                                          std::string(words[i + 2]) == "warm", stream));
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
