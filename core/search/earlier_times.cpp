#include "search/earlier_times.hpp"

namespace warpsweep {

std::vector<Configuration> EarlierTimes::leaders(std::size_t count) const {
  std::multimap<std::size_t, const Configuration*> by_place;
  for (const auto& [device, times] : of_device_) {
    auto ranked = each_of(times, [](const auto& each) { return &each; });
    std::ranges::stable_sort(ranked, {}, [](const auto* each) { return each->second; });
    for (std::size_t place = 0; place < std::min(ranked.size(), count); ++place)
      by_place.emplace(place, &ranked[place]->first);
  }
  std::vector<Configuration> all;
  for (const Configuration* each : by_place | std::views::values) {
    if (all.size() < count && std::ranges::count(all, *each) == 0) all.push_back(*each);
  }
  return all;
}

}  // namespace warpsweep
