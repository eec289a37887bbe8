// Every position at which a pattern occurs in a text, overlaps included.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>
#include <warpsweep/plugin.hpp>

namespace string_match {

using Byte = std::uint8_t;
using Position = std::uint64_t;
using Bytes = warpsweep::Span<const Byte>;

struct Job {
  Bytes text, pattern;
  warpsweep::Span<Position> positions;
  std::uint64_t* count;

  // The positions at which the pattern fits.
  __host__ __device__ std::size_t starts() const {
    return text.size() < pattern.size() ? 0 : text.size() - pattern.size() + 1;
  }
  __host__ __device__ bool matches_at(Position position) const {
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (text[position + i] != pattern[i]) return false;
    }
    return true;
  }
};

// The least shift by which a pattern agrees with itself; its length if there is none.
std::size_t period_of(Bytes pattern);

std::size_t count_matches(const warpsweep::Host& at, const Job& job);
void run_reference(const warpsweep::Host& at, const Job& job);
warpsweep::Launch prepare_cpu(const warpsweep::Host& at, const Job& job);

void run_baseline(const warpsweep::Gpu& at, const Job& job);
warpsweep::Launch prepare_cub(const warpsweep::Gpu& at, const Job& job);
// `pattern` is the job's, on the host.
warpsweep::Launch prepare_tuned(const warpsweep::Gpu& at, const Job& job, Bytes pattern);

}  // namespace string_match
