// The `buffers` of a declared plugin, and the files under its `reference`.
#include "sweep/declaration.hpp"
#include "syntax/cpp.hpp"

namespace warpsweep {
namespace {

const Strings role_names{"input", "output", "in-out", "scratch"};
const Strings tolerance_names{"automatic", "torch"};

// Returns nothing for text that is no path, and starts with no file parameter.
std::optional<DataFile> data_file(const Node& node, const DeclarationDraft& draft) {
  const std::vector<Parameter>& parameters = draft.declaration.plugin.parameters;
  const std::string text(trim(node.text));
  const std::string head = text.substr(0, text.rfind(':'));
  if (const Parameter* parameter = find_named(parameters, head)) {
    if (parameter->kind != Kind::file) return std::nullopt;
    if (parameter->tuning)
      refuse(node.where, "{} tunes a variant, and a buffer's file belongs to the problem", quote(head));
    return DataFile{static_cast<std::size_t>(parameter - parameters.data()),
                    text.substr(std::min(head.size() + 1, text.size()))};
  }
  const std::string ending = std::filesystem::path(head).extension();
  const bool looks_like_path =
      (ending.size() > 1 && is_identifier(ending.substr(1)) && !names_block(head)) || head != text;
  if (!looks_like_path && !is_file(draft.context.folder / text)) return std::nullopt;

  const ReadContext& context = draft.context;
  const AxisType type{{.kind = Kind::file}};
  return DataFile{std::nullopt,
                  context.pool.spell(context.axis_reader().read_one(type, with_text(node, text)))};
}

void read_fill(const Node& node, FormulaReader& formulas, DeclaredBuffer& declared, Buffer& buffer,
               DeclarationDraft& draft) {
  if (buffer.role == Role::output)
    refuse(node.where,
           "an output cannot have a `fill`, because warpsweep fills it with a marker value to find elements "
           "that the kernel does not write. If the kernel adds to it or writes only a part, give it `role: "
           "in-out`; expected values go under `reference`");
  if (node.is(Node::Type::map)) {
    const Fields keys(&node, "`fill`", names_of(fill_keys), draft.context.mistakes);
    if (const Node* function = keys["function"]) {
      if (keys.all().size() > 1)
        refuse(node.where, "a `function` makes all values, so it takes no other key");
      return read_fill_function(*function, declared, draft);
    }
    for (const auto& [key, value] : {std::pair("from", &declared.from),
                                     {"to", &declared.to},
                                     {"mean", &declared.mean},
                                     {"deviation", &declared.deviation}}) {
      if (keys[key] != nullptr) *value = formulas.number(*keys[key]);
    }
    const bool is_range = declared.from && declared.to && !declared.mean && !declared.deviation;
    if (!is_range && (!declared.deviation || declared.from || declared.to))
      refuse(node.where,
             "a range of values is {{from: A, to: B}}, and normal values are {{mean: M, deviation: D}}");
    return;
  }
  node.as_text("a number, {from: A, to: B} or a file");
  buffer.file = data_file(node, draft);
  if (!buffer.file) declared.from = formulas.number(node);
  if (buffer.file && declared.is_scratch)
    refuse(node.where, "a scratch buffer cannot come from a file; make it an input");
}

void read_tolerance(const Node& node, Buffer& buffer, Mistakes& mistakes) {
  if (node.is(Node::Type::text)) {
    if (parse<double>(trim(node.text)))
      refuse(node.where, "say which tolerance this is: {{absolute: {0}}} or {{relative: {0}}}",
             printable(node.text));
    const bool is_torch = choose(tolerance_names, node, "tolerance") == "torch";
    buffer.tolerance_rule = is_torch ? ToleranceRule::torch : ToleranceRule::automatic;
    return;
  }
  const Fields fields(&node, "`tolerance`", names_of(tolerance_keys), mistakes);
  const auto part = [&](const char* name) {
    const double value = fields[name] != nullptr ? read_real(*fields[name]) : 0;
    if (value < 0) refuse(fields[name]->where, "a tolerance cannot be negative");
    return value;
  };
  buffer.tolerance = {part("absolute"), part("relative")};
  buffer.tolerance_rule = ToleranceRule::given;
}

void read_pointers(const Node& node, DeclaredBuffer& declared, Buffer& buffer,
                   const DeclarationDraft& draft) {
  if (!buffer.file || buffer.file->parameter)
    refuse(node.where, "a buffer with `pointers` needs the path of a file as its `fill`");
  const Strings targets = names_of(draft.declaration.plugin.buffers);
  const Fields lists(
      &node, "`pointers`", [&](const Node& key) { return choose(targets, key, "buffer"); },
      draft.context.mistakes);
  for (const Field& list : lists.all()) declared.pointers[list.name] = trim(list.value->as_text("a file"));
  buffer.resident = true;
}

void read_buffer(DeclaredBuffer& declared, DeclarationDraft& draft) {
  const Node& node = *draft.buffer_nodes.at(declared.name);
  const Fields fields(&node, "a buffer", names_of(buffer_keys), draft.context.mistakes);
  Buffer unused;
  Buffer& buffer =
      declared.is_scratch ? unused : *find_named(draft.declaration.plugin.buffers, declared.name);
  FormulaReader formulas(draft.declaration);
  if (fields["type"] == nullptr) refuse(node.where, "buffer {} needs a `type`, such as float", declared.name);
  for (const auto& [key, is_allowed] : {std::pair("tolerance", is_written(buffer.role)),
                                        {"symbol", !declared.is_scratch},
                                        {"pointers", buffer.role == Role::input}}) {
    if (const Field* field = fields.find(key); field != nullptr && !is_allowed)
      refuse(field->key->where, "`{}` does not apply to a buffer whose role is {}", key,
             declared.is_scratch ? "scratch" : name_of(buffer.role));
  }
  if (fields["fill"] != nullptr) read_fill(*fields["fill"], formulas, declared, buffer, draft);
  if (declared.is_scratch) return;  // Each variant that uses it has read its type and its length.

  draft.context.mistakes.attempt([&] { declared.type = formulas.type(*fields["type"]); });
  buffer.converts_files = find_named(draft.declaration.plugin.parameters, declared.type) != nullptr;
  buffer.tolerance_rule = ToleranceRule::automatic;
  if (fields["tolerance"] != nullptr) read_tolerance(*fields["tolerance"], buffer, draft.context.mistakes);
  if (const Node* symbol = fields["symbol"]) {
    declared.symbol = trim(symbol->as_text("the name of a __constant__ or __device__ variable"));
    require_cpp_name(declared.symbol, "a variable", symbol->where);
    buffer.resident = true;
  }
  if (fields["pointers"] != nullptr) read_pointers(*fields["pointers"], declared, buffer, draft);
  FormulaReader length(draft.declaration);
  read_shape(fields, length, declared);
  // `check` varies these parameters. It leaves those of a symbol, which has a fixed size.
  for (const NameUse& use : length.used()) {
    Parameter& parameter = *find_named(draft.declaration.plugin.parameters, use.name);
    parameter.sizes_buffer = parameter.sizes_buffer || declared.symbol.empty();
  }
}

}  // namespace

void read_shape(const Fields& keys, FormulaReader& formulas, DeclaredBuffer& buffer) {
  const Node *length = keys["length"], *shape = keys["shape"];
  if (length != nullptr && shape != nullptr) refuse(shape->where, "give either `length` or `shape`");
  if (length != nullptr && length->is(Node::Type::list))
    refuse(length->where, "`length` is one number; the extents of several dimensions go under `shape`");
  if (shape != nullptr && shape->as_list().empty())
    refuse(shape->where, "`shape` is a list, as in [rows, columns]");
  buffer.is_length = length != nullptr;
  if (length != nullptr) buffer.shape = {formulas.number(*length)};
  if (shape != nullptr) buffer.shape = formulas.numbers(*shape);
}

void read_scratch(const std::string& name, FormulaReader& formulas, DeclarationDraft& draft) {
  DeclaredBuffer* buffer = find_named(draft.declaration.buffers, name);
  if (buffer == nullptr || !buffer->is_scratch) return;
  const Fields fields(draft.buffer_nodes.at(name), "a buffer", names_of(buffer_keys), draft.context.mistakes);
  if (fields["type"] != nullptr) buffer->type = formulas.type(*fields["type"]);
  read_shape(fields, formulas, *buffer);
}

// Variants and other buffers may name a buffer, so all are named before any is read.
void name_buffers(const Node* buffers, DeclarationDraft& draft) {
  Descriptor& plugin = draft.declaration.plugin;
  const bool is_extension = !plugin.variants.empty();
  Mistakes& mistakes = draft.context.mistakes;
  const Fields all = named_fields(buffers, "`buffers`", mistakes);
  for (const Field& field : all.all()) {
    mistakes.attempt([&] {
      if (find_named(plugin.parameters, field.name) != nullptr ||
          find_named(plugin.buffers, field.name) != nullptr)
        refuse(field.key->where, "{} names a parameter or a buffer already", quote(field.name));
      const Node* role = Fields(field.value, "a buffer", names_of(buffer_keys), mistakes)["role"];
      const std::string chosen = mistakes.despite_typo(
          [&] { return role == nullptr ? role_names[0] : choose(role_names, *role, "role"); });
      if (is_extension && chosen != "scratch")
        refuse(field.key->where,
               "with `extends`, the other plugin supplies the buffers; only `role: scratch` can be added");
      draft.declaration.buffers.push_back({.name = field.name, .is_scratch = chosen == "scratch"});
      for (const Role each : {Role::input, Role::output, Role::in_out}) {
        if (name_of(each) == chosen) plugin.buffers.push_back({.name = field.name, .role = each});
      }
      draft.buffer_nodes[field.name] = field.value;
    });
  }
}

void read_buffers(DeclarationDraft& draft) {
  for (DeclaredBuffer& declared : draft.declaration.buffers)
    draft.context.mistakes.attempt([&] { read_buffer(declared, draft); });
}

void read_expected_files(const Node& files, DeclarationDraft& draft) {
  std::vector<Buffer>& buffers = draft.declaration.plugin.buffers;
  const Strings outputs = draft.declaration.plugin.output_names();
  const Fields fields(
      &files, "`reference`", [&](const Node& key) { return choose(outputs, key, "output"); },
      draft.context.mistakes);
  for (const std::string& name : outputs) {
    const Node* node = fields[name];
    if (node == nullptr)
      refuse(files.where,
             "`reference` has no file for the output {}; if it is not to be checked, give it `role: scratch`",
             name);
    Buffer& buffer = *find_named(buffers, name);
    node->as_text("a file");
    std::optional<DataFile>& file = buffer.role == Role::output ? buffer.file : buffer.expected_file;
    file = data_file(*node, draft);
    if (!file) refuse(node->where, "{} is neither a file nor a file parameter", quote(node->text));
  }
}

void check_buffers(const DeclarationDraft& draft) {
  for (const DeclaredBuffer& declared : draft.declaration.buffers) {
    const Buffer* buffer = find_named(draft.declaration.plugin.buffers, declared.name);
    const Location& where = draft.buffer_nodes.at(declared.name)->where;
    if (declared.type.empty()) {
      draft.context.mistakes.add(where, "no variant has the scratch buffer {} among its arguments",
                                 declared.name);
    } else if (declared.shape.empty() && (buffer == nullptr || (!buffer->file && !buffer->expected_file))) {
      draft.context.mistakes.add(
          where, "buffer {} needs a `length` or a `shape`, or a file that gives it one", declared.name);
    }
  }
}

}  // namespace warpsweep
