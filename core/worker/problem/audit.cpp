#include "worker/problem/audit.hpp"

namespace warpsweep {
namespace {

// What a check has to say if it finds the outputs wrong.
std::optional<PointEnded> fault_in(const std::function<void()>& check) {
  try {
    check();
    return std::nullopt;
  } catch (const PointEnded& ended) {
    if (ended.status != Status::wrong) throw;
    return ended;
  }
}

Outcome left_out(const std::string& why) { return {Status::ok, why}; }

Outcome passed_if(const CheckResult& result) {
  return result.checked ? Outcome{Status::ok} : left_out("the plugin cannot judge other inputs");
}

}  // namespace

void Audit::make_step(Measurement& measurement) {
  const Purpose step = request_->purpose;
  if (step == Purpose::spoilt_memory) {
    measurement.outcome = among_spoilt_memory();
    return;
  }
  InputSet& set = others_->get(InputSet::kind_for(step), *request_, *workspace_);
  measurement.has_left_default_range = set.kind != InputSet::Kind::similar && !set.has_stated_range;
  measurement.outcome = !set.problem                      ? left_out(set.description)
                        : step == Purpose::changed_inputs ? after_inputs_change(set)
                                                          : on(set);
}

void Audit::visit(Problem& problem) {
  heartbeat_->enter(Phase::fill);
  workspace_->visit(problem);
}

CheckResult Audit::verify(Trial& trial, InputSet& set) {
  try {
    return trial.verify(false, set.description);
  } catch (const WrongOutput& wrong) {
    // Making values larger rounds some of them together.
    if (wrong.is_tie && set.kind != InputSet::Kind::similar) return {true};
    if (!others_->add_margins(set, *request_, trial.workspace())) throw;
    return trial.verify(false, set.description);
  }
}

Outcome Audit::among_spoilt_memory() {
  Trial trial = new_trial(*workspace_);
  if (!between_spoilt_guards(trial)) return {Status::unchecked};
  if (gpu_ != nullptr) with_spoilt_shared_memory(trial);
  return {Status::ok};
}

// A kernel that takes the largest of what it reads passes over a NaN, so shared memory gets both poisons. A
// read that overtakes its write finds the poison too.
void Audit::with_spoilt_shared_memory(Trial& trial) {
  for (const auto& [poison, name] : {std::pair(first_poison, "NaN"), {later_poison, "huge numbers"}}) {
    trial.launch_once([&, byte = poison] {
      gpu_->fill_shared_memory(byte);
      gpu_->jostle_warps();
    });
    gpu_->fill_shared_memory(std::byte{0});  // So that no other variant's fault is blamed on something else.
    trial.verify(true,
                 fmt::format("it seems to read shared memory that it has not written, or to lack a barrier, "
                             "since it is wrong with {} there and its warps out of step",
                             name));
  }
}

// Returns whether anything has judged the outputs.
bool Audit::between_spoilt_guards(Trial& trial) {
  trial.prepare();
  using Guarded = std::pair<const GuardedBuffer*, std::string>;
  std::vector<Guarded> all;
  for (std::size_t i = 0; i < workspace_->size(); ++i)
    all.emplace_back(&workspace_->working(i), usual_->buffers()[i].name);
  for (const GuardedBuffer& scratch : trial.binding().scratch())
    all.emplace_back(&scratch, "its scratch memory");

  const auto launch_with_nan_round = [&](std::span<const Guarded> some, std::string_view name) {
    for (const Guarded& each : some) each.first->cover_guards(first_poison);
    trial.launch_once();
    for (const Guarded& each : some) each.first->cover_guards(std::nullopt);
    return trial.verify(true,
                        fmt::format("it seems to read outside {}, since it is wrong with NaN there", name));
  };
  CheckResult result;
  const auto fault = fault_in([&] { result = launch_with_nan_round(all, "its buffers"); });
  if (!fault) return result.checked;
  for (const Guarded& each : all) launch_with_nan_round({&each, 1}, each.second);
  throw PointEnded(*fault);
}

Outcome Audit::on(InputSet& set) {
  if (set.may_lack_structure) return {Status::ok};  // No failure would prove anything.
  const auto launch_in = [&](const Workspace& workspace) {
    Trial trial = new_trial(workspace);
    trial.launch_once();
    return passed_if(verify(trial, set));
  };
  if (!workspace_->suits(*set.problem)) {
    others_->add_margins(set, *request_, *workspace_);  // The new workspace copies them, so they come first.
    set.problem->move_to(Place::pageable);
    Workspace own(*set.problem);
    own.arrange(*request_, gpu_ != nullptr);
    return launch_in(own);
  }
  visit(*set.problem);
  Outcome outcome = launch_in(*workspace_);
  visit(*usual_);
  return outcome;
}

Outcome Audit::after_inputs_change(InputSet& set) {
  std::optional<PointEnded> wrong;
  bool gives_old_answer = false;
  {
    Trial trial = new_trial(*workspace_);
    trial.launch_once();
    if (fault_in([&] { trial.verify(true); }))
      end_point(Status::skipped, "the plugin seems to keep some state from the last inputs that it has made");
    if (!workspace_->suits(*set.problem)) return {Status::ok};
    visit(*set.problem);
    trial.launch_once();
    CheckResult result;
    wrong = fault_in([&] { result = verify(trial, set); });
    visit(*usual_);
    if (!wrong) return passed_if(result);
    gives_old_answer = !fault_in([&] { trial.verify(true); });
  }
  return judge_stale_outputs(set, *wrong, gives_old_answer);
}

// A variant may pack its weights while it prepares, or rely on a structure that nudging has broken. But it
// may not keep anything from one launch to the next, nor prepare its whole answer.
Outcome Audit::judge_stale_outputs(InputSet& set, const PointEnded& wrong, bool gives_old_answer) {
  if (gives_old_answer && set.has_changed_all)
    end_point(
        Status::wrong,
        "it gives the old answer after its inputs have changed, so the timed launch does not read them; it "
        "seems to work on a copy or a result that it has made while preparing, or in its first launch");
  Trial trial = new_trial(*workspace_);
  trial.prepare();
  visit(*set.problem);
  trial.launch_once();
  if (!fault_in([&] { verify(trial, set); }))
    end_point(Status::wrong,
              "it relies on what an earlier launch has left, since it is wrong after its inputs change; {}",
              wrong.message);
  const std::string why =
      set.may_lack_structure
          ? "the inputs are the same for every seed, and seem to have a structure that must be kept"
          : "the variant reads its inputs while it prepares, so they cannot change between launches";
  visit(*usual_);
  for (std::size_t i = 0; i < workspace_->size(); ++i) {
    if (workspace_->working(i).breach()) throw PointEnded{Status::skipped, why};  // That drops the workspace.
  }
  return left_out(why);
}

}  // namespace warpsweep
