// Which rows still answer which points.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "model/row.hpp"

namespace warpsweep {

// What a row must share with a point to be reused for it.
struct Stamp {
  std::string point, problem, build, measure, device, driver;
};

struct Reconciled {
  std::vector<std::optional<std::size_t>> row_of_point;  // Nothing where a point needs measuring.
  std::vector<std::size_t> stale;  // Rows of the plan's points that no longer hold, or that a later repeats.
  std::vector<std::size_t> outside;  // Rows of other points, or of other device models.
};

// A row belongs to a point if `point` and `device` agree. It holds if the rest of the stamp agrees too, and
// `usable` accepts it. A stamp without a device is for any machine, as a login node or a merge must take it:
// the device, the driver and the compiler are then not compared.
Reconciled reconcile(const Rows& rows, std::size_t points, const std::function<Stamp(std::size_t)>& stamp_of,
                     const std::function<bool(const Row&)>& usable);

}  // namespace warpsweep
