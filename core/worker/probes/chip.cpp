#include "worker/probes/chip.hpp"

#ifdef WARPSWEEP_HAS_CUPTI
namespace warpsweep {

Strings Chip::all_names() {
  const auto chips = CUPTI_CALL(cuptiProfilerHostGetSupportedChips,
                                CUpti_Profiler_Host_GetSupportedChips_Params, .numChips = 0);
  return {chips.ppChipNames, chips.ppChipNames + chips.numChips};
}

void Chip::CloseHost::operator()(CUpti_Profiler_Host_Object* host) const {
  try {
    CUPTI_CALL(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = host);
  } catch (const ProbeUnavailable&) {  // NOLINT(bugprone-empty-catch): it only leaks a little memory.
  }
}

Chip::Host Chip::open() const {
  return Host(CUPTI_CALL(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                         .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = name_.c_str(),
                         .pCounterAvailabilityImage = available_.empty() ? nullptr : available_.data())
                  .pHostObject);
}

// Metrics share passes only if they are added in one call.
Chip::Host Chip::open_with(const Strings& metrics) const {
  Host host = open();
  std::vector<const char*> names = each_of(metrics, [](const std::string& name) { return name.c_str(); });
  CUPTI_CALL(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
             .pHostObject = host.get(), .ppMetricNames = names.data(), .numMetrics = names.size());
  return host;
}

Strings Chip::metrics_among(const Strings& metrics) const {
  try {
    open_with(metrics);
    return metrics;
  } catch (const ProbeUnavailable&) {
    if (metrics.size() <= 1) return {};
    const auto middle = metrics.begin() + std::ssize(metrics) / 2;  // Each question takes a while.
    Strings known = metrics_among({metrics.begin(), middle});
    append(known, metrics_among({middle, metrics.end()}));
    return known;
  }
}

Strings Chip::base_metrics() const {
  const Host host = open();
  Strings all;
  for (const CUpti_MetricType type :
       {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_RATIO, CUPTI_METRIC_TYPE_THROUGHPUT}) {
    const auto found = CUPTI_CALL(cuptiProfilerHostGetBaseMetrics, CUpti_Profiler_Host_GetBaseMetrics_Params,
                                  .pHostObject = host.get(), .metricType = type);
    all.insert(all.end(), found.ppMetricNames, found.ppMetricNames + found.numMetrics);
  }
  return all;
}

Strings Chip::endings_of(const std::string& base) const {
  const Host host = open();
  const auto properties =
      CUPTI_CALL(cuptiProfilerHostGetMetricProperties, CUpti_Profiler_Host_GetMetricProperties_Params,
                 .pHostObject = host.get(), .pMetricName = base.c_str());
  const auto found =
      CUPTI_CALL(cuptiProfilerHostGetSubMetrics, CUpti_Profiler_Host_GetSubMetrics_Params,
                 .pHostObject = host.get(), .metricType = properties.metricType, .pMetricName = base.c_str());
  return {found.ppSubMetrics, found.ppSubMetrics + found.numOfSubmetrics};
}

CuptiImage Chip::schedule(const Strings& metrics) const {
  const Host host = open_with(metrics);
  CuptiImage image(CUPTI_CALL(cuptiProfilerHostGetConfigImageSize,
                              CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host.get())
                       .configImageSize);
  CUPTI_CALL(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
             .pHostObject = host.get(), .configImageSize = image.size(), .pConfigImage = image.data());
  return image;
}

MetricValues Chip::evaluate(const Strings& metrics, const CuptiImage& counts) const {
  const Host host = open();
  std::vector<const char*> names = each_of(metrics, [](const std::string& name) { return name.c_str(); });
  std::vector<double> numbers(names.size());
  CUPTI_CALL(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
             .pHostObject = host.get(), .pCounterDataImage = counts.data(),
             .counterDataImageSize = counts.size(), .rangeIndex = 0, .ppMetricNames = names.data(),
             .numMetrics = names.size(), .pMetricValues = numbers.data());
  MetricValues values;
  for (std::size_t i = 0; i < metrics.size(); ++i) values[metrics[i]] = numbers[i];
  return values;
}

}  // namespace warpsweep
#endif
