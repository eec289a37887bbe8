// Checks a metric's name against CUPTI's knowledge of all chips.

#include "worker/probes/chip.hpp"

namespace warpsweep {

#ifdef WARPSWEEP_HAS_CUPTI
namespace {

std::string advice_on(const std::string& name) {
  if (name.starts_with("launch__") || name.starts_with("device__") || name.starts_with("derived__"))
    return "Nsight Compute computes this value itself, so it cannot be read from the hardware counters";
  const std::string base = name.substr(0, name.find('.'));
  Strings bases;
  for (const char* chip_name : {"GH100", "GA100", "AD102"}) {
    const Chip chip(chip_name);
    const Strings own = chip.base_metrics();
    append(bases, own);
    if (!contains(own, base)) continue;
    Strings whole = chip.endings_of(base);
    for (std::string& each : whole) each.insert(0, base);
    std::string usual = whole.at(0);
    for (const char* ending : {".avg.pct_of_peak_sustained_elapsed", ".ratio", ".pct", ".sum"}) {
      if (contains(whole, base + ending)) usual = base + ending;
    }
    const std::string hint = fmt::format("it needs an ending, as in {}", usual);
    return name == base ? hint : did_you_mean(whole, name).value_or(hint);
  }
  for (std::string& each : bases) each += name.substr(base.size());
  return did_you_mean(bases, name).value_or("`ncu --query-metrics` lists the names");
}

}  // namespace

std::string mistake_in_metric(const std::string& name) {
  try {
    for (const std::string& chip : Chip::all_names()) {
      if (!Chip(chip).metrics_among({name}).empty()) return "";
    }
    return fmt::format("no GPU has the metric '{}'; {}", name, advice_on(name));
  } catch (const ProbeUnavailable&) {
    return "";  // The run says what is missing.
  }
}

#else

std::string mistake_in_metric(const std::string& /*name*/) { return ""; }

#endif

}  // namespace warpsweep
