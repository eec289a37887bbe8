// The CPU variants. The search slices by remainder, as job.hpp describes, so its memory stays small.
#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <numeric>
#include <vector>

#include "job.hpp"

namespace subset_sum {
namespace {

constexpr std::size_t inner_values = 10;

std::vector<Sum> sums_in_order(Values values) {
  std::vector<Sum> sums{0};
  for (const Sum value : values) {
    for (std::size_t i = 0, half = sums.size(); i < half; ++i) sums.push_back(sums[i] + value);
  }
  return sums;
}

class Half {
 public:
  Half() = default;
  Half(Values values, unsigned modulus) : modulus_(modulus), starts_(modulus + 1) {
    const std::size_t inner = std::min(inner_values, values.size() / 2);
    inner_ = distinct(values.subspan(0, inner), 0);
    outer_ = distinct(values.subspan(inner, values.size() - inner), inner);
    for (const Part& each : outer_) ++starts_[each.remainder + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  // Calls `visit(sum, subset)` for the sums with this remainder. Of equal ones, the lowest subset is among
  // them.
  template <class Visit>
  void each_with(unsigned remainder, const Visit& visit) const {
    for (const Part& inner : inner_) {
      const unsigned bucket = remainder - inner.remainder + (remainder < inner.remainder ? modulus_ : 0);
      for (unsigned i = starts_[bucket]; i < starts_[bucket + 1]; ++i)
        visit(inner.sum + outer_[i].sum, inner.subset | outer_[i].subset);
    }
  }

 private:
  struct Part {
    unsigned remainder;
    unsigned subset;
    Sum sum;
  };

  std::vector<Part> distinct(Values values, std::size_t shift) const {
    std::vector<Part> parts;
    for (const Sum sum : sums_in_order(values))
      parts.push_back({remainder_of(sum, modulus_), static_cast<unsigned>(parts.size() << shift), sum});
    std::ranges::sort(parts, {},
                      [](const Part& each) { return std::tuple(each.remainder, each.sum, each.subset); });
    parts.erase(std::ranges::unique(parts, {}, &Part::sum).begin(), parts.end());
    return parts;
  }

  unsigned modulus_ = 1;
  std::vector<Part> inner_, outer_;
  std::vector<unsigned> starts_;
};

// The lowest subset for each sum of one slice, by open addressing.
class Slice {
 public:
  void fill(const Half& half, unsigned remainder) {
    std::size_t count = 0;
    half.each_with(remainder, [&](Sum, unsigned) { ++count; });
    slots_.assign(std::bit_ceil(2 * count + 2), {0, none});
    half.each_with(remainder, [&](Sum sum, unsigned subset) {
      Slot& slot = find(sum);
      slot = {sum, std::min<Subset>(slot.subset, subset)};
    });
  }

  bool is_empty() const { return slots_.size() == 2; }

  std::optional<Subset> lowest_with(Sum sum) {
    const Subset subset = find(sum).subset;
    return subset == none ? std::nullopt : std::optional(subset);
  }

 private:
  static constexpr Subset none = ~Subset{0};
  struct Slot {
    Sum sum;
    Subset subset;
  };

  Slot& find(Sum sum) {
    for (std::size_t i = scramble(sum) >> 32;; ++i) {
      Slot& slot = slots_[i & (slots_.size() - 1)];
      if (slot.subset == none || slot.sum == sum) return slot;
    }
  }

  std::vector<Slot> slots_;
};

}  // namespace

void search_on_cpu(const warpsweep::Host& at, const Search& job) {
  constexpr std::size_t slice_bits = 12;  // A slice's table fits a core's own cache.
  const std::size_t low_count = job.values.size() / 2;
  const unsigned modulus = prime_from(1U << (std::max(low_count, slice_bits + 4) - slice_bits));
  std::array<Half, 2> halves;
  const std::array parts{job.values.subspan(0, low_count),
                         job.values.subspan(low_count, job.values.size() - low_count)};
  at.parallel_for(2, [&](std::size_t i) { halves.at(i) = Half(parts.at(i), modulus); }, 1);

  Answer answer{0, 0};
  std::mutex mutex;
  at.parallel_ranges(modulus, 1, [&, target = *job.target](std::size_t begin, std::size_t end) {
    Slice low;
    std::optional<Subset> lowest;
    for (auto remainder = static_cast<unsigned>(begin); remainder < end; ++remainder) {
      low.fill(halves[0], remainder);
      if (low.is_empty()) continue;
      halves[1].each_with((remainder_of(target, modulus) + modulus - remainder) % modulus,
                          [&](Sum sum, Subset high) {
                            if (const auto partner = low.lowest_with(missing(target, sum))) {
                              lowest = std::min(lowest.value_or(~Subset{0}), high << low_count | *partner);
                            }
                          });
    }
    const std::scoped_lock lock(mutex);
    if (lowest && (answer.found == 0 || *lowest < answer.subset)) answer = {1, *lowest};
  });
  *job.answer = answer;
}

// Each run of the table is its first run plus one sum.
void table_on_cpu(const warpsweep::Host& at, const Table& job) {
  const std::vector<Sum> wide =
      sums_in_order(job.values.subspan(0, std::min(inner_values, job.values.size())));
  const std::vector<std::int32_t> run(wide.begin(), wide.end());
  const auto write_run = [&](std::size_t index) {
    const auto base = static_cast<std::int32_t>(sum_of(job.values, index * run.size()));
    std::ranges::transform(run, &job.sums[index * run.size()],
                           [base](std::int32_t sum) { return base + sum; });
  };
  at.parallel_for(job.sums.size() / run.size(), write_run, 16);
}

}  // namespace subset_sum
