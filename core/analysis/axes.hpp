#pragma once

#include "model/row.hpp"

namespace warpsweep {

// Which of a plugin's columns tune it, and which state its problems. Rows say so in their column `tunes`.
// Those of versions 1.0 and 1.1 do not, and there a column tunes if two rows of one problem differ in it.
class Axes {
 public:
  explicit Axes(const Rows& rows);

  // Whether a column tunes the plugin, and whether it tells the plugin's problems apart. A part of the
  // problem that has one value throughout does neither.
  bool tunes(std::string_view plugin, std::string_view column) const;
  bool states_problem(std::string_view plugin, std::string_view column) const;
  // "array_sum size=1024": the size, and what tells the problem from the plugin's others.
  std::string problem(const Row& row) const;
  // "tuned block=256 memory=pinned"
  std::string configuration(const Row& row) const;

 private:
  struct Columns {
    NameSet tuning, varying;
    std::map<std::string, bool, std::less<>> stored;  // Whether each tunes, as far as the rows say.
  };

  void note_stored_roles(const Rows& rows);
  void tell_apart(const std::vector<const Row*>& problems);

  std::map<std::string, Columns, std::less<>> plugins_;
};

}  // namespace warpsweep
