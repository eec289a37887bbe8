#include "results/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpsweep {
namespace {

// `build` is last because its length is fixed: that shows whether a last line without a newline is whole.
const Strings measured_columns = split(
    "status answer max_error message "
    "kernel_us kernel_us_low kernel_us_high kernel_us_min kernel_us_mean upload_us download_us "
    "total_us total_us_low total_us_high alloc_us samples converged "
    "size_unit gb_per_s ceiling_pct items_per_s gflop_per_s "
    "launch_grid launch_block registers shared_bytes occupancy_pct sm_mhz "
    "device driver host started measure run point problem build");

std::string microseconds(double time) { return fmt::format("{:.3f}", time); }
std::string significant(double value) { return fmt::format("{:.6g}", value); }
std::string spaced(const Dimensions& each) { return fmt::format("{} {} {}", each.x, each.y, each.z); }

void add_times(Cells& cells, const Outcome& outcome, const Timing& kernel, bool transfers) {
  const auto add_median = [&](const std::string& column, const Timing& timing) {
    cells[column] = microseconds(timing.median);
    if (!timing.low || !timing.high) return;
    cells[column + "_low"] = microseconds(*timing.low);
    cells[column + "_high"] = microseconds(*timing.high);
  };
  Timing total = kernel;
  for (const auto& [column, part] :
       {std::pair("upload_us", outcome.upload), std::pair("download_us", outcome.download)}) {
    if (!part) continue;
    cells[column] = microseconds(part->median);
    total.median += part->median;
    total.low = total.low && part->low ? std::optional(*total.low + *part->low) : std::nullopt;
    total.high = total.high && part->high ? std::optional(*total.high + *part->high) : std::nullopt;
  }
  add_median("kernel_us", kernel);
  if (transfers) add_median("total_us", total);
  cells["kernel_us_min"] = microseconds(kernel.minimum);
  cells["kernel_us_mean"] = microseconds(kernel.mean);
  cells["samples"] = std::to_string(kernel.samples);
  cells["converged"] = kernel.converged ? "true" : "false";
  if (outcome.alloc_us) cells["alloc_us"] = microseconds(*outcome.alloc_us);
}

void add_rates(Cells& cells, const Work& work, double kernel_us) {
  if (kernel_us <= 0) return;
  if (work.bytes > 0) cells["gb_per_s"] = significant(work.bytes / kernel_us / 1e3);
  if (work.items > 0) cells["items_per_s"] = significant(work.items / kernel_us * 1e6);
  if (work.operations > 0) cells["gflop_per_s"] = significant(work.operations / kernel_us / 1e3);
  if (work.min_time_us) cells["ceiling_pct"] = fmt::format("{:.2f}", 100 * *work.min_time_us / kernel_us);
}

void add_launch(Cells& cells, const LaunchFacts& launch) {
  cells["launch_grid"] = spaced(launch.grid);
  cells["launch_block"] = spaced(launch.block);
  cells["registers"] = std::to_string(launch.registers);
  cells["shared_bytes"] = std::to_string(launch.shared_bytes);
  cells["occupancy_pct"] = fmt::format("{:.1f}", 100 * launch.occupancy);
}

}  // namespace

Strings results_columns(const Strings& wanted) {
  Strings columns = fixed_identity_columns;
  const auto add = [&](const std::string& column) {
    if (!contains(columns, column)) columns.push_back(column);
  };
  for (const std::string& column : wanted) {
    if (is_identity_column(column)) add(column);
  }
  sort_identity_columns(columns);
  std::ranges::for_each(measured_columns, add);
  std::ranges::for_each(wanted, add);
  return columns;
}

bool is_integer_column(std::string_view column) {
  static const Strings integers =
      split("size block.x block.y block.z seed samples registers shared_bytes sm_mhz");
  return contains(integers, column);
}

bool is_numeric_column(std::string_view column) {
  const bool has_unit =
      column.find("_us") != std::string_view::npos || column.ends_with("_per_s") || column.ends_with("_pct");
  return is_integer_column(column) || column == "max_error" ||
         (has_unit && contains(measured_columns, column));
}

void add_outcome(Cells& cells, const Outcome& outcome, bool transfers) {
  cells["status"] = name_of(outcome.status);
  cells["answer"] = outcome.answer;
  cells["message"] = outcome.message;
  if (outcome.max_error) cells["max_error"] = significant(*outcome.max_error);
  if (!outcome.kernel) return;
  add_times(cells, outcome, *outcome.kernel, transfers);
  add_rates(cells, outcome.work, outcome.kernel->median);
  if (outcome.launch) add_launch(cells, *outcome.launch);
  if (outcome.sm_mhz) cells["sm_mhz"] = std::to_string(std::lround(*outcome.sm_mhz));
}

void add_stamp(Cells& cells, const Stamp& stamp) {
  cells["point"] = stamp.point;
  cells["problem"] = stamp.problem;
  cells["build"] = stamp.build;
  cells["measure"] = stamp.measure;
  cells["device"] = stamp.device;
  cells["driver"] = stamp.driver;
}

}  // namespace warpsweep
