#include "catalog/builds.hpp"

#include "catalog/code_hash.hpp"
#include "model/error.hpp"

namespace warpsweep {

Defines defines_of(const Point& point) {
  constexpr std::string_view prefix = "define.";
  Defines defines;
  for (const auto& [column, value] : point.cells) {
    if (column.starts_with(prefix)) defines[column.substr(prefix.size())] = value;
  }
  return defines;
}

std::string Builds::hash(const PluginSource& source, const Defines& /*defines*/) {
  std::string& hash = library_hashes_[source.path];
  if (hash.empty()) hash = hash_library(source.path);
  return hash;
}

fs::path Builds::library(const PluginSource& source, const Defines& /*defines*/) {
  if (source.is_compiled_on_demand())
    throw InputError("{} is source code; name a built plugin", source.path.string());
  return source.path;
}

}  // namespace warpsweep
