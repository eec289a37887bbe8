#include "worker/timing/placement.hpp"

namespace warpsweep {
namespace {

// The gate stays closed for longer than the launch takes. A check that is queued between the two then sees
// whether any of the launch has run ahead.
bool gate_holds(Trial& trial, const Gate& gate, double launch_seconds) {
  const Workspace& workspace = trial.workspace();
  Gpu& gpu = *trial.gpu();
  StreamCheck& check = gpu.stream_check();
  // Kernels cannot read pageable memory, where the original of a large or a zero-copy buffer is.
  std::vector<Allocation> pinned_copies;
  std::vector<Region> originals(workspace.size());
  for (std::size_t i = 0; i < originals.size(); ++i) {
    if (workspace.problem().role(i) != Role::in_out) continue;
    originals[i] = workspace.original(i);
    if (originals[i].on_device()) continue;
    if (static_cast<double>(originals[i].bytes) > static_cast<double>(free_bytes(Place::pinned)) / 2)
      return false;
    originals[i] = pinned_copies.emplace_back(clone(originals[i], Place::pinned)).region();
  }
  const auto expect_untouched = [&](cudaStream_t stream) {
    for (std::size_t i = 0; i < workspace.size(); ++i) {
      const Region region = workspace.working(i).region();
      const Role role = workspace.problem().role(i);
      if (role == Role::output) check.expect_only(region, trial.poison_byte(), stream);
      if (role == Role::in_out) check.expect_equal(region, originals[i], Element::u8, {}, stream);
    }
  };
  trial.poison();
  trial.reset();
  check.reset();
  expect_untouched(worker_stream());  // Loads the kernels, which cannot happen behind the gate.
  trial.wait();
  const auto work = [&] {
    expect_untouched(gate.stream);
    trial.launch();
    trial.heartbeat().enter(Phase::check);
  };
  return gpu.timer().hold(work, gate, 1.5 * launch_seconds + 200e-6) && !check.has_failed();
}

}  // namespace

PointEnded unjoined_work() {
  return {Status::wrong,
          "works on another stream without joining it, so its outputs may not be ready when at.stream is; "
          "launch on at.stream, or fork from it and join it again with events"};
}

Placement find_placement(Trial& trial, const Gate& gate) {
  const Workspace& workspace = trial.workspace();
  Gpu& gpu = *trial.gpu();
  Placement found;
  // A captured launch does not run, so whatever it changes all the same was done outside the worker's stream.
  bool works_elsewhere = false;
  if (trial.request().may_capture) {
    trial.poison();
    workspace.restore_in_place_buffers();
    trial.wait();
    trial.heartbeat().enter(Phase::capture);
    found.capture = capture(gpu, [&] { trial.launch_unseen(); });
    trial.heartbeat().enter(Phase::launch);
    trial.wait();
    trial.heartbeat().enter(Phase::check);
    works_elsewhere = found.capture.contained && !outputs_untouched(workspace, trial.poison_byte());
  }
  if (found.capture.has_work && !works_elsewhere) return {found.capture, {worker_stream()}};

  // Launches on a default stream, and launches of graphs, cannot be captured. So each stream is tried.
  if (!found.capture.unjoined) {
    const double seconds =
        gpu.timer().ungated({[&] { trial.poison(), trial.reset(); }, [&] { trial.launch(); }}).us / 1e6;
    const auto holds = [&](cudaStream_t stream) {
      return gate_holds(trial, {stream, gate.timeout_seconds}, seconds);
    };
    if (!works_elsewhere && holds(worker_stream())) {
      found.streams = {worker_stream(), cudaStreamLegacy};  // The legacy stream waits for the worker's.
    } else if (holds(cudaStreamPerThread)) {
      found.streams.assign(1, cudaStreamPerThread);
    } else if (!works_elsewhere && holds(cudaStreamLegacy)) {
      found.streams.assign(1, cudaStreamLegacy);
    }
  }
  if (found.capture.unjoined || (works_elsewhere && found.streams.empty())) throw unjoined_work();
  return found;
}

}  // namespace warpsweep
