#include "worker/timing/trial_subject.hpp"

#include "worker/timing/rules.hpp"

namespace warpsweep {

TrialSubject::TrialSubject(Trial& trial, const std::vector<Region>& used, Timers* timers)
    : trial_(&trial), workspace_(&trial.workspace()), used_(&used), timers_(timers) {
  if (timers == nullptr) return;
  timers->gated.rewound();
  trial.demote_buffers();  // An earlier point's choice of lines to keep must not help a warm one either.
}

Subject::Situation TrialSubject::situation() const {
  const Problem& problem = workspace_->problem();
  Situation situation{.on_gpu = timers_ != nullptr,
                      .cache = trial_->request().point.cache(),
                      .all_on_device = std::ranges::all_of(*used_, &Region::on_device),
                      .can_check_in_passing = problem.has_reference() && trial_->variant().any_order.empty()};
  for (std::size_t i = 0; i < workspace_->size(); ++i) {
    if (!is_written(problem.role(i))) continue;
    situation.output_bytes += problem.bytes(i);
    situation.outputs_on_device &= (*used_)[i].on_device();
    situation.can_check_in_passing &= !situation.on_gpu || workspace_->expected(i).on_device();
  }
  return situation;
}

Stopwatch& TrialSubject::ungated() {
  if (timers_ == nullptr) return on_host_;
  return timers_->ungated;
}

Stopwatch& TrialSubject::gated(StreamName stream) {
  timers_->gated.stream = stream == StreamName::worker   ? worker_stream()
                          : stream == StreamName::legacy ? cudaStreamLegacy
                                                         : cudaStreamPerThread;
  return timers_->gated;
}

Reading TrialSubject::sample(Stopwatch& stopwatch, Care care) {
  const bool is_checked = care == Care::poisoned_and_checked;
  const auto before = [&] {
    if (care != Care::none) trial_->poison();
    trial_->reset();
  };
  const auto after = [&] {
    auto* const own = static_cast<cudaStream_t>(stopwatch.own_stream());
    cudaStream_t stream = own != nullptr || timers_ == nullptr ? own : worker_stream();
    if (timers_ != nullptr) timers_->clock.queue_reading(stream);
    if (care != Care::none) trial_->collect();
    if (timers_ != nullptr && is_checked) trial_->queue_check(*used_, stream);
  };
  Reading reading = stopwatch.time({before, [this] { trial_->launch(); }, after});
  if (timers_ == nullptr) {
    if (is_checked) trial_->verify(true);
    return reading;
  }
  timers_->clock.add_reading_to(reading);
  if (is_checked && trial_->gpu()->stream_check().has_failed()) {
    trial_->verify();  // The outputs are still there, and this says what is wrong with them.
    throw FinishedLate{};
  }
  if (is_checked) trial_->count_checked();
  return reading;
}

Timing TrialSubject::series(Stopwatch& stopwatch, Care care) {
  const MeasureRequest& request = trial_->request();
  Gpu* gpu = trial_->gpu();
  const auto next = [&] { return sample(stopwatch, care); };
  const StoppingRule rule = single_rule(request, !has_captured_);
  if (gpu != nullptr) gpu->stream_check().reset();
  const Timing timing = gpu != nullptr ? timers_->series(request.settings, next, rule)
                                       : run_host_series(request.settings, next, {}, rule);
  if (care != Care::poisoned_and_checked) return timing;
  if (gpu != nullptr) trial_->count_checked(gpu->stream_check().max_error());
  trial_->verify();  // Damage to guards and inputs lasts, so one look covers all samples.
  return timing;
}

double TrialSubject::time_after_rewriting(Stopwatch& stopwatch) {
  std::vector<std::pair<Allocation, Region>> outputs;
  for (std::size_t i = 0; i < workspace_->size(); ++i) {
    if (workspace_->problem().role(i) != Role::output) continue;
    const Region region = workspace_->working(i).region();
    if (region.bytes > free_bytes(Place::pageable) / 2) return 0;
    outputs.emplace_back(clone(region, Place::pageable), region);
  }
  std::vector<double> times;
  for (int count = 0; count < 5; ++count) {
    for (const auto& [kept, region] : outputs) copy(kept.region(), region);
    times.push_back(sample(stopwatch, Care::none).us);
  }
  return summarise(times, 0).median;
}

Subject::Captured TrialSubject::capture() {
  has_captured_ = true;
  if (trial_->request().may_capture) capture_launch();
  if (!is_one_chain()) trial_->gpu()->note_other_streams();
  return {capture_.has_work, capture_.unjoined, works_elsewhere_};
}

void TrialSubject::capture_launch() {
  trial_->poison();
  workspace_->restore_in_place_buffers();
  trial_->wait();
  trial_->heartbeat().enter(Phase::capture);
  capture_ = warpsweep::capture(*trial_->gpu(), [this] { trial_->binding().launch(); });
  trial_->heartbeat().enter(Phase::launch);
  trial_->wait();
  trial_->heartbeat().enter(Phase::check);
  works_elsewhere_ = capture_.contained && !outputs_untouched(*workspace_, trial_->poison_byte());
}

// The gate stays closed for longer than the launch takes. A check that is queued between the two then sees
// whether any of the launch has run ahead.
bool TrialSubject::gate_holds(StreamName stream, double launch_us) {
  gated(stream);
  StreamCheck& check = trial_->gpu()->stream_check();
  // Kernels cannot read pageable memory, where the original of a large or a zero-copy buffer is.
  std::vector<Allocation> pinned_copies;
  std::vector<Region> originals(workspace_->size());
  for (std::size_t i = 0; i < originals.size(); ++i) {
    if (workspace_->problem().role(i) != Role::in_out) continue;
    originals[i] = workspace_->original(i);
    if (originals[i].on_device()) continue;
    if (static_cast<double>(originals[i].bytes) > static_cast<double>(free_bytes(Place::pinned)) / 2)
      return false;
    originals[i] = pinned_copies.emplace_back(clone(originals[i], Place::pinned)).region();
  }
  const auto expect_untouched = [&](cudaStream_t on) {
    for (std::size_t i = 0; i < workspace_->size(); ++i) {
      const Region region = workspace_->working(i).region();
      const Role role = workspace_->problem().role(i);
      if (role == Role::output) check.expect_only(region, trial_->poison_byte(), on);
      if (role == Role::in_out) check.expect_equal(region, originals[i], Element::u8, {}, on);
    }
  };
  trial_->poison();
  trial_->reset();
  check.reset();
  expect_untouched(worker_stream());  // Loads the kernels, which cannot happen behind the gate.
  trial_->wait();
  const auto work = [&] {
    expect_untouched(timers_->gated.stream);
    trial_->launch();
    trial_->heartbeat().enter(Phase::check);
  };
  return timers_->gated.hold(work, (1.5 * launch_us + 200) / 1e6) && !check.has_failed();
}

}  // namespace warpsweep
