#include "cli/joined.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/mixtures.hpp"
#include "cli/console.hpp"
#include "results/metadata.hpp"
#include "system/signals.hpp"

namespace warpsweep {

Table read_parts(std::span<const fs::path> parts) {
  Table all;
  Strings columns;
  for (const fs::path& path : parts) {
    Table part = read_table(path);
    if (part.torn) say(fmt::format("the last line of {} was cut short, and is left out", path.string()));
    for (const std::string& column : part.header ? part.header->names() : Strings()) {
      if (!contains(columns, column)) columns.push_back(column);
    }
    std::ranges::move(part.rows, std::back_inserter(all.rows));
  }
  all.header = std::make_shared<Header>(results_columns(columns));
  return all;
}

std::string describe_conflict(const std::pair<Row, Row>& conflict) {
  const auto& [kept, dropped] = conflict;
  const auto [column, what] = kept["build"] != dropped["build"] ? std::pair("build", "plugin builds")
                              : kept["problem"] != dropped["problem"]
                                  ? std::pair("problem", "inputs")
                                  : std::pair("measure", "`measure` settings");
  return fmt::format("{} has rows from different {}: {} of {}, and {} of {}", kept.point().label(), what,
                     quote(dropped[column]), printable(dropped["started"]), quote(kept[column]),
                     printable(kept["started"]));
}

void write_joined(Store& store, const Strings& columns, const Joined& joined,
                  std::span<const fs::path> parts) {
  if (joined.repeats != 0)
    say(fmt::format("leaving out {} for which there is a newer one", counted(joined.repeats, "row")));
  for (const std::string& mixture : mixed_builds(joined.rows)) say("warning: " + mixture);
  if (const auto mixture = mixed_gpus(joined.rows)) say("warning: " + *mixture);

  const DeferStop until_both_files_are_written;
  for (const fs::path& part : join_metadata(store.path(), parts))
    say(fmt::format("warning: the metadata of {} cannot be read, and is left out", part.string()));
  if (const auto history = store.replace(columns, joined.rows))
    say(fmt::format("rows of {} are dropped or replaced; the old file is {}", store.path().string(),
                    history->string()));
}

}  // namespace warpsweep
