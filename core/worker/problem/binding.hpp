#pragma once

#include <deque>

#include "worker/problem/division.hpp"
#include "worker/problem/workspace.hpp"
#include "worker/variants/launcher.hpp"

namespace warpsweep {

// The first reads as NaN in every floating-point type, and the second as a huge number. An unwritten element
// may equal the right value under one of them, but not under both.
constexpr std::byte first_poison{0xFF};
constexpr std::byte later_poison{0x7B};

// A variant on one set of buffers, with scratch memory of its own. A pipelined job is prepared and launched
// once for each of its chunks. The methods throw PointEnded.
class Binding : Immovable {
 public:
  // What all bindings of a point share. It must outlast them.
  struct Context {
    const Plugin* plugin;
    const MeasureRequest* request;
    const Workspace* workspace;
    Gpu* gpu;  // Null for a CPU variant.
    Division division;
  };

  Binding(const Context& context, const std::vector<Region>& buffers);

  // `twin` is another binding of the point, which has been launched.
  void prepare(const std::function<void()>& before_each_chunk, const Binding* twin = nullptr);
  void release(const std::function<void()>& before_each_chunk);
  void set_seed(std::uint64_t seed);

  // One for each chunk, once the variant is prepared.
  const std::vector<std::unique_ptr<Launcher>>& launchers() const { return launchers_; }
  const std::deque<GuardedBuffer>& scratch() const { return scratch_; }
  // All that is poisoned beside the outputs. That includes where the latest launch has left its results.
  std::vector<Region> own_memory() const;
  void reset() const;
  void launch() const;
  void collect() const;

 private:
  void* allocate_scratch(std::uint64_t bytes);

  const Context* context_;
  std::deque<Call> calls_;
  std::deque<GuardedBuffer> scratch_;
  std::vector<std::unique_ptr<Launcher>> launchers_;
};

}  // namespace warpsweep
