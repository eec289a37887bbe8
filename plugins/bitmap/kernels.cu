// Each step does one instruction for 8 or 12 bytes moved, so memory sets the speed.
#include <algorithm>
#include <cub/block/block_reduce.cuh>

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

// ---- tuned: four words a thread ----

// A thread's four words, which move in one access.
struct Vector {
  __device__ uint4 load(const Word* words) const { return *reinterpret_cast<const uint4*>(words + first); }
  __device__ uint4 masked(uint4 bits) const { return bits; }
  __device__ void store(Word* words, uint4 bits) const { *reinterpret_cast<uint4*>(words + first) = bits; }

  std::size_t first;
};

// The same in the last block, where some may lie past the end. They move one by one, but are in flight
// together.
struct LastWords {
  __device__ uint4 load(const Word* words) const {
    const auto word = [&](unsigned k) { return has(k) ? words[first + k] : 0; };
    return {word(0), word(1), word(2), word(3)};
  }
  __device__ uint4 masked(uint4 bits) const {
    const auto mask = [&](unsigned k) { return has(k) ? job.mask(first + k) : 0; };
    return {bits.x & mask(0), bits.y & mask(1), bits.z & mask(2), bits.w & mask(3)};
  }
  __device__ void store(Word* words, uint4 bits) const {
    const Word each[] = {bits.x, bits.y, bits.z, bits.w};
#pragma unroll
    for (unsigned k = 0; k < 4; ++k) {
      if (has(k)) words[first + k] = each[k];
    }
  }
  __device__ bool has(unsigned k) const { return first + k < job.words; }

  std::size_t first;
  const Job& job;
};

template <class Body>
__device__ auto with_own_words(const Job& job, const Body& body) {
  const std::size_t first = 4 * thread_index();
  return blockIdx.x + 1 < gridDim.x ? body(Vector{first}) : body(LastWords{first, job});
}

template <Op op>
__global__ void step_vectors(Job job) {
  with_own_words(job, [&](const auto& own) {
    const uint4 a = reads_a(op) ? own.load(job.a) : uint4{};
    const uint4 b = own.load(job.b);
    own.store(job.result, own.masked({combine<op>(a.x, b.x), combine<op>(a.y, b.y), combine<op>(a.z, b.z),
                                      combine<op>(a.w, b.w)}));
  });
}

// One pass: each operand is read once, and what lies between the steps stays in registers.
__global__ void scan_vectors(Job job) {
  const unsigned set_bits = with_own_words(job, [&](const auto& own) {
    uint4 bits = own.masked({~0U, ~0U, ~0U, ~0U});
#pragma unroll 4
    for (int k = 0; k < job.operands; ++k) {
      const uint4 next = own.load(job.operand(k));
      const Word flip = Job::negation(k);
      bits = {bits.x & (next.x ^ flip), bits.y & (next.y ^ flip), bits.z & (next.z ^ flip),
              bits.w & (next.w ^ flip)};
    }
    own.store(job.result, bits);
    return __popc(bits.x) + __popc(bits.y) + __popc(bits.z) + __popc(bits.w);
  });
  add_to_count(set_bits, job.count);
}

// Gives what Job::scanned gives. All loads are in flight together, so a thread waits for memory only once.
__device__ Word scanned_at_once(const Job& job, unsigned word) {
  Word kept = job.mask(word) & job.a[word], dropped = job.b[word];
  const Word* more = job.more + word;
#pragma unroll
  for (int k = 2; k < most_operands; k += 2, more += 2 * job.stride) {
    kept &= k < job.operands ? more[0] : ~Word{0};
    dropped |= k + 1 < job.operands ? more[job.stride] : 0;
  }
  return kept & ~dropped;
}

// For a short scan. A single block can write the count, and so need not wait for it to be cleared. Without
// the launch bounds, ptxas waits for the first loads before it issues the rest.
template <unsigned threads>
__global__ void __launch_bounds__(threads, 1) scan_in_block(Job job) {
  using Reduce = cub::BlockReduce<unsigned, threads>;
  __shared__ typename Reduce::TempStorage storage;
  unsigned set_bits = 0;
  if (threadIdx.x < job.words) {
    const Word bits = scanned_at_once(job, threadIdx.x);
    job.result[threadIdx.x] = bits;
    set_bits = __popc(bits);
  }
  set_bits = Reduce(storage).Sum(set_bits);
  if (threadIdx.x == 0) *job.count = set_bits;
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
  if (job.op != Op::scan) {
    with_op(job.op, [&](auto op) { step_vectors<op><<<grid, at.block, 0, at.stream>>>(job); });
  } else if (at.first_item() == 0 && job.words <= 256) {
    scan_in_block<256><<<1, 256, 0, at.stream>>>(job);
  } else if (at.first_item() == 0 && job.words <= 1024) {
    scan_in_block<1024><<<1, 1024, 0, at.stream>>>(job);
  } else {
    clear_count(at, job);
    scan_vectors<<<grid, at.block, 0, at.stream>>>(job);
  }
}

}  // namespace bitmap
