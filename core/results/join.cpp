#include "results/join.hpp"

#include <nlohmann/json.hpp>

namespace warpsweep {
namespace {

// A row names every file that its run had opened so far, so only the files that both rows name are compared.
bool opened_the_same(const Row& left, const Row& right) {
  if (left["opened"] == right["opened"]) return true;
  const auto ours = nlohmann::json::parse(left["opened"], nullptr, false);
  const auto theirs = nlohmann::json::parse(right["opened"], nullptr, false);
  if (!ours.is_object() || !theirs.is_object()) return true;
  for (const auto& [file, hash] : ours.items()) {
    if (theirs.contains(file) && theirs[file] != hash) return false;
  }
  return true;
}

std::optional<std::string> differing_column(const Row& left, const Row& right) {
  static const Strings measuring_columns{"build", "files", "problem", "measure"};
  for (const std::string& column : measuring_columns) {
    if (left[column] != right[column]) return column;
  }
  if (!opened_the_same(left, right)) return "opened";
  return std::nullopt;
}

Rows picked(Rows& rows, const std::vector<std::size_t>& indices) {
  return each_of(indices, [&](std::size_t index) { return std::move(rows[index]); });
}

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

std::string Conflict::text() const {
  const Cells causes{{"build", "plugin builds"},
                     {"files", "headers or tuning files"},
                     {"problem", "inputs"},
                     {"measure", "`measure` settings"},
                     {"opened", "versions of a file that Python opened"}};
  return fmt::format("{} has rows from different {}: {} of {}, and {} of {}", kept.point().label(),
                     causes.at(column), quote(dropped[column]), printable(dropped["started"]),
                     quote(kept[column]), printable(kept["started"]));
}

Joined join_rows(Rows rows, const std::vector<bool>& current) {
  const auto is_current = [&](std::size_t row) { return row < current.size() && current[row]; };
  const auto merit = [&](std::size_t row) {
    return std::tuple(is_current(row), rows[row]["started"], rows[row].is_outdated(), row);
  };
  std::unordered_map<RowKey, std::size_t, RowKey::Hasher> places(rows.size());
  std::vector<std::size_t> kept, dropped;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto [place, is_new] = places.emplace(rows[row].key(), kept.size());
    if (is_new) {
      kept.push_back(row);
    } else {
      std::size_t& holder = kept[place->second];
      dropped.push_back(merit(row) > merit(holder) ? std::exchange(holder, row) : row);
    }
  }

  Joined joined{.repeats = dropped.size()};
  for (const std::size_t row : dropped) {
    const std::size_t winner = kept[places[rows[row].key()]];
    const bool is_settled =
        is_current(winner) != is_current(row) || (rows[row].is_outdated() && !rows[winner].is_outdated());
    if (is_settled) continue;
    if (const auto column = differing_column(rows[winner], rows[row]))
      joined.conflicts.push_back({rows[winner], rows[row], *column});
  }
  joined.rows = picked(rows, kept);
  return joined;
}

Arranged arrange(Rows& rows, const Strings& point_hashes) {
  std::unordered_map<std::string_view, std::size_t> by_hash(point_hashes.size());
  for (std::size_t point = 0; point < point_hashes.size(); ++point)
    by_hash.emplace(point_hashes[point], point);

  std::vector<std::size_t> ranks;
  std::vector<bool> has_row(point_hashes.size() + 1);
  for (const Row& row : rows) {
    const auto found = by_hash.find(row["point"]);
    const std::size_t rank = ranks.emplace_back(found == by_hash.end() ? point_hashes.size() : found->second);
    if (!row.is_outdated()) has_row[rank] = true;
  }
  std::vector<std::size_t> order = indices(0, rows.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return ranks[row]; });
  rows = picked(rows, order);

  return {those_of(indices(0, point_hashes.size()), [&](std::size_t point) { return !has_row[point]; }),
          static_cast<std::size_t>(std::ranges::count(ranks, point_hashes.size()))};
}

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
      if (is_build_column(column) && !row.at(i).empty()) unit += fmt::format("\n{}={}", column, row.at(i));
    }
    const std::string_view first = first_builds.try_emplace(unit, row["build"]).first->second;
    if (first == row["build"] || sentences.contains(row["plugin"])) continue;
    sentences[row["plugin"]] =
        fmt::format("the rows of {} mix builds, {} and {}: their code or compiler differed",
                    printable(row["plugin"]), printable(first), printable(row["build"]));
  }
  return each_of(sentences, [](const auto& each) { return each.second; });
}

std::optional<std::string> mixed_gpus(const Rows& rows) { return mixed_models(rows, true); }

std::optional<std::string> mixed_cpus(const Rows& rows) { return mixed_models(rows, false); }

}  // namespace warpsweep
