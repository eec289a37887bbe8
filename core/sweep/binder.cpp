#include "model/data_types.hpp"
#include "sweep/rules.hpp"
#include "syntax/parser.hpp"

namespace warpsweep {
namespace {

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

class Binder {
 public:
  Binder(const Node& node, const Vocabulary& vocabulary) : node_(&node), vocabulary_(&vocabulary) {}

  Expression read() {
    const std::string_view text = trim(node_->text);
    std::vector<Token> tokens = with_percentages(tokenise(text, node_->where), *node_);
    if (std::ranges::any_of(tokens, [this](const Token& each) { return names_a_real(each); }))
      make_fractions_real(tokens);
    Parsed parsed = parse_expression(std::move(tokens), text, node_->where);
    if (vocabulary_->wants_condition && parsed.is_quantity)
      refuse(node_->where, "{} is a number, not a condition; compare it with something", quote(node_->text));

    std::vector<Term>& terms = parsed.expression.terms;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (parsed.terms[i].type == Token::Type::name) terms[i] = bind(parsed.terms[i].text, axes_[i]);
    }
    for (const auto [name, other] : parsed.comparisons) {
      const Token& token = parsed.terms[other];
      if (terms[name].form != Term::Form::constant &&
          (token.type != Token::Type::name || is_truth(token.text)))
        settle(terms[other], token, terms[name].form, axes_[name]);
    }
    parsed.expression.operands = std::move(operands_);
    return std::move(parsed.expression);
  }

 private:
  using Term = Expression::Term;
  using Source = Expression::Operand::Source;

  static bool is_truth(std::string_view name) { return name == "true" || name == "false"; }

  bool names_a_real(const Token& token) const {
    const auto axis = token.type == Token::Type::name ? vocabulary_->axes.find(token.text) : std::nullopt;
    return axis && axis->kind == Kind::real;
  }

  std::size_t index_of(const Expression::Operand& operand) {
    if (std::ranges::count(operands_, operand) == 0) operands_.push_back(operand);
    return warpsweep::index_of(operands_, operand);
  }

  AxisType admitted(const std::string& typed) const {
    const bool is_threads =
        lower(typed) == "threads" && find_named(vocabulary_->axes.all(), typed) == nullptr;
    std::optional<AxisType> axis = vocabulary_->axes.find(is_threads ? "block" : typed);
    if (is_threads) axis = AxisType{{.name = "threads", .unit = "threads", .tuning = true}};
    vocabulary_->admit(typed, axis ? &*axis : nullptr);
    return axis.value();
  }

  void require_buffer(const std::string& buffer, const std::string& typed) const {
    const std::optional<Strings>& buffers = vocabulary_->buffers;
    if (!buffers)
      refuse(node_->where, "a rule is tested before the buffers have lengths, so it cannot use {}",
             printable(typed));
    if (!contains(*buffers, buffer))
      refuse(node_->where, "there is no buffer {}; {}", quote(buffer), suggest(*buffers, buffer));
  }

  Term bind_length(const std::string& buffer, const std::string& typed) {
    require_buffer(buffer, typed);
    return {Term::Form::operand, {}, {index_of({.name = buffer, .source = Source::length})}};
  }

  Term bind_extent(const Strings& arguments, const std::string& typed) {
    const auto dimension = arguments.size() == 2 ? parse<std::size_t>(trim(arguments[1])) : std::nullopt;
    if (!dimension)
      refuse(node_->where, "{} needs a buffer and a dimension from 0, as in shape(x, 0)", quote(typed));
    const std::string buffer(trim(arguments[0]));
    require_buffer(buffer, typed);
    return {Term::Form::operand, {}, {index_of({buffer, Kind::integer, Source::extent, *dimension})}};
  }

  Term bind_size(const std::string& typed) {
    if (const DataType* type = find_data_type(usual_type_name(typed));
        type != nullptr && find_named(vocabulary_->axes.all(), typed) == nullptr)
      return {.constant = static_cast<std::int64_t>(type->bytes())};
    if (!vocabulary_->axes.find(typed))
      refuse(node_->where, "unknown element type {}; {}", quote(typed), suggest_data_type(typed));
    const AxisType axis = admitted(typed);
    if (axis.kind == Kind::integer || axis.kind == Kind::real || axis.name == "block")
      refuse(node_->where, "parameter {} names no type", quote(typed));
    return {Term::Form::size_of_type, {}, {index_of({axis.column, axis.kind})}};
  }

  // It also notes the type of the term's values in `axis`.
  Term bind(const std::string& typed, AxisType& axis) {
    axis.name = typed;
    if (is_truth(typed) && find_named(vocabulary_->axes.all(), typed) == nullptr)
      return {.constant = std::int64_t{typed == "true" ? 1 : 0}};
    if (const auto buffer = argument_of("length", typed)) return bind_length(std::string(*buffer), typed);
    if (const auto arguments = argument_of("shape", typed)) return bind_extent(split(*arguments, ','), typed);
    if (typed == multiprocessors_name && !vocabulary_->axes.find(typed)) {
      vocabulary_->admit(typed, nullptr);
      return {Term::Form::operand, {}, {index_of({.name = typed, .source = Source::multiprocessors})}};
    }
    if (const auto type = argument_of("sizeof", typed)) {
      axis.unit = "bytes";
      return bind_size(std::string(*type));
    }
    axis = admitted(typed);
    if (axis.name != "block" && axis.name != "threads")
      return {Term::Form::operand, {}, {index_of({axis.column, axis.kind})}};
    return {axis.name == "block" ? Term::Form::block : Term::Form::threads,
            {},
            {index_of({"block.x"}), index_of({"block.y"}), index_of({"block.z"})}};
  }

  // Gives a constant the spelling that its axis has, and refuses one that the axis could never equal.
  void settle(Term& term, const Token& token, Term::Form form, const AxisType& axis) const {
    const Node node = with_text(*node_, token.text);
    const bool is_text = token.type == Token::Type::text;
    if (axis.kind == Kind::integer || axis.kind == Kind::real) {
      if (is_text)
        refuse(node.where, "{} is a number, but {} is text; take off its quotes", axis.name,
               quote(token.text));
      if (token.in_bytes) read_integer(node, axis.unit);
      return;
    }
    if (!is_text && (form == Term::Form::block || axis.kind == Kind::define)) return;
    const std::string cell = form == Term::Form::block   ? to_string(read_block(node))
                             : axis.kind == Kind::choice ? choose(axis.choices, node, axis.name)
                             : axis.kind == Kind::type   ? usual_type_name(token.text)
                                                         : token.text;
    const Value value = value_in(axis.kind, cell);
    term.constant = cell;
    if (const auto* integer = std::get_if<std::int64_t>(&value)) term.constant = *integer;
    if (const auto* real = std::get_if<double>(&value)) term.constant = *real;
  }

  const Node* node_;
  const Vocabulary* vocabulary_;
  std::vector<Expression::Operand> operands_;
  std::map<std::size_t, AxisType> axes_;  // By term.
};

}  // namespace

Expression read_expression(const Node& node, const Vocabulary& vocabulary) {
  return Binder(node, vocabulary).read();
}

}  // namespace warpsweep
