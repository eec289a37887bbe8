#include "declared/launches.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "model/outcome.hpp"
#include "syntax/cpp.hpp"

namespace warpsweep {
namespace {

// A struct of the user's own could hold anything, so any buffer may stand for an array of those.
bool can_point_to(const CppType& pointer, const Buffer& buffer) {
  const DataType* type = find_data_type(pointer.base);
  if (pointer.pointers > 1) return false;
  return type == nullptr || type->element == buffer.element ||
         (type->name == "char" && buffer.element == Element::u8);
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

Argument pack(const DeclaredArgument& given, const CppType& parameter, Scope& scope) {
  Argument argument{std::vector<std::byte>(sizeof(void*))};
  if (const auto* pointer = std::get_if<PointerTo>(&given)) argument.pointers.push_back({0, pointer->buffer});
  if (const auto* number = std::get_if<Expression>(&given)) {
    const DataType& type = *find_data_type(parameter.base);
    const Value value = is_floating(type.element) ? scope.real(*number) : scope.number(*number);
    if (!fits(type, value))
      end_point(Status::skipped, "the argument {} is {}, which does not fit the kernel's {}",
                quote(number->text), as_real(value), type.name);
    argument.bytes = bytes_of(value, type.element);
  }
  return argument;
}

}  // namespace

std::string Launch::text() const {
  std::string text = fmt::format("{} {} {} {}", kernel.code, to_string(grid), to_string(block), shared_bytes);
  for (const auto& [bytes, pointers] : arguments) {
    text += fmt::format(" {:02x}", fmt::join(bytes, ""));
    for (const auto& [offset, buffer] : pointers) text += fmt::format(",{}:{}", offset, buffer);
  }
  return text + ';';
}

Launch launch_of(const DeclaredLaunch& declared, const Module& module, Scope& scope) {
  Launch launch{.block = scope.enter(declared)};
  launch.grid = grid_of(declared, launch.block, scope);
  launch.shared_bytes = declared.shared ? scope.count(*declared.shared) : 0;
  launch.kernel = *find_named(module.kernels, scope.spell(declared.kernel));
  match_arguments(declared, launch.kernel, scope);
  for (std::size_t i = 0; i < declared.arguments.size(); ++i)
    launch.arguments.push_back(pack(declared.arguments[i], CppType(launch.kernel.parameters[i]), scope));
  return launch;
}

void match_arguments(const DeclaredLaunch& launch, const Module::Kernel& kernel, const Scope& scope) {
  const std::string signature = fmt::format("{}({})", kernel.name, join(kernel.parameters));
  if (launch.arguments.size() != kernel.parameters.size()) {
    throw ArgumentError{std::nullopt, fmt::format("the kernel takes {}, not {}; its signature is {}",
                                                  counted(kernel.parameters.size(), "argument"),
                                                  launch.arguments.size(), signature)};
  }
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    const CppType wanted(kernel.parameters[index]);
    const auto require = [&](bool fits, const std::string& what) {
      if (fits) return;
      throw ArgumentError{index,
                          fmt::format("argument {} is {}, but the kernel takes {} there; its signature is {}",
                                      index + 1, what, kernel.parameters[index], signature)};
    };
    if (const auto* pointer = std::get_if<PointerTo>(&launch.arguments[index])) {
      const Buffer buffer = scope.buffer(pointer->buffer);
      require(wanted.pointers != 0 && can_point_to(wanted, buffer),
              fmt::format("{}, a buffer of {}", buffer.name, buffer.type_name()));
    } else if (const auto* number = std::get_if<Expression>(&launch.arguments[index])) {
      const DataType* type = find_data_type(wanted.base);
      require(wanted.pointers == 0 && type != nullptr && type->lanes == 1,
              "the number " + quote(number->text));
    } else {
      require(wanted.pointers != 0, "null");
    }
  }
}

void match_symbol(const DeclaredBuffer& buffer, const Module& module, const Scope& scope) {
  const CppType variable(find_named(module.variables, buffer.symbol)->pointer);
  if (const Buffer typed = scope.buffer(buffer.name); !can_point_to(variable, typed)) {
    throw ArgumentError{std::nullopt,
                        fmt::format("buffer {} has elements of {}, but its symbol {} holds {}{}", buffer.name,
                                    typed.type_name(), buffer.symbol,
                                    variable.pointers > 1 ? "pointers to " : "", variable.base)};
  }
}

}  // namespace warpsweep
