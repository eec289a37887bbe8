#include "declared/scope.hpp"

#include <cmath>

namespace warpsweep {

constexpr int usual_multiprocessors = 132;

Scope::Scope(const Declaration& declaration, Point point, fs::path folder, int multiprocessors)
    : declaration_(&declaration),
      point_(std::move(point)),
      folder_(std::move(folder)),
      multiprocessors_(multiprocessors != 0 ? multiprocessors : usual_multiprocessors),
      points_block_(point_.block()) {
  point_.set_block(points_block_);
}

Dimensions Scope::enter(const DeclaredLaunch& launch) {
  point_.set_block(points_block_);
  if (!launch.block.empty()) point_.set_block(dimensions(launch.block));
  return point_.block();
}

std::string_view Scope::cell_of(const std::string& column) const {
  if (point_[column].empty()) throw NotKnownHere("{} has no value", axis_name(column));
  return point_[column];
}

// NOLINTBEGIN(misc-no-recursion): a length may depend on another, and `unfinished_` stops a cycle.
Value Scope::value_of(const Expression::Operand& operand) {
  using enum Expression::Operand::Source;
  const auto& [name, kind, source, dimension] = operand;
  if (source == cell) return value_in(kind, cell_of(name));
  if (source == multiprocessors) return multiprocessors_;
  const Shape& extents = shape(name);
  if (source == length) return static_cast<std::int64_t>(length_of(extents));
  if (dimension >= extents.size())
    throw InputError("there is no shape({0}, {1}), since {0} has {2}", name, dimension,
                     counted(extents.size(), "dimension"));
  return static_cast<std::int64_t>(extents[dimension]);
}

Value Scope::number(const Expression& expression, Expression::Wanted wanted) {
  const auto read = [&](std::size_t index) { return value_of(expression.operands[index]); };
  try {
    return expression.evaluate(read, wanted);
  } catch (const ArithmeticError& error) {
    const auto is_block = [](const Expression::Term& term) {
      return term.form == Expression::Term::Form::block;
    };
    const bool block_is_text =
        std::ranges::any_of(expression.terms, is_block) && point_.block().count() != point_.block().x;
    throw InputError(
        "{} {}{}", quote(expression.text), error.cause,
        block_is_text ? "; a block of several dimensions is text, and `threads` is its size" : "");
  }
}

std::uint64_t Scope::count(const Expression& expression) {
  const Value value = number(expression);
  if (const auto* whole = std::get_if<std::int64_t>(&value); whole != nullptr && *whole >= 0)
    return static_cast<std::uint64_t>(*whole);
  const double amount = as_real(value);
  if (amount < 0 || amount >= 0x1p63 || amount != std::floor(amount))
    throw InputError("{} is {}, and must be a whole number that is not negative", quote(expression.text),
                     amount);
  return static_cast<std::uint64_t>(amount);
}

const Shape& Scope::shape(const std::string& buffer) {
  if (const auto known = shapes_.find(buffer); known != shapes_.end()) return known->second;
  const DeclaredBuffer* declared = find_named(declaration_->buffers, buffer);
  if (declared == nullptr)
    throw NotKnownHere(
        "length({}) cannot be used at compile time, because the plugin under `extends` sets that length only "
        "when it runs",
        buffer);
  if (!unfinished_.insert(buffer).second) throw InputError("the length of {} depends on itself", buffer);
  try {
    return shapes_[buffer] = work_out_shape(*declared);
  } catch (const InputError&) {
    unfinished_.erase(buffer);  // The next question must meet the same error, and not a cycle.
    throw;
  }
}

Shape Scope::work_out_shape(const DeclaredBuffer& declared) {
  if (!declared.shape.empty()) {
    Shape extents;
    double elements = 1;
    for (const Expression& extent : declared.shape)
      elements *= static_cast<double>(extents.emplace_back(count(extent)));
    if (elements >= 0x1p63) throw InputError("buffer {} has more than 2^63 elements", declared.name);
    return extents;
  }
  const Buffer typed = buffer(declared.name);
  const DataFile& file = typed.file ? *typed.file : *typed.expected_file;
  const std::string_view value =
      file.parameter ? cell_of(declaration_->plugin.parameters[*file.parameter].column()) : "";
  return locate_array(file.path(folder_, value), typed).shape;
}
// NOLINTEND(misc-no-recursion)

Dimensions Scope::dimensions(const Expressions& extents, Dimensions usual) {
  const std::array targets{&usual.x, &usual.y, &usual.z};
  for (std::size_t i = 0; i < extents.size(); ++i) *targets.at(i) = count(extents[i]);
  return usual;
}

// A name that stands alone may also be that of a type, or of any other text.
std::string Scope::spell(const Snippet& snippet, const DeclaredLaunch& launch) {
  const auto is_of_block = [](const Expression::Operand& each) {
    return contains(block_columns, each.name) || each.source != Expression::Operand::Source::cell;
  };
  std::string text;
  for (const auto& piece : snippet.pieces) {
    const auto* expression = std::get_if<Expression>(&piece);
    const Expression::Operand* name = expression != nullptr ? expression->lone_operand() : nullptr;
    if (expression != nullptr && std::ranges::any_of(expression->operands, is_of_block)) enter(launch);
    if (expression == nullptr) {
      text += std::get<std::string>(piece);
    } else if (name != nullptr && name->source == Expression::Operand::Source::cell &&
               name->kind != Kind::real) {
      text += cell_of(name->name);
    } else if (const Value value = number(*expression); std::holds_alternative<double>(value)) {
      text += fmt::format("{:#}", as_real(value));
    } else {
      text += std::to_string(std::get<std::int64_t>(value));
    }
  }
  return text;
}

const DataType& Scope::type(std::string_view name) const {
  const Parameter* parameter = find_named(declaration_->plugin.parameters, name);
  if (parameter != nullptr) name = cell_of(parameter->column());
  const DataType* known = find_data_type(name);
  if (known == nullptr)
    throw InputError("{} is not an element type; {}", quote(name), suggest_data_type(name));
  return *known;
}

Buffer Scope::buffer(std::string_view name) const {
  const Buffer* own = find_named(declaration_->plugin.buffers, name);
  Buffer typed = own != nullptr ? *own : Buffer{.name = std::string(name)};
  if (const DeclaredBuffer* declared = find_named(declaration_->buffers, name)) {
    typed.element = type(declared->type).element;
    typed.lanes = type(declared->type).lanes;
  }
  if (typed.tolerance_rule == ToleranceRule::torch) typed.tolerance = facts_of(typed.element).in_torch;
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
  result.cells["variant"] = variant;
  result.set_block(usual.block);
  return result;
}

}  // namespace warpsweep
