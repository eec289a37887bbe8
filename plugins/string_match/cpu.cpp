// The reference, which is Knuth-Morris-Pratt, and the CPU variant. Both take linear time on any text.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "job.hpp"

namespace string_match {
namespace {

using warpsweep::Host;

// Each piece of the starts is searched by itself, with the bytes that its last start needs.
constexpr std::size_t piece_starts = 1 << 19;

std::size_t pieces_of(const Job& job) { return warpsweep::divide_up(job.starts(), piece_starts); }

std::size_t end_of_piece(const Job& job, std::size_t piece) {
  return std::min((piece + 1) * piece_starts, job.starts()) + job.pattern.size() - 1;
}

// For each length, the longest proper prefix of the pattern that also ends that much of it.
std::vector<std::size_t> borders_of(Bytes pattern) {
  std::vector<std::size_t> borders(pattern.size() + 1);
  for (std::size_t i = 1, length = 0; i < pattern.size(); ++i) {
    while (length > 0 && pattern[i] != pattern[length]) length = borders[length];
    if (pattern[i] == pattern[length]) ++length;
    borders[i + 1] = length;
  }
  return borders;
}

template <class Found>
void search_by_borders(const Job& job, const std::vector<std::size_t>& borders, std::size_t piece,
                       const Found& found) {
  const Bytes text = job.text;
  const Bytes pattern = job.pattern;
  for (std::size_t i = piece * piece_starts, end = end_of_piece(job, piece), length = 0; i < end; ++i) {
    while (length > 0 && text[i] != pattern[length]) length = borders[length];
    if (text[i] == pattern[length]) ++length;
    if (length < pattern.size()) continue;
    found(i + 1 - length);
    length = borders[length];
  }
}

// How many matches come before each piece, and last how many there are.
std::vector<std::size_t> count_before_pieces(const Host& at, const Job& job,
                                             const std::vector<std::size_t>& borders) {
  std::vector<std::size_t> before(pieces_of(job) + 1);
  const auto count_piece = [&](std::size_t piece) {
    std::size_t count = 0;
    search_by_borders(job, borders, piece, [&](Position) { ++count; });
    before[piece + 1] = count;
  };
  at.parallel_for(pieces_of(job), count_piece);
  std::partial_sum(before.begin(), before.end(), before.begin());
  return before;
}

// After a match, the next can only be a period on, and only the period's bytes need comparing for it.
void search_by_memmem(const Job& job, std::size_t period, std::size_t piece, std::vector<Position>& found) {
  const Byte* end = job.text.data() + end_of_piece(job, piece);
  const std::size_t length = job.pattern.size();
  found.clear();
  for (const Byte* next = job.text.data() + piece * piece_starts;; ++next) {
    next = static_cast<const Byte*>(
        memmem(next, static_cast<std::size_t>(end - next), job.pattern.data(), length));
    if (next == nullptr) return;
    found.push_back(static_cast<Position>(next - job.text.data()));
    while (next + length + period <= end &&
           std::equal(next + length, next + length + period, next + length - period)) {
      next += period;
      found.push_back(found.back() + period);
    }
  }
}

}  // namespace

std::size_t period_of(Bytes pattern) { return pattern.size() - borders_of(pattern).back(); }

std::size_t count_matches(const Host& at, const Job& job) {
  return count_before_pieces(at, job, borders_of(job.pattern)).back();
}

void run_reference(const Host& at, const Job& job) {
  const std::vector<std::size_t> borders = borders_of(job.pattern);
  const std::vector<std::size_t> before = count_before_pieces(at, job, borders);
  const auto write_piece = [&](std::size_t piece) {
    Position* next = job.positions.data() + before[piece];
    if (before[piece + 1] != before[piece])
      search_by_borders(job, borders, piece, [&](Position position) { *next++ = position; });
  };
  at.parallel_for(pieces_of(job), write_piece);
  *job.count = before.back();
}

warpsweep::Launch prepare_cpu(const Host& at, const Job& job) {
  return [=, period = period_of(job.pattern),
          found = std::vector<std::vector<Position>>(pieces_of(job))]() mutable {
    at.parallel_for(found.size(),
                    [&](std::size_t piece) { search_by_memmem(job, period, piece, found[piece]); });
    std::vector<std::size_t> before{0};
    for (const std::vector<Position>& each : found) before.push_back(before.back() + each.size());
    *job.count = before.back();
    if (before.back() > job.positions.size()) return;
    at.parallel_for(found.size(), [&](std::size_t piece) {
      std::ranges::copy(found[piece], job.positions.data() + before[piece]);
    });
  };
}

}  // namespace string_match
