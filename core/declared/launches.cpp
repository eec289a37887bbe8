#include "declared/launches.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>

#include "model/outcome.hpp"

namespace warpsweep {
namespace {

bool holds_pointers(const std::string& buffer, const Scope& scope) {
  const DeclaredBuffer* declared = find_named(scope.declaration().buffers, buffer);
  return declared != nullptr && !declared->pointers.empty();
}

Dimensions grid_of(const DeclaredLaunch& launch, const Dimensions& block, Scope& scope) {
  if (launch.items.empty()) return scope.dimensions(launch.grid);
  const Dimensions items = scope.dimensions(launch.items),
                   each = scope.dimensions(launch.items_per_block, block);
  const auto blocks = [](std::uint64_t count, std::uint64_t per_block) {
    return per_block == 0 ? 0 : ceil_div(count, per_block);
  };
  return {blocks(items.x, each.x), blocks(items.y, each.y), blocks(items.z, each.z)};
}

// A real type can hold any number, rounded.
bool fits(const DataType& type, const Value& value) {
  if (is_floating(type.element)) return true;
  const long double exact = std::holds_alternative<double>(value)
                                ? std::get<double>(value)
                                : static_cast<long double>(std::get<std::int64_t>(value));
  const bool is_signed = facts_of(type.element).is_signed;
  const long double limit =
      type.name == "bool" ? 2 : std::ldexp(1.0L, static_cast<int>(8 * type.bytes()) - (is_signed ? 1 : 0));
  return exact == std::floor(exact) && exact < limit && exact >= (is_signed ? -limit : 0);
}

bool is_pointer(const Module::Part& part) {
  return (part.type.empty() || CppType(part.type).pointers != 0) && part.bytes == sizeof(void*);
}

std::string type_text(const Module::Part& part) {
  return part.type.empty() ? counted(part.bytes, "byte") : part.type;
}

// A value that is placed by its byte gets a part without a type. A number there is one word.
Module::Part part_for(const DeclaredValue& value, const Module::Kernel& kernel) {
  const Module::Part& whole = *kernel.part(value);
  if (!value.byte) return whole;
  const std::size_t bytes = std::holds_alternative<PointerTo>(value.given) ? sizeof(void*)
                            : std::holds_alternative<DeclaredTensorMap>(value.given)
                                ? TensorMap::bytes
                                : word_at(*value.byte, whole.bytes);
  return {"", bytes, *value.byte};
}

// Where the kernel gives no type, the number's own kind and the part's size decide.
const DataType& type_for(const Value& number, std::size_t bytes) {
  if (std::holds_alternative<double>(number) && bytes >= sizeof(float))
    return *find_data_type(bytes == sizeof(float) ? "float" : "double");
  return *find_data_type(fmt::format("{}int{}_t", as_real(number) < 0 ? "" : "u", 8 * bytes));
}

// Copies one value into its place among the bytes of its argument.
void pack(const DeclaredValue& value, const Module::Part& part, Scope& scope, Argument& argument) {
  if (const auto* pointer = std::get_if<PointerTo>(&value.given))
    argument.pointers.push_back({part.offset, address_of(*pointer, scope)});
  if (const auto* map = std::get_if<DeclaredTensorMap>(&value.given))
    argument.maps.push_back({part.offset, is_pointer(part), tensor_map_of(*map, scope)});
  if (const auto* formula = std::get_if<Expression>(&value.given)) {
    const DataType& type = part.type.empty() ? type_for(scope.number(*formula), part.bytes)
                                             : *find_data_type(CppType(part.type).base);
    const Value number = is_floating(type.element) ? scope.real(*formula) : scope.number(*formula);
    if (!fits(type, number))
      end_point(Status::skipped, "the argument {} is {}, which does not fit the kernel's {}",
                quote(formula->text), as_real(number), type.name);
    std::ranges::copy(bytes_of(number, type.element), &argument.bytes.at(part.offset));
  }
}

// "argument 1", or "argument 1's range[0]".
std::string place_of(const DeclaredValue& value, std::size_t depth) {
  std::string members = value.byte ? fmt::format("byte {}", *value.byte) : "";
  for (const std::string& step : value.members | std::views::take(depth))
    members += !is_identifier(step) ? "[" + step + "]" : members.empty() ? step : "." + step;
  return fmt::format("argument {}{}{}", value.argument + 1, members.empty() ? "" : "'s ", members);
}

// What the value is, if it does not suit this part.
std::optional<std::string> misfit(const DeclaredValue& value, const Module::Part& part, const Scope& scope) {
  const CppType wanted(part.type);
  if (const auto* pointer = std::get_if<PointerTo>(&value.given)) {
    const Buffer buffer = scope.buffer(pointer->buffer);
    if (!is_pointer(part) || !(can_point_to(wanted, buffer) || holds_pointers(buffer.name, scope)))
      return fmt::format("{}, a buffer of {}", buffer.name, buffer.type_name());
  } else if (const auto* number = std::get_if<Expression>(&value.given)) {
    const DataType* type = find_data_type(wanted.base);
    const bool fits = part.type.empty() ? std::has_single_bit(part.bytes) && part.bytes <= sizeof(double)
                                        : wanted.pointers == 0 && type != nullptr && type->lanes == 1;
    if (!fits) return "the number " + quote(number->text);
  } else if (std::holds_alternative<DeclaredTensorMap>(value.given)) {
    const bool fits = is_pointer(part) ? wanted.pointers <= 1 && find_data_type(wanted.base) == nullptr
                                       : part.bytes == TensorMap::bytes;
    if (!fits) return "a tensor map";
  }
  return std::nullopt;
}

// Why the way to a value breaks off after so many steps.
std::string why_no_member(const DeclaredValue& value, std::size_t depth, const Module::Kernel& kernel) {
  if (kernel.lacks_members)
    return fmt::format(
        "a cubin does not say which members {} has; place them by their bytes, as in {{0: x, 8: n}}",
        place_of(value, 0));
  const std::string& step = value.members[depth];
  const std::string whole =
      fmt::format("{} has the type {}", place_of(value, depth), kernel.part(value, depth)->type);
  if (is_identifier(step))
    return fmt::format("{}, which has no public member {}; static members and bit fields do not count", whole,
                       quote(step));
  return step == "0"
             ? whole + ", which has no members that can be given in order"
             : fmt::format("{}, which has only {}", whole, counted(*parse<std::size_t>(step), "member"));
}

}  // namespace

std::size_t known_size_of(const CppType& type) {
  if (type.pointers != 0) return sizeof(void*);
  const DataType* known = find_data_type(type.base);
  return known != nullptr && known->lanes == 1 ? known->bytes() : 0;
}

// A struct of the user's own could hold anything, so any buffer may stand for an array of those.
bool can_point_to(const CppType& pointer, const Buffer& buffer) {
  const DataType* type = find_data_type(pointer.base);
  if (pointer.pointers > 1) return false;
  return type == nullptr || type->element == buffer.element ||
         (type->name == "char" && buffer.element == Element::u8);
}

std::size_t word_at(std::size_t byte, std::size_t argument_bytes) {
  return std::bit_floor(std::clamp<std::size_t>(argument_bytes - std::min(byte, argument_bytes), 1, 4));
}

std::string Launch::text() const {
  std::string text =
      fmt::format("{} {} {} {} {} {} {}", kernel.code, to_string(grid), to_string(block),
                  to_string(cluster.value_or(Dimensions())), shared_bytes, is_cooperative, is_dependent);
  for (const auto& [bytes, pointers, maps] : arguments) {
    text += fmt::format(" {:02x}", fmt::join(each_of(bytes, std::to_integer<int>), ""));
    for (const auto& [offset, address] : pointers)
      text += fmt::format(",{}:{}+{}", offset, address.buffer, address.offset);
    for (const Argument::Map& each : maps) text += fmt::format(",{}:{}", each.offset, each.map.text());
  }
  return text + ';';
}

Launch launch_of(const DeclaredLaunch& declared, const Module& module, Scope& scope,
                 const std::function<void(const Launch&)>& admit) {
  Launch launch{.block = scope.enter(declared),
                .is_cooperative = declared.is_cooperative,
                .is_dependent = declared.is_dependent};
  launch.grid = grid_of(declared, launch.block, scope);
  if (!declared.cluster.empty()) launch.cluster = scope.dimensions(declared.cluster);
  launch.shared_bytes = declared.shared ? scope.count(*declared.shared) : 0;
  launch.kernel = *find_named(module.kernels, scope.kernel_of(declared));
  if (admit) admit(launch);
  match_arguments(declared, launch.kernel, scope);
  for (const Module::Part& parameter : launch.kernel.parameters)
    launch.arguments.push_back({std::vector<std::byte>(parameter.bytes)});
  for (const DeclaredValue& value : declared.values)
    pack(value, part_for(value, launch.kernel), scope, launch.arguments[value.argument]);
  return launch;
}

void check_pointers(const DeclaredLaunch& launch, Scope& scope) {
  for (std::size_t index = 0; index < launch.values.size(); ++index) {
    try {
      if (const auto* pointer = std::get_if<PointerTo>(&launch.values[index].given))
        address_of(*pointer, scope);
      if (const auto* map = std::get_if<DeclaredTensorMap>(&launch.values[index].given))
        tensor_map_of(*map, scope);
    } catch (const PointEnded& limit) {
      throw ArgumentError{index, limit.message};
    }
  }
}

void match_arguments(const DeclaredLaunch& launch, const Module::Kernel& kernel, const Scope& scope) {
  const std::string signature =
      fmt::format("{}({})", kernel.name, join(each_of(kernel.parameters, type_text)));
  if (launch.arguments != kernel.parameters.size()) {
    throw ArgumentError{std::nullopt, fmt::format("the kernel takes {}, not {}; its signature is {}",
                                                  counted(kernel.parameters.size(), "argument"),
                                                  launch.arguments, signature)};
  }
  std::map<std::pair<std::size_t, std::size_t>, const DeclaredValue*> owners;  // By argument and byte.
  for (std::size_t index = 0; index < launch.values.size(); ++index) {
    const DeclaredValue& value = launch.values[index];
    for (std::size_t depth = 0; depth < value.members.size(); ++depth) {
      if (kernel.part(value, depth + 1) == nullptr)
        throw ArgumentError{index, why_no_member(value, depth, kernel)};
    }
    const Module::Part part = part_for(value, kernel);
    if (const std::size_t room = kernel.parameters[value.argument].bytes;
        value.byte && (part.bytes > room || part.offset > room - part.bytes))
      throw ArgumentError{index, fmt::format("the value at {} does not fit, since that argument has {}",
                                             place_of(value, 0), counted(room, "byte"))};
    if (const auto what = misfit(value, part, scope))
      throw ArgumentError{
          index, fmt::format("{} is {}, but the kernel takes {} there; its signature is {}",
                             place_of(value, value.members.size()), *what, type_text(part), signature)};
    for (std::size_t byte = 0; byte < part.bytes && (!value.members.empty() || value.byte); ++byte) {
      if (const auto [owner, is_new] = owners.emplace(std::pair(value.argument, part.offset + byte), &value);
          !is_new)
        throw ArgumentError{index, fmt::format("{} shares its bytes with {}; give only one of them",
                                               place_of(value, value.members.size()),
                                               place_of(*owner->second, owner->second->members.size()))};
    }
  }
}

void match_symbol(const DeclaredBuffer& buffer, const Module& module, const Scope& scope) {
  const CppType variable(find_named(module.variables, buffer.symbol)->pointer);
  const Buffer typed = scope.buffer(buffer.name);
  // The type of a file that the kernel changes says only how its results are compared.
  const bool is_raw = typed.file && (typed.element == Element::u8 || is_written(typed.role));
  if (!is_raw && buffer.pointers.empty() && !can_point_to(variable, typed)) {
    throw ArgumentError{std::nullopt,
                        fmt::format("buffer {} has elements of {}, but its symbol {} holds {}{}", buffer.name,
                                    typed.type_name(), buffer.symbol,
                                    variable.pointers > 1 ? "pointers to " : "", variable.base)};
  }
}

}  // namespace warpsweep
