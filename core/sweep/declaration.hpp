// Reads a `plugin` key that is a mapping.
#pragma once

#include "sweep/formulas.hpp"
#include "sweep/reader.hpp"

namespace warpsweep {

// What the parts of a declaration add to as they are read.
struct DeclarationDraft {
  struct LaunchNodes {
    Location kernel, arguments;
    std::vector<Location> values;
  };

  const ReadContext& context;
  PluginSource& source;
  Declaration& declaration;
  const Fields& fields;  // Those of `plugin`.
  Location where;
  std::map<std::string, const Node*> buffer_nodes;     // Each buffer's mapping.
  std::vector<const VariantSyntax*> syntaxes;          // For each variant.
  std::vector<std::vector<LaunchNodes>> launch_nodes;  // For each variant.
  std::multimap<std::string, NameUse> define_axes;     // Those that each variant's formulas name.
  std::vector<NameUse> macros;                         // Those under `defines`.
  std::map<std::string, Location> function_nodes;      // By the names that Misuses has.
};

// How a sweep file declares a variant of one kind.
struct VariantSyntax {
  // A variant is of this kind if it has one of these that kernels lack, or a typo of the first. Any variant
  // may also have `tuning` and `any_order`.
  Strings keys;
  // Fills in the last of the declaration's variants and its plugin's, and returns their code. Throws a
  // Mistake.
  Code (*read)(const Field& variant, const Fields& keys, DeclarationDraft& draft);
  // Checks the variant with this index against its code, once all is read. It may be null.
  void (*check)(std::size_t variant, const DeclarationDraft& draft) = nullptr;
};

const VariantSyntax& kernel_syntax();
const VariantSyntax& binary_syntax();
const VariantSyntax& function_syntax();

// A file of code that a node names.
std::filesystem::path code_file(const Node& node, const DeclarationDraft& draft);
std::size_t add_code(const Code& code, PluginSource& source);  // Returns its place among the codes.
// The entries of a mapping whose keys are the user's own names.
Fields named_fields(const Node* map, std::string_view what, Mistakes& mistakes);

// A parameter is known by its default: an integer, a real, a boolean, a type or {file: PATH}.
Parameter read_parameter(const Field& field, const DeclarationDraft& draft);
// Adds the arguments under this node to the launch, and returns the place of each of their values.
std::vector<Location> read_arguments(const Node& arguments, FormulaReader& formulas, DeclaredLaunch& launch,
                                     Mistakes& mistakes);
// Reads a buffer's `length` or its `shape`, if it has one.
void read_shape(const Fields& keys, FormulaReader& formulas, DeclaredBuffer& buffer);
// A scratch buffer may follow the tuning of the variants that use it, so each of them reads it for itself.
// Any other buffer is passed over.
void read_scratch(const std::string& name, FormulaReader& formulas, DeclarationDraft& draft);
void read_fill_function(const Node& node, DeclaredBuffer& buffer, DeclarationDraft& draft);
// These take a null node for a key that is left out. They note mistakes, and go on.
void name_buffers(const Node* buffers, DeclarationDraft& draft);
void read_buffers(DeclarationDraft& draft);
void read_expected_files(const Node& files, DeclarationDraft& draft);
void check_buffers(const DeclarationDraft& draft);
void check_pointer_lists(const DeclarationDraft& draft);
void check_macros(const Strings& axes, const DeclarationDraft& draft);
void check_functions(const DeclarationDraft& draft);  // It imports their module.
// Compiles the variant with this index, and matches its arguments with its kernels.
void check_signatures(std::size_t index, const DeclarationDraft& draft);

// Fills in the plugin of a sweep whose `compile` has been read. It compiles each variant once, and matches
// the arguments to the kernels. `commands` is that key of `compile`, or null. `axes` has the names of the
// sweep's axes. Returns false if mistakes have kept it from compiling; the sweep then has its `plugin` only
// if all names in that are known. Throws a Mistake.
bool read_declaration(const Node& node, const Node* commands, const Strings& axes, const ReadContext& context,
                      Sweep& sweep);

}  // namespace warpsweep
