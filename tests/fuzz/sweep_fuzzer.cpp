// Any text is a plan, or an error with a place. Nothing else may come out of the planner.
#include <cstdint>
#include <cstdlib>

#include "model/error.hpp"
#include "support/planning.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpsweep;
  try {
    const Plan plan = test::plan_toy({reinterpret_cast<const char*>(data), size}).plan;
    if (plan.size() == 0 || plan.point(0)["variant"].empty()) std::abort();
  } catch (const LocatedError& error) {
    if (!std::string_view(error.what()).starts_with("s.yaml:")) std::abort();
  }
  return 0;
}
