#include "syntax/keys.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "syntax/parser.hpp"

namespace warpsweep {
namespace {

std::vector<Token> number_tokens(const Node& node, std::string_view wanted, std::string_view unit) {
  const std::string& text = node.as_text(wanted);
  std::vector<Token> tokens = tokenise(text, node.where);
  static const Strings arithmetic = split("+ - * / % ^ << ( )");
  for (const Token& token : tokens) {
    const bool foreign = token.type == Token::Type::symbol && !contains(arithmetic, token.text);
    if (foreign || token.type == Token::Type::name || token.type == Token::Type::function ||
        token.type == Token::Type::text || tokens.size() == 1) {
      refuse(node.where, "expected {}, found {}", wanted, quote(text));
    }
    if (token.in_bytes && unit != "bytes")
      refuse(node.where, "{} is in bytes, but this counts {}; leave out the B", quote(text),
             unit.empty() ? "no bytes" : unit);
  }
  return tokens;
}

Value evaluate(std::vector<Token> tokens, const Node& node, Expression::Wanted wanted = {}) {
  try {
    return parse_expression(std::move(tokens), node.text, node.where).expression.evaluate({}, wanted);
  } catch (const ArithmeticError& error) {
    refuse(node.where, "{} {}", quote(node.text), error.cause);
  }
}

std::uint64_t read_extent(const Node& extent, const Node& block) {
  const std::int64_t threads = read_integer(extent, "threads");
  if (threads < 1 || threads > max_block_extent)
    refuse(block.where,
           "a block cannot be {} threads along an axis; write it as 256, 32x8 or 8x8x4, in decimal", threads);
  return static_cast<std::uint64_t>(threads);
}

constexpr std::size_t max_fields = 1000;

// In braces, YAML takes `size:1` for one key, and cuts `1,000` or `a, b` into keys without values.
void check_is_whole(const Node::Entry& entry) {
  if (!entry.value->is(Node::Type::empty)) return;
  const std::string& key = entry.key->text;
  const auto closes_more = [&](char open, char close) {
    return std::ranges::count(key, close) > std::ranges::count(key, open);
  };
  if (closes_more('(', ')') || closes_more('<', '>'))
    refuse(entry.key->where,
           "a comma cut {} off the value before it; inside {{ }}, put such a value in quotes", quote(key));
  if (has_text(key, ":")) refuse(entry.key->where, "{} needs a space after the ':'", quote(key));
  if (!key.empty() && key[0] >= '0' && key[0] <= '9')
    refuse(entry.key->where,
           "a comma cut {} off the value before it; put a list in [ ], and write numbers without commas",
           quote(key));
}

}  // namespace

std::int64_t read_integer(const Node& node, std::string_view unit) {
  std::vector<Token> tokens = number_tokens(node, "an integer, such as 1000, 2^20 or 1Mi", unit);
  for (Token& token : tokens) {
    if (token.type != Token::Type::real) continue;
    if (token.real >= 0x1p63) refuse(node.where, "{} overflows 64 bits", quote(node.text));
    // 256.0 is whole, but 1.000 may be a thousand.
    const std::size_t point = token.text.find('.');
    const auto whole = parse<std::int64_t>(token.text.substr(0, point));
    if (token.real != std::floor(token.real) && token.text.size() - point != 4)
      refuse(node.where,
             "expected a whole number, found {}; to let a declared parameter take fractions, write its "
             "default with a point, as in 1.0",
             quote(node.text));
    if (!whole || point == std::string::npos ||
        token.text.find_first_not_of('0', point + 1) != std::string::npos || token.text.size() - point == 4) {
      refuse(node.where, "{} is not a plain whole number; write a thousand as 1000 or 1_000",
             quote(node.text));
    }
    token.type = Token::Type::integer;
    token.integer = *whole;
  }
  return std::get<std::int64_t>(evaluate(std::move(tokens), node));
}

double read_real(const Node& node) {
  const std::string_view text = trim(node.as_text("a number"));
  const bool percent = text.ends_with('%');
  const Node number = with_text(node, text.substr(0, text.size() - (percent ? 1 : 0)));
  std::vector<Token> tokens = number_tokens(number, "a number, such as 0.25, 1e-3 or 25%", "");
  const double value = as_real(evaluate(std::move(tokens), number, Expression::Wanted::real));
  if (!std::isfinite(value)) refuse(node.where, "{} is out of range", quote(text));
  // Through decimal text, so that 0.7% is the very number that 0.007 is.
  return percent ? parse<double>(fmt::format("{:.15g}", value / 100)).value_or(0) : value;
}

double read_seconds(const Node& node) {
  constexpr std::array<std::pair<std::string_view, double>, 8> units{
      {{"", 1}, {"s", 1}, {"sec", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"m", 60}, {"min", 60}, {"h", 3600}}};
  const std::string text = lower(trim(node.as_text("a time")));
  const std::size_t number_end = text.find_last_not_of("abcdefghijklmnopqrstuvwxyz") + 1;
  const auto* unit =
      std::ranges::find(units, text.substr(number_end), [](const auto& each) { return each.first; });
  const bool readable = unit != units.end() && number_end != 0 && text[number_end - 1] != '%';
  const double seconds = readable ? read_real(with_text(node, text.substr(0, number_end))) * unit->second : 0;
  constexpr double a_year = 3.2e7;
  if (seconds <= 0 || seconds > a_year)
    refuse(node.where, "expected a time above zero, such as 500ms, 2s, 5min or 1h, found {}",
           quote(node.text));
  return seconds;
}

bool read_boolean(const Node& node) {
  const std::string word = lower(node.as_text("true or false"));
  if (contains({"true", "yes", "on"}, word)) return true;
  if (contains({"false", "no", "off"}, word)) return false;
  refuse(node.where, "expected true or false, found {}", quote(node.text));
}

Dimensions read_block(const Node& node) {
  std::vector<std::uint64_t> extents;
  if (node.is(Node::Type::list)) {
    for (const Node* item : node.items) extents.push_back(read_extent(*item, node));
  } else {
    std::string text = node.as_text("a block, such as 256, 32x8 or 8x8x4");
    if (has_text(text, "*") && !has_text(text, "**"))
      refuse(node.where, "{} may be one dimension or several; write 32x8 or 256", quote(text));
    boost::replace_all(text, "\u00D7", "x");
    for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
      end = text.find_first_of("xX", begin);
      extents.push_back(read_extent(with_text(node, text.substr(begin, end - begin)), node));
    }
  }
  if (extents.empty() || extents.size() > 3) refuse(node.where, "a block has one to three dimensions");
  extents.resize(3, 1);
  return {extents[0], extents[1], extents[2]};
}

Fields::Fields(const Node* map, std::string_view what, const Naming& name_of, Mistakes& mistakes) {
  if (map == nullptr || map->is(Node::Type::empty)) return;
  if (!map->is(Node::Type::map) || map->entries.size() > max_fields) {
    mistakes.add(map->where, "{} must be up to {} entries of `key: value`, with a space after each ':'", what,
                 max_fields);
    return;
  }
  Fields mistyped;
  for (const Node::Entry& entry : map->entries) {
    mistakes.attempt([&] {
      check_is_whole(entry);
      std::optional<std::string> typed;
      std::string name = mistakes.despite_typo([&] { return typed.emplace(name_of(*entry.key)); });
      if (!typed) {
        mistyped.fields_.push_back({std::move(name), entry.key, entry.value});
      } else if (const Field* earlier = find(name); earlier != nullptr && !entry.merged) {
        refuse(entry.key->where, "{} is given twice, first at {}; keep one", quote(name),
               earlier->key->where.text());
      } else if (earlier == nullptr && !name.empty()) {
        fields_.push_back({std::move(name), entry.key, entry.value});
      }
    });
  }
  *this = over(mistyped);
}

Fields::Fields(const Node* map, std::string_view what, const Strings& names, Mistakes& mistakes)
    : Fields(map, what, [&](const Node& key) { return choose(names, key, "key"); }, mistakes) {}

const Node* Fields::operator[](std::string_view name) const {
  const Field* field = find(name);
  return field == nullptr ? nullptr : field->value;
}

Fields Fields::over(const Fields& defaults) const {
  Fields both = *this;
  for (const Field& field : defaults.fields_) {
    if (both.find(field.name) == nullptr) both.fields_.push_back(field);
  }
  return both;
}

void Fields::erase(std::string_view name) {
  std::erase_if(fields_, [&](const Field& field) { return field.name == name; });
}

const std::string& choose(const Strings& names, const Node& node, std::string_view what) {
  const std::string& typed = node.as_text(fmt::format("a {}", what));
  if (const auto index = find_name(names, trim(typed))) return names[*index];
  if (has_text(typed, ","))
    refuse(node.where, "{} is read as a single {}; to give several, put them in [ ]", quote(typed), what);
  refuse_name(node.where, fmt::format("unknown {} {}", what, quote(typed)), names, trim(typed));
}

}  // namespace warpsweep
