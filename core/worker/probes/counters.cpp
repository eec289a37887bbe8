#include "worker/probes/counters.hpp"

#include "model/error.hpp"
#include "worker/probes/chip.hpp"

namespace warpsweep {

#ifdef WARPSWEEP_HAS_CUPTI
namespace {

Chip chip_of(const ProfiledLaunch& launch) {
  CUPTI_CALL(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, .pPriv = nullptr);
  const auto ask_availability = [&](CuptiImage& image) {
    return CUPTI_CALL(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params,
                      .ctx = static_cast<CUcontext>(launch.context),
                      .counterAvailabilityImageSize = image.size(),
                      .pCounterAvailabilityImage = image.empty() ? nullptr : image.data())
        .counterAvailabilityImageSize;
  };
  CuptiImage available;
  available.resize(ask_availability(available));
  ask_availability(available);
  return Chip(CUPTI_CALL(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params,
                         .deviceIndex = static_cast<std::size_t>(launch.gpu))
                  .pChipName,
              available);
}

// The range profiler, which is on for as long as this exists.
class RangeProfiler : Immovable {
 public:
  explicit RangeProfiler(CUcontext context)
      : profiler_(CUPTI_CALL(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = context)
                      .pRangeProfilerObject) {}
  ~RangeProfiler() {
    try {
      CUPTI_CALL(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params,
                 .pRangeProfilerObject = profiler_);
    } catch (...) {
      std::_Exit(EXIT_FAILURE);  // Later times must not be taken under a profiler, so a new worker goes on.
    }
  }

  // The image stays valid for as long as the profiler does.
  const CuptiImage& count(const Strings& metrics, const CuptiImage& schedule, const ProfiledLaunch& launch) {
    configure(metrics, schedule);
    constexpr int max_passes = 1000;
    bool is_last_pass = false;
    for (int pass = 0; !is_last_pass && pass < max_passes; ++pass) {
      launch.before();
      CUPTI_CALL(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params,
                 .pRangeProfilerObject = profiler_);
      CUPTI_CALL(cuptiRangeProfilerPushRange, CUpti_RangeProfiler_PushRange_Params,
                 .pRangeProfilerObject = profiler_, .pRangeName = "launch");
      launch.launch();
      CUPTI_CALL(cuptiRangeProfilerPopRange, CUpti_RangeProfiler_PopRange_Params,
                 .pRangeProfilerObject = profiler_);
      is_last_pass = CUPTI_CALL(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params,
                                .pRangeProfilerObject = profiler_)
                         .isAllPassSubmitted != 0;
    }
    const auto decoded = CUPTI_CALL(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                                    .pRangeProfilerObject = profiler_);
    if (!is_last_pass || decoded.numOfRangeDropped != 0)
      throw ProbeUnavailable(
          "the profiler failed with incomplete counts; see whether Nsight Compute can profile on this GPU "
          "and driver");
    return counts_;
  }

 private:
  void configure(const Strings& metrics, const CuptiImage& schedule) {
    std::vector<const char*> names = each_of(metrics, [](const std::string& name) { return name.c_str(); });
    counts_.resize(CUPTI_CALL(cuptiRangeProfilerGetCounterDataSize,
                              CUpti_RangeProfiler_GetCounterDataSize_Params,
                              .pRangeProfilerObject = profiler_, .pMetricNames = names.data(),
                              .numMetrics = names.size(), .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1)
                       .counterDataSize);
    CUPTI_CALL(cuptiRangeProfilerCounterDataImageInitialize,
               CUpti_RangeProfiler_CounterDataImage_Initialize_Params, .pRangeProfilerObject = profiler_,
               .counterDataSize = counts_.size(), .pCounterData = counts_.data());
    CUPTI_CALL(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
               .pRangeProfilerObject = profiler_, .configSize = schedule.size(), .pConfig = schedule.data(),
               .counterDataImageSize = counts_.size(), .pCounterDataImage = counts_.data(),
               .range = CUPTI_UserRange, .replayMode = CUPTI_UserReplay, .maxRangesPerPass = 1,
               .numNestingLevels = 1, .minNestingLevel = 1, .passIndex = 0, .targetNestingLevel = 1);
  }

  CUpti_RangeProfiler_Object* profiler_;
  CuptiImage counts_;
};

}  // namespace

MetricValues read_counters(const Strings& metrics, const ProfiledLaunch& launch) {
  static const Chip chip = chip_of(launch);  // A worker uses one GPU.
  static std::map<Strings, std::pair<Strings, CuptiImage>> schedules;
  if (!schedules.contains(metrics)) {
    const Strings known = chip.metrics_among(metrics);
    schedules[metrics] = {known, chip.schedule(known)};
  }
  const auto& [known, schedule] = schedules[metrics];
  RangeProfiler profiler(static_cast<CUcontext>(launch.context));
  return chip.evaluate(known, profiler.count(known, schedule, launch));
}

#else

MetricValues read_counters(const Strings& /*metrics*/, const ProfiledLaunch& /*launch*/) {
  throw ProbeUnavailable(
      "this warpsweep was built without CUPTI's range profiler; build it with CUPTI 12.6.80 or later, which "
      "conda calls cuda-cupti-dev");
}

#endif

}  // namespace warpsweep
