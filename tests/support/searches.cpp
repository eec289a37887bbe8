#include "support/searches.hpp"

namespace warpsweep::test {

std::vector<Point> search_with(SearchSpace& space, std::size_t budget, std::uint64_t seed,
                               const TimeOf& time_of) {
  Search search(space, seed);
  std::multimap<double, Configuration> visited;
  while (visited.size() < budget) {
    const std::vector<Configuration> batch =
        search.propose(std::min(Search::batch_size, budget - visited.size()));
    if (batch.empty()) break;
    for (const Configuration& each : batch) {
      const std::optional<double> time = time_of(space.point_of(each));
      search.tell(each, time);
      visited.emplace(time.value_or(HUGE_VAL), each);
    }
  }
  std::vector<Point> points;
  for (const auto& [time, configuration] : visited) points.push_back(space.point_of(configuration));
  return points;
}

std::string long_axes() {
  return "search: 1000\naxes: {variant: flat, tx: &long {from: 1, to: 1000}, ty: *long, f: *long, u: "
         "*long}\n";
}

Bowl::Bowl(unsigned seed) {
  std::mt19937 random(seed);
  for (const char* axis : {"param.tx", "param.ty", "param.f"})
    bottom[axis] = 1 + static_cast<int>(random() % 1000);
}

// It is no quadratic, and is steeper along some axes than along others.
double Bowl::operator()(const Point& point) const {
  double squares = 0, steepness = 1;
  for (const auto& [axis, place] : bottom)
    squares += (steepness *= 2) * std::pow((*parse<int>(point[axis]) - place) / 500.0, 2);
  return std::sqrt(1 + squares);
}

int Bowl::steps_from_bottom(const Point& point) const {
  int most = 0;
  for (const auto& [axis, place] : bottom) most = std::max(most, std::abs(*parse<int>(point[axis]) - place));
  return most;
}

std::string valley_sweep(const std::string& search, const std::string& axes) {
  return fmt::format("plugin: valley\naxes: {{{}}}\nmeasure: {{samples: 8}}\n{}", axes,
                     search.empty() ? "" : "search: " + search);
}

}  // namespace warpsweep::test
