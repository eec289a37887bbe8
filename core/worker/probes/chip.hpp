#pragma once

#include <memory>

#include "worker/probes/counters.hpp"
#include "worker/probes/cupti.hpp"

#ifdef WARPSWEEP_HAS_CUPTI
namespace warpsweep {

using CuptiImage = std::vector<std::uint8_t>;  // CUPTI's word for a buffer that only it can read.

// CUPTI's knowledge of one chip's metrics, such as GH100's. It needs no GPU. Its methods throw
// ProbeUnavailable.
class Chip {
 public:
  static Strings all_names();

  // `available` says which counters a real GPU has free, and is empty without one.
  explicit Chip(std::string name, CuptiImage available = {})
      : name_(std::move(name)), available_(std::move(available)) {}

  Strings metrics_among(const Strings& metrics) const;  // Those that the chip has.
  Strings base_metrics() const;                         // Such as "dram__bytes".
  Strings endings_of(const std::string& base) const;    // Such as ".sum".
  CuptiImage schedule(const Strings& metrics) const;    // Which counters to read in which pass.
  MetricValues evaluate(const Strings& metrics, const CuptiImage& counts) const;

 private:
  struct CloseHost {
    void operator()(CUpti_Profiler_Host_Object* host) const;
  };
  using Host = std::unique_ptr<CUpti_Profiler_Host_Object, CloseHost>;

  // A host object that has refused a metric refuses all later ones, so each question gets a new one.
  Host open() const;
  Host open_with(const Strings& metrics) const;

  std::string name_;
  CuptiImage available_;
};

}  // namespace warpsweep
#endif
