#pragma once

#include "support/rows.hpp"

namespace warpsweep::test {

// A sandbox whose WARPSWEEP_PYTHON has these packages, if any Python of this machine has.
class PythonBox : public Sandbox {
 public:
  explicit PythonBox(const std::string& packages = "numpy");

  // The test has then been noted as skipped.
  bool lacks_python() const;
  std::string python() const { return environment.at("WARPSWEEP_PYTHON"); }
};

// The first Python that can import these, or an empty name.
std::string python_with(const std::string& packages);

// A declaration of functions in k.py, which get n floats in x, and give as many in y.
std::string functions_of_floats(const std::string& variants, const std::string& more_buffers = "");

}  // namespace warpsweep::test
