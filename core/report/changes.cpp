#include "analysis/changes.hpp"

#include "report/json.hpp"
#include "report/study.hpp"

namespace warpsweep {
namespace {

// A change is shown on its new row, or else on its old one. Rows are numbered through both files.
nlohmann::json line_of(const Change& change, std::span<const ResultsFile> files, By by) {
  const auto cost = [by](const std::optional<Estimate>& estimate) {
    return estimate ? nlohmann::json(estimate->median / (by == By::energy ? 1e3 : 1)) : nlohmann::json();
  };
  return {change.new_row != nullptr ? std::ssize(files[0].rows) + (change.new_row - files[1].rows.data())
                                    : change.old_row - files[0].rows.data(),
          name_of(change.verdict),
          cost(change.old_time),
          cost(change.new_time),
          number_or_null(change.ratio()),
          join(change.differences()),
          change.old_row != nullptr && change.old_row->key().point != change.row().key().point
              ? change.old_row->point().label()
              : ""};
}

}  // namespace

void write_changes(std::span<const ResultsFile> files, const fs::path& folder) {
  const By by = usual_comparison(files);
  Comparison comparison;
  try {
    comparison = compare_results(files, {.by = by});
  } catch (const InputError&) {
    return;  // No point has a time in both.
  }
  const auto is_in_both = [](const Change& each) {
    return each.old_row != nullptr && each.new_row != nullptr;
  };
  if (std::ranges::none_of(comparison.changes, is_in_both)) return;

  nlohmann::json json{{"by", name_of(by)},
                      {"threshold", CompareOptions().threshold},
                      {"verdicts", verdict_names},
                      {"warnings", comparison.warnings},
                      {"means", nlohmann::json::array()}};
  for (const bool on_gpu : {true, false}) {
    if (const auto [mean, points] = comparison.mean_ratio(on_gpu); points != 0)
      json["means"].push_back({{"where", on_gpu ? "GPU" : "CPU"}, {"ratio", mean}, {"points", points}});
  }
  json["columns"] = split("row verdict old new ratio differences old_winner");
  for (const Change& change : comparison.changes) json["lines"].push_back(line_of(change, files, by));
  write_json(folder / "changes.json", json);
}

}  // namespace warpsweep
