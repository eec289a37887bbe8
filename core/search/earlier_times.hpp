// What a search knows before it starts: the times of its points on other GPUs, and with code or inputs that
// have changed since. They cannot compete, but their leaders are likely to be fast again.
#pragma once

#include "search/domain.hpp"

namespace warpsweep {

class EarlierTimes {
 public:
  void add(const std::string& device, const Configuration& configuration, double time) {
    of_device_[device][configuration] = time;
  }
  const std::map<std::string, std::map<Configuration, double>>& all() const { return of_device_; }
  // The best of each device, then the second best of each, and so on.
  std::vector<Configuration> leaders(std::size_t count) const;

 private:
  std::map<std::string, std::map<Configuration, double>> of_device_;
};

}  // namespace warpsweep
