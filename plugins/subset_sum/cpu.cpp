// The CPU variants. The search goes slice by slice, as job.hpp describes, so its memory stays small.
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
  Half(Values values, Key multiplier, unsigned slice_bits)
      : width_(Key{1} << (64 - slice_bits)),
        bucket_shift_(64 - slice_bits - 4),
        starts_((16U << slice_bits) + 1) {
    const std::size_t inner = std::min(inner_values, values.size() / 2);
    inner_ = distinct(values.subspan(0, inner), multiplier, 0);
    outer_ = distinct(values.subspan(inner, values.size() - inner), multiplier, inner);
    for (const Part& each : outer_) ++starts_[(each.key >> bucket_shift_) + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  Key slice_width() const { return width_; }

  // Calls `visit(key, subset)` for the keys of the slice that starts at `lowest`. Of equal ones, the lowest
  // subset is among them.
  template <class Visit>
  void visit_slice(Key lowest, const Visit& visit) const {
    for (const Part& inner : inner_) {
      const Key first = lowest - inner.key;
      std::size_t i = starts_[first >> bucket_shift_];
      while (i < outer_.size() && outer_[i].key < first) ++i;
      for (std::size_t left = outer_.size(); left > 0; --left, ++i) {
        if (i == outer_.size()) i = 0;
        if (outer_[i].key - first >= width_) break;
        visit(inner.key + outer_[i].key, inner.subset | outer_[i].subset);
      }
    }
  }

 private:
  struct Part {
    Key key;
    unsigned subset;
  };

  static std::vector<Part> distinct(Values values, Key multiplier, std::size_t shift) {
    std::vector<Part> parts;
    for (const Sum sum : sums_in_order(values))
      parts.push_back({key_of(sum, multiplier), static_cast<unsigned>(parts.size() << shift)});
    std::ranges::sort(parts, {}, [](const Part& each) { return std::pair(each.key, each.subset); });
    parts.erase(std::ranges::unique(parts, {}, &Part::key).begin(), parts.end());
    return parts;
  }

  Key width_ = 0;
  unsigned bucket_shift_ = 0;  // A slice is 16 buckets wide.
  std::vector<Part> inner_, outer_;
  std::vector<unsigned> starts_;  // Where each bucket starts among the outer keys.
};

// The lowest subset for each key of one slice, by open addressing.
class Slice {
 public:
  void fill(const Half& half, Key lowest) {
    std::size_t count = 0;
    half.visit_slice(lowest, [&](Key, unsigned) { ++count; });
    slots_.assign(std::bit_ceil(2 * count + 2), {0, none});
    shift_ = std::countr_zero(half.slice_width() / slots_.size());
    half.visit_slice(lowest, [&](Key key, unsigned subset) {
      Slot& slot = find(key);
      slot = {key, std::min<Subset>(slot.subset, subset)};
    });
  }

  bool is_empty() const { return slots_.size() == 2; }

  std::optional<Subset> lowest_with(Key key) {
    const Subset subset = find(key).subset;
    return subset == none ? std::nullopt : std::optional(subset);
  }

 private:
  static constexpr Subset none = ~Subset{0};
  struct Slot {
    Key key;
    Subset subset;
  };

  Slot& find(Key key) {
    for (std::size_t i = key >> shift_;; ++i) {
      Slot& slot = slots_[i & (slots_.size() - 1)];
      if (slot.subset == none || slot.key == key) return slot;
    }
  }

  std::vector<Slot> slots_;
  int shift_ = 0;
};

}  // namespace

void search_on_cpu(const warpsweep::Host& at, const Search& job) {
  constexpr unsigned slice_key_bits = 12;  // A slice's table fits a core's own cache.
  const auto low_count = static_cast<unsigned>(job.values.size() / 2);
  const unsigned slice_bits = std::max(low_count, slice_key_bits + 4) - slice_key_bits;
  const Key multiplier = multiplier_for(job.values), target = key_of(*job.target, multiplier);
  std::array<Half, 2> halves;
  const std::array parts{job.values.subspan(0, low_count),
                         job.values.subspan(low_count, job.values.size() - low_count)};
  at.parallel_for(2, [&](std::size_t i) { halves.at(i) = Half(parts.at(i), multiplier, slice_bits); });

  Answer answer{0, 0};
  std::mutex mutex;
  at.parallel_ranges(std::size_t{1} << slice_bits, 1, [&](std::size_t begin, std::size_t end) {
    const Key width = halves[0].slice_width();
    Slice low;
    std::optional<Subset> lowest;
    for (std::size_t slice = begin; slice < end; ++slice) {
      low.fill(halves[0], slice * width);
      if (low.is_empty()) continue;
      halves[1].visit_slice(target - (slice * width + width - 1), [&](Key key, Subset high) {
        if (const auto partner = low.lowest_with(target - key))
          lowest = std::min(lowest.value_or(~Subset{0}), high << low_count | *partner);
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
