#pragma once

#include "plan/admission.hpp"
#include "plan/space.hpp"

namespace warpsweep {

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
