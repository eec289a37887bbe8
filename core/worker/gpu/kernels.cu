
#include "worker/gpu/cuda.hpp"
#include "worker/gpu/elements.hpp"
#include "worker/gpu/kernels.hpp"

namespace warpsweep {
namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned loads_in_flight = 4;

__device__ std::size_t thread_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__device__ std::uint64_t nanoseconds() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

template <class... Parameters, class... Arguments>
void queue(void (*kernel)(Parameters...), dim3 blocks, unsigned threads, cudaStream_t stream,
           Arguments... arguments) {
  kernel<<<blocks, threads, 0, stream>>>(arguments...);
  CUDA_CHECK(cudaGetLastError());
}

uint4* vectors_of(Region region) { return region.as<uint4>().data(); }

// ---- Timing ----

__global__ void gate(TimerFlags* flags, std::uint64_t ticket, std::uint64_t timeout_ns) {
  const std::uint64_t deadline = nanoseconds() + timeout_ns;
  while (flags->opened < ticket) {
    if (nanoseconds() > deadline) {
      flags->expired = ticket;
      return;
    }
  }
}

// Both ends wait for a tick of the nanosecond counter, which on some GPUs comes only once a microsecond.
__global__ void read_clock(TimerFlags* flags, ClockReading reading) {
  std::uint64_t now = nanoseconds();
  std::uint64_t shortest = UINT64_MAX;
  std::uint64_t longest = 0;
  const auto spin_past = [&](std::uint64_t time) {
    while (now <= time) {
      const std::uint64_t step = nanoseconds() - now;
      now += step;
      if (step != 0 && step < shortest) shortest = step;
      if (step > longest) longest = step;
    }
  };
  spin_past(now);
  const std::uint64_t deadline = now + reading.patience_ns;
  double mhz = 0;
  do {
    const std::int64_t start_cycle = clock64();
    const std::uint64_t start = now;
    spin_past(start + reading.duration_ns);
    mhz = 1e3 * static_cast<double>(clock64() - start_cycle) / static_cast<double>(now - start);
  } while (mhz < reading.awaited_mhz && now < deadline);
  flags->mhz = mhz;
  flags->shortest_step_ns = shortest;
  flags->longest_step_ns = longest;
}

// ---- Ceilings ----

__device__ std::size_t first_of_own_part() {
  return std::size_t{blockIdx.x} * block_threads * loads_in_flight + threadIdx.x;
}

// The store is there so that the loads are not dropped. Ceiling buffers never hold its trigger.
__device__ void read_own_part(uint4* data) {
  const std::size_t first = first_of_own_part();
  unsigned mixed = 0;
#pragma unroll
  for (std::size_t i = 0; i < loads_in_flight; ++i) {
    const uint4 words = data[first + i * block_threads];
    mixed |= words.x & words.y & words.z & words.w;
  }
  if (mixed == ~0U) data[first].x = 0;
}

__global__ void read_all(uint4* data) { read_own_part(data); }

// Varied words, as real data has: memory that holds only zeros can be faster.
__global__ void write_all(uint4* data) {
  const unsigned word = static_cast<unsigned>(thread_index()) * 0x9E3779B1U;
  data[thread_index()] = {word, ~word, word * 3, word * 5};
}

__global__ void copy_all(const uint4* from, uint4* to) { to[thread_index()] = from[thread_index()]; }

__global__ void fold_all(const uint4* from, uint4* to) {
  const uint4 one = from[thread_index()];
  const uint4 other = from[thread_index() + std::size_t{gridDim.x} * block_threads];
  to[thread_index()] = {one.x ^ other.x, one.y ^ other.y, one.z ^ other.z, one.w ^ other.w};
}

constexpr int independent_sums = 8, steps_a_round = 32;

__device__ double kept_sum;

// The independent sums hide the pipeline's latency, and the unrolled steps the loop's own instructions. No
// sum becomes negative, so the store only keeps them from being dropped.
template <class Real>
__global__ void multiply_add(Real factor, Real term, int rounds) {
  Real sums[independent_sums];
#pragma unroll
  for (int i = 0; i < independent_sums; ++i) sums[i] = static_cast<Real>(threadIdx.x) + static_cast<Real>(i);
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < steps_a_round; ++step) {
#pragma unroll
      for (Real& sum : sums) sum = sum * factor + term;
    }
  }
  Real total = 0;
#pragma unroll
  for (const Real sum : sums) total += sum;
  if (total < 0) kept_sum = total;
}

unsigned blocks_for(Region region, unsigned vectors_a_thread = 1) {
  return static_cast<unsigned>(region.bytes / sizeof(uint4) / block_threads / vectors_a_thread);
}

// ---- Graphs of launches ----

// The golden ratio spreads the blocks that write evenly among those that read.
__global__ void churn(uint4* data, double written_share) {
  if ((blockIdx.x * 0x9E3779B1U) * 0x1p-32 >= written_share) return read_own_part(data);
#pragma unroll
  for (std::size_t i = 0; i < loads_in_flight; ++i) data[first_of_own_part() + i * block_threads] = {};
}

constexpr std::size_t line_bytes = 128;

__global__ void demote([[maybe_unused]] const std::byte* data, [[maybe_unused]] std::size_t lines) {
#if __CUDA_ARCH__ >= 800
  if (thread_index() >= lines) return;
  asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(data + thread_index() * line_bytes));
#endif
}

// Each row of the grid makes one copy. The source is read as a stream, so that L2 keeps the copy instead.
__global__ void spread(const std::byte* from, std::byte* to, std::size_t bytes, std::size_t stride) {
  to += blockIdx.y * stride;
  const std::size_t first = thread_index() * sizeof(uint4);
  if (first + sizeof(uint4) <= bytes) {
    *reinterpret_cast<uint4*>(to + first) = __ldcs(reinterpret_cast<const uint4*>(from + first));
  } else {
    for (std::size_t i = first; i < bytes; ++i) to[i] = from[i];
  }
}

__global__ void fill_with(std::byte* to, std::size_t bytes, std::byte value) {
  const unsigned word = 0x01010101U * static_cast<unsigned>(value);
  const std::size_t first = thread_index() * sizeof(uint4);
  if (first + sizeof(uint4) <= bytes) {
    *reinterpret_cast<uint4*>(to + first) = {word, word, word, word};
  } else {
    for (std::size_t i = first; i < bytes; ++i) to[i] = value;
  }
}

// ---- Checking ----

__device__ Difference difference_found;

__device__ unsigned long long* as_atomic(void* word) { return static_cast<unsigned long long*>(word); }

// Compares 16 bytes at a time, and looks at single elements only where those differ. Each row of the grid
// takes one copy of the output.
template <class T>
__global__ void compare_all(const T* actual, std::size_t copy_stride, const T* expected, std::size_t count,
                            Limits allowed, Findings findings) {
  actual += blockIdx.y * copy_stride;
  constexpr std::size_t width = sizeof(uint4) / sizeof(T);
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x * width;
  Difference found;
  for (std::size_t first = thread_index() * width; first < count; first += stride) {
    if (first + width <= count) {
      const uint4 have = *reinterpret_cast<const uint4*>(actual + first);
      const uint4 want = *reinterpret_cast<const uint4*>(expected + first);
      if (((have.x ^ want.x) | (have.y ^ want.y) | (have.z ^ want.z) | (have.w ^ want.w)) == 0) continue;
    }
    for (std::size_t i = first; i < first + width && i < count; ++i) {
      compare_element(actual[i], expected[i], i, allowed, found);
    }
  }
  if (found.count != 0) {
    atomicAdd(as_atomic(&findings.total->count), found.count);
    if (atomicMin(as_atomic(&findings.total->first), found.first) == UINT64_MAX && findings.failed != nullptr)
      *findings.failed = 1;
  }
  // Doubles that are not negative have the order of their bits. The plain read spares most threads the
  // atomic.
  if (found.max_error > findings.total->max_error) {
    atomicMax(as_atomic(&findings.total->max_error),
              static_cast<std::uint64_t>(__double_as_longlong(found.max_error)));
  }
}

__global__ void search_for_other_bytes(const std::byte* data, std::size_t count, std::byte value,
                                       Findings findings) {
  bool found = false;
  for (std::size_t i = thread_index(); i < count; i += std::size_t{gridDim.x} * blockDim.x)
    found |= data[i] != value;
  if (__syncthreads_or(found ? 1 : 0) != 0 && threadIdx.x == 0) *findings.failed = 1;
}

__device__ void spin_for(std::uint64_t duration_ns) {
  for (const std::uint64_t end = nanoseconds() + duration_ns; nanoseconds() < end;) {
  }
}

// A block stays for a while, so that the next one goes to another multiprocessor.
__global__ void fill_shared_memory(unsigned word, unsigned words) {
  constexpr std::uint64_t stay_ns = 10'000;
  extern __shared__ volatile unsigned shared[];
  for (unsigned i = threadIdx.x; i < words; i += blockDim.x) shared[i] = word;
  spin_for(stay_ns);
}

// A multiprocessor has four schedulers, which take a block's warps in turn. The warps that stay here keep one
// of them busy, so another kernel's warps fall behind there.
constexpr unsigned schedulers = 4, jostling_threads = 512;

__global__ void jostle(unsigned turn, std::uint64_t duration_ns) {
  if ((threadIdx.x / 32 + blockIdx.x + turn) % schedulers != 0) return;
  float sums[independent_sums];
#pragma unroll
  for (int i = 0; i < independent_sums; ++i)
    sums[i] = static_cast<float>(threadIdx.x) + static_cast<float>(i);
  for (const std::uint64_t end = nanoseconds() + duration_ns; nanoseconds() < end;) {
#pragma unroll
    for (int step = 0; step < steps_a_round; ++step) {
#pragma unroll
      for (float& sum : sums) sum = sum * 0.999F + 0.001F;
    }
  }
  for (const float sum : sums) {
    if (sum < 0) kept_sum = sum;
  }
}

__global__ void stand_by(std::uint64_t duration_ns) { spin_for(duration_ns); }

unsigned checking_blocks(Region region) { return std::min(blocks_for(region) + 1, 2048U); }

}  // namespace

void queue_gate(TimerFlags* flags, std::uint64_t ticket, std::uint64_t timeout_ns, cudaStream_t stream) {
  queue(gate, 1, 1, stream, flags, ticket, timeout_ns);
}

void queue_clock_reading(TimerFlags* flags, ClockReading reading, cudaStream_t stream) {
  queue(read_clock, 1, 1, stream, flags, reading);
}

void queue_read(Region region, cudaStream_t stream) {
  queue(read_all, blocks_for(region, loads_in_flight), block_threads, stream, vectors_of(region));
}

void queue_write(Region region, cudaStream_t stream) {
  queue(write_all, blocks_for(region), block_threads, stream, vectors_of(region));
}

void queue_copy(Region from, Region to, cudaStream_t stream) {
  queue(copy_all, blocks_for(from), block_threads, stream, vectors_of(from), vectors_of(to));
}

void queue_fold(Region from, Region to, cudaStream_t stream) {
  queue(fold_all, blocks_for(to), block_threads, stream, vectors_of(from), vectors_of(to));
}

void queue_churn(Region region, double written_share, cudaStream_t stream) {
  queue(churn, blocks_for(region, loads_in_flight), block_threads, stream, vectors_of(region), written_share);
}

void queue_demotion(Region region, cudaStream_t stream) {
  const std::size_t lines = region.on_device() ? region.bytes / line_bytes : 0;
  queue(demote, static_cast<unsigned>(lines / block_threads + 1), block_threads, stream, region.data, lines);
}

void queue_spread(Region from, std::byte* to, Repeats repeats, cudaStream_t stream) {
  queue(spread, dim3(blocks_for(from) + 1, repeats.count), block_threads, stream, from.data, to, from.bytes,
        repeats.stride);
}

void queue_fill(Region region, std::byte value, cudaStream_t stream) {
  queue(fill_with, blocks_for(region) + 1, block_threads, stream, region.data, region.bytes, value);
}

// At an H100's peak either is half a millisecond of work, which is too short for the power limit to lower the
// clock.
double queue_multiply_adds(Element element, unsigned multiprocessors, cudaStream_t stream) {
  const unsigned blocks = 8 * multiprocessors;
  const int rounds = element == Element::f64 ? 128 : 256;
  if (element == Element::f64)
    queue(multiply_add<double>, blocks, block_threads, stream, 0.999, 0.001, rounds);
  if (element != Element::f64)
    queue(multiply_add<float>, blocks, block_threads, stream, 0.999F, 0.001F, rounds);
  return 2.0 * blocks * block_threads * rounds * steps_a_round * independent_sums;
}

void queue_compare(Region actual, Region expected, Element element, const Allowance& allowed,
                   Findings findings, cudaStream_t stream, Repeats repeats) {
  with_type(element, [&]<class T>(T) {
    queue(compare_all<T>, dim3(checking_blocks(actual), repeats.count), block_threads, stream,
          reinterpret_cast<const T*>(actual.data), repeats.stride / sizeof(T),
          reinterpret_cast<const T*>(expected.data), actual.bytes / sizeof(T), Limits(allowed), findings);
  });
}

void queue_search_for_other_bytes(Region region, std::byte value, Findings findings, cudaStream_t stream) {
  queue(search_for_other_bytes, checking_blocks(region), block_threads, stream, region.data, region.bytes,
        value, findings);
}

void queue_shared_memory_fill(std::byte value, unsigned multiprocessors, int block_bytes,
                              cudaStream_t stream) {
  CUDA_CHECK(
      cudaFuncSetAttribute(fill_shared_memory, cudaFuncAttributeMaxDynamicSharedMemorySize, block_bytes));
  fill_shared_memory<<<2 * multiprocessors, block_threads, block_bytes, stream>>>(
      0x01010101U * static_cast<unsigned>(value), static_cast<unsigned>(block_bytes) / sizeof(unsigned));
  CUDA_CHECK(cudaGetLastError());
}

// With the most shared memory carved out, any kernel fits beside the jostling one.
void queue_jostling(unsigned turn, unsigned multiprocessors, cudaStream_t stream, cudaStream_t beside) {
  constexpr std::uint64_t head_start_ns = 20'000, duration_ns = 300'000;
  for (const void* kernel : {reinterpret_cast<const void*>(jostle), reinterpret_cast<const void*>(stand_by)})
    CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                    cudaSharedmemCarveoutMaxShared));
  follow(stream, beside, make_event(cudaEventDisableTiming));
  queue(jostle, multiprocessors, jostling_threads, beside, turn, duration_ns);
  queue(stand_by, 1, 1, stream, head_start_ns);
}

Difference compare_on_device(Region actual, Region expected, Element element, const Allowance& allowed) {
  void* total = nullptr;
  CUDA_CHECK(cudaGetSymbolAddress(&total, difference_found));
  Difference found;
  CUDA_CHECK(cudaMemcpyAsync(total, &found, sizeof(found), cudaMemcpyHostToDevice, worker_stream()));
  queue_compare(actual, expected, element, allowed, {static_cast<Difference*>(total), nullptr},
                worker_stream());
  CUDA_CHECK(cudaMemcpyAsync(&found, total, sizeof(found), cudaMemcpyDeviceToHost, worker_stream()));
  CUDA_CHECK(cudaStreamSynchronize(worker_stream()));
  return found;
}

}  // namespace warpsweep
