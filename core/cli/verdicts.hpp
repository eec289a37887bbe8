// The options and the output that `compare` and `diff` share.
#pragma once

#include "analysis/changes.hpp"
#include "cli/options.hpp"

namespace warpsweep {

class Verdicts : Immovable {
 public:
  // `usual_threshold` is as a user would type it.
  Verdicts(Options& options, const char* usual_threshold);

  CompareOptions rule() const;  // Once the options are parsed. Throws InputError.
  // `identity` has the columns that say which point a line of CSV is of.
  ExitStatus show(const Comparison& comparison, By by, const Strings& identity, bool with_device) const;

 private:
  std::string threshold_;
  CompareOptions rule_;
  bool csv_ = false;
};

}  // namespace warpsweep
