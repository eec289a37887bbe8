#include "declared/arguments.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/erase.hpp>
#include <cmath>

namespace warpsweep {
namespace {

// A parameter's type as the demangler spells it, without qualifiers: "float*", or "float (*) [32]".
struct ParameterType {
  std::string base;
  std::size_t pointers = 0;
  bool points_to_const;

  explicit ParameterType(std::string text) : points_to_const(text.find(" const") < text.find('*')) {
    for (const char* qualifier : {" const", " volatile", " restrict"}) boost::erase_all(text, qualifier);
    pointers = static_cast<std::size_t>(std::ranges::count(text, '*'));
    base = trim(text.substr(0, std::min(text.find('*'), text.find("(*"))));
    // The complex numbers of Thrust and libcu++ have the layout of CUDA's own.
    if (base.ends_with("::complex<float>")) base = "float2";
    if (base.ends_with("::complex<double>")) base = "double2";
  }
};

// A struct of the user's own could hold anything, so any buffer may stand for an array of those.
bool can_point_to(const ParameterType& pointer, const Buffer& buffer) {
  const DataType* type = find_data_type(pointer.base);
  if (pointer.pointers > 1) return false;
  return type == nullptr || type->element == buffer.element ||
         (type->name == "char" && buffer.element == Element::u8);
}

}  // namespace

std::vector<Argument> match_arguments(const DeclaredLaunch& launch, const Module::Kernel& kernel,
                                      const Scope& scope) {
  const std::string signature = fmt::format("{}({})", kernel.name, join(kernel.parameters));
  if (launch.arguments.size() != kernel.parameters.size()) {
    throw ArgumentError{std::nullopt, fmt::format("the kernel takes {}, not {}; its signature is {}",
                                                  counted(kernel.parameters.size(), "argument"),
                                                  launch.arguments.size(), signature)};
  }
  std::vector<Argument> arguments;
  for (const std::string& given : launch.arguments) {
    const std::size_t index = arguments.size();
    const ParameterType wanted(kernel.parameters[index]);
    const auto require = [&](bool fits, const std::string& what) {
      if (fits) return;
      throw ArgumentError{index,
                          fmt::format("argument {} is {}, but the kernel takes {} there; its signature is {}",
                                      index + 1, what, kernel.parameters[index], signature)};
    };
    Argument& argument = arguments.emplace_back();
    if (given == "null") {
      require(wanted.pointers != 0, "null");
    } else if (find_named(scope.declaration().plugin.buffers, given) != nullptr ||
               find_named(scope.declaration().buffers, given) != nullptr) {
      const Buffer buffer = scope.buffer(argument.buffer = given);
      argument.is_const = wanted.points_to_const;
      require(wanted.pointers != 0 && can_point_to(wanted, buffer),
              fmt::format("{}, a buffer of {}", given, buffer.type_name()));
    } else {
      argument = {.number = given, .type = find_data_type(wanted.base)};
      require(wanted.pointers == 0 && argument.type != nullptr && argument.type->lanes == 1,
              "the number " + quote(given));
    }
  }
  return arguments;
}

void match_symbol(const DeclaredBuffer& buffer, const Module& module, const Scope& scope) {
  const ParameterType variable(find_named(module.variables, buffer.symbol)->pointer);
  if (const Buffer typed = scope.buffer(buffer.name); !can_point_to(variable, typed)) {
    throw ArgumentError{std::nullopt,
                        fmt::format("buffer {} has elements of {}, but its symbol {} holds {}{}", buffer.name,
                                    typed.type_name(), buffer.symbol,
                                    variable.pointers > 1 ? "pointers to " : "", variable.base)};
  }
}

bool fits(const DataType& type, const Value& value) {
  const Element element = type.element;
  if (is_floating(element)) return true;
  const long double exact = std::holds_alternative<double>(value)
                                ? std::get<double>(value)
                                : static_cast<long double>(std::get<std::int64_t>(value));
  const bool is_signed = element >= Element::i8;
  const long double limit =
      type.name == "bool" ? 2
                          : std::ldexp(1.0L, static_cast<int>(8 * size_of(element)) - (is_signed ? 1 : 0));
  return exact == std::floor(exact) && exact < limit && exact >= (is_signed ? -limit : 0);
}

}  // namespace warpsweep
