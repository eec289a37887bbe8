#pragma once

#include "arrays/npy.hpp"
#include "model/chunks.hpp"
#include "model/data_types.hpp"
#include "model/declaration.hpp"
#include "model/point.hpp"

namespace warpsweep {

// An expression reads a define axis that has no value, or a length that only a running plugin knows.
struct NotKnownHere : InputError {
  using InputError::InputError;
};

// Works out a declaration's expressions at one point. Its methods throw InputError.
class Scope {
 public:
  // Relative files start from `folder`. Without a GPU, `multiprocessors` is zero, and an H100 stands in.
  Scope(const Declaration& declaration, Point point, fs::path folder, int multiprocessors = 0);

  const Declaration& declaration() const { return *declaration_; }
  const fs::path& folder() const { return folder_; }
  const Point& point() const { return point_; }

  // The block's names mean this launch's block from now on. Returns that block.
  Dimensions enter(const DeclaredLaunch& launch);
  // For a buffer whose shape is known already, from its file or from an extended plugin.
  void set_shape(const std::string& buffer, Shape shape) { shapes_[buffer] = std::move(shape); }

  Value number(const Expression& expression, Expression::Wanted wanted = {});  // An integer or a real.
  double real(const Expression& expression) { return as_real(number(expression, Expression::Wanted::real)); }
  std::uint64_t count(const Expression& expression);
  Dimensions dimensions(const Expressions& extents, Dimensions usual = {});
  // These enter the launch only if they need its block, which may depend on a define axis that has no value.
  std::string spell(const Snippet& snippet, const DeclaredLaunch& launch);
  std::string kernel_of(const DeclaredLaunch& launch) { return spell(launch.kernel, launch); }

  const DataType& type(std::string_view name) const;  // `name` is a type, or a parameter that names one.
  // A buffer of the plugin or a scratch buffer, with the type that it has at this point.
  Buffer buffer(std::string_view name) const;
  const Shape& shape(const std::string& buffer);
  std::uint64_t length(const std::string& buffer) { return length_of(shape(buffer)); }
  std::uint64_t bytes(const std::string& name) { return length(name) * buffer(name).item_bytes(); }

 private:
  std::string_view cell_of(const std::string& column) const;
  Value value_of(const Expression::Operand& operand);
  Shape work_out_shape(const DeclaredBuffer& declared);

  const Declaration* declaration_;
  Point point_;
  fs::path folder_;
  std::int64_t multiprocessors_;
  Dimensions points_block_;
  std::map<std::string, Shape> shapes_;
  std::set<std::string> unfinished_;  // The buffers whose shapes are being worked out.
};

// The problem that a sweep has without axes.
Point default_problem(const Descriptor& plugin);
// A variant with its default block and tuning and without defines, on the problem of `point`.
Point default_configuration(const Descriptor& plugin, const std::string& variant, const Point& point);

// Finds how a buffer of a plugin with `divide` can be cut. A length of `3 * n` has groups of one item and
// three elements, and `n / 4` has groups of four items and one element. A buffer that cannot be cut has
// groups of no items.
ItemGroup item_group_of(const std::string& buffer, const Declaration& declaration, const Point& point,
                        const std::filesystem::path& folder);

// A variant cannot work on a chunk if its code is compiled for one value of the parameter that divides the
// job, or for a length that depends on that value. Returns a message that says so, or an empty one.
std::string why_not_divisible(const DeclaredVariant& variant, const Declaration& declaration);

}  // namespace warpsweep
