#include "worker/problem/digests.hpp"

#include <bit>
#include <cmath>

#include "system/parallel.hpp"
#include "worker/gpu/elements.hpp"

namespace warpsweep {
namespace {

// Pieces are summed by themselves and then in order, so the result does not depend on the number of threads.
constexpr std::size_t piece_elements = 1 << 16;
constexpr std::size_t block_elements = 1024;  // The compiler vectorises loops of a fixed length.
constexpr std::size_t lanes = Digest::lanes;
constexpr double knee = 1024;

using Lanes = std::array<double, lanes>;

// Beyond the knee, this grows like a logarithm. Otherwise the margin of one huge value, such as a mask of
// -1e9, would hide all the others. The bits of a double are a logarithm that is linear between powers of two.
double compressed(double value) {
  const double magnitude = std::abs(value);
  if (magnitude <= knee) return value;
  const std::int64_t above = std::bit_cast<std::int64_t>(magnitude) - std::bit_cast<std::int64_t>(knee);
  return std::copysign(knee * (1 + static_cast<double>(above) * 0x1p-52), value);
}

// A random sign for each lane. `group` counts the output's elements in eights.
const Lanes& signs_of(std::uint64_t group) {
  static constexpr auto patterns = [] {
    std::array<Lanes, 256> all{};
    for (std::size_t i = 0; i < all.size() * lanes; ++i)
      all[i / lanes][i % lanes] = (i / lanes >> i % lanes & 1) != 0 ? -1 : 1;
    return all;
  }();
  const std::uint64_t mixed = (group + 1) * 0x9E3779B97F4A7C15;
  return patterns[(mixed ^ (mixed >> 32)) * 0xBF58476D1CE4E5B9 >> 56];
}

struct PieceSums {
  Digest::Sum magnitudes;
  Lanes values{}, squared_margins{};

  void add_one(double value, std::size_t index, Tolerance allowed) {
    // Infinities and NaNs agree only with themselves, so they stand for numbers that no finite value gives.
    constexpr double infinity = 0x1p21, not_a_number = 0x1p22;
    double magnitude = std::abs(value), margin = 0;
    if (magnitude <= DBL_MAX) {
      const double lowest = compressed(magnitude - (allowed.absolute + allowed.relative * magnitude));
      magnitude = compressed(magnitude);
      margin = magnitude - lowest;
    } else {
      magnitude = std::isnan(value) ? not_a_number : infinity;
    }
    magnitudes = {magnitudes.value + magnitude, magnitudes.margin + margin};
    values[index % lanes] += signs_of(index / lanes)[index % lanes] * (value < 0 ? -magnitude : magnitude);
    squared_margins[index % lanes] += margin * margin;
  }

  // The same for a whole block, if all of it lies below the knee. The margins then follow from two plain
  // sums.
  template <class Real>
  bool add_small(const std::array<Real, block_elements>& block, std::size_t first, Tolerance allowed) {
    int large = 0;
    for (const Real value : block) large += std::abs(value) <= static_cast<Real>(knee) ? 0 : 1;
    if (large != 0 || allowed.absolute > knee) return false;
    Lanes with_signs{}, sums{}, squares{};
    for (std::size_t group = 0; group < block_elements / lanes; ++group) {
      const Lanes& signs = signs_of(first / lanes + group);
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const double value = block[group * lanes + lane];
        with_signs[lane] += signs[lane] * value;
        sums[lane] += std::abs(value);
        squares[lane] += value * value;
      }
    }
    const auto [absolute, relative] = allowed;
    constexpr double length = 1.0 * block_elements / lanes;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      magnitudes = {magnitudes.value + sums[lane],
                    magnitudes.margin + length * absolute + relative * sums[lane]};
      values[lane] += with_signs[lane];
      squared_margins[lane] += length * absolute * absolute + 2 * absolute * relative * sums[lane] +
                               relative * relative * squares[lane];
    }
    return true;
  }
};

template <class T>
std::string_view bytes_in(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Both zeros become one value, and so do all NaNs.
template <class T, std::size_t Extent, class Real>
void load_block(std::span<const T, Extent> values, Real* __restrict block) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Real plain = static_cast<Real>(widen(values[i])) + 0;
    block[i] = std::isnan(plain) ? std::numeric_limits<Real>::quiet_NaN() : plain;
  }
}

// Either of `hash` and `sums` may be null.
template <class T>
void digest_piece(std::span<const T> values, std::size_t first, Tolerance allowed, Hash* hash,
                  PieceSums* sums) {
  if (std::is_integral_v<T> && hash != nullptr) {
    hash->add(bytes_in(values));
    return;
  }
  using Real = std::conditional_t<std::is_integral_v<T> || std::is_same_v<T, double>, double, float>;
  std::array<Real, block_elements> block{};
  for (std::size_t at = 0; at < values.size(); at += block_elements) {
    const std::span part = values.subspan(at, std::min(block_elements, values.size() - at));
    if (part.size() == block_elements) {
      load_block(part.template first<block_elements>(), block.data());
    } else {
      load_block(part, block.data());
    }
    if (sums != nullptr && (part.size() != block_elements || !sums->add_small(block, first + at, allowed))) {
      for (std::size_t i = 0; i < part.size(); ++i) sums->add_one(block[i], first + at + i, allowed);
    }
    if (hash != nullptr) hash->add(bytes_in(std::span(block).first(part.size())));
  }
}

std::vector<Digest::Sum> total_of(const std::vector<PieceSums>& pieces, std::size_t elements) {
  std::vector<Digest::Sum> sums(1 + std::min(elements, lanes));
  for (std::size_t i = 0; i < sums.size(); ++i) {
    for (const PieceSums& piece : pieces) {
      const Digest::Sum part =
          i == 0 ? piece.magnitudes : Digest::Sum{piece.values[i - 1], piece.squared_margins[i - 1]};
      sums[i] = {sums[i].value + part.value, sums[i].margin + part.margin};
    }
    if (i != 0) sums[i].margin = std::sqrt(sums[i].margin);
  }
  return sums;
}

Region used_expected(const Problem& problem, std::size_t index) {
  const Buffer& buffer = problem.buffers()[index];
  const Region whole = problem.expected(index);
  if (!buffer.used || problem.expected(*buffer.used).bytes == 0) return whole;
  const auto used = value_at<std::uint64_t>(problem.expected(*buffer.used));
  return whole.first(std::min<std::uint64_t>(used, whole.bytes / buffer.item_bytes()) * buffer.item_bytes());
}

}  // namespace

Digest digest_of(Region values, Element element, Tolerance allowed) {
  const std::size_t elements = values.bytes / size_of(element),
                    pieces = (elements + piece_elements - 1) / piece_elements;
  const bool is_exact = allowed == Tolerance{};
  // The edit that changes exact reals may also give them a tolerance, so they have sums too while that is
  // cheap.
  const bool has_sums = !is_exact || (is_floating(element) && elements <= 1 << 24);
  std::vector<Hash> hashes(pieces);
  std::vector<PieceSums> sums(pieces);
  with_type(element, [&]<class T>(T) {
    const std::span all = values.as<const T>();
    parallel_ranges(elements, piece_elements, [&](std::size_t begin, std::size_t end) {
      for (std::size_t first = begin; first < end; first += piece_elements) {
        const std::size_t piece = first / piece_elements;
        digest_piece(all.subspan(first, std::min(piece_elements, end - first)), first, allowed,
                     is_exact ? &hashes[piece] : nullptr, has_sums ? &sums[piece] : nullptr);
      }
    });
  });
  Digest digest{.elements = elements};
  if (is_exact) digest.hash = Hash().add(bytes_in(std::span(hashes))).text('h');
  if (has_sums) digest.sums = total_of(sums, elements);
  for (Digest::Sum& sum : digest.sums) {
    if (is_exact)
      sum.margin = 1e-4 * std::abs(sum.value);  // The hash has the details, and this saves digits.
  }
  return digest;
}

std::string digest_outputs(const Problem& problem, const std::vector<Region>& used) {
  std::vector<Digest> digests;
  for (std::size_t i = 0; i < problem.buffers().size(); ++i) {
    const Buffer& buffer = problem.buffers()[i];
    if (!problem.has_expected(i)) continue;
    const Allocation copy = problem.is_in_any_order(i) ? sorted_copy(used[i], buffer.element)
                            : used[i].on_device()      ? clone(used[i], Place::pageable)
                                                       : Allocation();
    Digest& digest = digests.emplace_back(
        digest_of(copy ? copy.region() : used[i], buffer.element, problem.typical_tolerance(i)));
    digest.name = buffer.name;
    digest.is_sorted = problem.is_in_any_order(i);
  }
  return to_string(digests);
}

std::string digest_expected(const Problem& problem) {
  const auto used = [&](std::size_t i) { return used_expected(problem, i); };
  return digest_outputs(problem, each_of(indices(0, problem.buffers().size()), used));
}

}  // namespace warpsweep
