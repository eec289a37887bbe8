#include "results/mixtures.hpp"

#include <fmt/format.h>

#include <map>

namespace warpsweep {
namespace {

std::optional<std::string> mixed_models(const Rows& rows, bool on_gpu) {
  std::map<std::string_view, std::size_t> counts;
  for (const Row& row : rows) {
    if (row.on_gpu() == on_gpu && !row.is_outdated()) ++counts[row["device"]];
  }
  if (counts.size() < 2) return std::nullopt;
  Strings models;
  for (const auto& [model, count] : counts)
    models.push_back(fmt::format("{} ({})", printable(model), counted(count, "row")));
  return fmt::format("the rows mix {} models: {}", on_gpu ? "GPU" : "CPU", join(models));
}

}  // namespace

void OutdatedCounts::add(const Row& row) {
  if (!row.is_outdated()) return;
  ++counts_[std::string(row["outdated"])];
  ++total_;
}

std::string OutdatedCounts::text() const {
  static const Cells phrases{{"code", "whose code has changed"},
                             {"inputs", "whose input files have changed"},
                             {"rules", "that the rules forbid"},
                             {"axes", "with a value that the sweep has dropped"}};
  Strings parts;
  for (const auto& [cause, count] : counts_)
    parts.push_back(
        fmt::format("{} {}", count, phrases.contains(cause) ? phrases.at(cause) : "marked " + quote(cause)));
  return fmt::format("{}: {}", counted(total_, "outdated row"), join(parts));
}

Strings mixed_builds(const Rows& rows) {
  std::map<std::string, std::string_view> first_builds;
  std::map<std::string_view, std::string> sentences;
  for (const Row& row : rows) {
    if (row.is_outdated()) continue;
    std::string unit = fmt::format("{}\n{}", row["plugin"], row["device"]);
    for (const std::size_t i : row.header().identity()) {
      const std::string& column = row.header().names()[i];
      if (define_prefix.starts(column) && !row.at(i).empty())
        unit += fmt::format("\n{}={}", column, row.at(i));
    }
    const std::string_view first = first_builds.try_emplace(unit, row["build"]).first->second;
    if (first == row["build"] || sentences.contains(row["plugin"])) continue;
    sentences[row["plugin"]] =
        fmt::format("the rows of {} mix builds, {} and {}: their code or compiler differed",
                    printable(row["plugin"]), printable(first), printable(row["build"]));
  }
  Strings all;
  for (const auto& [plugin, sentence] : sentences) all.push_back(sentence);
  return all;
}

std::optional<std::string> mixed_gpus(const Rows& rows) { return mixed_models(rows, true); }

std::optional<std::string> mixed_cpus(const Rows& rows) { return mixed_models(rows, false); }

}  // namespace warpsweep
