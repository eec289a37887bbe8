#include <cctype>
#include <cmath>

#include "syntax/cpp.hpp"
#include "syntax/parser.hpp"

namespace warpsweep {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

struct Suffix {
  int tens = 0, twos = 0;
  bool bytes = false;
};

std::optional<Suffix> read_suffix(std::string_view word) {
  Suffix suffix{.bytes = word.ends_with('B')};
  if (suffix.bytes) word.remove_suffix(1);
  if (word.empty()) return suffix;
  const std::size_t rank = std::string_view("KMGTP").find(word[0] == 'k' ? 'K' : word[0]);
  if (rank == std::string_view::npos || (word.size() > 1 && word.substr(1) != "i")) return std::nullopt;
  const int thousands = static_cast<int>(rank) + 1;
  (word.size() == 1 ? suffix.tens : suffix.twos) = (word.size() == 1 ? 3 : 10) * thousands;
  return suffix;
}

// digits * 10^tens * 2^twos, if that is a whole number of 64 bits. No double is involved, so it is exact.
std::optional<std::int64_t> exact_value(std::string_view digits, int tens, int twos) {
  constexpr __int128_t too_large = __int128_t{1} << 120;
  __int128_t value = 0;
  for (const char digit : digits) value = std::min(too_large, value * 10 + (digit - '0'));
  for (; twos > 0; --twos) value = std::min(too_large, value * 2);
  for (; tens > 0; --tens) value = std::min(too_large, value * 10);
  for (; tens < 0 && value % 10 == 0; ++tens) value /= 10;
  if (tens < 0 || value > INT64_MAX) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

class Scanner {
 public:
  Scanner(std::string_view source, const Location& where) : source_(source), where_(where) {}

  Token next() {
    take_while([](char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; });
    const std::size_t start = at_;
    if (at_ == source_.size()) return {};
    if (peek() == '"' || peek() == '\'') return quoted();
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
      Token token = peek() == '0' && (peek(1) == 'x' || peek(1) == 'X') ? hexadecimal() : decimal();
      token.text = source_.substr(start, at_ - start);
      return token;
    }
    if (!is_in_word(peek())) return symbol();
    const std::string word(take_while(is_in_word));
    if (trim(source_.substr(at_)).starts_with('(')) {
      if (contains({"sizeof", "length", "shape"}, word)) return property(word);
      if (contains({"min", "max", "ceil_div"}, word)) {
        has_function_ = true;
        return {Token::Type::function, word};
      }
    }
    const bool is_operator = contains({"and", "or", "not"}, lower(word));
    return {is_operator ? Token::Type::symbol : Token::Type::name, is_operator ? lower(word) : word};
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }

  std::string_view take_while(const auto& wanted) {
    const std::size_t start = at_;
    while (at_ < source_.size() && wanted(source_[at_])) ++at_;
    return source_.substr(start, at_ - start);
  }

  std::string digits() {
    std::string found(take_while([](char c) { return is_digit(c) || c == '_'; }));
    std::erase(found, '_');
    return found;
  }

  Token quoted() {
    const char mark = source_[at_++];
    const std::string_view text = take_while([mark](char c) { return c != mark; });
    if (at_++ == source_.size()) refuse(where_, "a quote in {} is never closed", quote(source_));
    return {Token::Type::text, std::string(text)};
  }

  Token property(const std::string& function) {
    const std::string_view inside = trim(take_while([](char c) { return c != ')'; })).substr(1);
    if (at_++ == source_.size()) refuse(where_, "a bracket in {} is never closed", quote(source_));
    return {Token::Type::name, fmt::format("{}({})", function, trim(inside))};
  }

  Token symbol() {
    if (has_function_ && peek() == ',') return {Token::Type::symbol, {source_[at_++]}};
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> respelt{
        {{"&&", "and"}, {"||", "or"}, {"**", "^"}, {"!", "not"}}};
    for (const std::size_t length : {2UL, 1UL}) {
      const std::string_view typed = source_.substr(at_, length);
      const auto* other = std::ranges::find(respelt, typed, [](const auto& each) { return each.first; });
      static const Strings plain = split("<< <= >= == != < > + - * / % ^ ( )");
      if (other == respelt.end() && !contains(plain, typed)) continue;
      at_ += typed.size();
      return {Token::Type::symbol, std::string(other != respelt.end() ? other->second : typed)};
    }
    if (peek() == '=') refuse(where_, "'=' in {} compares nothing; write ==", quote(source_));
    if (peek() == '&' || peek() == '|')
      refuse(
          where_,
          "{} has a bitwise operator, which expressions lack; join conditions with `and` and `or`, and test "
          "for a power of two as in 2^30 % n == 0",
          quote(source_));
    if (peek() == ':' && peek(1) == ':')
      refuse(where_, "{} is a name from C++, which an expression cannot see; write its value",
             quote(source_));
    if (peek() == ',')
      refuse(where_, "{} has a comma; write a number as 1000000 or 0.5, and put a list in [ ]",
             quote(source_));
    const std::size_t length = std::max<std::size_t>(printable_length(source_.substr(at_)), 1);
    refuse(where_, "{} means nothing in {}", quote(source_.substr(at_, length)), quote(source_));
  }

  Token hexadecimal() {
    std::string word(take_while(is_in_word).substr(2));
    std::erase(word, '_');
    Token token{Token::Type::integer, ""};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), token.integer, 16);
    if (error != std::errc() || end != word.data() + word.size())
      refuse(where_, "{} is not a hexadecimal number below 2^63", quote("0x" + word));
    return token;
  }

  int exponent() {
    const std::size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if ((peek() != 'e' && peek() != 'E') || !is_digit(peek(1 + sign))) return 0;
    const bool negative = peek(1) == '-';
    at_ += 1 + sign;
    constexpr int beyond_any_double = 9999;
    const int size = std::min(parse<int>(digits()).value_or(beyond_any_double), beyond_any_double);
    return negative ? -size : size;
  }

  // A suffix may stand after a space, where any other word is the next token.
  Suffix suffix() {
    const std::size_t start = at_;
    const bool apart = !take_while([](char c) { return c == ' '; }).empty();
    const std::string_view word = take_while(is_in_word);
    if (const auto known = read_suffix(word); known && !word.empty()) return *known;
    if (!apart && !word.empty())
      refuse(where_, "unknown suffix {} in {}; k, M, G are powers of ten and Ki, Mi, Gi powers of two",
             quote(word), quote(source_));
    at_ = start;
    return {};
  }

  Token decimal() {
    const std::string whole = digits();
    if (whole.size() > 1 && whole[0] == '0')
      refuse(where_,
             "{} starts with a zero. Octal numbers are not supported. If it is part of a number such as "
             "1,000,000, remove the commas",
             quote(whole));
    const bool has_point = peek() == '.';
    at_ += has_point ? 1 : 0;
    const std::string fraction = has_point ? digits() : "";
    const int power = exponent();
    const Suffix scale = suffix();
    const int tens = power + scale.tens - static_cast<int>(fraction.size());

    Token token{.type = Token::Type::integer, .text = "", .in_bytes = scale.bytes};
    const bool plain_fraction = has_point && power == 0 && scale.tens == 0 && scale.twos == 0;
    if (const auto exact = exact_value(whole + fraction, tens, scale.twos); exact && !plain_fraction) {
      token.integer = *exact;
      return token;
    }
    const auto real = parse<double>(fmt::format("{}{}e{}", whole, fraction, tens));
    if (!real) refuse(where_, "a number in {} is out of range", quote(source_));
    token.type = Token::Type::real;
    token.real = std::ldexp(*real, scale.twos);
    return token;
  }

  std::string_view source_;
  Location where_;
  std::size_t at_ = 0;
  bool has_function_ = false;
};

}  // namespace

std::optional<std::string_view> argument_of(std::string_view function, std::string_view name) {
  if (!name.starts_with(function) || !name.substr(function.size()).starts_with('(')) return std::nullopt;
  return name.substr(function.size() + 1, name.size() - function.size() - 2);
}

std::vector<Token> tokenise(std::string_view source, const Location& where) {
  Scanner scanner(source, where);
  std::vector<Token> tokens{scanner.next()};
  while (tokens.back().type != Token::Type::end) tokens.push_back(scanner.next());
  return tokens;
}

}  // namespace warpsweep
