#pragma once

#include "cover/lookup_arithmetic.hpp"
#include "model/expression.hpp"

namespace warpsweep {

// Conditions as lookup.hpp runs them.
class Programs {
 public:
  // Takes the text of a Formula that names only `fields`. Returns its first step and its end.
  std::pair<int, int> add(const std::string& condition, const Strings& fields);

  std::vector<lookup::Step> steps;
  std::vector<lookup::Number> constants;
  std::size_t stack_size = 1;

 private:
  lookup::Step push(const lookup::Number& constant);
  lookup::Step push(const Expression& condition, const Expression::Term& term, const Strings& fields);

  std::map<std::tuple<bool, long long, double>, int> constant_places_;
  std::map<std::string, std::pair<int, int>> step_places_;
};

}  // namespace warpsweep
