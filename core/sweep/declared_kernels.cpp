// A variant that is declared as launches of kernels, which come from a source or from a given cubin.
#include "sweep/declaration.hpp"
#include "sweep/source_text.hpp"
#include "syntax/parser.hpp"

namespace warpsweep {
namespace {

// Returns the number of dimensions that it has as typed, or nothing if it names anything.
std::optional<unsigned> plain_dimensions(const Node& block) {
  if (block.is(Node::Type::text) &&
      block.text.find_first_not_of("0123456789 xX\u00D7") == std::string::npos && !is_identifier(block.text))
    return 1 + std::ranges::count_if(block.text, [](char c) { return c == 'x' || c == 'X' || c == '\xC3'; });
  for (const Node* item : block.as_list()) {
    const std::vector<Token> tokens =
        tokenise(item->as_text("a block, such as 256, 32x8 or [TILE, ROWS]"), item->where);
    if (std::ranges::any_of(tokens, [](const Token& each) {
          return each.type == Token::Type::name || each.type == Token::Type::function;
        }))
      return std::nullopt;
  }
  return block.as_list().size();
}

// No GPU runs a larger block, and `[128, 256]` is more likely meant as two blocks to try.
Dimensions read_plain_block(const Node& node) {
  const Dimensions block = read_block(node);
  if (block.count() > max_block_threads)
    refuse(node.where,
           "this is one block of {} threads, but a block can have at most {}. A list here gives x, y and z; "
           "the blocks to try go under `axes`",
           to_string(block), max_block_threads);
  return block;
}

class VariantReader {
 public:
  VariantReader(const Field& field, const Fields& fields, const Code& code, DeclarationDraft& draft)
      : field_(&field),
        fields_(&fields),
        code_(&code),
        draft_(&draft),
        mistakes_(&draft.context.mistakes),
        variant_(find_named(draft.declaration.plugin.variants, field.name)),
        formulas_(draft.declaration, field.name) {}

  void read() {
    DeclaredVariant& declared = draft_->declaration.variants.back();
    std::vector<DeclarationDraft::LaunchNodes>& nodes = draft_->launch_nodes.back();
    const Fields& fields = *fields_;
    const std::size_t earlier_gaps = mistakes_->gaps();
    variant_->block = {256};
    variant_->block_dimensions = 1;
    DeclaredLaunch shared{.defines = read_defines(fields["defines"])};
    if (const Node* block = fields["block"]) {
      const auto plain = plain_dimensions(*block);
      if (plain) variant_->block = read_plain_block(*block);
      variant_->block_dimensions = plain.value_or(1);
      if (!plain) shared.block = formulas_.dimensions(*block);
    }
    if (fields["launches"] == nullptr) {
      declared.launches.push_back(read_launch(fields, shared, field_->key->where, nodes.emplace_back()));
    } else {
      read_launches(shared, declared, nodes);
    }
    if (mistakes_->gaps() == earlier_gaps) note_names(declared);
  }

 private:
  void read_launches(const DeclaredLaunch& shared, DeclaredVariant& declared,
                     std::vector<DeclarationDraft::LaunchNodes>& nodes) {
    for (const Field& field : fields_->all()) {
      if (!contains({"binary", "launches", "tuning", "any_order", "block", "defines"}, field.name))
        refuse(field.key->where, "with `launches`, `{}` belongs to each launch", field.name);
    }
    const Node& list = *(*fields_)["launches"];
    if (list.items.empty()) refuse(list.where, "`launches` is a list, with a '-' before each launch");
    for (const Node* item : list.items) {
      const Fields fields(item, "a launch", names_of(launch_keys), *mistakes_);
      if (fields["kernel"] == nullptr) refuse(item->where, "a launch needs a `kernel`");
      DeclaredLaunch start = shared;
      for (const auto& [name, value] : read_defines(fields["defines"])) start.defines[name] = value;
      if (const Node* block = fields["block"]; block != nullptr && plain_dimensions(*block)) {
        const auto [x, y, z] = read_plain_block(*block);
        start.block.clear();
        for (const std::uint64_t extent : {x, y, z})
          start.block.push_back(formulas_.number(with_text(*block, std::to_string(extent))));
      } else if (block != nullptr) {
        start.block = formulas_.dimensions(*block);
      }
      declared.launches.push_back(read_launch(fields, start, item->where, nodes.emplace_back()));
    }
  }

  std::map<std::string, Snippet> read_defines(const Node* node) {
    if (node != nullptr && !code_->takes_defines)
      refuse(node->where, "a `binary` is compiled already, so it takes no `defines`");
    std::map<std::string, Snippet> defines;
    const Fields fields = named_fields(node, "`defines`", *mistakes_);
    for (const Field& field : fields.all()) {
      defines[field.name] = formulas_.macro_value(*field.value);
      draft_->macros.push_back({field.name, field.key->where});
    }
    return defines;
  }

  DeclaredLaunch read_launch(const Fields& fields, DeclaredLaunch launch, const Location& where,
                             DeclarationDraft::LaunchNodes& nodes) {
    const Node& kernel = fields["kernel"] != nullptr ? *fields["kernel"] : *field_->key;
    mistakes_->attempt([&] { launch.kernel = formulas_.kernel(kernel); });
    nodes = {kernel.where, where};
    if (const Node* arguments = fields["arguments"]) {
      nodes.arguments = arguments->where;
      nodes.values = read_arguments(*arguments, formulas_, launch, *mistakes_);
    }
    for (const DeclaredValue& value : launch.values) {
      if (const PointerTo* pointer = pointer_in(value)) read_scratch(pointer->buffer, formulas_, *draft_);
    }

    if ((fields["items"] == nullptr) == (fields["grid"] == nullptr))
      refuse(where, "give either `items`, which the grid is to cover, or `grid`, the number of blocks");
    if (fields["items_per_block"] != nullptr && fields["items"] == nullptr)
      refuse(fields["items_per_block"]->where, "`items_per_block` goes with `items`, and not with `grid`");
    for (const auto& [key, target] : {std::pair("items", &launch.items),
                                      {"items_per_block", &launch.items_per_block},
                                      {"grid", &launch.grid},
                                      {"cluster", &launch.cluster}}) {
      if (fields[key] != nullptr) *target = formulas_.dimensions(*fields[key]);
    }
    if (launch.items_per_block.size() > launch.items.size())
      refuse(fields["items_per_block"]->where, "`items_per_block` has more dimensions than `items`");
    if (fields["shared"] != nullptr) launch.shared = formulas_.number(*fields["shared"]);
    launch.is_cooperative = fields["cooperative"] != nullptr && read_boolean(*fields["cooperative"]);
    launch.is_dependent = fields["dependent"] != nullptr && read_boolean(*fields["dependent"]);
    return launch;
  }

  void note_names(const DeclaredVariant& declared) {
    const auto takes_block = [](const DeclaredLaunch& launch) {
      return launch.block.empty() || std::ranges::any_of(launch.block, [](const Expression& extent) {
               return std::ranges::any_of(extent.operands, names_block, &Expression::Operand::name);
             });
    };
    if (std::ranges::none_of(declared.launches, takes_block)) variant_->block_dimensions = 0;
    for (const NameUse& use : formulas_.used()) {
      if (define_prefix.starts(use.name)) draft_->define_axes.emplace(field_->name, use);
      Parameter* parameter = find_named(draft_->declaration.plugin.parameters, use.name);
      if (parameter != nullptr && parameter->tuning) add_missing(parameter->variants, {field_->name});
    }
    const Fields tuning = named_fields((*fields_)["tuning"], "`tuning`", *mistakes_);
    for (const Field& field : tuning.all()) {
      if (contains(names_of(formulas_.used()), field.name)) continue;
      if (!code_->takes_defines)
        refuse(field.key->where, "nothing in variant {} uses {}", field_->name, field.name);
      refuse_if_of_template(field, declared);
      refuse(field.key->where,
             "nothing in variant {0} uses {1}, so it would change nothing. A tuning parameter is not a "
             "macro; to make it one, add `defines: {{{1}: {1}}}`",
             field_->name, field.name);
    }
  }

  // A macro of that name would break the template.
  void refuse_if_of_template(const Field& unused, const DeclaredVariant& declared) const {
    for (const SourceKernel& kernel : find_kernels(with_own_headers(code_->file))) {
      for (const DeclaredLaunch& launch : declared.launches) {
        const std::string& typed = launch.kernel.text;
        if (trim(typed.substr(0, typed.find('<'))) != kernel.name || kernel.template_parameters.empty())
          continue;
        if (!has_text(typed, "<") || find_named(kernel.template_parameters, unused.name) != nullptr)
          refuse(unused.key->where, "nothing in variant {} uses {}; {}", field_->name, unused.name,
                 advice_on_template(kernel));
      }
    }
  }

  const Field* field_;
  const Fields* fields_;
  const Code* code_;
  DeclarationDraft* draft_;
  Mistakes* mistakes_;
  Variant* variant_;
  FormulaReader formulas_;
};

Code read_kernels(const Field& variant, const Fields& keys, DeclarationDraft& draft) {
  if (draft.fields["source"] == nullptr)
    refuse(variant.key->where,
           "variant {} has no `function` and no `binary`, so it is a kernel, and the plugin needs `source`",
           variant.name);
  Code code{"kernels", code_file(*draft.fields["source"], draft), std::chrono::milliseconds(20), true};
  VariantReader(variant, keys, code, draft).read();
  return code;
}

Code read_binary(const Field& variant, const Fields& keys, DeclarationDraft& draft) {
  Code code{"binary", code_file(*keys["binary"], draft)};
  VariantReader(variant, keys, code, draft).read();
  return code;
}

}  // namespace

const VariantSyntax& kernel_syntax() {
  static const VariantSyntax syntax{split(join(names_of(launch_keys), " ") + " launches"), read_kernels,
                                    check_signatures};
  return syntax;
}

const VariantSyntax& binary_syntax() {
  static const VariantSyntax syntax{split("binary " + join(kernel_syntax().keys, " ")), read_binary,
                                    check_signatures};
  return syntax;
}

}  // namespace warpsweep
