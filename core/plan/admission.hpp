#pragma once

#include "plan/collector.hpp"
#include "plan/filter.hpp"
#include "sweep/plugins.hpp"

namespace warpsweep {

// Turns the combinations that a sweep's rules have kept into points. The plugin resolves each problem, which
// may derive or clear parameters. The rules that read those parameters then apply, and the collector gets
// what is left. Asking the plugin is a round trip to the worker, so combinations wait here, and each problem
// is asked about once.
class Admission {
 public:
  Admission(const Sweep& sweep, const Plan& plan, Plugins& plugins, std::vector<Filter>& filters,
            Collector& collector);

  // `variant` is the one that will run. This flushes by itself when enough combinations wait.
  void add(std::span<const ValueId> combination, ValueId variant, const Collector::Origin& origin);
  void flush();  // Throws a Mistake.

  std::size_t waiting() const { return candidates_.size(); }
  std::uint64_t kept() const { return kept_; }
  std::uint64_t repeats() const { return repeats_; }  // The combinations that became a point already known.

 private:
  struct Candidate {
    Collector::Origin origin;
    ValueId variant;
    std::uint32_t problem;
  };

  void resolve_new_problems();
  void admit(const Candidate& candidate, std::span<ValueId> point);

  const Sweep* sweep_;
  const Plan* plan_;
  Plugins* plugins_;
  std::vector<Filter>* filters_;
  Collector* collector_;
  std::size_t variant_position_;
  std::vector<std::size_t> parameters_;  // Those of the plugin's parameters that belong to the problem.
  std::vector<std::size_t> positions_;   // Where a point has each of them.
  TupleTable problems_;
  std::vector<Resolution> resolutions_;  // One for each problem that has been asked about.
  std::vector<Candidate> candidates_;
  std::vector<ValueId> values_, key_;  // The candidates' values, and room for one problem's.
  std::uint64_t kept_ = 0, repeats_ = 0;
};

}  // namespace warpsweep
