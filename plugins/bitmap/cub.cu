// The peer: the same steps by CUB. Before CUDA 12.9, CUB has no transform, and Thrust's is the library call.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>
#if CUB_VERSION >= 200800
#include <cub/device/device_transform.cuh>
#else
#include <thrust/execution_policy.h>
#include <thrust/transform.h>
#endif

#include "job.hpp"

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
#if CUB_VERSION >= 200800
  if constexpr (reads_a(op)) {
    check(cub::DeviceTransform::Transform(cuda::std::make_tuple(job.a, job.b), job.result, words, Step<op>{},
                                          stream));
  } else {
    check(cub::DeviceTransform::Transform(job.b, job.result, words, Step<op>{}, stream));
  }
#else
  if constexpr (reads_a(op)) {
    thrust::transform(thrust::cuda::par_nosync.on(stream), job.a, job.a + words, job.b, job.result,
                      Step<op>{});
  } else {
    thrust::transform(thrust::cuda::par_nosync.on(stream), job.b, job.b + words, job.result, Step<op>{});
  }
#endif
  // The inputs' unused bits are zero, so only a negation sets any.
  if (op == Op::not_ && job.last_mask != ~Word{0}) mask_last_word<<<1, 1, 0, stream>>>(job);
}

}  // namespace

warpsweep::Launch prepare_cub(const warpsweep::Gpu& at, const Job& job) {
  if (job.op != Op::scan) return [=] { with_op(job.op, [&](auto op) { transform<op>(job, at.stream); }); };

  if (at.first_item() != 0)
    warpsweep::skip("no CUB call can add to the count of earlier chunks, so this scan cannot be pipelined");
  const auto reduce = [=](void* scratch, std::size_t bytes) {
    const auto set_bits =
        thrust::make_transform_iterator(thrust::counting_iterator<std::size_t>(0), ScanWord{job});
    check(cub::DeviceReduce::Sum(scratch, bytes, set_bits, job.count, job.words, at.stream));
    return bytes;
  };
  return [=, scratch = at.scratch<std::byte>(reduce(nullptr, 0))] { reduce(scratch.data(), scratch.size()); };
}

}  // namespace bitmap
