#include "search/replay.hpp"

#include "search/search.hpp"

namespace warpsweep {
namespace {

class RecordedDomain : public Domain {
 public:
  RecordedDomain(const Recording& recording, std::uint64_t seed)
      : recording_(&recording), undrawn_(recording.configurations.size()) {
    for (std::size_t i = 0; i < undrawn_.size(); ++i)
      index_of_.emplace(recording.configurations[i], undrawn_[i] = i);
    std::ranges::shuffle(undrawn_, std::mt19937_64(~seed));
  }

  const std::vector<SearchAxis>& axes() const override { return recording_->axes; }
  bool allows(const Configuration& configuration) override { return index_of_.contains(configuration); }
  std::vector<Configuration> draw(std::size_t count, std::uint64_t /*max_tries*/) override {
    std::vector<Configuration> drawn;
    for (; drawn.size() < count && !undrawn_.empty(); undrawn_.pop_back())
      drawn.push_back(recording_->configurations[undrawn_.back()]);
    return drawn;
  }

  std::vector<Configuration> one_of_each_variant() const {
    if (!recording_->variant_axis) return {};
    std::map<ValueId, Configuration> chosen;
    for (const std::size_t index : undrawn_) {
      const Configuration& configuration = recording_->configurations[index];
      chosen.try_emplace(configuration[*recording_->variant_axis], configuration);
    }
    return each_of(chosen, [](const auto& each) { return each.second; });
  }

  std::size_t index_of(const Configuration& configuration) const { return index_of_.at(configuration); }

 private:
  const Recording* recording_;
  std::vector<std::size_t> undrawn_;
  std::unordered_map<Configuration, std::size_t, boost::hash<Configuration>> index_of_;
};

}  // namespace

Recording::Recording(const std::vector<Strings>& lines, std::vector<std::optional<double>> recorded_times,
                     std::optional<std::size_t> variant_column)
    : configurations(lines.size()), times(std::move(recorded_times)) {
  ValuePool pool;
  for (std::size_t column = 0; column < lines.at(0).size(); ++column) {
    std::vector<ValueId> ids;
    for (const Strings& line : lines) ids.push_back(pool.encode(Kind::integer, line[column]));
    const std::set<ValueId> distinct(ids.begin(), ids.end());
    if (distinct.size() == 1) continue;
    ValueList values;
    for (const ValueId id : distinct) values.add(id);
    if (column == variant_column) variant_axis = axes.size();
    axes.emplace_back(std::span(&values, 1), pool);
    for (std::size_t i = 0; i < lines.size(); ++i) configurations[i].push_back(ids[i]);
  }
}

std::vector<std::size_t> replay(const Recording& recording, std::size_t points, std::uint64_t seed) {
  RecordedDomain domain(recording, seed);
  Search search(domain, seed);
  for (const Configuration& each : domain.one_of_each_variant()) search.suggest(each);
  std::vector<std::size_t> visits;
  while (visits.size() < points) {
    const std::vector<Configuration> batch =
        search.propose(std::min(Search::batch_size, points - visits.size()));
    if (batch.empty()) break;
    for (const Configuration& each : batch)
      search.tell(each, recording.times[visits.emplace_back(domain.index_of(each))]);
  }
  return visits;
}

}  // namespace warpsweep
