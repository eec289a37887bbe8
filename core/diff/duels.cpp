#include "diff/duels.hpp"

#include "run/compiler_check.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

constexpr int least_rounds = 3;  // One process may favour a version, by where its code happens to lie.
constexpr int most_pairs_a_round = 8, most_rounds_owed = 10;

// The times of two outcomes, which are single unless both have the same other kind.
std::array<double, 2> times_of(const Outcome& before, const Outcome& after) {
  const char* column =
      cell(before.cells, "timing") == cell(after.cells, "timing") ? "kernel_us" : "single_us";
  return {parse<double>(cell(before.cells, column)).value(),
          parse<double>(cell(after.cells, column)).value()};
}

Strings warnings_of_duels(const std::vector<Change>& changes, const std::string& old_name) {
  const std::array<ResultsFile, 2> no_files;
  Strings warnings = warnings_about(changes, no_files, By::kernel);
  const auto warn = [&](std::string_view text, const auto& applies) {
    if (const auto count = std::ranges::count_if(changes, applies))
      warnings.push_back(fmt::format("for {}, {}", counted(count, "point"), text));
  };
  warn("the time ran out before the verdict was clear; raise --time or --threshold",
       [](const Change& each) { return each.verdict == Change::Verdict::unclear; });
  warn(fmt::format("the answers were not compared, since {} has no reference", old_name),
       [](const Change& each) { return each.is_timed_twice() && each.old_row->number("checked") == 0; });
  return warnings;
}

}  // namespace

Duels::Duels(const Pairing& pairing, Session& session, const CompareOptions& rule)
    : pairing_(&pairing),
      session_(&session),
      rule_(rule),
      target_(session.device.target_for(pairing.new_plan())),
      stamps_(session.builds, target_),
      executor_(session, stamps_, target_ ? std::optional(target_->index) : std::nullopt, "") {
  for (const auto& [before, after] : pairing.pairs()) duels_.push_back({{before}, {after}});
}

// As in a run, NVRTC's machine code counts only if it is nvcc's. No compiler is left to disturb the turns.
void Duels::build() {
  std::vector<Job> jobs;
  for (const Duel& duel : duels_) {
    if (duel.before.job && duel.after.job) jobs.push_back(*duel.before.job);
    if (duel.after.job) jobs.push_back(*duel.after.job);
  }
  Plan both = pairing_->new_plan().subset({});
  append(both.sweeps, pairing_->old_plan().sweeps);
  for (bool differs = true; differs;) {
    for (std::span<const Job> left = jobs; !left.empty();) left = left.subspan(executor_.compile_ahead(left));
    CompilerCheck compilers(both, session_->builds, session_->notice);
    for (const Job& job : jobs) {
      if (job.skip_reason.empty()) compilers.add_winner(job);
    }
    differs = compilers.finds_difference(true);
  }
  for (; session_->builds.queue().unfinished() != 0; throw_if_stopped()) sleep_seconds(0.005);
}

Outcome Duels::execute(Job job, Purpose purpose) {
  throw_if_stopped();
  job.purpose = purpose;
  return executor_.execute(
      job, {.problem = stamps_.problem_hash(job.problem_of != nullptr ? *job.problem_of : job)});
}

void Duels::measure(Side& side) {
  if (!side.outcome || side.is_timed()) side.outcome = execute(*side.job, Purpose::duel);
}

// New code that is wrong by the old reference, and right by its own, has changed the answer.
void Duels::open(Duel& duel) {
  auto &before = duel.before, &after = duel.after;
  if (before.job) measure(before);
  if (before.is_timed()) after.job->problem_of = &*before.job;
  measure(after);
  if (after.outcome->status != Status::wrong || std::exchange(after.job->problem_of, nullptr) == nullptr)
    return;
  const std::string difference = std::exchange(after.outcome, std::nullopt)->message;
  measure(after);
  if (after.is_timed()) duel.changed_answer = difference;
}

// A new process costs more than a few turns do, so an unclear pair gets those first.
void Duels::take_turns(Duel& duel) {
  const bool starts_with_old = duel.rounds % 2 == 0;
  for (int pair = 0; pair < (duel.rounds < least_rounds ? 2 : most_pairs_a_round); ++pair) {
    const bool old_is_first = starts_with_old == (pair % 2 == 0);
    if (duel.rounds == 0) {
      open(duel);
    } else {
      measure(old_is_first ? duel.before : duel.after);
      measure(old_is_first ? duel.after : duel.before);
    }
    if (pair == 0) ++duel.rounds;
    if (!duel.before.is_timed() || !duel.after.is_timed()) return;
    const auto [old_us, new_us] = times_of(*duel.before.outcome, *duel.after.outcome);
    duel.turns.add(old_us, new_us);
    if (pair % 2 == 1 && is_decided(duel)) return;
  }
}

bool Duels::is_decided(const Duel& duel) const {
  if (duel.rounds == 0) return !duel.after.job;
  if (!duel.before.is_timed() || !duel.after.is_timed()) return true;
  if (!duel.changed_answer.empty() && !rule_.allow_changed) return true;
  return duel.rounds >= least_rounds &&
         duel.turns.finding(rule_.threshold, duels_.size()) != PairedTimes::Finding::unclear;
}

// However little time there is, a point that seems to have changed must not pass for want of turns.
bool Duels::is_owed_a_round(const Duel& duel) const {
  if (duel.rounds == 0) return true;
  const Estimate ratio = duel.turns.ratio();
  const double high = 1 + rule_.threshold, low = 1 / high;
  if (duel.rounds < least_rounds) return ratio.median > high || ratio.median < low;
  return duel.rounds < most_rounds_owed && (ratio.low > high || ratio.high < low);
}

// The turns have not used the new reference, which the edit may have changed alone.
void Duels::try_own_reference(Duel& duel) {
  if (!duel.after.is_timed() || duel.after.job->problem_of == nullptr ||
      !duel.after.job->sweep->plugin.checks ||
      !problems_tried_.insert(stamps_.problem_hash(*duel.after.job)).second)
    return;
  Job job = *duel.after.job;
  job.problem_of = nullptr;
  if (const Outcome own = execute(job, Purpose::duel); is_bad(own.status))
    duel.changed_answer = "by the new reference: " + own.message;
}

// An edit may change the answer only for other inputs. What the old code got wrong too is not the edit's
// doing.
void Duels::audit(Duel& duel) {
  if (!duel.after.is_timed() || !duel.changed_answer.empty() || !duel.after.job->sweep->settings.audit)
    return;
  const Outcome found = execute(*duel.after.job, Purpose::audit);
  const bool is_fragile = found.has(Caveat::fragile);
  if (is_timed(found.status) && !is_fragile) return;
  duel.after.outcome->add_sequel(found);
  if (!duel.before.is_timed()) return;
  duel.before.outcome->add_sequel(execute(*duel.before.job, Purpose::audit));
  if (is_fragile && duel.before.is_timed() && !duel.before.outcome->has(Caveat::fragile))
    duel.changed_answer = found.message;
}

void Duels::fight(double seconds) {
  const DeferStop until_the_worker_is_gone;
  build();
  const double end = steady_seconds() + seconds;
  const auto goes_on = [&](const Duel& duel) {
    return !is_decided(duel) && (steady_seconds() < end || is_owed_a_round(duel));
  };
  for (bool is_first = true; std::ranges::any_of(duels_, goes_on); is_first = false) {
    if (!is_first) session_->worker.replace();
    for (Duel& duel : duels_) {
      if (goes_on(duel)) take_turns(duel);
    }
  }
  for (Duel& duel : duels_) audit(duel);
  for (Duel& duel : duels_) try_own_reference(duel);
}

// A variant that is gone has not run, and counts as if it had been fine.
Row Duels::row_of(const Side& side) {
  auto [status, message, cells] = side.outcome.value_or(Outcome{Status::ok});
  cells.insert(side.job->point.cells.begin(), side.job->point.cells.end());
  cells.insert({{"status", name_of(status)}, {"message", message}, {"point", side.job->point.hash()}});
  cells.emplace("device", stamps_.of(*side.job).device);
  return {std::make_shared<const Header>(each_of(cells, &Cells::value_type::first)), cells};
}

Comparison Duels::comparison(const std::string& old_name) {
  std::vector<Change> changes;
  for (Duel& duel : duels_) {
    Change& change = changes.emplace_back(Change{.changed_answer = duel.changed_answer});
    if (duel.before.job) change.old_row = &duel.before.row.emplace(row_of(duel.before));
    if (duel.after.job) change.new_row = &duel.after.row.emplace(row_of(duel.after));
    if (duel.before.is_timed()) change.old_time = estimate_of(*change.old_row, By::kernel);
    if (duel.after.is_timed()) change.new_time = estimate_of(*change.new_row, By::kernel);
    if (!change.is_timed_twice()) continue;
    change.old_time = Estimate{duel.turns.old_us()};
    change.new_time = Estimate{duel.turns.new_us()};
    change.turns = &duel.turns;
  }
  Comparison result = judge_changes(std::move(changes), rule_);
  if (!result.fails && std::ranges::none_of(result.changes, &Change::is_timed_twice)) {
    const Change* ran =
        find_where(result.changes, [](const Change& each) { return each.old_row != nullptr; });
    const auto is_mended = [](const Change& each) {
      return each.verdict == Change::Verdict::fixed && each.old_row->status() == Status::wrong;
    };
    if (std::ranges::none_of(result.changes, is_mended))
      throw InputError("no point has a time both now and in {}, so there is nothing to compare{}", old_name,
                       ran == nullptr
                           ? ""
                           : fmt::format("; there, {} is {}: {}", ran->old_row->point().label(),
                                         (*ran->old_row)["status"], printable((*ran->old_row)["message"])));
  }
  result.warnings = warnings_of_duels(result.changes, old_name);
  return result;
}

Strings Duels::columns() const {
  Strings all;
  for (const Duel& duel : duels_) {
    const Point& point = (duel.after.job ? duel.after.job : duel.before.job)->point;
    add_missing(all, each_of(point.cells, &Cells::value_type::first));
  }
  return all;
}

}  // namespace warpsweep
