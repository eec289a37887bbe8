// A trial takes one variant through one point. It prepares the variant, launches it, and checks what a launch
// has left. Before a checked launch, the outputs and any declared scratch memory are filled with poison, so
// that an element which the variant never writes cannot pass on the strength of an earlier launch. The series
// of timed launches is built from these steps in worker/timing.
#pragma once

#include "worker/problem/binding.hpp"
#include "worker/problem/verify.hpp"

namespace warpsweep {

// Its methods throw PointEnded.
class Trial : Immovable {
 public:
  // `gpu` is null for a CPU variant.
  Trial(const Plugin& plugin, const MeasureRequest& request, const Workspace& workspace, Gpu* gpu,
        Heartbeat& heartbeat);
  ~Trial();

  const MeasureRequest& request() const { return *context_.request; }
  const Variant& variant() const { return request().variant; }
  const Workspace& workspace() const { return *context_.workspace; }
  Gpu* gpu() const { return context_.gpu; }
  Heartbeat& heartbeat() const { return *heartbeat_; }
  const Division& division() const { return context_.division; }
  const Binding& binding() const { return binding_; }  // To the workspace's own buffers.
  // Whether the prepared variant is the reference itself.
  bool repeats_reference() const {
    const std::string own = binding_.launchers()[0]->text();
    return division().size() == 1 && !own.empty() && own == workspace().problem().reference_text();
  }

  void prepare();
  // Launches into poisoned outputs and waits. It prepares the variant if that is still to do.
  void launch_once(const std::function<void()>& before_each_kernel = nullptr);
  const std::string& note() const { return note_; }  // What its row should say of the variant.
  // Prepares the variant once more, on other buffers. It must have been launched.
  std::unique_ptr<Binding> bind(const std::vector<Region>& buffers);
  // The steps of launch_once(), which a GPU only queues. restore() undoes what a launch did to in-place
  // buffers and to the variant's state, and reset() also prepares the cache.
  void poison();
  std::byte poison_byte() const { return poison_; }
  void restore();
  void reset();
  void launch();
  void collect() const { binding_.collect(); }
  void wait();
  // Queues what lets L2 evict the buffers. A line that a kernel has loaded with evict_last outlasts a flush.
  void demote_buffers() const;
  // A launch in parts, so that other work can be queued between them. The chunks are taken in order.
  void launch_chunk(std::size_t chunk);

  // Judges the latest launch: its outputs, and unless `only_outputs` is set also its guards and inputs.
  // `circumstances` starts the message of a wrong launch.
  CheckResult verify(bool only_outputs = false, std::string_view circumstances = "");
  double verify_seconds() const { return verify_seconds_; }  // How long the latest of those took.
  // These two queue a comparison with the reference, which reports to the GPU's StreamCheck. The first covers
  // every output of the workspace, and `used` has each buffer's used part. The second covers the copies of
  // one output.
  void queue_check(const std::vector<Region>& used, cudaStream_t stream) const;
  void queue_check(std::size_t buffer, Region used, Repeats repeats, cudaStream_t stream) const;
  // Counts a launch whose outputs were found right in some other way.
  void count_checked(double error = 0);
  // Counts launches that were made through bindings, of which verify() may judge the last.
  void count_others(std::uint64_t launched, std::uint64_t checked = 0);
  std::uint64_t checked_launches() const { return checked_launches_; }
  std::optional<double> max_error() const { return max_error_; }

 private:
  void add_hints(WrongOutput& wrong) const;

  Binding::Context context_;
  Heartbeat* heartbeat_;
  Binding binding_;
  Phase releasing_ = Phase::prepare;
  std::byte poison_{};
  std::string note_;
  std::optional<double> max_error_;
  double verify_seconds_ = 0;
  std::uint64_t launches_ = 0, checked_launches_ = 0, latest_checked_ = 0;
};

}  // namespace warpsweep
