// Declares the family. job.hpp has the operations, and kernels.cu the kernels.
#include <cmath>

#include "job.hpp"

namespace {

using bitmap::Op;
using bitmap::Word;
using warpsweep::divide_up;
using warpsweep::Gpu;
using warpsweep::Host;
using warpsweep::Role;
using warpsweep::Span;

// Each binary digit of the density, from the lowest, halves the share of set bits or of clear ones.
void fill_bits(const Host& at, Span<Word> data, double density, std::uint64_t stream) {
  constexpr int digits = 24;
  const auto share = static_cast<std::uint32_t>(std::lround(std::ldexp(density, digits)));
  const int lowest = share == 0 ? digits : __builtin_ctz(share);
  at.parallel_for(data.size(), [=, key = at.random_key(stream)](std::size_t i) {
    Word bits = share >> digits != 0 ? ~Word{0} : 0;
    for (int digit = lowest; digit < digits; ++digit) {
      const Word random = warpsweep::random_value<Word>(key, i * digits + static_cast<std::size_t>(digit));
      bits = (share >> digit) % 2 != 0 ? bits | random : bits & random;
    }
    data[i] = bits;
  });
}

Word last_mask(std::size_t bits) { return ~Word{0} << (32 - bits % 32) % 32; }

}  // namespace

WARPSWEEP_PLUGIN(bitmap, "the bitmap steps of a database scan") {
  auto size = plugin.size("bits", 1 << 27);
  auto op = plugin.choice<Op>("op", {"and", "or", "xor", "copy", "not", "andnot", "scan"},
                              "the bitwise operation; scan combines several bitmaps and counts the set bits");
  auto density = plugin.parameter("density", 0.5, "share of set bits in the inputs").range(0, 1);
  auto operands = plugin.parameter("operands", 8, "bitmaps that a scan combines")
                      .range(2, bitmap::most_operands)
                      .derived();

  const auto random_bitmap = [=](std::uint64_t stream) {
    return [=](const Host& at, Span<Word> data) {
      fill_bits(at, data, at[density], stream);
      if (stream < 2) data[data.size() - 1] &= last_mask(at[size]);
    };
  };
  auto a = plugin.in_out<Word>("a").fill(random_bitmap(0));
  auto b = plugin.input<Word>("b").fill(random_bitmap(1));
  auto more = plugin.input<Word>("more").fill(random_bitmap(2));
  auto result = plugin.output<Word>("result");
  auto count = plugin.output<std::uint64_t>("count", 1).resident();
  plugin.divide(size, {a, b, result}, 32);

  plugin.resolve([=](const warpsweep::Resolve& at) {
    const std::size_t words = divide_up(at[size], 32);
    at.set_length(a, words);
    at.set_length(b, words);
    at.set_length(result, words);
    if (at[op] <= Op::xor_) {
      at.set_role(result, Role::absent);
    } else {
      at.set_role(a, reads_a(at[op]) ? Role::input : Role::absent);
    }
    if (at[op] == Op::scan) {
      at.set_length(more, static_cast<std::size_t>(at[operands] - 2) * bitmap::operand_stride(words));
    } else {
      at.clear(operands);
      at.set_role(count, Role::absent);
    }
    if (at[more].empty()) at.set_role(more, Role::absent);
  });

  const auto job = [=](const warpsweep::View& at) {
    const int bitmaps = at.has(operands) ? at[operands] : 2;
    return bitmap::Job{.op = at[op],
                       .a = at[a].data(),
                       .b = at[b].data(),
                       .more = at[more].data() + (bitmaps > 2 ? at.first_item() / 32 : 0),
                       .result = at[op] <= Op::xor_ ? at[a].data() : at[result].data(),
                       .count = at[count].data(),
                       .words = at[b].size(),
                       .stride = bitmaps > 2 ? at[more].size() / static_cast<std::size_t>(bitmaps - 2) : 0,
                       .last_mask = last_mask(at[size]),
                       .operands = bitmaps};
  };
  plugin.reference([=](const Host& at) { run_reference(at, job(at)); });
  plugin.answer(
      [=](const Host& at) { return at[op] == Op::scan ? "set=" + std::to_string(at[count][0]) : ""; });

  plugin.gpu_variant("baseline", [=](const Gpu& at) { run_baseline(at, job(at)); })
      .block(1024)
      .help("one word per thread; a scan launches one kernel per operand");
  plugin.gpu_variant("tuned", [=](const Gpu& at) { run_tuned(at, job(at)); })
      .block(256)
      .help("16 bytes an access; a scan is one pass");
  plugin.gpu_variant("cub", [=](const Gpu& at) { return prepare_cub(at, job(at)); })
      .own_block()
      .help("cub::DeviceTransform, or DeviceReduce for a scan");
  plugin.cpu_variant("cpu", [=](const Host& at) { run_on_cpu(at, job(at)); })
      .help("vectorised, on all cores");
}
