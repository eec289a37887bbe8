#include "results/rewrite.hpp"

namespace warpsweep {
namespace {

// A hash of each row's cells, which depends neither on the order of its columns nor on its standing.
std::vector<std::uint64_t> sorted_digests(const Rows& rows) {
  std::vector<std::uint64_t> digests;
  for (const Row& row : rows) {
    std::uint64_t& sum = digests.emplace_back();
    for (std::size_t i = 0; i < row.header().names().size(); ++i) {
      const std::string& column = row.header().names()[i];
      if (!row.at(i).empty() && !contains(standing_columns, column))
        sum += Hash().add(column).add(row.at(i)).value();
    }
  }
  std::ranges::sort(digests);
  digests.erase(std::ranges::unique(digests).begin(), digests.end());
  return digests;
}

}  // namespace

Rewrite::Rewrite(const fs::path& output, std::chrono::seconds timeout)
    : LockedOutput(output, timeout), old_digests_(sorted_digests(table.rows)) {}

std::optional<fs::path> Rewrite::commit(const Strings& wanted_columns, const Rows& rows) const {
  require_writable();
  std::optional<fs::path> history;
  if (table.torn || (!old_digests_.empty() && !std::ranges::includes(sorted_digests(rows), old_digests_)))
    history = keep_in_history(path, path);
  write_table(path, Header(results_columns(wanted_columns)), rows);
  return history;
}

}  // namespace warpsweep
