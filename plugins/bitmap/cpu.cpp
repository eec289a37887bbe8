#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "job.hpp"

namespace bitmap {
namespace {

Word reference_word(const Job& job, std::size_t i) {
  switch (job.op) {
    case Op::and_: return job.a[i] & job.b[i];
    case Op::or_: return job.a[i] | job.b[i];
    case Op::xor_: return job.a[i] ^ job.b[i];
    case Op::copy: return job.b[i];
    case Op::not_: return ~job.b[i];
    case Op::andnot: return job.b[i] & ~job.a[i];
    case Op::scan: break;
  }
  Word bits = ~Word{0};
  for (int k = 0; k < job.operands; ++k) bits &= k % 2 == 0 ? job.operand(k)[i] : ~job.operand(k)[i];
  return bits;
}

// Works on runs of 2,048 words, which stay in the L1 cache while each operand is applied to them.
std::uint64_t scan_range(const Job& job, std::size_t begin, std::size_t end) {
  constexpr std::size_t run = 2048;
  std::uint64_t count = 0;
  std::array<Word, run> bits{};
  for (std::size_t first = begin; first < end; first += run) {
    const std::size_t length = std::min(run, end - first);
    bits.fill(~Word{0});
    bits[length - 1] = job.mask(first + length - 1);
    for (int k = 0; k < job.operands; ++k) {
      const Word* operand = job.operand(k) + first;
      for (std::size_t i = 0; i < length; ++i) bits[i] &= operand[i] ^ Job::negation(k);
    }
    std::copy_n(bits.begin(), length, job.result + first);
    for (std::size_t i = 0; i < length; ++i) count += static_cast<unsigned>(std::popcount(bits[i]));
  }
  return count;
}

constexpr std::size_t grain = 1 << 14;

}  // namespace

void run_reference(const warpsweep::Host& at, const Job& job) {
  std::atomic<std::uint64_t> total = 0;
  at.parallel_ranges(job.words, grain, [&](std::size_t begin, std::size_t end) {
    std::uint64_t count = 0;
    for (std::size_t i = begin; i < end; ++i) {
      job.result[i] = reference_word(job, i) & job.mask(i);
      if (job.op == Op::scan) count += static_cast<unsigned>(std::popcount(job.result[i]));
    }
    total += count;
  });
  if (job.op == Op::scan) *job.count = total;
}

void run_on_cpu(const warpsweep::Host& at, const Job& job) {
  if (job.op == Op::scan) {
    std::atomic<std::uint64_t> total = 0;
    at.parallel_ranges(job.words, grain,
                       [&](std::size_t begin, std::size_t end) { total += scan_range(job, begin, end); });
    *job.count = total;
    return;
  }
  with_op(job.op, [&](auto op) {
    at.parallel_for(
        job.words,
        [job, op](std::size_t i) { job.result[i] = combine<op>(reads_a(op) ? job.a[i] : 0, job.b[i]); },
        grain);
  });
  job.result[job.words - 1] &= job.last_mask;
}

}  // namespace bitmap
