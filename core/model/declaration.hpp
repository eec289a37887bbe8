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

// Where a plugin's code comes from, and how to compile it.
struct PluginSource {
  std::filesystem::path path;  // A shared library or a .cu plugin. It is empty if all is declared.
  Strings flags, libraries;
  std::filesystem::path folder;    // Relative paths in the flags and in the points start from here.
  std::filesystem::path snapshot;  // If set, copies of the -I folders lie under it, at their absolute paths.
  std::optional<Declaration> declared;

  bool has_cu_plugin() const { return path.extension() == ".cu"; }
  bool has_built_plugin() const { return !path.empty() && !has_cu_plugin(); }
  bool is_compiled_on_demand() const { return declared || has_cu_plugin(); }
  // The source that the define axes apply to.
  const std::filesystem::path& main_file() const { return declared ? declared->source : path; }
  bool operator==(const PluginSource&) const = default;
};

}  // namespace warpsweep
