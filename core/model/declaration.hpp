// A plugin that a sweep file declares from plain __global__ functions. The reader has checked each part, and
// core/declared works out what they come to at a point.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "model/expression.hpp"

namespace warpsweep {

using Expressions = std::vector<Expression>;
using Defines = std::map<std::string, std::string>;

// C++ in which values stand for names: a kernel with its template arguments, or what a macro expands to.
struct Snippet {
  std::string text;  // As it was typed.
  std::vector<std::variant<std::string, Expression>> pieces;

  bool operator==(const Snippet&) const = default;
};

// The parts of a buffer's declaration that struct Buffer has no members for. A scratch buffer belongs to the
// variants that use it, and has no Buffer.
struct DeclaredBuffer {
  std::string name;
  std::string type;  // A type, or the parameter that names one.
  bool is_scratch = false;
  std::optional<Expression> length;
  std::optional<Expression> from, to;  // The range of its seeded values. `from` alone is the value of all.
  std::string symbol;

  bool operator==(const DeclaredBuffer&) const = default;
};

struct PointerTo {
  std::string buffer;

  bool operator==(const PointerTo&) const = default;
};
using NullPointer = std::monostate;
using DeclaredArgument = std::variant<NullPointer, PointerTo, Expression>;

struct DeclaredLaunch {
  Snippet kernel;
  std::vector<DeclaredArgument> arguments;
  Expressions block;  // Empty if the launch has the point's block.
  Expressions grid, items, items_per_block;
  std::optional<Expression> shared;
  std::map<std::string, Snippet> defines;

  bool operator==(const DeclaredLaunch&) const = default;
};

struct DeclaredVariant {
  std::string name;
  std::vector<DeclaredLaunch> launches;

  bool operator==(const DeclaredVariant&) const = default;
};

struct Declaration {
  std::filesystem::path source;
  Descriptor plugin;  // With `extends`, the other plugin's parameters, buffers and variants come first.
  std::vector<DeclaredBuffer> buffers;
  std::vector<DeclaredVariant> variants;
  std::string reference;  // A variant, or empty.
  std::optional<Expression> operations;
  // Covers all that the sweep file has declared, but for the paths of code and the defaults of the problem's
  // parameters, whose values each point has.
  std::string hash;

  bool operator==(const Declaration&) const = default;
};

}  // namespace warpsweep
