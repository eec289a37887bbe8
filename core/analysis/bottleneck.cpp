#include "analysis/bottleneck.hpp"

namespace warpsweep {
namespace {

UnitLoad busiest_of(std::initializer_list<UnitLoad> units) {
  return std::ranges::max(units, {}, [](const UnitLoad& unit) { return std::fmax(unit.pct, 0); });
}

UnitLoad busiest_in_memory(const Row& row) {
  return busiest_of({{"DRAM", dram_pct_of(row), !row["dram_pct"].empty()},
                     {"PCIe", is_zero_copy(row) ? figure(row, "ceiling_pct") : 0, false},
                     {"the L2 cache", figure(row, "l2_pct")},
                     {"L1, with shared memory,", figure(row, "l1_pct")},
                     {"the busiest atomic unit of L2", figure(row, "atomic_pct")}});
}

// `sm_pct` is the greatest share of many parts of an SM, and only these have columns of their own.
UnitLoad busiest_in_sm(const Row& row) {
  const UnitLoad part = busiest_of({{"the tensor pipeline", figure(row, "tensor_pct")},
                                    {"the FP64 pipeline", figure(row, "fp64_pct")},
                                    {"the pipeline of special functions", figure(row, "special_pct")},
                                    {"the issue of instructions", figure(row, "issue_pct")}});
  const double sm_pct = figure(row, "sm_pct");
  return part.pct > 0.98 * sm_pct ? part : UnitLoad{"the busiest part of the SMs", sm_pct};
}

std::string_view meaning_of_stall(std::string_view reason) {
  static const Cells meanings{
      {"long_scoreboard", "for loads from global or local memory"},
      {"short_scoreboard", "for shared memory or for special functions"},
      {"barrier", "for each other at barriers"},
      {"lg_throttle", "for room in the queue of global and local accesses"},
      {"mio_throttle", "for room in the queue of shared-memory and special instructions"},
      {"tex_throttle", "for room in the queue of textures, which some GPUs also use for FP64"},
      {"math_pipe_throttle", "for a busy arithmetic pipeline"},
      {"wait", "for the result of the instruction before"},
      {"not_selected", "for their turn"}};
  return cell(meanings, reason);
}

// It is empty if the commonest wait is of a rare kind.
std::string describe_stall(const Row& row) {
  const std::string_view reason = row["top_stall"], meaning = meaning_of_stall(reason);
  if (meaning.empty()) return "";
  const std::optional<double> pct = row.number("top_stall_pct");
  return pct ? fmt::format("Its warps spend {:.0f}% of their time waiting {} ({}).", *pct, meaning, reason)
             : fmt::format("Its warps most often wait {} ({}).", meaning, reason);
}

std::string describe_distance(double pct) {
  constexpr double nearly_all_pct = 90;
  if (pct >= nearly_all_pct) return "Only less work for that unit can make it much faster.";
  return fmt::format("Unless that unit gets less work, it can become at most {:.{}f} times as fast.",
                     100 / pct, pct > 10 ? 1 : 0);
}

}  // namespace

double dram_pct_of(const Row& row) { return row.number("dram_pct").value_or(figure(row, "ceiling_pct")); }

Bottleneck bottleneck_of(const Row& row) {
  if (!has_counters(row)) return {};
  const UnitLoad memory = busiest_in_memory(row);
  const double sm_pct = figure(row, "sm_pct");
  return {limiter_of(memory.pct, sm_pct, dram_pct_of(row)),
          sm_pct > memory.pct ? busiest_in_sm(row) : memory};
}

std::string describe_limit(const Row& row) {
  const auto [limiter, busiest] = bottleneck_of(row);
  const auto [unit, pct, is_counted] = busiest;
  const std::string load =
      fmt::format("{} runs at {:.0f}% of its {}", unit, pct,
                  is_counted ? "peak" : "measured bandwidth, which the counters and `limiter` do not see");
  if (limiter == Limiter::memory || limiter == Limiter::compute)
    return fmt::format("is limited by {}: {}. {}", name_of(limiter), load, describe_distance(pct));
  if (limiter == Limiter::unknown)
    return fmt::format("may be limited by DRAM, which this GPU does not count. Of the other units, {}.",
                       load);
  Strings sentences{fmt::format("is limited by latency: {}, and no unit is busier.", load)};
  if (pct >= 1) sentences.push_back(describe_distance(pct));
  if (const std::string stall = describe_stall(row); !stall.empty()) sentences.push_back(stall);
  return join(sentences, " ");
}

}  // namespace warpsweep
