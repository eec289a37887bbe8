// A plugin that a sweep file declares from plain __global__ functions. The reader has checked each part, and
// core/declared works out what they come to at a point.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "model/descriptor.hpp"

namespace warpsweep {

// An expression as the user typed it. It is empty if its key was left out.
using Formula = std::string;
using Formulas = std::vector<Formula>;
using Defines = std::map<std::string, std::string>;

// The parts of a buffer's declaration that struct Buffer has no members for. A scratch buffer belongs to the
// variants that use it, and has no Buffer.
struct DeclaredBuffer {
  std::string name;
  std::string type;  // A type, or the parameter that names one.
  bool is_scratch = false;
  Formula length;
  Formula from, to;  // The range of its seeded values. `from` alone is the value of all elements.
  std::string symbol;

  bool operator==(const DeclaredBuffer&) const = default;
};

struct DeclaredLaunch {
  std::string kernel;  // Its template arguments may name parameters.
  Formulas arguments;  // Each may also be a buffer's name, or "null".
  Formulas block;      // Empty if the launch has the point's block.
  Formulas grid, items, items_per_block;
  Formula shared;
  Defines defines;  // A formula for each macro.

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
  Formula operations;

  bool operator==(const Declaration&) const = default;
};

}  // namespace warpsweep
