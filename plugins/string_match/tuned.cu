// The tuned search: mark.cuh reads the text once and sets bits, and list.cuh turns them into positions.
// No block waits for another, so the text streams at the speed of memory, and yet the positions ascend.
#include <algorithm>
#include <array>
#include <functional>

#include "list.cuh"
#include "mark.cuh"

namespace string_match {
namespace {

using warpsweep::divide_up;
using warpsweep::Gpu;

// Returns the start of the pattern's lexicographically largest suffix, with bytes ordered by `less`.
template <class Less>
std::size_t last_suffix(Bytes pattern, Less less) {
  std::size_t best = 0;
  for (std::size_t rival = 1, equal = 0; rival + equal < pattern.size();) {
    const Byte ours = pattern[best + equal], theirs = pattern[rival + equal];
    if (ours == theirs) {
      ++equal;
      continue;
    }
    if (less(ours, theirs)) {
      best = std::max(best + equal + 1, rival);
      rival = best + 1;
    } else {
      rival += equal + 1;
    }
    equal = 0;
  }
  return best;
}

// The place at which the two-way algorithm cuts the pattern. The shortest repetition around it is as long as
// the period of the whole pattern.
std::size_t critical_position(Bytes pattern) {
  return std::max(last_suffix(pattern, std::less<>()), last_suffix(pattern, std::greater<>()));
}

Needle make_needle(const Gpu& at, Bytes pattern) {
  const std::size_t period = period_of(pattern);
  const std::size_t stretch_bytes = divide_up(pattern.size(), chunk_bytes) * chunk_bytes;
  const std::size_t copy_bytes = (divide_up(pattern.size() + stretch_bytes, vector_bytes) + 1) * vector_bytes;
  std::vector<Byte> copies(vector_bytes * copy_bytes);
  for (std::size_t shift = 0; shift < vector_bytes; ++shift) {
    for (std::size_t i = 0; shift + i < copy_bytes; ++i)
      copies[shift * copy_bytes + shift + i] = pattern[i % period];
  }
  uint4* on_device = at.scratch<uint4>(copies.size() / vector_bytes).data();
  warpsweep::check(cudaMemcpy(on_device, copies.data(), copies.size(), cudaMemcpyHostToDevice));

  Bits periods = 0;
  for (std::size_t bit = 0; bit < lane_positions; bit += period) periods |= Bits{1} << bit;
  return {.length = static_cast<int>(pattern.size()),
          .period = static_cast<int>(period),
          .critical = static_cast<int>(critical_position(pattern)),
          .stretch_bytes = static_cast<int>(stretch_bytes),
          .periods = periods,
          .copies = on_device,
          .copy_vectors = static_cast<unsigned>(copy_bytes / vector_bytes)};
}

// Lays out the marks. Returns the part that must be cleared before each search.
warpsweep::Span<uint4> allocate(const Gpu& at, const Job& job, Marks& marks) {
  marks.chunks = divide_up(job.text.size(), chunk_bytes);
  marks.group_shift = __builtin_ctz(list_threads);
  while (marks.chunks > std::size_t{max_groups} << marks.group_shift) ++marks.group_shift;
  marks.records = at.scratch<Bits>(marks.chunks * lanes).data();
  const std::size_t bytes = max_groups * sizeof(unsigned) + marks.chunks * sizeof(std::uint16_t);
  const warpsweep::Span<uint4> cleared = at.scratch<uint4>(divide_up(bytes, sizeof(uint4)));
  marks.group_counts = reinterpret_cast<unsigned*>(cleared.data());
  marks.summaries = reinterpret_cast<std::uint16_t*>(marks.group_counts + max_groups);
  return cleared;
}

auto mark_kernel_for(std::size_t length) {
  constexpr auto whole = Pattern::fits_filter;
  constexpr std::array for_short_patterns{mark_matches<1, whole>, mark_matches<2, whole>,
                                          mark_matches<3, whole>, mark_matches<4, whole>,
                                          mark_matches<5, whole>, mark_matches<6, whole>,
                                          mark_matches<7, whole>, mark_matches<widest_filter, whole>};
  return length <= widest_filter ? for_short_patterns[length - 1]
         : length <= chunk_bytes ? mark_matches<widest_filter, Pattern::fits_chunk>
                                 : mark_matches<widest_filter, Pattern::longer>;
}

}  // namespace

warpsweep::Launch prepare_tuned(const Gpu& at, const Job& job, Bytes pattern) {
  const unsigned warps = at.whole_warps();
  const Needle needle = make_needle(at, pattern);
  const int width = std::min<int>(needle.length, widest_filter);
  const auto mark = mark_kernel_for(pattern.size());

  // The filter lies across the critical position, where a text that repeats itself is least likely to pass.
  Marks marks{};
  marks.offset = std::clamp(needle.critical - width / 2, 0, needle.length - width);
  Filter filter{};
  for (int k = 0; k < width; ++k) filter.bytes[k] = 0x01010101U * pattern[marks.offset + k];

  const warpsweep::Span<uint4> cleared = allocate(at, job, marks);
  const dim3 mark_grid = Gpu::grid_of(divide_up(job.text.size(), std::size_t{warps} * needle.stretch_bytes));
  const dim3 list_grid = Gpu::grid_of(divide_up(marks.chunks, std::size_t{1} << marks.group_shift));
  return [=,
          launch_mark = early_launch(mark, {mark_grid, at.block, warps * sizeof(Record)}, at.stream, job,
                                     filter, needle, marks),
          launch_list = early_launch(list_positions, {list_grid, list_threads, 0}, at.stream, job, marks)] {
    clear_marks<<<at.multiprocessors, list_threads, 0, at.stream>>>(cleared);
    launch_mark();
    launch_list();
  };
}

}  // namespace string_match
