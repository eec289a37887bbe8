#include "worker/timing/pipeline.hpp"

namespace warpsweep {

Pipeline::Pipeline(Trial& trial, const std::vector<Region>& used, bool is_ordered)
    : trial_(&trial), uploads_(trial.division().size()), downloads_(trial.division().size()) {
  if (!is_ordered)
    end_point(Status::skipped,
              "pipelined copies need a launch that queues its work on at.stream, and does not wait for it");
  const Workspace& workspace = trial.workspace();
  const Division& division = trial.division();
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    const bool moves_in_chunks =
        division.divides(i) &&
        trial.request().point.memory_of(workspace.problem().buffers()[i].name) == Memory::pipelined;
    const auto add = [&](const Copy& whole, Copies& all, std::vector<Copies>& of_chunks, Copies& otherwise) {
      if (is_empty(whole)) return;
      all.push_back(whole);
      if (!moves_in_chunks) return otherwise.push_back(whole);
      for (std::size_t chunk = 0; chunk < division.size(); ++chunk)
        of_chunks[chunk].push_back({division.part(whole.from, i, chunk), division.part(whole.to, i, chunk)});
    };
    add(upload_of(workspace, i), all_uploads_, uploads_, uploads_.front());
    add(download_of(workspace, i, used[i]), all_downloads_, downloads_, downloads_.back());
  }
}

// A run downloads an in-place buffer over the pinned memory that the next one uploads.
void Pipeline::restore() {
  const Workspace& workspace = trial_->workspace();
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    const Region source = workspace.upload_source(i);
    if (workspace.problem().role(i) == Role::in_out && source.place == Place::pinned)
      copy(workspace.original(i), source);
  }
  trial_->reset();
}

// It starts and ends on the worker's stream.
void Pipeline::queue(cudaStream_t up, cudaStream_t down) {
  follow(worker_stream(), up, event_);
  for (std::size_t chunk = 0; chunk < uploads_.size(); ++chunk) {
    queue_copies(uploads_[chunk], up);
    follow(up, worker_stream(), event_);
    trial_->launch_chunk(chunk);
    trial_->binding().launchers()[chunk]->collect();
    follow(worker_stream(), down, event_);
    queue_copies(downloads_[chunk], down);
  }
  follow(down, worker_stream(), event_);
}

void Pipeline::check_on(cudaStream_t up, cudaStream_t down, std::string_view circumstances) {
  trial_->poison();
  for (const Copy& each : all_downloads_) set_bytes(each.to, trial_->poison_byte());
  restore();
  for (const Copy& each : all_uploads_) set_bytes(each.to, trial_->poison_byte());
  queue(up, down);
  trial_->wait();
  // What the host has received goes back to the device, where it is compared.
  for (const auto& [from, to] : all_downloads_) copy(to.first(from.bytes), from);
  trial_->verify(false, circumstances);
}

void Pipeline::check() {
  check_on(worker_stream(), worker_stream(),
           "its chunks are not independent, since it is wrong if each is uploaded, launched and downloaded "
           "before the next");
  check_on(up_.get(), down_.get(), "it is wrong while its copies overlap with its launches");
}

Timing Pipeline::time(Timers& timers) {
  Copies all = all_uploads_;
  append(all, all_downloads_);
  const Steps steps{[this] { restore(); }, [this] { queue(up_.get(), down_.get()); }};
  return time_with_copies(timers, trial_->request().settings, steps, all, true);
}

}  // namespace warpsweep
