#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sweep/plugins.hpp"
#include "sweep/tuple_table.hpp"

namespace warpsweep {

// Asks a plugin about each problem of a sweep once, many problems to a question.
class Resolver {
 public:
  Resolver(const Sweep& sweep, const Plan& plan, Plugins& plugins);

  // Notes a point's problem, and returns its number.
  std::uint32_t note(std::span<const ValueId> point);
  void ask();
  // Writes the derived values into a point whose problem has been asked about.
  const Resolution& apply(std::uint32_t problem, std::span<ValueId> point) const;

 private:
  const Sweep* sweep_;
  const Plan* plan_;
  Plugins* plugins_;
  std::vector<std::size_t> parameters_;  // The plugin's that belong to the problem.
  std::vector<std::size_t> positions_;   // Of those, in a point.
  TupleTable problems_;
  std::vector<ValueId> key_;
  std::vector<Resolution> resolutions_;
};

}  // namespace warpsweep
