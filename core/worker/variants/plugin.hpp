#pragma once

#include <cstdint>
#include <memory>

#include "model/chunks.hpp"
#include "model/descriptor.hpp"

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

// What states a problem: its buffers, its inputs and its right outputs. It is a shared library, or else what
// a sweep file declares.
class Plugin : public std::enable_shared_from_this<Plugin> {
 public:
  Plugin() = default;
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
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
};

// Loads a plugin that is a shared library, once. It is never unloaded: its CUDA runtime and its threads may
// not survive that. Throws InputError.
const Plugin& load_library(const std::string& path);

}  // namespace warpsweep
