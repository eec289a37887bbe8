#pragma once

#include <warpsweep/abi.h>

#include <exception>
#include <memory>

#include "arrays/npy.hpp"
#include "model/chunks.hpp"
#include "model/messages.hpp"

namespace warpsweep {

class Call;

// abi.h describes each step.
enum class Step : std::uint8_t {
  resolve,
  fill,
  reference,
  gpu_reference,
  prepare,
  launch,
  check,
  answer,
  release
};

// Where an input's values come from.
enum class Filling : std::uint8_t {
  given,          // A file, a constant or the plugin's own code. They may have a structure that must be kept.
  stated_range,   // Each is drawn by itself, from a distribution that the user has stated.
  default_range,  // The same, but nobody has said which values the kernels can take.
};

// What states a problem: its buffers, its inputs and its right outputs. It is a shared library, or else what
// a sweep file declares.
class Plugin : public std::enable_shared_from_this<Plugin>, Immovable {
 public:
  virtual ~Plugin() = default;

  virtual const Descriptor& descriptor() const = 0;
  // Plugins with the same origin make the same problem of the same parameters.
  virtual const std::string& origin() const = 0;
  virtual bool has(Step step) const = 0;
  // Runs a step that the plugin has. Throws PointEnded unless it succeeds.
  virtual void run(Step step, Call& call) const = 0;
  // How a buffer divides with the items, as abi.h describes it.
  virtual ItemGroup item_group(std::size_t buffer) const {
    return {descriptor().buffers[buffer].group_items};
  }
  // Empty if only the values can tell.
  virtual std::optional<Filling> filling(std::size_t /*buffer*/) const { return std::nullopt; }
};

// Loads a plugin that is a shared library, once. It is never unloaded: its CUDA runtime and its threads may
// not survive that. Throws InputError.
const Plugin& load_library(const std::string& path);

// Reads a plugin's tables, whichever version of abi.h sized them. Throws InputError if they make no sense.
Descriptor read_description(const warpsweep_plugin& table);

// What a plugin's steps are called with: a warpsweep_call, and the owner of all that it points to.
class Call : Immovable {
 public:
  // Relative files start from `folder`.
  Call(const Plugin& plugin, const Values& values, const fs::path& folder);

  warpsweep_call& fields() { return call_; }
  const warpsweep_call& fields() const { return call_; }
  std::span<warpsweep_array> arrays() { return arrays_; }
  std::span<const warpsweep_array> arrays() const { return arrays_; }
  const fs::path& folder() const { return folder_; }
  // The values now, which resolve may have changed.
  Values values() const;
  // What resolve() has found for a buffer's `file` and `expected_file`, or null.
  const ArrayFile* file(std::size_t buffer) const {
    return files_[buffer][0] ? &*files_[buffer][0] : nullptr;
  }
  const ArrayFile* expected_file(std::size_t buffer) const {
    return files_[buffer][1] ? &*files_[buffer][1] : nullptr;
  }

  // Gives the plugin scratch memory. It may throw PointEnded.
  std::function<void*(std::uint64_t bytes)> allocate;

  // The Launcher::text() of a variant that has run as the reference.
  std::string reference_text;

  // Runs a step and returns what it said. Throws PointEnded unless it succeeds. A step that the plugin lacks
  // succeeds.
  std::string run(Step step);
  // Runs a step that may decline. Returns false if the step skips, or the plugin lacks it.
  bool try_run(Step step);
  // What the running step has said, or why the last one has declined.
  const std::string& said() const { return said_; }
  // Sizes the buffers that come from files, then runs the plugin's resolve.
  void resolve();

 private:
  fs::path path_of(const std::optional<DataFile>& file) const;  // Empty if there is none, or it has no value.
  static void say(warpsweep_call* call, const char* text, std::uint64_t length);
  static void* scratch(warpsweep_call* call, std::uint64_t bytes);

  const Plugin* plugin_;
  fs::path folder_;
  Values given_;
  std::vector<std::string> texts_;
  std::vector<std::vector<std::int64_t>> lists_;
  std::vector<warpsweep_value> values_;
  std::vector<warpsweep_array> arrays_;
  std::vector<std::uint64_t> needed_lengths_;
  std::vector<std::array<std::optional<ArrayFile>, 2>> files_;
  std::string said_;
  // No exception may pass through the plugin, so a failure of scratch() is kept here until the step ends.
  std::exception_ptr scratch_error_;
  warpsweep_call call_{};
};

// A point's parameters in the plugin's order: all of them, or only those of its problem.
Values values_of(const Descriptor& plugin, const Point& point);
Values problem_values_of(const Descriptor& plugin, const Point& point);

// The bytes of an array. Saturates at 2^62, so that a few can be added.
std::uint64_t bytes_of(const warpsweep_array& array, const Buffer& buffer);

Resolution resolve_problem(const Plugin& plugin, const Values& values, const fs::path& folder);

}  // namespace warpsweep
