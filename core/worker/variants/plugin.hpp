#pragma once

#include <cstdint>
#include <memory>

#include "model/chunks.hpp"
#include "model/descriptor.hpp"

namespace warpsweep {

class Call;

// abi.h describes each step except `reset`. Only declared kernels have that step, which runs untimed before
// each launch.
enum class Step : std::uint8_t {
  resolve,
  fill,
  reference,
  gpu_reference,
  prepare,
  reset,
  launch,
  check,
  answer,
  release
};

// What the harness needs of a plugin. It is either a shared library, or kernels declared in a sweep file.
class Plugin : public std::enable_shared_from_this<Plugin> {
 public:
  Plugin() = default;
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  virtual ~Plugin() = default;

  virtual const Descriptor& descriptor() const = 0;
  virtual bool has(Step step) const = 0;
  // Runs a step that the plugin has. Throws PointEnded unless it succeeds.
  virtual void run(Step step, Call& call) const = 0;
  // How a buffer divides with the items, as abi.h describes it.
  virtual ItemGroup item_group(std::size_t buffer) const {
    return {descriptor().buffers[buffer].group_items};
  }
};

}  // namespace warpsweep
