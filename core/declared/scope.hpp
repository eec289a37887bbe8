#pragma once

#include <set>

#include "model/data_types.hpp"
#include "model/declaration.hpp"
#include "model/point.hpp"
#include "syntax/arithmetic.hpp"
#include "syntax/source_kernels.hpp"

namespace warpsweep {

// Gives the names in a declaration's formulas their values at one point. Its methods throw InputError.
class Scope {
 public:
  // Relative files start from `folder`.
  Scope(const Declaration& declaration, Point point, std::filesystem::path folder);

  const Declaration& declaration() const { return *declaration_; }

  // `block.x` and `threads` mean this launch's block from now on. Returns that block.
  Dimensions enter(const DeclaredLaunch& launch);
  // Buffers of an extended plugin have the lengths that it gave them.
  void set_length(const std::string& buffer, std::uint64_t length) { lengths_[buffer] = length; }

  Value number(const Formula& formula);  // An integer or a real.
  double real(const Formula& formula);   // All of its arithmetic is in reals, so 1 / n is not zero.
  std::uint64_t count(const Formula& formula);
  Dimensions dimensions(const Formulas& formulas, Dimensions usual = {});
  // The text that a macro gets.
  std::string macro_value(const Formula& formula);
  // A kernel's name, with values in the place of the names among its template arguments.
  std::string instantiate(std::string_view kernel) const;

  const DataType& type(std::string_view name) const;  // `name` is a type, or a parameter that names one.
  // A buffer of the plugin or a scratch buffer, with the type that it has at this point.
  Buffer buffer(std::string_view name) const;
  std::uint64_t length(const std::string& buffer);

 private:
  Value evaluate(const Formula& formula, bool in_reals);
  Value value_of(const std::string& name);
  std::optional<std::uint64_t> block_extent(std::string_view name) const;
  std::string_view cell_of(const std::string& column) const;

  const Declaration* declaration_;
  Point point_;
  std::filesystem::path folder_;
  Dimensions block_;
  std::map<std::string, std::uint64_t> lengths_;
  std::set<std::string> unfinished_;  // The buffers whose lengths are being worked out.
};

// The problem that a sweep has without axes.
Point default_problem(const Descriptor& plugin);
// A variant with its default block and tuning and without defines, on the problem of `point`.
Point default_configuration(const Descriptor& plugin, const std::string& variant, const Point& point);

}  // namespace warpsweep
