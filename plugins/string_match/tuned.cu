// The tuned search: mark.cuh reads the text once and sets bits, and list.cuh turns them into positions.
// No block waits for another, so the text streams at the speed of memory, and yet the positions ascend.
#include <algorithm>
#include <array>

#include "list.cuh"
#include "mark.cuh"

namespace string_match {
namespace {

using warpsweep::divide_up;
using warpsweep::Gpu;

// Where the filter goes: on the bytes that are rarest in the pattern. A text that nearly matches everywhere
// is made of the pattern's common ones.
unsigned filter_offset(Bytes pattern, unsigned width) {
  std::array<unsigned, 256> counts{};
  for (const Byte byte : pattern) ++counts[byte];
  const auto commonness = [&](unsigned offset) {
    unsigned sum = 0;
    for (const Byte byte : pattern.subspan(offset, width)) sum += counts[byte];
    return sum;
  };
  unsigned best = 0;
  for (unsigned offset = 1; offset + width <= pattern.size(); ++offset) {
    if (commonness(offset) < commonness(best)) best = offset;
  }
  return best;
}

Needle make_needle(const Gpu& at, Bytes pattern, unsigned offset, unsigned width) {
  Needle needle{};
  for (unsigned k = 0; k < width; ++k) needle.filter[k] = 0x01010101U * pattern[offset + k];
  needle.length = static_cast<unsigned>(pattern.size());
  needle.period = static_cast<unsigned>(period_of(pattern));

  std::vector<Byte> repeated(pattern.size() + row_bytes);
  for (std::size_t i = 0; i < repeated.size(); ++i) repeated[i] = pattern[i % needle.period];
  Byte* on_device = at.scratch<Byte>(repeated.size()).data();
  warpsweep::check(cudaMemcpy(on_device, repeated.data(), repeated.size(), cudaMemcpyHostToDevice));
  needle.repeated = on_device;
  return needle;
}

}  // namespace

warpsweep::Launch prepare_tuned(const Gpu& at, const Job& job, Bytes pattern) {
  constexpr std::array kernels{mark_matches<1>, mark_matches<2>, mark_matches<3>, mark_matches<4>,
                               mark_matches<5>, mark_matches<6>, mark_matches<7>};
  constexpr std::size_t most_groups = 2048;
  const unsigned warps = at.whole_warps();
  const auto width = static_cast<unsigned>(std::min<std::size_t>(pattern.size(), widest_filter));

  Marks marks{};
  marks.chunks = divide_up(job.text.size(), chunk_bytes);
  marks.offset = filter_offset(pattern, width);
  marks.group_shift = __builtin_ctz(list_threads);
  while (marks.chunks > most_groups << marks.group_shift) ++marks.group_shift;
  const std::size_t groups = divide_up(marks.chunks, std::size_t{1} << marks.group_shift);
  marks.bits = at.scratch<std::uint64_t>(marks.chunks * lanes).data();
  marks.summaries = at.scratch<std::uint16_t>(marks.chunks).data();
  marks.group_counts = at.scratch<unsigned long long>(groups).data();

  return [=, mark = kernels[width - 1], needle = make_needle(at, pattern, marks.offset, width)] {
    warpsweep::check(cudaMemsetAsync(marks.group_counts, 0, groups * sizeof(*marks.group_counts), at.stream));
    mark<<<Gpu::grid_of(divide_up(marks.chunks, warps)), at.block, 0, at.stream>>>(job, needle, marks);
    list_positions<<<Gpu::grid_of(groups), list_threads, 0, at.stream>>>(job, marks);
  };
}

}  // namespace string_match
