// The variants and the fills that are Python functions.
#include "sweep/declaration.hpp"

namespace warpsweep {
namespace {

Code python_code(const Location& where, const DeclarationDraft& draft) {
  if (draft.fields["python"] == nullptr)
    refuse(where, "a `function` needs its module; name that beside `variants`, as in `python: kernels.py`");
  return {function_kind, code_file(*draft.fields["python"], draft), std::chrono::milliseconds(50)};
}

std::string read_function_name(const Node& node) {
  std::string name(trim(node.as_text("a function's name")));
  if (name.empty() || join(split(name, '.'), ".") != name ||
      !std::ranges::all_of(split(name, '.'), is_identifier))
    refuse(node.where, "{} is not the name of a function; its arguments go under `arguments`", quote(name));
  return name;
}

DeclaredFunction::Argument read_function_argument(const Node& node, FormulaReader& formulas,
                                                  DeclarationDraft& draft) {
  if (contains({"null", "none", "~"}, lower(trim(node.as_text("a buffer, null or an expression")))))
    return Zero();
  const std::optional<PointerTo> pointer = formulas.pointer(node);
  if (!pointer) return formulas.number(node);
  if (pointer->offset)
    refuse(node.where, "a function gets whole buffers; pass {}, and slice it in Python", pointer->buffer);
  read_scratch(pointer->buffer, formulas, draft);
  return *pointer;
}

void require_all_outputs(const Field& variant, const DeclaredFunction& function,
                         const Declaration& declaration) {
  for (const std::string& output : declaration.plugin.output_names()) {
    if (find_named(declaration.buffers, output) != nullptr && !contains(function.buffers(), output))
      refuse(variant.key->where,
             "variant {0} cannot write {1}; add {1} to its `arguments`, or give it `returns: {1}`",
             variant.name, output);
  }
}

Code read_function(const Field& field, const Fields& keys, DeclarationDraft& draft) {
  if (keys["function"] == nullptr) refuse(field.key->where, "variant {} needs a `function`", field.name);
  const Location& where = keys["function"]->where;
  Code code = python_code(where, draft);
  Descriptor& plugin = draft.declaration.plugin;
  DeclaredFunction function{read_function_name(*keys["function"]), array_libraries[0]};
  if (keys["arrays"] != nullptr) function.arrays = choose(array_libraries, *keys["arrays"], "library");
  plugin.variants.back().on_gpu = function.arrays != "numpy";

  FormulaReader formulas(draft.declaration, field.name);
  if (const Node* arguments = keys["arguments"]) {
    for (const Node* each : arguments->as_list())
      function.arguments.push_back(read_function_argument(*each, formulas, draft));
  }
  for (const auto& [name, place] : formulas.used()) {
    if (names_block(name) || define_prefix.starts(name))
      refuse(place, "{} applies only to kernels; give the function a `tuning` parameter instead", name);
    Parameter& parameter = *find_named(plugin.parameters, name);
    if (parameter.tuning) add_missing(parameter.variants, {field.name});
  }
  const auto is_argument = [&](const std::string& name) {
    return std::ranges::any_of(function.arguments, [&](const auto& each) {
      return std::holds_alternative<Expression>(each) && trim(std::get<Expression>(each).text) == name;
    });
  };
  function.keywords =
      those_of(names_of(named_fields(keys["tuning"], "`tuning`", draft.context.mistakes).all()),
               std::not_fn(is_argument));
  if (const Node* returns = keys["returns"]) {
    const Strings outputs = plugin.output_names();
    for (const Node* each : returns->as_list()) {
      const std::string& name = choose(outputs, *each, "output");
      if (contains(function.returns, name)) refuse(each->where, "{} is returned twice", name);
      function.returns.push_back(name);
    }
  }
  require_all_outputs(field, function, draft.declaration);
  draft.declaration.variants.back().function = std::move(function);
  draft.function_nodes[use_by_variant(field.name)] = where;
  return code;
}

}  // namespace

const VariantSyntax& function_syntax() {
  static const VariantSyntax syntax{names_of(function_keys), read_function};
  return syntax;
}

void read_fill_function(const Node& node, DeclaredBuffer& buffer, DeclarationDraft& draft) {
  if (buffer.is_scratch) refuse(node.where, "a function cannot fill a scratch buffer; make it an input");
  add_code(python_code(node.where, draft), draft.source);
  buffer.function = read_function_name(node);
  draft.function_nodes[use_by_fill(buffer.name)] = node.where;
}

void check_functions(const DeclarationDraft& draft) {
  const Node* module = draft.fields["python"];
  if (module == nullptr) return;
  if (draft.function_nodes.empty())
    refuse(module->where, "nothing uses this module; give a variant or a `fill` a `function`");
  for (const auto& [use, mistake] :
       ask(module->where, [&] { return draft.context.plugins.misuses(draft.source); }))
    draft.context.mistakes.add({draft.function_nodes.at(use), mistake});
}

}  // namespace warpsweep
