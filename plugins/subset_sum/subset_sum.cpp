// Declares the family. job.hpp lists the variants.
#include <algorithm>
#include <cmath>
#include <vector>

#include "job.hpp"

namespace {

using subset_sum::Subset;
using subset_sum::Sum;
using warpsweep::Gpu;
using warpsweep::Host;
using warpsweep::Launch;
using warpsweep::Role;
using warpsweep::Span;
using warpsweep::View;

enum class Task : std::uint8_t { search, table };
enum class Instance : std::uint8_t { sequence, random };

constexpr std::size_t most_values = 64;

void refuse_overflow(warpsweep::List values, Task task) {
  __int128_t highest = 0;
  __int128_t lowest = 0;
  for (const Sum value : values) (value > 0 ? highest : lowest) += value;
  const Sum limit = task == Task::table ? INT32_MAX : INT64_MAX;
  if (highest > limit || lowest < -limit - 1) {
    warpsweep::fail(task == Task::table
                        ? "the values' sums could overflow the 32 bits of a table; use task: search"
                        : "the values' sums could overflow 64 bits");
  }
}

Subset planted_subset(const Host& at, std::size_t values) {
  const Subset subset = at.random_key(1) >> (most_values - values);
  return subset != 0 ? subset : 1;
}

// Beyond the reference's reach, a subset can still be added up, and compared with the planted one.
void check_answer(const subset_sum::Search& job, std::optional<Subset> planted) {
  const auto [found, subset] = *job.answer;
  const std::string named = "subset " + std::to_string(subset);
  if (found > 1) warpsweep::wrong("the answer was not written");
  if (found == 0 && planted)
    warpsweep::wrong("found none, but subset " + std::to_string(*planted) + " has the sum");
  if (found == 0)
    warpsweep::skip("the variant found no subset, and without a reference that cannot be verified");
  if (subset >> 1 >> (job.values.size() - 1) != 0 || subset_sum::sum_of(job.values, subset) != *job.target) {
    warpsweep::wrong(named + " does not have the sum");
  }
  if (planted && subset > *planted)
    warpsweep::wrong(named + " is not the lowest: " + std::to_string(*planted) + " has the sum too");
}

}  // namespace

WARPSWEEP_PLUGIN(subset_sum, "the lowest subset of some integers that has a given sum") {
  auto size = plugin.size("values", 1).without_default().range(1, most_values).derived();
  auto task = plugin.choice<Task>("task", {"search", "table"},
                                  "search finds only the subset; table writes all 2^size sums");
  auto given = plugin.list("values", {}, "the values themselves");
  auto instance = plugin
                      .choice<Instance>("instance", {"sequence", "random"},
                                        "generated values; sequence if none are given")
                      .without_default()
                      .derived();
  auto wanted =
      plugin.parameter<Sum>("target", 0, "the sum; that of a random subset if not given").without_default();

  auto values = plugin.input<Sum>("values", size).fill([=](const Host& at, Span<Sum> data) {
    const int bits = at[task] == Task::table ? 24 : 56;
    for (std::size_t j = 0; j < data.size(); ++j) {
      const auto random = static_cast<Sum>(warpsweep::random_bits(at.random_key(0), j) >> (64 - bits));
      data[j] = at.has(given)                      ? at[given][j]
                : at[instance] == Instance::random ? random
                                                   : static_cast<Sum>(j + 1);
    }
  });
  auto target = plugin.input<Sum>("target", 1).fill([=](const Host& at, Span<Sum> data) {
    data[0] = at.has(wanted) ? at[wanted] : subset_sum::sum_of(at[values], planted_subset(at, at[size]));
  });
  auto sums = plugin.output<std::int32_t>("sums");
  auto answer = plugin.output<std::uint64_t>("answer", 2);

  plugin.resolve([=](const warpsweep::Resolve& at) {
    constexpr std::size_t generated_size = 24;
    if (at.has(given) && at.has(instance)) warpsweep::fail("give values or instance, not both");
    if (!at.has(given)) at.set_default(instance, Instance::sequence);
    at.set_default(size, at.has(given) ? at[given].size() : generated_size);
    if (at.has(given) && (at[size] > at[given].size() || at[size] > most_values)) {
      warpsweep::fail("size may be at most 64, and at most the length of `values`, which is " +
                      std::to_string(at[given].size()));
    }
    if (at.has(given)) refuse_overflow(at[given].subspan(0, at[size]), at[task]);
    at.set_items(std::ldexp(1, static_cast<int>(at[size])));
    at.set_length(sums, at[size] < most_values ? std::size_t{1} << at[size] : SIZE_MAX);
    if (at[task] == Task::table) {
      at.set_role(answer, Role::absent);
    } else {
      at.set_role(sums, Role::absent);
    }
  });

  const auto is_table = [=](const View& at) { return at[task] == Task::table; };
  const auto table = [=](const View& at) { return subset_sum::Table{at[values], at[sums]}; };
  const auto search = [=](const View& at) {
    return subset_sum::Search{at[values], at[target].data(),
                              reinterpret_cast<subset_sum::Answer*>(at[answer].data())};
  };
  plugin.reference(
      [=](const Host& at) { is_table(at) ? table_reference(at, table(at)) : search_reference(search(at)); });
  plugin.check([=](const Host& at) {
    check_answer(search(at), at.has(wanted) ? std::nullopt : std::optional(planted_subset(at, at[size])));
  });
  plugin.answer([=](const Host& at) {
    const auto searched = [&] { return at[answer][0] != 0 ? std::optional(at[answer][1]) : std::nullopt; };
    const std::optional<Subset> subset =
        is_table(at) ? find_in_table(at, table(at), at[target][0]) : searched();
    return "subset=" + (subset ? std::to_string(*subset) : "none");
  });

  const auto baseline = [=](const Gpu& at) {
    return is_table(at) ? Launch([=] { table_baseline(at, table(at)); })
                        : prepare_search_baseline(at, search(at));
  };
  const auto tuned = [=](const Gpu& at) {
    return is_table(at) ? prepare_table_tuned(at, table(at)) : prepare_search_tuned(at, search(at));
  };
  const auto library = [=](const Gpu& at) {
    if (is_table(at)) warpsweep::skip("no CUB call fits the table");
    return prepare_search_cub(at, search(at));
  };
  const auto cpu = [=](const Host& at) {
    is_table(at) ? table_on_cpu(at, table(at)) : search_on_cpu(at, search(at));
  };
  plugin.gpu_variant("baseline", baseline).block(1024).help("a subset a thread; searches up to 36 values");
  plugin.gpu_variant("tuned", tuned)
      .help("a table shares partial sums; a search meets in the middle, with a slice of sums for each block");
  plugin.gpu_variant("cub", library)
      .own_block()
      .help("search only: both halves' sums, cub::DeviceRadixSort, look-up");
  plugin.cpu_variant("cpu", cpu).help("the tuned variant's algorithms, on all CPU cores");
}
