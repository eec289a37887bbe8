#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/builds.hpp"
#include "model/machine.hpp"
#include "model/plan.hpp"
#include "results/reconcile.hpp"

namespace warpsweep {

// The GPU that a run uses.
struct Target {
  int index = 0;
  Device gpu;
  std::string driver, toolkit;
};

// Works out the stamps of a plan's points. It hashes each input file once.
class Stamps {
 public:
  Stamps(const Plan& plan, Builds& builds, std::optional<Target> target = {});

  Stamp of(std::size_t index, const Point& point);
  // Without a device and a driver.
  Stamp anywhere(std::size_t index, const Point& point);
  // A hash of the inputs and the code of a stretch of points, which every machine agrees on.
  std::string fingerprint(std::size_t first, std::size_t count);

 private:
  const std::string& problem_hash(std::size_t index, const Point& point);

  const Plan* plan_;
  Builds* builds_;
  std::optional<Target> target_;
  std::string cpu_;
  std::map<std::string, std::string> file_hashes_;
  std::optional<std::uint32_t> latest_problem_;
  std::string latest_problem_hash_;
};

}  // namespace warpsweep
