#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/messages.hpp"

namespace warpsweep {

// What planning asks of plugins. Each method may throw an InputError.
class Plugins {
 public:
  Plugins() = default;
  Plugins(const Plugins&) = delete;
  Plugins& operator=(const Plugins&) = delete;
  virtual ~Plugins() = default;

  // The file that a name or a path means. A relative path starts from `folder`.
  virtual std::filesystem::path find(const std::string& typed, const std::filesystem::path& folder) = 0;
  virtual Descriptor describe(const PluginSource& source) = 0;
  virtual bool mentions(const PluginSource& source, const std::string& macro) = 0;
  virtual std::vector<Resolution> resolve(const PluginSource& source, std::vector<Values> problems) = 0;
};

}  // namespace warpsweep
