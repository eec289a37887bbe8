// The memory that an application has, from its calls to the driver.
#pragma once

#include <mutex>

#include "model/agent_messages.hpp"
#include "record/agent/libraries.hpp"

namespace warpsweep::agent {

// Threads may share it.
class MemoryBlocks {
 public:
  static std::vector<CUpti_CallbackId> calls();  // Those that it must be told of.

  void note(CUpti_CallbackId id, const CUpti_CallbackData& call);
  std::vector<MemoryBlock> all();

 private:
  std::mutex mutex_;
  std::map<std::uint64_t, MemoryBlock> blocks_;
};

}  // namespace warpsweep::agent
