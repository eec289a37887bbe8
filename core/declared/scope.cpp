#include "declared/scope.hpp"

#include <cctype>
#include <cmath>

#include "arrays/npy.hpp"
#include "model/error.hpp"
#include "syntax/expression.hpp"

namespace warpsweep {

Scope::Scope(const Declaration& declaration, Point point, fs::path folder)
    : declaration_(&declaration),
      point_(std::move(point)),
      folder_(std::move(folder)),
      block_(point_.block()) {}

Dimensions Scope::enter(const DeclaredLaunch& launch) {
  block_ = point_.block();
  if (!launch.block.empty()) block_ = dimensions(launch.block);
  return block_;
}

std::optional<std::uint64_t> Scope::block_extent(std::string_view name) const {
  if (name == "block.x") return block_.x;
  if (name == "block.y") return block_.y;
  if (name == "block.z") return block_.z;
  return name == "threads" || name == "block" ? std::optional(block_.count()) : std::nullopt;
}

std::string_view Scope::cell_of(const std::string& column) const {
  if (point_[column].empty()) throw InputError("{} has no value", axis_name(column));
  return point_[column];
}

// NOLINTBEGIN(misc-no-recursion): a length may depend on another, and `unfinished_` stops a cycle.
Value Scope::value_of(const std::string& name) {
  const auto integer = [](std::uint64_t value) { return static_cast<std::int64_t>(value); };
  if (const auto named = argument_of("sizeof", name)) return integer(type(*named).bytes());
  if (const auto named = argument_of("length", name)) return integer(length(std::string(*named)));
  if (const auto extent = block_extent(name)) return integer(*extent);
  if (name == "true" || name == "false") return integer(name == "true" ? 1 : 0);

  const Parameter* parameter = find_named(declaration_->plugin.parameters, name);
  const std::string_view text = cell_of(parameter != nullptr ? parameter->column() : name);
  const Kind kind = parameter != nullptr ? parameter->kind : Kind::define;
  if (const auto whole = parse<std::int64_t>(text); whole && kind != Kind::real) return *whole;
  if (const auto fraction = parse<double>(text); fraction && (kind == Kind::real || kind == Kind::define))
    return *fraction;
  return text;
}

Value Scope::number(const Formula& formula) { return evaluate(formula, false); }

Value Scope::evaluate(const Formula& formula, bool in_reals) {
  try {
    Expression expression(tokenise(formula, {}), formula, {});
    // So that T == "half" holds for __half.
    for (const auto [name, literal] : expression.comparisons()) {
      const Parameter* parameter =
          find_named(declaration_->plugin.parameters, expression.tokens()[name].text);
      std::string& text = expression.tokens()[literal].text;
      if (parameter != nullptr && parameter->kind == Kind::type) text = usual_type_name(text);
    }
    if (in_reals) make_real(expression.tokens());
    const Value value = expression.evaluate([&](std::size_t token) {
      const Value named = value_of(expression.tokens()[token].text);
      return in_reals && std::holds_alternative<std::int64_t>(named) ? Value(as_real(named)) : named;
    });
    if (std::holds_alternative<std::string_view>(value)) throw ArithmeticError{"is no number"};
    return value;
  } catch (const ArithmeticError& error) {
    throw InputError("{} {}", quote(formula), error.cause);
  }
}

std::uint64_t Scope::count(const Formula& formula) {
  const Value value = number(formula);
  if (const auto* whole = std::get_if<std::int64_t>(&value); whole != nullptr && *whole >= 0)
    return static_cast<std::uint64_t>(*whole);
  const double amount = as_real(value);
  if (amount < 0 || amount >= 0x1p63 || amount != std::floor(amount))
    throw InputError("{} is {}, and must be a whole number that is not negative", quote(formula), amount);
  return static_cast<std::uint64_t>(amount);
}

double Scope::real(const Formula& formula) { return as_real(evaluate(formula, true)); }

std::uint64_t Scope::length(const std::string& buffer) {
  if (const auto known = lengths_.find(buffer); known != lengths_.end()) return known->second;
  const DeclaredBuffer* declared = find_named(declaration_->buffers, buffer);
  if (declared == nullptr)
    throw InputError(
        "length({}) cannot be used at compile time, because the plugin under `extends` sets that length only "
        "when it runs",
        buffer);
  if (!unfinished_.insert(buffer).second) throw InputError("the length of {} depends on itself", buffer);

  if (!declared->length.empty()) return lengths_[buffer] = count(declared->length);
  const Buffer typed = this->buffer(buffer);
  const DataFile& file = typed.file ? *typed.file : *typed.expected_file;
  const std::string_view value =
      file.parameter ? cell_of(declaration_->plugin.parameters[*file.parameter].column()) : "";
  return lengths_[buffer] = locate_array(file.path(folder_, value), typed).length;
}
// NOLINTEND(misc-no-recursion)

Dimensions Scope::dimensions(const Formulas& formulas, Dimensions usual) {
  const std::array extents{&usual.x, &usual.y, &usual.z};
  for (std::size_t i = 0; i < formulas.size(); ++i) *extents.at(i) = count(formulas[i]);
  return usual;
}

std::string Scope::macro_value(const Formula& formula) {
  const Parameter* parameter = find_named(declaration_->plugin.parameters, formula);
  if (parameter != nullptr && parameter->kind != Kind::real) return std::string(cell_of(parameter->column()));
  if (parameter == nullptr && find_data_type(formula) != nullptr) return usual_type_name(formula);
  const Value value = number(formula);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return std::to_string(*whole);
  return fmt::format("{:#}", std::get<double>(value));
}

std::string Scope::instantiate(std::string_view kernel) const {
  std::string text;
  for (const std::string_view piece : pieces_of(kernel)) {
    const bool is_argument = text.find('<') != std::string::npos && !text.ends_with("::");
    const Parameter* parameter = is_argument ? find_named(declaration_->plugin.parameters, piece) : nullptr;
    const auto extent = is_argument ? block_extent(piece) : std::nullopt;
    text += parameter != nullptr ? cell_of(parameter->column()) : extent ? std::to_string(*extent) : piece;
  }
  return text;
}

const DataType& Scope::type(std::string_view name) const {
  const Parameter* parameter = find_named(declaration_->plugin.parameters, name);
  if (parameter != nullptr) name = cell_of(parameter->column());
  const DataType* known = find_data_type(name);
  if (known == nullptr)
    throw InputError("{} is not an element type; {}", quote(name), suggest(data_type_names(), name));
  return *known;
}

Buffer Scope::buffer(std::string_view name) const {
  const Buffer* own = find_named(declaration_->plugin.buffers, name);
  Buffer typed = own != nullptr ? *own : Buffer{.name = std::string(name)};
  if (const DeclaredBuffer* declared = find_named(declaration_->buffers, name)) {
    typed.element = type(declared->type).element;
    typed.lanes = type(declared->type).lanes;
  }
  return typed;
}

Point default_problem(const Descriptor& plugin) {
  Point point;
  for (const Parameter& parameter : plugin.parameters) {
    if (!parameter.default_value.empty()) point.cells[parameter.column()] = parameter.default_value;
  }
  return point;
}

Point default_configuration(const Descriptor& plugin, const std::string& variant, const Point& point) {
  const Variant& usual = plugin.variant(variant);
  Point result{{usual.tuning.begin(), usual.tuning.end()}};
  for (const Parameter& parameter : plugin.parameters) {
    const std::string_view value = parameter.tuning ? parameter.default_value : point[parameter.column()];
    if (!value.empty() && parameter.kind != Kind::define) result.cells.emplace(parameter.column(), value);
  }
  result.cells.insert({{"variant", variant},
                       {"block.x", std::to_string(usual.block.x)},
                       {"block.y", std::to_string(usual.block.y)},
                       {"block.z", std::to_string(usual.block.z)}});
  return result;
}

}  // namespace warpsweep
