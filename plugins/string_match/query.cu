#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <functional>

#include "query.cuh"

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

// One of the hashes of aaaaaaaab is that of aaaaaaaa, so a text with runs would pass where it has no b.
bool has_weak_hash(Bytes filter) {
  if (filter.size() < widest_filter) return false;
  constexpr std::size_t hashed = widest_filter - 1;
  const std::size_t period = std::min(period_of({&filter[0], hashed}), period_of({&filter[1], hashed}));
  return 2 * period <= hashed && period < period_of(filter);
}

// The filter lies across the critical position, where a text that repeats itself is least likely to pass.
Filter make_filter(Bytes pattern, const Needle& needle) {
  const int width = std::min<int>(needle.length, widest_filter);
  Filter filter{};
  filter.offset = std::clamp(needle.critical - width / 2, 0, needle.length - width);
  std::array<Byte, widest_filter> bytes{};
  std::copy_n(&pattern[filter.offset], width, bytes.begin());
  const auto word_at = [&](int index) {
    unsigned word = 0;
    std::memcpy(&word, &bytes[index], sizeof(word));
    return word;
  };
  for (std::size_t k = 0; k < std::size(filter.bytes); ++k) filter.bytes[k] = 0x01010101U * bytes[k];
  filter.first = word_at(0);
  filter.last = word_at(std::max(width - 4, 0));
  for (const int start : {0, 1})
    filter.hashes[start] = hash_of(word_at(start), word_at(start + 4), std::max(width - 1, 4));
  filter.has_weak_hash = has_weak_hash({bytes.data(), static_cast<std::size_t>(width)});
  return filter;
}

// Only a pattern that overlaps itself makes runs, which the two-way search decides at one go.
Words make_words(Bytes pattern, const Needle& needle) {
  Words words{};
  if (pattern.size() > longest_for_a_lane) return words;  // Its `crowd` is 0, so no lane compares it.
  std::memcpy(words.words, pattern.data(), pattern.size());
  std::memset(words.masks, 0xFF, pattern.size());
  words.last = (needle.length - 1) / 4;
  words.crowd = 2 * needle.period <= needle.length ? chunk_bytes / needle.period : UINT_MAX;
  return words;
}

}  // namespace

Query make_query(const Gpu& at, std::size_t text_bytes, Bytes pattern) {
  Query query{};
  query.needle = make_needle(at, pattern);
  query.filter = make_filter(pattern, query.needle);
  query.words = make_words(pattern, query.needle);
  query.chunks = static_cast<unsigned>(divide_up(text_bytes, chunk_bytes));
  const std::size_t overhang = pattern.size() + 2 * vector_bytes;
  const auto inner_end = static_cast<unsigned>((std::max(text_bytes, overhang) - overhang) / chunk_bytes);
  query.first_inner = divide_up(query.filter.offset, chunk_bytes);
  query.inner_chunks = std::max(inner_end, query.first_inner) - query.first_inner;
  return query;
}

}  // namespace string_match
