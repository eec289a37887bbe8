#include "run/recount.hpp"

#include "run/chosen_source.hpp"

namespace warpsweep {
namespace {

struct RowKeeper final : Observer {
  void finished(const Job& /*job*/, const Row& row) override { rows.emplace(row["point"], row); }

  std::map<std::string, Row, std::less<>> rows;
};

}  // namespace

std::map<std::string, Row, std::less<>> measure_with_counters(Plan plan, const Rows& rows, Session& session) {
  for (Sweep& sweep : plan.sweeps) {
    if (!sweep.settings.counters) sweep.settings.counters.emplace();
    sweep.settings.transfers = false;
  }
  Strings hashes;
  for (const Row& row : rows) hashes.emplace_back(row["point"]);
  ChosenSource source(plan, session.builds, rows, hashes, Purpose::time);
  RowKeeper keeper;
  run_jobs(plan, source, {.target = session.device.target_for(plan)}, session, keeper);
  return std::move(keeper.rows);
}

}  // namespace warpsweep
