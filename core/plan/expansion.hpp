#pragma once

#include "plan/collector.hpp"
#include "plan/space.hpp"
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

// Goes through one sweep's combinations, or a random sample of them, and passes on those that its rules keep.
class Expansion {
 public:
  Expansion(const Plan& plan, std::uint32_t index, Plugins& plugins, Collector& collector);

  void run();  // Throws a Mistake.

  const Sweep& sweep() const { return *sweep_; }
  const std::vector<Space>& spaces() const { return spaces_; }
  const std::vector<Filter>& filters() const { return filters_; }
  const Admission& admission() const { return admission_; }
  std::uint64_t size() const { return size_; }  // Saturates above 10^18.
  std::uint64_t tried() const { return tried_; }
  // The variants that take none of the sweep's blocks.
  const std::vector<ValueId>& without_block() const { return without_block_; }

 private:
  Space::Visit candidate_of(std::uint32_t space);
  void draw(const Sample& sample);

  const Sweep* sweep_;
  std::uint32_t index_;
  bool may_be_short_;  // The count of a sample was chosen for other axes, as when the CPU stands in.
  std::vector<Filter> filters_;
  Admission admission_;
  std::vector<Space> spaces_;
  std::vector<ValueId> without_block_;
  std::uint64_t size_ = 0, tried_ = 0;
};

}  // namespace warpsweep
