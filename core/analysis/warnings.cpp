#include "analysis/changes.hpp"

namespace warpsweep {
namespace {

// If the metadata has no GPU UUIDs, different host names are taken to mean different cards.
std::optional<std::string> other_card(const Row& before, const Row& after,
                                      std::span<const ResultsFile> files) {
  if (!before.on_gpu() || before["device"] != after["device"]) return std::nullopt;
  std::string_view one = cell(files[0].gpu_of_run, before["run"]),
                   other = cell(files[1].gpu_of_run, after["run"]);
  if (one.empty() || other.empty()) one = before["host"], other = after["host"];
  if (one == other) return std::nullopt;
  return fmt::format(
      "the GPU was another card of the same model, {} and then {}; two cards can differ by a few percent",
      printable(one), printable(other));
}

}  // namespace

Strings warnings_about(const std::vector<Change>& changes, std::span<const ResultsFile> files, By by) {
  std::map<std::string, std::size_t> counts;
  const auto warn = [&](bool applies, std::string_view text) {
    if (applies) ++counts[std::string(text)];
  };
  for (const Change& change : changes) {
    if (change.old_row == nullptr || change.new_row == nullptr) continue;
    const Row &before = *change.old_row, &after = *change.new_row;
    const bool is_unclear = change.verdict == Change::Verdict::unclear && change.is_timed_twice();
    for (const std::string& what : change.differences())
      warn(what != "winner", what == "device"
                                 ? fmt::format("the device differed, {} and then {}",
                                               printable(before["device"]), printable(after["device"]))
                                 : fmt::format("the {} differed", what));
    warn(by == By::kernel && change.has_two_kinds_of_time(),
         "the two rows have times of different kinds, so their single times are compared");
    if (const auto cards = other_card(before, after, files)) ++counts[*cards];
    for (const auto& [row, file] : {std::pair(&before, "old"), {&after, "new"}}) {
      for (const std::string& caveat : split((*row)["caveats"]))
        ++counts[fmt::format("the {} row has the caveat {}", file, printable(caveat))];
    }
    warn(change.is_timed_twice() && (before.is_unconfirmed() || after.is_unconfirmed()),
         "a search was stopped before it had confirmed its winner; run it again to finish it");
    warn(before.status() == Status::ok && after.status() == Status::unchecked,
         "the output was checked before and is unchecked now, since the plugin no longer gives a reference");
    warn(is_unclear && change.is_explained_by_disturbance(by),
         "a disturbed machine leaves the verdict unclear; measure again with `run --retry-doubtful`");
    warn(is_unclear && (change.old_time->interval_is_assumed || change.new_time->interval_is_assumed),
         "fewer than six samples leave the verdict unclear; raise measure.max_time, or set measure.samples");
    warn(change.lacks_figure(),
         by == By::energy
             ? "the new file has no energy, which needs a GPU variant and `measure: {energy: true}`"
             : "the new file has no total, since transfers were not timed");
    warn(is_bad(before.status()) && is_bad(after.status()), "both files have a wrong, failed or timeout row");
    warn(!before["run"].empty() && before["run"] == after["run"],
         "the new row is a copy of the old one, so nothing was measured again; run the sweep with --fresh");
  }
  return each_of(counts, [](const auto& each) {
    return fmt::format("for {}, {}", counted(each.second, "point"), each.first);
  });
}

}  // namespace warpsweep
