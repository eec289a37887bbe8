// The worker's side of a kind of variant: it prepares a launch.
#pragma once

#include "worker/gpu/memory.hpp"
#include "worker/gpu/preferences.hpp"
#include "worker/variants/call.hpp"

namespace warpsweep {

// A variant that is ready to be launched on the buffers of one Call. Its methods throw PointEnded.
class Launcher : Immovable {
 public:
  // An output that a launch has left in memory of its own.
  struct Result {
    Region own, output;
    bool is_in_place = false;  // A launch also reads it there.
  };

  virtual ~Launcher() = default;

  virtual void reset() {}  // Runs untimed before each launch.
  virtual void launch() = 0;
  // The same, with `work` queued ahead of each of its kernels, or at least of the first.
  virtual void launch_each_after(const std::function<void()>& work) { work(), launch(); }
  // Queues the copies that bring the latest launch's results into the outputs. They are not timed.
  void collect() const {
    for (const Result& each : results_) copy(each.own, each.output);
  }
  // Queues the copies that undo a launch's changes to that memory, if its results have not been collected.
  void restore_results() const {
    for (const Result& each : results_) {
      if (each.is_in_place) copy(each.output, each.own);
    }
  }
  // Queues poison for all memory that the next launch may allocate.
  virtual void poison_freed_memory(std::byte /*poison*/) {}
  // Whether the next launch may compile its code first, and so needs the long time limit.
  virtual bool may_compile_next() const { return false; }
  // It runs once the first launch has ended, and returns anything that the row should say.
  virtual std::string review_first_launch() { return ""; }
  // By name, the memory of its own whose contents no launch may rely on.
  const std::map<std::string, Region>& unfilled_scratch() const { return unfilled_scratch_; }
  const std::vector<Result>& results() const { return results_; }
  // Whether each launch is known to queue the same work and to do nothing else, and needs no reset() before
  // it.
  virtual bool is_pure() const { return false; }
  // Two launchers with the same text run the same code in the same way. It is empty if the kind cannot tell.
  virtual std::string text() const { return ""; }

 protected:
  std::map<std::string, Region> unfilled_scratch_;
  std::vector<Result> results_;
};

struct Preparation {
  const VariantCode& code;
  const Declaration& declaration;
  const Point& point;  // That of a chunk has the chunk's number of items.
  Call& call;          // It has the buffers, the stream and the scratch memory, and outlasts the launcher.
  // A launcher of the same point on other buffers, which has been launched already. The two share their code.
  const Launcher* twin = nullptr;
};

// These throw PointEnded and InputError.
using Prepare = std::unique_ptr<Launcher> (*)(const Preparation& preparation);
std::unique_ptr<Launcher> prepare_library_variant(const Preparation& preparation);
std::unique_ptr<Launcher> prepare_kernels(const Preparation& preparation);
std::unique_ptr<Launcher> prepare_function(const Preparation& preparation);

// The kinds of variant, by name. The supervisor's list is in run/kinds.hpp.
inline std::map<std::string, Prepare>& launcher_kinds() {
  static std::map<std::string, Prepare> kinds{
      {library_kind, prepare_library_variant},
      {"kernels", prepare_kernels},
      {"binary", prepare_kernels},
      {function_kind, prepare_function},
  };
  return kinds;
}

inline std::unique_ptr<Launcher> prepare_launcher(const Preparation& preparation) {
  return launcher_kinds().at(preparation.code.kind)(preparation);
}

// The kernels' preferences that the loaded libraries have set since the last call.
std::vector<Preference> take_preferences_of_libraries();

}  // namespace warpsweep
