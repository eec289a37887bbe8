// What a sweep file says of its plugin: the code of its variants, and what it declares itself. The reader has
// checked each part, and core/declared works out what they come to at a point.
#pragma once

#include <chrono>

#include "model/expression.hpp"

namespace warpsweep {

using Expressions = std::vector<Expression>;
using Defines = std::map<std::string, std::string>;

// C++ in which values stand for names: a kernel with its template arguments, or what a macro expands to.
struct Snippet {
  std::string text;  // As it was typed.
  std::vector<std::variant<std::string, Expression>> pieces;
};

// The parts of a buffer's declaration that struct Buffer has no members for. A scratch buffer belongs to the
// variants that use it, and has no Buffer.
struct DeclaredBuffer {
  std::string name;
  std::string type;  // A type, or the parameter that names one.
  bool is_scratch = false;
  Expressions shape;                   // Outermost first. It is empty if the buffer's file gives it.
  bool is_length = false;              // Its one extent is a `length`, which suits a file of any shape.
  std::optional<Expression> from, to;  // The range of its seeded values. `from` alone is the value of all.
  std::optional<Expression> mean, deviation;  // For seeded values that are normally distributed.
  std::string function;                       // The Python function that makes its values.
  std::string symbol;
  // For each buffer that this one points into, the file that lists those pointers.
  std::map<std::string, std::string> pointers;

  bool has_fill() const { return from || deviation; }
};

struct PointerTo {
  std::string buffer;
  std::optional<Expression> offset;  // In the buffer's elements.
};

// What cuTensorMapEncodeTiled is to make. Each list is outermost first, and counts elements.
struct DeclaredTensorMap {
  PointerTo start;
  Expressions shape, strides;  // By default, the buffer's shape with no gaps.
  Expressions box, element_strides;
  std::optional<Expression> swizzle, interleave, l2_promotion;  // In bytes.
  std::string type;                                             // Set if floats are read as another type.
  bool fills_with_nan = false;
};

using Zero = std::monostate;

// An argument, or a member of one that is passed by value.
struct DeclaredValue {
  std::size_t argument = 0;
  Strings members;  // The way to it inside the argument. Each step is a name, or a position from 0.
  std::variant<Zero, PointerTo, Expression, DeclaredTensorMap> given;
  std::optional<std::size_t> byte;  // Instead of `members`: where it starts among the argument's bytes.
};

// Null unless the value is a pointer or a tensor map.
inline const PointerTo* pointer_in(const DeclaredValue& value) {
  const auto* map = std::get_if<DeclaredTensorMap>(&value.given);
  return map != nullptr ? &map->start : std::get_if<PointerTo>(&value.given);
}

struct DeclaredLaunch {
  Snippet kernel;
  std::size_t arguments = 0;
  std::vector<DeclaredValue> values;
  Expressions block;  // Empty if the launch has the point's block.
  Expressions grid, items, items_per_block, cluster;
  std::optional<Expression> shared;
  bool is_cooperative = false, is_dependent = false;
  std::map<std::string, Snippet> defines;
};

// The libraries whose arrays a function can get. The first is the default.
inline const Strings array_libraries{"torch", "cupy", "numpy"};

struct DeclaredFunction {
  using Argument = std::variant<Zero, PointerTo, Expression>;  // None, a whole buffer, or a value.

  std::string name;
  std::string arrays;
  std::vector<Argument> arguments;
  Strings keywords;  // Tuning parameters.
  Strings returns;   // Outputs.

  Strings buffers() const {
    Strings all = returns;
    for (const Argument& argument : arguments) {
      if (const auto* pointer = std::get_if<PointerTo>(&argument)) add_missing(all, {pointer->buffer});
    }
    return all;
  }
};

// A message for each variant or fill that does not suit its function. The next two make its keys.
using Misuses = std::map<std::string, std::string>;
inline std::string use_by_variant(const std::string& name) { return "variant " + name; }
inline std::string use_by_fill(const std::string& buffer) { return "fill " + buffer; }

// It has either launches or a function.
struct DeclaredVariant {
  std::string name;
  std::size_t code = 0;  // Its place among the plugin's codes.
  std::vector<DeclaredLaunch> launches;
  std::optional<DeclaredFunction> function;
};

// It is empty for a plugin that the sweep file only names.
struct Declaration {
  Descriptor plugin;  // With `extends`, the other plugin's parameters, buffers and variants come first.
  std::vector<DeclaredBuffer> buffers;
  std::vector<DeclaredVariant> variants;
  std::string reference;  // A variant, or empty.
  std::optional<Expression> operations;
  // Covers all that the sweep file has declared, but for `source`, `python`, `extends` and the defaults of
  // the problem's parameters, whose values each point has.
  std::string hash;

  bool operator==(const Declaration& other) const { return hash == other.hash && plugin == other.plugin; }
};

// A file with the code of some of a plugin's variants. What is done with it is up to its kind: run/kinds.hpp
// lists the kinds for the supervisor, and worker/variants/launcher.hpp for the worker.
struct Code {
  std::string kind;
  std::filesystem::path file;
  // A build's rough share of the cores, unless it comes built.
  std::optional<std::chrono::milliseconds> compile_time;
  bool takes_defines = false;  // The sweep's define axes and its axis `flags` apply to it.

  bool operator==(const Code&) const = default;
};

// The kind of a C++ plugin, which states a problem too.
inline const std::string library_kind = "library";
// The kind of a Python module, which may fill inputs too.
inline const std::string function_kind = "function";

// `file` is a shared library, or a .cu file that is compiled into one.
inline Code library_code(const std::filesystem::path& file) {
  if (file.extension() != ".cu") return {library_kind, file};
  return {library_kind, file, std::chrono::seconds(1), true};
}

// Says that code is to be read from another tree than the one that a sweep file names: from a copy that a
// batch has taken, or from an earlier revision.
struct Relocation {
  std::filesystem::path from, to;  // Both are canonical, or empty.

  // A path stays as it is if it lies outside the tree, or if only the named tree has it.
  std::filesystem::path operator()(const std::filesystem::path& path) const {
    if (to.empty()) return path;
    const std::filesystem::path real = weakly_canonical(absolute(path).parent_path() / ".") / path.filename();
    const std::filesystem::path below = real.lexically_normal().lexically_relative(from);
    return *below.begin() != ".." && (exists(to / below) || !exists(path)) ? to / below : path;
  }
  Relocation reversed() const { return {to, from}; }
  bool operator==(const Relocation&) const = default;
};

struct PluginSource {
  std::vector<Code> codes;
  Strings flags, libraries;

  std::filesystem::path folder;  // Relative paths in the flags and in the points start from here.
  Relocation relocation;  // It has been applied to the codes' files, and is still to be to the -I folders.
  Declaration declaration;
  std::string compiler;  // "nvcc" or "nvrtc", if the sweep file chooses one for declared kernels.

  // The library that states the problem and has the undeclared variants. Null if the sweep file declares all.
  const Code* library() const { return codes.at(0).kind == library_kind ? codes.data() : nullptr; }
  const Code* python() const {
    return find_where(codes, [](const Code& each) { return each.kind == function_kind; });
  }
  // The code that the define axes apply to, or null.
  const Code* defined_code() const { return find_where(codes, &Code::takes_defines); }
  bool is_compiled() const {
    return std::ranges::any_of(codes, [](const Code& each) { return each.compile_time.has_value(); });
  }
  bool operator==(const PluginSource&) const = default;
};

}  // namespace warpsweep
