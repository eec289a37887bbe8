#include "python/interpreter.hpp"

#include "system/host.hpp"

namespace warpsweep {

std::string chosen_python() {
  const std::string named = environment_variable("WARPSWEEP_PYTHON");
  return named.empty() ? "python3" : named;
}

fs::path python_package() { return installation() / "share/warpsweep/python"; }

}  // namespace warpsweep
