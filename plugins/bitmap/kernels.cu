// Each step does one instruction for 8 or 12 bytes moved, so memory sets the speed.
#include <algorithm>

#include "job.hpp"

namespace bitmap {
namespace {

using warpsweep::divide_up;
using warpsweep::thread_count;
using warpsweep::thread_index;

// One atomic a block. Works for blocks of any size.
__device__ void add_to_count(unsigned set_bits, std::uint64_t* count) {
  __shared__ unsigned in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  atomicAdd(&in_block, set_bits);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(reinterpret_cast<unsigned long long*>(count), in_block);
}

// ---- baseline: a word a thread, and a scan as one launch for each operand ----

template <Op op>
__global__ void step_words(Job job) {
  for (std::size_t i = thread_index(); i < job.words; i += thread_count()) {
    job.result[i] = combine<op>(reads_a(op) ? job.a[i] : 0, job.b[i]) & job.mask(i);
  }
}

__global__ void count_words(Job job) {
  unsigned set_bits = 0;
  for (std::size_t i = thread_index(); i < job.words; i += thread_count()) set_bits += __popc(job.result[i]);
  add_to_count(set_bits, job.count);
}

// ---- tuned: four words an access; the thread with the last word goes word by word, and masks it ----

__device__ uint4 load_four(const Word* words) { return *reinterpret_cast<const uint4*>(words); }
__device__ void store_four(Word* words, uint4 value) { *reinterpret_cast<uint4*>(words) = value; }

template <Op op>
__global__ void step_vectors(Job job) {
  const std::size_t first = 4 * thread_index();
  if (first + 4 < job.words) {
    const uint4 a = reads_a(op) ? load_four(job.a + first) : uint4{};
    const uint4 b = load_four(job.b + first);
    store_four(job.result + first,
               {combine<op>(a.x, b.x), combine<op>(a.y, b.y), combine<op>(a.z, b.z), combine<op>(a.w, b.w)});
  } else {
#pragma unroll 1
    for (std::size_t i = first; i < job.words; ++i) {
      job.result[i] = combine<op>(reads_a(op) ? job.a[i] : 0, job.b[i]) & job.mask(i);
    }
  }
}

// One pass: each operand is read once, and what lies between the steps stays in registers.
__global__ void scan_vectors(Job job) {
  const std::size_t first = 4 * thread_index();
  unsigned set_bits = 0;
  if (first + 4 < job.words) {
    uint4 bits{~0U, ~0U, ~0U, ~0U};
#pragma unroll 4
    for (int k = 0; k < job.operands; ++k) {
      const uint4 next = load_four(job.operand(k) + first);
      const Word flip = Job::negation(k);
      bits = {bits.x & (next.x ^ flip), bits.y & (next.y ^ flip), bits.z & (next.z ^ flip),
              bits.w & (next.w ^ flip)};
    }
    store_four(job.result + first, bits);
    set_bits = __popc(bits.x) + __popc(bits.y) + __popc(bits.z) + __popc(bits.w);
  } else {
#pragma unroll 1
    for (std::size_t i = first; i < job.words; ++i) {
      job.result[i] = job.scanned(i);
      set_bits += __popc(job.result[i]);
    }
  }
  add_to_count(set_bits, job.count);
}

// The chunks of a pipelined scan add to one count.
void clear_count(const warpsweep::Gpu& at, const Job& job) {
  if (at.first_item() == 0) warpsweep::check(cudaMemsetAsync(job.count, 0, sizeof(*job.count), at.stream));
}

}  // namespace

void run_baseline(const warpsweep::Gpu& at, const Job& job) {
  const dim3 grid = at.grid_for(std::min(job.words, std::size_t{INT32_MAX} * at.block.x));
  const auto step = [&](Op op, const Word* a, const Word* b) {
    Job one = job;
    one.a = a;
    one.b = b;
    with_op(op, [&](auto known) { step_words<known><<<grid, at.block, 0, at.stream>>>(one); });
  };
  if (job.op != Op::scan) return step(job.op, job.a, job.b);

  for (int k = 1; k < job.operands; ++k)
    step(k % 2 == 0 ? Op::and_ : Op::andnot, job.operand(k), k == 1 ? job.a : job.result);
  clear_count(at, job);
  count_words<<<grid, at.block, 0, at.stream>>>(job);
}

void run_tuned(const warpsweep::Gpu& at, const Job& job) {
  const dim3 grid = at.grid_for(divide_up(job.words, 4));
  if (job.op == Op::scan) {
    clear_count(at, job);
    scan_vectors<<<grid, at.block, 0, at.stream>>>(job);
  } else {
    with_op(job.op, [&](auto op) { step_vectors<op><<<grid, at.block, 0, at.stream>>>(job); });
  }
}

}  // namespace bitmap
