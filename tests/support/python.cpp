#include "support/python.hpp"

#include "python/interpreter.hpp"

namespace warpsweep::test {

std::string python_with(const std::string& packages) {
  constexpr const char* finds_all =
      "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1].split())))";
  for (const std::string& python : {chosen_python(), std::string("/usr/bin/python3")}) {
    if (Sandbox().execute({python, "-c", finds_all, packages}).status == 0) return python;
  }
  return "";
}

PythonBox::PythonBox(const std::string& packages) {
  environment["WARPSWEEP_PYTHON"] = python_with(packages);
  if (lacks_python()) skip("no Python has " + packages);
}

bool PythonBox::lacks_python() const { return python().empty(); }

std::string functions_of_floats(const std::string& variants, const std::string& more_buffers) {
  return fmt::format(R"(plugin:
  python: k.py
  parameters: {{n: 1000}}
  buffers:
    x: {{type: float, length: n}}
    y: {{type: float, length: n, role: output}}
    {}
  variants: {{{}}}
  reference: baseline
)",
                     more_buffers, variants);
}

}  // namespace warpsweep::test
