#include "sweep/rules.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "model/data_types.hpp"
#include "syntax/expression.hpp"
#include "syntax/scalars.hpp"

namespace warpsweep {
namespace {

AxisType known_axis(std::string_view typed, const Location& where, const AxisTypes& types,
                    const Strings& given) {
  AxisType axis = types.named(typed, where);
  if (axis.kind == Kind::define && !contains(given, axis.name)) {
    refuse(where, "{} is not an axis of this sweep; {}", quote(axis.name), suggest(given, axis.name));
  }
  return axis;
}

// A name in a rule. `block` is a number in one dimension, and otherwise text such as "32x8".
struct Operand {
  AxisType axis;
  enum : std::uint8_t { plain, threads, block, size_of_type } form = plain;
  std::size_t column = 0;  // The position of its first column among the rule's columns.
};

// Beside a real axis, 1/2 means a half. Any other arithmetic on integers stays as it is.
void make_fractions_real(std::vector<Token>& tokens) {
  const auto is = [&](std::size_t at, Token::Type type) {
    return at < tokens.size() && tokens[at].type == type;
  };
  const auto is_one_of = [&](std::size_t at, const Strings& symbols) {
    return is(at, Token::Type::symbol) && contains(symbols, tokens[at].text);
  };
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool starts_term = i == 0 || !is_one_of(i - 1, {"*", "/", "%", "^", "<<"});
    if (starts_term && is(i, Token::Type::integer) && is_one_of(i + 1, {"/"}) &&
        is(i + 2, Token::Type::integer)) {
      tokens[i].type = Token::Type::real;
      tokens[i].real = static_cast<double>(tokens[i].integer);
    }
  }
}

// A percent sign that no operand follows cannot be a remainder.
std::vector<Token> with_percentages(std::vector<Token> tokens, const Node& node) {
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const Token &sign = tokens[i + 1], &after = tokens[i + 2];
    const bool is_number = tokens[i].type == Token::Type::integer || tokens[i].type == Token::Type::real;
    const bool ends = after.type == Token::Type::end ||
                      (after.type == Token::Type::symbol && !contains({"(", "-", "+", "not"}, after.text));
    if (!is_number || sign.type != Token::Type::symbol || sign.text != "%" || !ends) continue;
    tokens[i] = {.type = Token::Type::real,
                 .text = tokens[i].text + "%",
                 .real = read_real(with_text(node, tokens[i].text + "%"))};
    tokens.erase(tokens.begin() + static_cast<std::ptrdiff_t>(i) + 1);
  }
  return tokens;
}

class Requirement {
 public:
  Requirement(const Node& node, const AxisTypes& types, const Strings& given, const ValuePool& pool)
      : node_(&node),
        pool_(&pool),
        expression_(with_percentages(tokenise(node.text, node.where), node), node.text, node.where) {
    if (expression_.is_quantity()) {
      refuse(node.where, "{} is a number, not a condition; compare it with something", quote(node.text));
    }
    std::map<std::string, std::size_t> seen;
    for (const Token& token : expression_.tokens()) {
      if (token.type == Token::Type::name && seen.emplace(token.text, operands_.size()).second) {
        add_operand(token.text, types, given);
      }
      operand_of_token_.push_back(token.type == Token::Type::name ? seen[token.text] : 0);
    }
    if (std::ranges::any_of(operands_, [](const Operand& each) { return each.axis.kind == Kind::real; }))
      make_fractions_real(expression_.tokens());
    for (const auto [name, literal] : expression_.comparisons()) {
      settle_literal(operands_[operand_of_token_[name]], expression_.tokens()[literal]);
    }
  }

  const Strings& columns() const { return columns_; }
  bool reads_derived() const {
    return std::ranges::any_of(operands_, [](const Operand& each) { return each.axis.derived; });
  }

  bool holds(std::span<const ValueId> point, const std::vector<std::size_t>& positions) {
    for (std::size_t i = 0; i < operands_.size(); ++i)
      values_[i] = value_of(operands_[i], point, &positions[operands_[i].column]);
    try {
      return is_true(
          expression_.evaluate([this](std::size_t token) { return values_[operand_of_token_[token]]; }));
    } catch (const ArithmeticError& error) {
      Strings values;
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        values.push_back(
            fmt::format("{} = {}", axis_name(columns_[i]), printable(pool_->spell(point[positions[i]]), 40)));
      }
      refuse(node_->where, "{} {}{}{}", quote(node_->text), error.cause, values.empty() ? "" : ", where ",
             join(values));
    }
  }

  bool may_hold(std::span<const Bounds> columns) const {
    const auto bounds_of = [&](std::size_t token) -> Bounds {
      const Operand& operand = operands_[operand_of_token_[token]];
      const std::span own = columns.subspan(operand.column);
      if (operand.form == Operand::threads)
        return apply(Operator::multiply, own[0], apply(Operator::multiply, own[1], own[2]));
      const auto is_one = [](const Bounds& extent) { return extent && extent->high == 1; };
      const bool is_number = operand.form == Operand::plain ||
                             (operand.form == Operand::block && is_one(own[1]) && is_one(own[2]));
      return is_number ? own[0] : std::nullopt;
    };
    return truth_of(expression_.bounds(bounds_of)).high != 0;
  }

 private:
  void add_operand(const std::string& typed, const AxisTypes& types, const Strings& given) {
    Operand operand{.axis = {}, .column = columns_.size()};
    const auto sized = argument_of("sizeof", typed);
    if (sized) {
      operand.form = Operand::size_of_type;
      operand.axis = known_axis(*sized, node_->where, types, given);
      operand.axis.kind = Kind::integer;
    } else if (lower(typed) == "threads" && find_named(types.all(), typed) == nullptr) {
      operand.form = Operand::threads;
      operand.axis.name = operand.axis.unit = "threads";
    } else {
      const auto has_choice = [&](const AxisType& each) {
        return find_name(each.choices, typed).has_value();
      };
      if (!find_name(names_of(types.all()), typed) && std::ranges::any_of(types.all(), has_choice)) {
        refuse(node_->where, "{} is a value, not an axis; put it in quotes", quote(typed));
      }
      if (contains(given, define_prefix.add_to(typed)) && !find_name(names_of(types.all()), typed)) {
        refuse(node_->where, "unknown name {}; did you mean 'define.{}'?", quote(typed), typed);
      }
      operand.axis = known_axis(typed, node_->where, types, given);
      if (operand.axis.name == "block") operand.form = Operand::block;
    }
    const Strings added =
        operand.form == Operand::plain || sized ? Strings{operand.axis.column} : block_columns;
    columns_.insert(columns_.end(), added.begin(), added.end());
    operands_.push_back(std::move(operand));
    values_.emplace_back();
  }

  // Gives a literal the spelling that its axis has, and refuses one that the axis could never equal.
  void settle_literal(const Operand& operand, Token& literal) const {
    const AxisType& axis = operand.axis;
    const Node node = with_text(*node_, literal.text);
    const bool is_text = literal.type == Token::Type::text;
    if (operand.form == Operand::block && is_text) {
      const Dimensions block = read_block(node);
      literal.text = to_string(block);
      literal.integer = static_cast<std::int64_t>(block.x);
      if (block.count() == block.x) literal.type = Token::Type::integer;
    } else if (axis.kind == Kind::choice) {
      literal.text = choose(axis.choices, node, axis.name);
      literal.type = Token::Type::text;
    } else if (axis.kind == Kind::type) {
      literal = {Token::Type::text, usual_type_name(literal.text)};
    } else if (axis.kind == Kind::integer || axis.kind == Kind::real) {
      if (is_text)
        refuse(node.where, "{} is a number, but {} is text; take off its quotes", axis.name,
               quote(literal.text));
      if (literal.in_bytes) read_integer(node, axis.unit);
    } else if (axis.kind == Kind::define) {
      if (const auto number = parse<std::int64_t>(literal.text); number && is_text)
        literal = {Token::Type::integer, "", *number};
    } else if (operand.form == Operand::plain) {
      literal.type = Token::Type::text;
    }
  }

  Value value_of(const Operand& operand, std::span<const ValueId> point, const std::size_t* positions) {
    const ValueId id = point[positions[0]];
    if (operand.form == Operand::size_of_type) {
      const DataType* type = find_data_type(pool_->spell(id));
      if (type == nullptr) refuse(node_->where, "the size of {} is not known", quote(pool_->spell(id)));
      return static_cast<std::int64_t>(type->bytes());
    }
    if (operand.form != Operand::plain) {
      const ValueId others = point[positions[1]] * point[positions[2]];
      if (operand.form == Operand::threads || others == 1) return id * others;
      block_text_ =
          to_string({static_cast<std::uint64_t>(id), static_cast<std::uint64_t>(point[positions[1]]),
                     static_cast<std::uint64_t>(point[positions[2]])});
      return std::string_view(block_text_);
    }
    if (id >= min_integer) return id;
    const bool may_be_real = operand.axis.kind == Kind::real || operand.axis.kind == Kind::define;
    const auto real = may_be_real ? parse<double>(pool_->text(id)) : std::nullopt;
    return real ? Value(*real) : Value(pool_->text(id));
  }

  const Node* node_;
  const ValuePool* pool_;
  Expression expression_;
  std::vector<Operand> operands_;
  std::vector<std::size_t> operand_of_token_;
  std::vector<Value> values_;
  Strings columns_;
  std::string block_text_;
};

// The three axes of `block` must match at one and the same place in their lists.
bool matches(const std::vector<Axis>& axes, std::span<const ValueId> point, const std::size_t* positions) {
  if (axes.size() == 1) return axes[0].values.contains(point[positions[0]]);
  for (std::uint64_t i = 0; i < axes[0].values.size(); ++i) {
    const auto same = [&](std::size_t axis) { return axes[axis].values[i] == point[positions[axis]]; };
    if (same(0) && same(1) && same(2)) return true;
  }
  return false;
}

}  // namespace

Fields axis_fields(const Node* map, std::string_view what, const AxisTypes& types, Mistakes& mistakes) {
  return {map, what, [&](const Node& key) { return types.named(trim(key.text), key.where).name; }, mistakes};
}

Rule read_require(const Node& node, const AxisTypes& types, const Strings& given, const ValuePool& pool) {
  node.as_text("a rule in quotes, such as \"size >= 1024\"");
  const auto requirement = std::make_shared<Requirement>(node, types, given, pool);
  const auto bind = [requirement](const std::vector<std::size_t>& positions) {
    return [=](std::span<const ValueId> point) { return requirement->holds(point, positions); };
  };
  return {
      .label = "require " + printable(trim(node.text), 80),
      .where = node.where,
      .columns = requirement->columns(),
      .bind = bind,
      .after_resolve = requirement->reads_derived(),
      .may_hold = [requirement](std::span<const Bounds> columns) { return requirement->may_hold(columns); }};
}

Rule read_exclude(const Node& node, const AxisTypes& types, const Strings& given, AxisReader& reader,
                  Mistakes& mistakes) {
  if (node.entries.empty())
    refuse(node.where, "an entry of `exclude` names axes and values, as in {{memory: global}}");
  Rule rule;
  rule.where = node.where;
  rule.is_exclude = true;
  Strings keys;
  std::vector<std::vector<Axis>> conditions;
  const Fields fields = axis_fields(&node, "an entry of `exclude`", types, mistakes);
  for (const Field& field : fields.all()) {
    const AxisType type = known_axis(field.name, field.key->where, types, given);
    for (Axis& axis : conditions.emplace_back(reader.read(type, *field.value))) {
      rule.columns.push_back(axis.type.column);
      reader.add_rounded(axis);
    }
    rule.after_resolve = rule.after_resolve || type.derived;
    keys.push_back(fmt::format("{}: {}", field.name,
                               field.value->is(Node::Type::text) ? printable(field.value->text, 32) : "..."));
  }
  rule.label = "exclude {" + join(keys) + "}";
  rule.bind = [conditions](const std::vector<std::size_t>& positions) {
    return [=](std::span<const ValueId> point) {
      const std::size_t* next = positions.data();
      return !std::ranges::all_of(conditions, [&](const std::vector<Axis>& axes) {
        return matches(axes, point, std::exchange(next, next + axes.size()));
      });
    };
  };
  return rule;
}

Rule block_fits_variant(const Descriptor& plugin, ValuePool& pool) {
  std::map<ValueId, unsigned> dimensions;
  for (const Variant& variant : plugin.variants)
    dimensions[pool.add(variant.name)] = variant.block_dimensions;
  const auto bind = [dimensions](const std::vector<std::size_t>& at) {
    return [=](std::span<const ValueId> point) {
      const unsigned needed = point[at[2]] > 1 ? 3 : point[at[1]] > 1 ? 2 : 1;
      return needed == 1 || needed <= dimensions.at(point[at[0]]);
    };
  };
  return {
      "the block has more dimensions than the variant takes", {}, {"variant", "block.y", "block.z"}, bind};
}

}  // namespace warpsweep
