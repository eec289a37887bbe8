#pragma once

#include <map>
#include <string>

#include "model/plan.hpp"
#include "system/files.hpp"

namespace warpsweep {

using Defines = std::map<std::string, std::string>;

Defines defines_of(const Point& point);

// The libraries that points run from.
class Builds {
 public:
  // The `build` column.
  std::string hash(const PluginSource& source, const Defines& defines);
  fs::path library(const PluginSource& source, const Defines& defines);

 private:
  std::map<std::string, std::string> library_hashes_;
};

}  // namespace warpsweep
