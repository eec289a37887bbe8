// A trial takes one variant through one point. It prepares the variant, launches it, and checks what a launch
// has left. Before a checked launch, the outputs and any declared scratch memory are filled with poison, so
// that an element which the variant never writes cannot pass on the strength of an earlier launch. The series
// of timed launches is built from these steps in worker/timing. A pipelined job is prepared and launched once
// for each of its chunks.
#pragma once

#include <deque>

#include "worker/problem/division.hpp"
#include "worker/problem/verify.hpp"
#include "worker/variants/launcher.hpp"

namespace warpsweep {

// The first reads as NaN in every floating-point type, and the second as a huge number. An unwritten element
// may equal the right value under one of them, but not under both.
constexpr std::byte first_poison{0xFF};
constexpr std::byte later_poison{0x7B};

// Its methods throw PointEnded.
class Trial : Immovable {
 public:
  // `gpu` is null for a CPU variant.
  Trial(const Plugin& plugin, const MeasureRequest& request, const Workspace& workspace, Gpu* gpu,
        Heartbeat& heartbeat);
  ~Trial();

  const MeasureRequest& request() const { return *request_; }
  const Variant& variant() const { return request_->variant; }
  const Workspace& workspace() const { return *workspace_; }
  Gpu* gpu() const { return gpu_; }
  Heartbeat& heartbeat() const { return *heartbeat_; }
  const Division& division() const { return division_; }
  // Whether the prepared variant is the reference itself.
  bool repeats_reference() const {
    const std::string own = launchers_[0]->text();
    return calls_.size() == 1 && !own.empty() && own == workspace_->problem().reference_text();
  }

  void prepare();
  // Launches into poisoned outputs and waits. It prepares the variant if that is still to do.
  void launch_once(const std::function<void()>& before_each_kernel = nullptr);
  const std::string& note() const { return note_; }  // What its row should say of the variant.
  const std::deque<GuardedBuffer>& scratch() const { return scratch_; }
  // The steps of that, which a GPU only queues. restore() undoes what a launch did to in-place buffers and to
  // the variant's state, and reset() also prepares the cache.
  void poison();
  std::byte poison_byte() const { return poison_; }
  void restore();
  void reset();
  void launch();
  void wait();
  // A launch in parts, so that other work can be queued between them. The chunks are taken in order.
  void launch_chunk(std::size_t chunk);
  void launch_unseen();  // Neither counts the launch nor tells the heartbeat.

  // Judges the latest launch: its outputs, and unless `only_outputs` is set also its guards and inputs.
  // `circumstances` starts the message of a wrong launch.
  CheckResult verify(bool only_outputs = false, std::string_view circumstances = "");
  // Counts a launch whose outputs were found right in some other way.
  void count_checked(double error = 0);
  std::uint64_t checked_launches() const { return checked_launches_; }
  std::optional<double> max_error() const { return max_error_; }

 private:
  void add_call(const Plugin& plugin, std::size_t chunk);
  void add_hints(WrongOutput& wrong) const;

  const MeasureRequest* request_;
  const Workspace* workspace_;
  Gpu* gpu_;
  Heartbeat* heartbeat_;
  Division division_;
  std::deque<Call> calls_;  // One for each chunk.
  std::deque<GuardedBuffer> scratch_;
  std::vector<std::unique_ptr<Launcher>> launchers_;  // One for each call, once the variant is prepared.
  std::byte poison_{};
  std::string note_;
  std::optional<double> max_error_;
  std::uint64_t launches_ = 0, checked_launches_ = 0, latest_checked_ = 0;
};

}  // namespace warpsweep
