// The tuned search. mark.cuh reads the text once and sets bits, and list.cuh turns them into positions. No
// block waits for another, so the text streams at the speed of memory, and yet the positions ascend. A short
// text is searched by at_once.cuh instead.
#include <algorithm>
#include <array>
#include <optional>

#include "at_once.cuh"
#include "list.cuh"
#include "mark.cuh"

namespace string_match {
namespace {

using warpsweep::divide_up;
using warpsweep::Gpu;
using warpsweep::Launch;

struct Kernels {
  void (*mark)(Job, Query, Marks);
  void (*at_once)(Job, Query, unsigned*);  // Null if a warp needs several chunks.
};

template <unsigned width, Pattern pattern = Pattern::fits_filter>
constexpr Kernels kernels_of{mark_matches<width, pattern>, search_at_once<width, pattern>};

Kernels kernels_for(std::size_t length) {
  constexpr std::array exact{kernels_of<1>, kernels_of<2>, kernels_of<3>, kernels_of<4>,
                             kernels_of<5>, kernels_of<6>, kernels_of<7>, kernels_of<widest_exact>};
  if (length <= widest_exact) return exact[length - 1];
  if (length <= chunk_bytes) return kernels_of<widest_filter, Pattern::fits_chunk>;
  return {mark_matches<widest_filter, Pattern::longer>, nullptr};
}

// Lays out the marks. Returns the part that must be cleared before each search.
warpsweep::Span<uint4> allocate(const Gpu& at, const Query& query, Marks& marks) {
  marks.chunks = query.chunks;
  marks.offset = query.filter.offset;
  marks.group_shift = __builtin_ctz(list_warps);
  while (marks.chunks > std::size_t{max_groups} << marks.group_shift) ++marks.group_shift;
  marks.records = at.scratch<Bits>(std::size_t{marks.chunks} * lanes).data();
  const std::size_t bytes =
      count_parts * max_groups * sizeof(unsigned) + marks.chunks * sizeof(std::uint16_t);
  const warpsweep::Span<uint4> cleared = at.scratch<uint4>(divide_up(bytes, sizeof(uint4)));
  marks.group_counts = reinterpret_cast<unsigned*>(cleared.data());
  marks.summaries = reinterpret_cast<std::uint16_t*>(marks.group_counts + count_parts * max_groups);
  return cleared;
}

// Nothing if the text is too long. A block of 768 threads or more never fits, since it would need over 48 KiB
// of shared memory.
std::optional<Launch> prepare_at_once(const Gpu& at, const Job& job, const Query& query,
                                      const Kernels& kernels) {
  if (kernels.at_once == nullptr) return {};
  const auto with_warps = [&](unsigned warps) {
    return KernelLaunch(kernels.at_once, Gpu::grid_of(divide_up(query.chunks, warps)), warps * lanes,
                        warps * sizeof(Staging), at.stream);
  };
  // A cluster takes about 1 us less than a cooperative launch, so the blocks grow if the text then fits one.
  const unsigned asked = at.whole_warps();
  const unsigned grown = std::clamp<unsigned>(divide_up(query.chunks, most_cluster_blocks), asked, lanes);
  const auto launch = with_warps(with_warps(grown).fits_cluster() ? grown : asked);
  if (!launch.fits_at_once(at.multiprocessors)) return {};
  return launch.together(job, query, at.scratch<unsigned>(query.chunks).data());
}

}  // namespace

Launch prepare_tuned(const Gpu& at, const Job& job, Bytes pattern) {
  const Query query = make_query(at, job.text.size(), pattern);
  const Kernels kernels = kernels_for(pattern.size());
  if (auto at_once = prepare_at_once(at, job, query, kernels)) return std::move(*at_once);

  Marks marks{};
  const warpsweep::Span<uint4> cleared = allocate(at, query, marks);
  const unsigned warps = at.whole_warps();
  const dim3 grid = Gpu::grid_of(divide_up(job.text.size(), std::size_t{warps} * query.needle.stretch_bytes));
  const dim3 groups = Gpu::grid_of(divide_up(marks.chunks, std::size_t{1} << marks.group_shift));
  return [=,
          mark = KernelLaunch(kernels.mark, grid, at.block, warps * sizeof(Record), at.stream)
                     .early(job, query, marks),
          list = KernelLaunch(list_positions, groups, list_threads, 0, at.stream).early(job, marks)] {
    clear_marks<<<at.multiprocessors, list_threads, 0, at.stream>>>(cleared);
    mark();
    list();
  };
}

}  // namespace string_match
