// A block stages the stretches of one chain in shared memory, and gathers from there. job.hpp explains
// chains.
#include <cooperative_groups.h>

#include <algorithm>
#include <cuda/barrier>

#include "job.hpp"

namespace mangle {
namespace {

// One tile of a chain. Its own bytes start at the start of its stretch, after the margin.
struct Tile {
  __device__ Tile(const Job& job, std::size_t unaligned, unsigned nominal_bytes)
      : first(line_of(unaligned)),
        next(job.shifted(unaligned)),
        bytes(static_cast<int>(line_of(unaligned % line_bytes + nominal_bytes))),
        window(static_cast<int>(next % line_bytes) - static_cast<int>(unaligned % line_bytes)) {}

  std::size_t first, next;  // `next` is where the next tile starts before it is aligned.
  int bytes;
  int window;  // How far after the next tile's own bytes this one's window starts. It may be negative.
};

using Barrier = cuda::barrier<cuda::thread_scope_block>;

// The kernel is about 2% faster if L2 evicts the output's lines before the input's. So it uses streaming
// stores, and from this size on its loads ask L2 to keep their lines. Some kept lines outlast the launch, so
// with a shorter text the next launch would not be cold.
constexpr std::size_t shortest_kept = 1 << 29;

// From sm_90 on, this is one copy by the tensor memory accelerator. Earlier GPUs ignore `keep`.
__device__ void copy_async(Byte* shared, const Byte* global, unsigned bytes, [[maybe_unused]] bool keep,
                           Barrier& arrived) {
#if __CUDA_ARCH__ >= 900
  if (keep) {
    if (threadIdx.x != 0) return;
    const auto address_of = [](void* place) {
      return static_cast<unsigned>(__cvta_generic_to_shared(place));
    };
    asm volatile(
        "{ .reg .b64 policy;"
        "createpolicy.fractional.L2::evict_last.b64 policy;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint [%0], [%1], %2, "
        "[%3], policy;"
        "mbarrier.expect_tx.shared.b64 [%3], %2; }" ::"r"(address_of(shared)),
        "l"(__cvta_generic_to_global(global)), "r"(bytes),
        "r"(address_of(cuda::device::barrier_native_handle(arrived)))
        : "memory");
    return;
  }
#endif
  cuda::memcpy_async(cooperative_groups::this_thread_block(), shared, global, cuda::aligned_size_t<16>(bytes),
                     arrived);
}

// A stretch gets only what is read from it.
__device__ void stage_stretches(const Job& job, const Chain& chain, Byte* own_bytes, unsigned stretch_bytes) {
  __shared__ std::uint64_t storage;  // A variable in shared memory cannot have a constructor.
  static_assert(sizeof(Barrier) == sizeof(storage));
  auto& arrived = reinterpret_cast<Barrier&>(storage);
  if (threadIdx.x == 0) init(&arrived, blockDim.x);
  __syncthreads();
  const auto stage = [&](const Tile& tile, int begin, int end) {
    if (begin != end)
      copy_async(own_bytes + begin, job.in + tile.first + begin, end - begin, job.size >= shortest_kept,
                 arrived);
  };
  constexpr int cache_line = 128, sector = 32;
  Tile tile(job, chain.first, chain.bytes);
  stage(tile, 0, tile.bytes);
#pragma unroll 1
  for (unsigned i = 1; i <= chain.tiles; ++i) {
    const Tile next(job, tile.next, chain.bytes);
    int begin = tile.window, end = tile.window + tile.bytes + int{reach};
    if (i < chain.tiles) begin = min(begin, 0), end = max(end, next.bytes);
    own_bytes += stretch_bytes;
    stage(next, begin & -cache_line, (end + sector - 1) & -sector);
    tile = next;
  }
  arrived.arrive_and_wait();
}

// A thread gathers one word at a time. With more, a warp's reads of the window would spread over more than
// the 32 banks, and shared memory would set the speed. A dot product picks each byte and adds it to the
// address.
__device__ unsigned gather_word(const Byte* stretches, unsigned window, unsigned own) {
  const auto gather = [&](unsigned k) -> unsigned { return stretches[__dp4a(own, 1U << 8 * k, window) + k]; };
  return __byte_perm(__byte_perm(gather(0), gather(1), 0x40), __byte_perm(gather(2), gather(3), 0x40),
                     0x5410);
}

__global__ void mangle_chains(Job job, const Chain* __restrict__ chains, unsigned stretch_bytes) {
  extern __shared__ __align__(128) Byte stretches[];
  const Chain chain = chains[blockIdx.x];
  if (chain.tiles == 0) {
    if (threadIdx.x < chain.bytes)
      job.out[chain.first + threadIdx.x] = job.mangled(chain.first + threadIdx.x);
    return;
  }
  stage_stretches(job, chain, stretches + margin_before, stretch_bytes);

  std::size_t unaligned = chain.first;
  for (unsigned own = margin_before; own < chain.tiles * stretch_bytes; own += stretch_bytes) {
    const Tile tile(job, unaligned, chain.bytes);
    const unsigned window = own + stretch_bytes + tile.window;
#pragma unroll 4
    for (unsigned i = 4 * threadIdx.x; i < static_cast<unsigned>(tile.bytes); i += 4 * blockDim.x) {
      __stcs(reinterpret_cast<unsigned*>(job.out + tile.first + i),
             gather_word(stretches, window + i, *reinterpret_cast<const unsigned*>(stretches + own + i)));
    }
    unaligned = tile.next;
  }
}

// A short text waits for memory's latency and not for its bandwidth, and staging would add to the wait.
__global__ void mangle_directly(Job job) {
  const std::size_t i = warpsweep::thread_index();
  if (i < job.size) job.out[i] = job.mangled(i);
}

}  // namespace

warpsweep::Launch prepare_tuned(const warpsweep::Gpu& at, const Job& job) {
  constexpr std::size_t shortest_staged = 1 << 19, longest_in_l2 = 1 << 25;
  if (job.size < shortest_staged) {
    constexpr unsigned threads = 256;
    return [=, grid = warpsweep::Gpu::grid_of(warpsweep::divide_up(job.size, threads))] {
      mangle_directly<<<grid, threads, 0, at.stream>>>(job);
    };
  }
  // While L2 holds the text, a second read costs less than having fewer blocks. Beyond that, a tile has up
  // to 32 bytes for each thread, as far as shared memory allows. Large blocks would otherwise have few loads
  // in flight.
  const unsigned threads = at.block.x;
  const Plan plan = plan_chains(
      job, job.size <= longest_in_l2 ? ChainShape{1, 0, threads} : ChainShape{3, 32 * threads, threads});
  const warpsweep::Span<Chain> chains = at.scratch<Chain>(plan.chains.size());
  warpsweep::check(
      cudaMemcpy(chains.data(), plan.chains.data(), chains.size_bytes(), cudaMemcpyHostToDevice));
  return [=, grid = warpsweep::Gpu::grid_of(chains.size()), shared = plan.shared_bytes,
          stretch = plan.stretch_bytes] {
    mangle_chains<<<grid, at.block, shared, at.stream>>>(job, chains.data(), stretch);
  };
}

}  // namespace mangle
