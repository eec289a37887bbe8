#include <algorithm>
#include <array>
#include <chrono>
#include <vector>

#include "benchmarks/round_trip.hpp"
#include "worker/gpu/cuda.hpp"

namespace warpsweep::test {
namespace {

__global__ void add(const float* a, const float* b, float* c, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) c[i] = a[i] + b[i];
}

// The three arrays, on the host and on the device.
class Arrays {
 public:
  explicit Arrays(std::size_t elements) : elements_(elements) {
    CUDA_CHECK(cudaMallocHost(&host_, 3 * elements * sizeof(float)));
    CUDA_CHECK(cudaMalloc(&device_, 3 * elements * sizeof(float)));
    std::fill_n(host_, 3 * elements, 0.37F);
  }
  Arrays(const Arrays&) = delete;
  Arrays& operator=(const Arrays&) = delete;
  ~Arrays() { cudaDeviceReset(); }  // Frees both, and leaves the GPU to the runs that follow.

  void upload(std::size_t first, std::size_t count, cudaStream_t stream) const {
    for (const std::size_t at : {first, elements_ + first})
      CUDA_CHECK(
          cudaMemcpyAsync(device_ + at, host_ + at, count * sizeof(float), cudaMemcpyHostToDevice, stream));
  }
  void launch(std::size_t first, std::size_t count, cudaStream_t stream) const {
    float* a = device_ + first;
    add<<<static_cast<unsigned>((count + 127) / 128), 128, 0, stream>>>(a, a + elements_, a + 2 * elements_,
                                                                        count);
  }
  void download(std::size_t first, std::size_t count, cudaStream_t stream) const {
    const std::size_t at = 2 * elements_ + first;
    CUDA_CHECK(
        cudaMemcpyAsync(host_ + at, device_ + at, count * sizeof(float), cudaMemcpyDeviceToHost, stream));
  }

 private:
  std::size_t elements_;
  float *host_ = nullptr, *device_ = nullptr;
};

template <class Work>
double median_us(std::size_t repeats, const Work& work) {
  std::vector<double> times(repeats);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    CUDA_CHECK(cudaDeviceSynchronize());
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

double pinned_round_trip_us(std::size_t elements) {
  const Arrays arrays(elements);
  return median_us(std::max<std::size_t>(11, (std::size_t{1} << 29) / elements), [&] {  // About 150 ms.
    arrays.upload(0, elements, nullptr);
    arrays.launch(0, elements, nullptr);
    arrays.download(0, elements, nullptr);
  });
}

std::vector<double> overlapped_round_trips_us(std::size_t elements, const std::vector<Overlap>& ways) {
  const Arrays arrays(elements);
  const std::array streams{make_stream(cudaStreamNonBlocking), make_stream(cudaStreamNonBlocking),
                           make_stream(cudaStreamNonBlocking)};
  const Event event = make_event(cudaEventDisableTiming);
  const auto queue = [&](const Overlap& way) {
    const std::size_t count = elements / way.chunks;
    for (std::size_t chunk = 0; chunk < way.chunks; ++chunk) {
      const auto stream = [&](std::size_t stage) {
        return streams.at(way.stream_has_one_stage ? stage : chunk % 3).get();
      };
      arrays.upload(chunk * count, count, stream(0));
      if (way.stream_has_one_stage) follow(stream(0), stream(1), event);
      arrays.launch(chunk * count, count, stream(1));
      if (way.stream_has_one_stage) follow(stream(1), stream(2), event);
      arrays.download(chunk * count, count, stream(2));
    }
  };
  std::vector<double> medians;
  medians.reserve(ways.size());
  for (const Overlap& way : ways)
    medians.push_back(
        median_us(std::max<std::size_t>(3, (std::size_t{1} << 28) / elements), [&] { queue(way); }));
  return medians;
}

}  // namespace warpsweep::test
