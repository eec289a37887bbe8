#include "declared/functions.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::json;

// A type as PyTorch and NumPy have it. The lanes of a vector type make a last dimension.
struct ArrayType {
  std::string name;
  unsigned lanes;

  ArrayType(Element element, unsigned all_lanes, std::string_view in_cpp)
      : name(name_of(element)), lanes(all_lanes) {
    if (element == Element::f8_e4m3) name += "fn";
    if (in_cpp == "bool") name = in_cpp;
    if (in_cpp.ends_with("Complex"))
      name = fmt::format("complex{}", 8 * std::exchange(lanes, 1) * size_of(element));
  }
};

Json describe_buffer(const std::string& name, Scope& scope) {
  const Buffer buffer = scope.buffer(name);
  const DeclaredBuffer* declared = find_named(scope.declaration().buffers, name);
  const ArrayType type(buffer.element, buffer.lanes,
                       declared != nullptr ? scope.type(declared->type).name : "");
  Shape shape = scope.shape(name);
  if (type.lanes > 1) shape.push_back(type.lanes);
  return {{"type", type.name},
          {"shape", shape},
          {"bytes", scope.bytes(name)},
          {"is_written", buffer.role != Role::input}};
}

Json plain(Json value) { return {{"value", std::move(value)}}; }

Json describe_parameter(const Parameter& parameter, const Scope& scope) {
  const std::string cell(scope.point()[parameter.column()]);
  if (cell.empty()) return plain(nullptr);
  if (parameter.unit == boolean_unit) return plain(cell != "0");
  if (parameter.kind == Kind::integer) return plain(parse<std::int64_t>(cell).value_or(0));
  if (parameter.kind == Kind::real) return plain(parse<double>(cell).value_or(0));
  if (parameter.kind == Kind::file) return plain(fs::absolute(scope.folder() / cell).string());
  const DataType* type = parameter.kind == Kind::type ? find_data_type(cell) : nullptr;
  return type != nullptr ? Json{{"type", ArrayType(type->element, type->lanes, type->name).name}}
                         : plain(cell);
}

Json describe_value(const Expression& expression, Scope& scope) {
  const Expression::Operand* name = expression.lone_operand();
  if (const Parameter* parameter = name != nullptr && name->source == Expression::Operand::Source::cell
                                       ? scope.declaration().plugin.parameter_in(name->name)
                                       : nullptr)
    return describe_parameter(*parameter, scope);
  if (const std::string word = lower(trim(expression.text)); word == "true" || word == "false")
    return plain(word == "true");
  const Value value = scope.number(expression);
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr ? plain(*whole) : plain(as_real(value));
}

Json start_call(const std::string& function, const fs::path& module, const Strings& buffers, Scope& scope) {
  Json call{{"module", module.string()},
            {"function", function},
            {"buffers", Json::object()},
            {"problem", Json::object()},
            {"file_parameters", Json::array()}};
  for (const std::string& name : buffers) call["buffers"][name] = describe_buffer(name, scope);
  for (const Parameter& parameter : scope.declaration().plugin.parameters) {
    if (!parameter.tuning) call["problem"][parameter.name] = describe_parameter(parameter, scope);
    if (parameter.kind == Kind::file)
      call["file_parameters"].push_back(describe_parameter(parameter, scope)["value"]);
  }
  return call;
}

}  // namespace

Json call_of(const DeclaredFunction& function, const fs::path& module, Scope& scope) {
  Json call = start_call(function.name, module, function.buffers(), scope);
  call.update({{"arrays", function.arrays},
               {"arguments", Json::array()},
               {"keywords", Json::object()},
               {"returns", function.returns}});
  for (const DeclaredFunction::Argument& argument : function.arguments) {
    const auto* pointer = std::get_if<PointerTo>(&argument);
    const auto* expression = std::get_if<Expression>(&argument);
    call["arguments"].push_back(pointer != nullptr      ? Json{{"buffer", pointer->buffer}}
                                : expression != nullptr ? describe_value(*expression, scope)
                                                        : plain(nullptr));
  }
  for (const std::string& name : function.keywords)
    call["keywords"][name] =
        describe_parameter(*find_named(scope.declaration().plugin.parameters, name), scope);
  return call;
}

Json call_to_fill(const DeclaredBuffer& buffer, const fs::path& module, Scope& scope) {
  Strings buffers = inputs_made_before(buffer, scope.declaration());
  buffers.push_back(buffer.name);
  Json call = start_call(buffer.function, module, buffers, scope);
  call["target"] = buffer.name;
  return call;
}

Strings inputs_made_before(const DeclaredBuffer& buffer, const Declaration& declaration) {
  Strings names;
  for (const DeclaredBuffer& other : declaration.buffers) {
    if (!other.is_scratch && is_read(find_named(declaration.plugin.buffers, other.name)->role) &&
        (other.function.empty() || &other < &buffer))
      names.push_back(other.name);
  }
  return names;
}

}  // namespace warpsweep
