// The bitmap steps of a database scan. Bit 0 is the top bit of word 0.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <warpsweep/plugin.hpp>

namespace bitmap {

using Word = std::uint32_t;

enum class Op : std::uint8_t { and_, or_, xor_, copy, not_, andnot, scan };

constexpr int most_operands = 16;

__host__ __device__ constexpr bool reads_a(Op op) { return op != Op::copy && op != Op::not_; }

template <Op op>
__host__ __device__ constexpr Word combine(Word a, Word b) {
  if constexpr (op == Op::and_) return a & b;
  if constexpr (op == Op::or_) return a | b;
  if constexpr (op == Op::xor_) return a ^ b;
  if constexpr (op == Op::copy) return b;
  return op == Op::not_ ? ~b : b & ~a;
}

// Calls `visit` with `op`, which is no scan, as a compile-time constant.
template <class Visit>
void with_op(Op op, const Visit& visit) {
  if (op == Op::and_) visit(std::integral_constant<Op, Op::and_>());
  if (op == Op::or_) visit(std::integral_constant<Op, Op::or_>());
  if (op == Op::xor_) visit(std::integral_constant<Op, Op::xor_>());
  if (op == Op::copy) visit(std::integral_constant<Op, Op::copy>());
  if (op == Op::not_) visit(std::integral_constant<Op, Op::not_>());
  if (op == Op::andnot) visit(std::integral_constant<Op, Op::andnot>());
}

// The further operands of a scan lie this many words apart, so that each starts on a cache line.
constexpr std::size_t operand_stride(std::size_t words) { return warpsweep::divide_up(words, 32) * 32; }

struct Job {
  Op op;
  const Word *a, *b, *more;
  Word* result;  // It is `a` for the steps that work in place.
  std::uint64_t* count;
  std::size_t words;
  std::size_t stride;  // How many words apart the operands in `more` are.
  Word last_mask;      // The bits of the last word that are used.
  int operands;

  __host__ __device__ Word mask(std::size_t word) const { return word + 1 == words ? last_mask : ~Word{0}; }
  __host__ __device__ const Word* operand(int index) const {
    return index == 0 ? a : index == 1 ? b : more + (index - 2) * stride;
  }
  // XOR with this negates every second operand.
  __host__ __device__ static Word negation(int index) { return index % 2 == 0 ? 0 : ~Word{0}; }
  __host__ __device__ Word scanned(std::size_t word) const {
    Word bits = mask(word);
    for (int i = 0; i < operands; ++i) bits &= operand(i)[word] ^ negation(i);
    return bits;
  }
};

void run_reference(const warpsweep::Host& at, const Job& job);
void run_on_cpu(const warpsweep::Host& at, const Job& job);
void run_baseline(const warpsweep::Gpu& at, const Job& job);
void run_tuned(const warpsweep::Gpu& at, const Job& job);
warpsweep::Launch prepare_cub(const warpsweep::Gpu& at, const Job& job);

}  // namespace bitmap
