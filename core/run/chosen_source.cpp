#include "run/chosen_source.hpp"

namespace warpsweep {
namespace {

struct RowKeeper final : Observer {
  void finished(const Job& /*job*/, const Row& row) override {
    rows.insert_or_assign(std::string(row["point"]), row);
  }

  std::map<std::string, Row, std::less<>> rows;
};

}  // namespace

std::string complete_hash(const Strings& hashes, std::string_view typed, std::string_view where) {
  const std::string start = lower(trim(typed));
  if (start.empty()) throw InputError("--point is given an empty hash");
  std::set<std::string> found;
  for (const std::string& hash : hashes) {
    if (hash.starts_with(start)) found.insert(hash);
  }
  if (found.empty())
    throw InputError(
        "no point of {} has the hash {}; hashes are in the column `point` of a results file and of `plan "
        "--csv`",
        where, quote(typed));
  if (found.size() > 1)
    throw InputError("the hashes of {} points start with {}; give more of it", found.size(), quote(typed));
  return *found.begin();
}

ChosenSource::ChosenSource(const Plan& plan, Builds& builds, const Rows& stored, const Strings& hashes,
                           Purpose purpose)
    : whole_(plan, builds) {
  // The plan's own hashes come first, each at the index of its point.
  Strings known = whole_.point_hashes();
  append(known, hashes_of(stored));
  for (const std::string& typed : hashes) add_missing(hashes_, {complete_hash(known, typed, "this sweep")});

  for (const std::string& hash : hashes_) {
    const std::size_t index = index_of(known, hash);
    std::optional<Job> job =
        index < plan.size() ? whole_.listed.job_at(index) : whole_.job_of(stored[index - plan.size()]);
    if (!job)
      throw InputError(
          "point {} is in the results file, but this sweep does not have it; give the same --set options as "
          "the run had",
          hash);
    job->purpose = purpose;
    job->share_done = static_cast<double>(pending_.size() + 1) / static_cast<double>(hashes_.size());
    pending_.push_back(std::move(*job));
    if (index < plan.size()) continue;
    Cells& cells = search_cells_[hash] = {{"search_stage", std::string(stage_confirmed)}};
    const Row& row = stored[index - plan.size()];
    for (const ColumnName column : std::array<ColumnName, 3>{"search", "search_step", "search_s"})
      cells[std::string(column)] = row[column];
    if (row.is_searched()) cells["search_by"] = name_of(row.searched_by());
  }
}

std::optional<Job> ChosenSource::job_of(const Row& row) {
  return contains(hashes_, row["point"]) ? whole_.job_of(row) : std::nullopt;
}

std::map<std::string, Row, std::less<>> measure_with_counters(Plan plan, const Rows& rows, Session& session) {
  for (Sweep& sweep : plan.sweeps) {
    if (!sweep.settings.counters) sweep.settings.counters.emplace();
    sweep.settings.transfers = false;
  }

  std::optional<ChosenSource> source;
  const auto new_source = [&]() -> JobSource& {
    return source.emplace(plan, session.builds, rows, hashes_of(rows), Purpose::time);
  };
  new_source();  // A point that the sweep lacks is named before a missing GPU.
  RowKeeper keeper;
  run_jobs(plan, new_source, {.target = session.device.target_for(plan)}, session, keeper);
  return std::move(keeper.rows);
}

}  // namespace warpsweep
