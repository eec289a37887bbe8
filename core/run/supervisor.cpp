#include "run/supervisor.hpp"

#include <unordered_map>

#include "model/cost.hpp"
#include "model/error.hpp"
#include "results/reconcile.hpp"
#include "results/store.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

RunRecord new_record(const Plan& plan, const RunOptions& options) {
  RunRecord record = options.record;
  record.id = unique_name('r');
  record.description = plan.description;
  record.started = utc_now();
  if (options.target) {
    record.gpu = options.target->gpu;
    record.driver = options.target->driver;
    record.toolkit = options.target->toolkit;
  }
  return record;
}

class Supervisor {
 public:
  Supervisor(const Plan& plan, const RunOptions& options, Worker& worker, Builds& builds, Observer& observer)
      : plan_(&plan),
        options_(&options),
        observer_(&observer),
        stamps_(plan, builds, options.target),
        driver_(plan, worker, builds, options.target ? std::optional(options.target->index) : std::nullopt),
        store_(options.output),
        record_(new_record(plan, options)) {}

  void run() {
    resume();
    const DeferStop until_the_row_is_written;
    record_.reused = plan_->size() - pending_.size();
    const bool recorded =
        !pending_.empty() || record_.shard;  // A merge learns from it that a shard is whole.
    if (recorded) record_run(options_->output, record_);
    try {
      measure_pending();
    } catch (...) {
      close_despite_errors();
      throw;
    }
    if (recorded) close();
    if (!in_order_) sort();
    throw_if_stopped();
  }

 private:
  void resume() {
    if (!store_.is_locked()) {
      observer_->notice(
          fmt::format("warning: the file system of {} has no locks; see that no other run writes it",
                      options_->output.string()));
    }
    const Rows no_rows;
    const Rows& rows = store_.rows();
    const auto usable = [&](const Row& row) { return !options_->retry_failed || is_timed(row.status()); };
    const auto stamp_of = [&](std::size_t index) {
      const Point point = plan_->point(index);
      return options_->any_machine ? stamps_.anywhere(index, point) : stamps_.of(index, point);
    };
    Reconciled found = reconcile(options_->fresh ? no_rows : rows, plan_->size(), stamp_of, usable);
    if (options_->fresh) found.stale = indices(0, rows.size());

    std::size_t previous = 0;
    for (std::size_t index = 0; index < plan_->size(); ++index) {
      const std::optional<std::size_t> row = found.row_of_point[index];
      has_row_.push_back(row.has_value());
      if (row) {
        in_order_ = in_order_ && pending_.empty() && *row >= std::exchange(previous, *row);
        observer_->reused(rows[*row]);
      } else {
        pending_.push_back(index);
      }
    }
    if (!found.outside.empty()) {
      observer_->notice(fmt::format("keeping {} of other points or devices; --fresh starts empty",
                                    counted(found.outside.size(), "row")));
    }
    Strings changes;
    if (!found.stale.empty())
      changes.push_back((options_->fresh ? "dropping " : "replacing ") + counted(found.stale.size(), "row"));
    if (store_.is_torn()) changes.emplace_back("dropping a last line that was cut short");
    if (const auto history = store_.begin(plan_->columns, found.stale)) {
      observer_->notice(fmt::format("{}; the old file is {}", join(changes), history->string()));
    }
  }

  void measure_pending() {
    observer_->begin(pending_.size());
    const std::vector<double> shares = shares_done();
    std::size_t done = 0;
    for (std::size_t index = 0; index < plan_->size(); ++index) {
      if (has_row_[index] && options_->save_buffers.empty()) continue;
      throw_if_stopped();
      const Point point = plan_->point(index);
      const Stamp stamp = stamps_.of(index, point);
      if (has_row_[index]) {
        observer_->relaunched(
            point, driver_.measure(index, point, stamp.problem, Purpose::check, options_->save_buffers));
        continue;
      }
      driver_.compile_ahead(std::span(pending_).subspan(done));
      const Row row = measure(index, point, stamp);
      observer_->measured(row, shares[done++]);
      if (options_->fail_fast && is_bad(row.status())) break;
    }
  }

  Row measure(std::size_t index, const Point& point, const Stamp& stamp) {
    const Sweep& sweep = plan_->sweep_of(index);
    Cells cells = point.cells;
    cells["started"] = utc_now();
    Outcome outcome = driver_.measure(index, point, stamp.problem, Purpose::time, options_->save_buffers);
    cells.merge(outcome.cells);
    cells.insert({{"status", name_of(outcome.status)},
                  {"message", outcome.message},
                  {"point", stamp.point},
                  {"problem", stamp.problem},
                  {"build", stamp.build},
                  {"measure", stamp.measure},
                  {"device", stamp.device},
                  {"driver", stamp.driver}});
    if (const Parameter* size = sweep.plugin.parameter_in("size")) cells["size_unit"] = size->unit;
    cells["host"] = host_;
    cells["run"] = record_.id;
    Row row = store_.append(cells);
    if (driver_.ceilings() != record_.ceilings) {
      record_.ceilings = driver_.ceilings();
      record_run(options_->output, record_);
    }
    return row;
  }

  // For each pending point, the share of the estimated work that is done with it.
  std::vector<double> shares_done() const {
    std::vector<double> shares;
    double total = 0;
    for (const Cost& cost : estimate_costs(*plan_, pending_))
      shares.push_back(total += static_cast<double>(cost.next.count()));
    for (double& share : shares) share /= total;
    return shares;
  }

  void close() {
    store_.sync();
    record_.ended = utc_now();
    record_run(options_->output, record_);
  }

  // The error that ended the run is the one to report, and a full disk would only repeat itself here.
  void close_despite_errors() {
    try {
      close();
    } catch (const Error& error) {
      observer_->notice(fmt::format("warning: the end of this run is not recorded: {}", error.what()));
    }
  }

  void sort() {
    std::unordered_map<std::string, std::size_t> ranks;
    for (std::size_t index = 0; index < plan_->size(); ++index) {
      const Stamp stamp = stamps_.of(index, plan_->point(index));
      ranks[stamp.point + stamp.device] = index;
    }
    store_.sort([&](const Row& row) {
      throw_if_stopped();
      const auto found = ranks.find(std::string(row["point"]).append(row["device"]));
      return found == ranks.end() ? std::nullopt : std::optional(found->second);
    });
  }

  const Plan* plan_;
  const RunOptions* options_;
  Observer* observer_;
  Stamps stamps_;
  Driver driver_;
  Store store_;
  RunRecord record_;
  std::string host_ = host_name();
  std::vector<bool> has_row_;
  std::vector<std::size_t> pending_;
  bool in_order_ = true;  // Appending the pending rows leaves the file in the plan's order.
};

}  // namespace

void run_plan(const Plan& plan, const RunOptions& options, Worker& worker, Builds& builds,
              Observer& observer) {
  Supervisor(plan, options, worker, builds, observer).run();
}

}  // namespace warpsweep
