// The driver's three ways to launch a kernel, in one form.
#pragma once

#include "model/agent_messages.hpp"
#include "record/agent/libraries.hpp"

namespace warpsweep::agent {

// It points into the application's own call. Its methods throw std::runtime_error.
class LaunchCall {
 public:
  static std::vector<CUpti_CallbackId> calls();
  // Empty for any other call.
  static std::optional<LaunchCall> of(CUpti_CallbackId id, const void* parameters);

  const LaunchShape& shape() const { return shape_; }
  CUfunction function() const;  // This loads its module, as the launch would.
  const char* symbol() const;   // Empty if the function is not valid.
  std::vector<std::string> arguments() const;

 private:
  LaunchCall() = default;
  template <class Parameters>
  static LaunchCall with_extents(const Parameters& given);
  static LaunchCall with_attributes(const cuLaunchKernelEx_params& given);

  CUfunction handle_ = nullptr;
  LaunchShape shape_;
  void **pointers_ = nullptr, **extra_ = nullptr;  // The arguments are in one of these.
};

}  // namespace warpsweep::agent
