// The peer: CUB selects the positions at which the pattern matches.
#include <thrust/iterator/counting_iterator.h>

#include <climits>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>

#include "job.hpp"

namespace string_match {
namespace {

struct Matches {
  Job job;

  __device__ bool operator()(Position position) const { return job.matches_at(position); }
};

}  // namespace

warpsweep::Launch prepare_cub(const warpsweep::Gpu& at, const Job& job) {
#if CUB_VERSION < 200700
  if (job.starts() > INT_MAX) warpsweep::skip("CUB before 2.7 selects from fewer than 2^31 positions");
#endif
  const auto select = [=](void* scratch, std::size_t bytes) {
    warpsweep::check(cub::DeviceSelect::If(scratch, bytes, thrust::counting_iterator<Position>(0),
                                           job.positions.data(), job.count,
                                           static_cast<std::int64_t>(job.starts()), Matches{job}, at.stream));
    return bytes;
  };
  return [=, scratch = at.scratch<std::byte>(select(nullptr, 0))] { select(scratch.data(), scratch.size()); };
}

}  // namespace string_match
