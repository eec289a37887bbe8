#include <algorithm>
#include <mutex>
#include <vector>

#include "job.hpp"

namespace subset_sum {
namespace {

struct Reached {
  Sum sum;
  Subset lowest;
};

// Every sum of these values, ascending, with the lowest subset that has it. Each value merges the list with a
// shifted copy of itself.
std::vector<Reached> all_sums(Values values) {
  constexpr std::size_t most_sums = 1 << 24;
  std::vector<Reached> sums{{0, 0}};
  for (std::size_t j = 0; j < values.size(); ++j) {
    if (2 * sums.size() > most_sums) warpsweep::skip("too many sums for the reference");
    std::vector<Reached> with = sums;
    for (Reached& each : with) each = {each.sum + values[j], each.lowest | Subset{1} << j};
    std::vector<Reached> both;
    both.reserve(2 * sums.size());
    // Of two equal sums the union keeps the first, which is the lower subset.
    std::ranges::set_union(sums, with, std::back_inserter(both), {}, &Reached::sum, &Reached::sum);
    sums = std::move(both);
  }
  return sums;
}

}  // namespace

void search_reference(const Search& job) {
  const std::size_t low_count = job.values.size() / 2;
  const std::vector<Reached> high = all_sums(job.values.subspan(low_count, job.values.size() - low_count));
  const std::vector<Reached> low = all_sums(job.values.subspan(0, low_count));
  Answer answer{0, 0};
  auto partner = low.rbegin();
  for (const Reached& each : high) {
    while (partner != low.rend() && each.sum + partner->sum > *job.target) ++partner;
    if (partner == low.rend() || each.sum + partner->sum != *job.target) continue;
    const Subset subset = each.lowest << low_count | partner->lowest;
    if (answer.found == 0 || subset < answer.subset) answer = {1, subset};
  }
  *job.answer = answer;
}

// Each value doubles the table so far.
void table_reference(const warpsweep::Host& at, const Table& job) {
  job.sums[0] = 0;
  for (std::size_t j = 0; j < job.values.size(); ++j) {
    const std::size_t half = std::size_t{1} << j;
    at.parallel_for(half, [half, sums = job.sums, value = static_cast<std::int32_t>(job.values[j])](
                              std::size_t i) { sums[half + i] = sums[i] + value; });
  }
}

std::optional<Subset> find_in_table(const warpsweep::Host& at, const Table& job, Sum target) {
  std::optional<Subset> lowest;
  std::mutex mutex;
  at.parallel_ranges(job.sums.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    const auto subset = static_cast<Subset>(
        std::find(job.sums.data() + begin, job.sums.data() + end, target) - job.sums.data());
    const std::scoped_lock lock(mutex);
    if (subset < end) lowest = std::min(lowest.value_or(subset), subset);
  });
  return lowest;
}

}  // namespace subset_sum
