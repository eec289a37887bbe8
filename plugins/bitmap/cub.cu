// The peer: the same steps by CUB.
#include <cub/version.cuh>

#include "job.hpp"

#if CUB_VERSION >= 200800
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>

namespace bitmap {
namespace {

using warpsweep::check;

template <Op op>
struct Step {
  __device__ Word operator()(Word a, Word b) const { return combine<op>(a, b); }
  __device__ Word operator()(Word b) const { return combine<op>(0, b); }
};

// Storing the word while the reduction reads it keeps a scan to one pass.
struct ScanWord {
  Job job;

  __device__ std::uint64_t operator()(std::size_t i) const {
    const Word bits = job.scanned(i);
    job.result[i] = bits;
    return __popc(bits);
  }
};

__global__ void mask_last_word(Job job) { job.result[job.words - 1] &= job.last_mask; }

template <Op op>
void transform(const Job& job, cudaStream_t stream) {
  const auto words = static_cast<std::int64_t>(job.words);
  if constexpr (reads_a(op)) {
    check(cub::DeviceTransform::Transform(cuda::std::make_tuple(job.a, job.b), job.result, words, Step<op>{},
                                          stream));
  } else {
    check(cub::DeviceTransform::Transform(job.b, job.result, words, Step<op>{}, stream));
  }
  // The inputs' unused bits are zero, so only a negation sets any.
  if (op == Op::not_ && job.last_mask != ~Word{0}) mask_last_word<<<1, 1, 0, stream>>>(job);
}

}  // namespace

warpsweep::Launch prepare_cub(const warpsweep::Gpu& at, const Job& job) {
  if (job.op != Op::scan) return [=] { with_op(job.op, [&](auto op) { transform<op>(job, at.stream); }); };

  const auto reduce = [=](void* scratch, std::size_t bytes) {
    check(cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<std::size_t>(0),
                                             job.count, job.words, cuda::std::plus<>{}, ScanWord{job},
                                             std::uint64_t{0}, at.stream));
    return bytes;
  };
  return [=, scratch = at.scratch<std::byte>(reduce(nullptr, 0))] { reduce(scratch.data(), scratch.size()); };
}

}  // namespace bitmap
#else
warpsweep::Launch bitmap::prepare_cub(const warpsweep::Gpu&, const Job&) {
  warpsweep::skip("cub::DeviceTransform needs CUDA 12.9 or later");
}
#endif
