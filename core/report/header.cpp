// Writes the winners as C++17. A user's text reaches it only as an escaped string or as a plain identifier.
#include <cctype>

#include "report/winners.hpp"

namespace warpsweep {
namespace {

using WinnerField = PluginWinners::Field;

constexpr const char* plugin_template = R"(
namespace tuned_{name} {{

// What to look for. A field that is left out matches any value.
struct Problem {{
  std::optional<std::string_view> device{{}};  // As cudaDeviceProp::name has it.
{problem_fields}}};

// A field that does not apply to the variant is zero or empty.
struct Configuration {{
{configuration_fields}}};

struct Winner {{
  Problem problem;
  Configuration configuration;
  double kernel_us;
}};

inline constexpr Winner winners[] = {{
{winners}}};

namespace detail {{

template <class Number>
constexpr double ratio(const std::optional<Number>& wanted, const std::optional<Number>& tuned) {{
  if (!wanted || !tuned || *wanted == *tuned) return 1;
  const double one = static_cast<double>(*wanted), other = static_cast<double>(*tuned);
  if (one * other <= 0) return 2 + (one > other ? one - other : other - one);
  return one / other > 1 ? one / other : other / one;
}}

constexpr bool differs(const std::optional<std::string_view>& wanted, const std::optional<std::string_view>& tuned) {{
  return wanted && tuned && *wanted != *tuned;
}}

}}  // namespace detail

// The index in `winners` of the nearest problem, or -1 if none has the wanted texts. Numbers are near by their
// ratios. Another device's winner is taken only if the wanted device has none.
constexpr int nearest_index(const Problem& wanted) {{
  int best = -1;
  bool best_is_foreign = true;
  double best_distance = 0;
  for (int index = 0; index < {count}; ++index) {{
    const Problem& tuned = winners[index].problem;
    double distance = 1;
{comparisons}    const bool is_foreign = detail::differs(wanted.device, tuned.device);
    if (best >= 0 && (is_foreign == best_is_foreign ? distance >= best_distance : is_foreign)) continue;
    best = index;
    best_is_foreign = is_foreign;
    best_distance = distance;
  }}
  return best;
}}

// The winner of the nearest problem, or null.
constexpr const Winner* nearest(const Problem& wanted) {{
  const int index = nearest_index(wanted);
  return index < 0 ? nullptr : &winners[index];
}}

}}  // namespace tuned_{name}
)";

// The prefixes of columns stay, since a bare name may be a keyword, or a macro of the kernel's.
std::string identifier_of(std::string_view text) {
  std::string name;
  for (const unsigned char c : text)
    name += std::isalnum(c) != 0 || c == '_' ? std::string(1, static_cast<char>(c))
            : c == '.'                       ? "_"
                                             : fmt::format("_{:02x}", c);
  return name;
}

std::string string_literal(std::string_view text) {
  std::string literal;
  for (const unsigned char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return text.find('\0') == std::string_view::npos
             ? '"' + literal + '"'
             : fmt::format("std::string_view(\"{}\", {})", literal, text.size());
}

const char* cpp_type(const WinnerField& field) {
  constexpr std::array names{"long long", "double", "std::string_view"};
  return names.at(static_cast<std::size_t>(field.type));
}

std::string cpp_value(const WinnerField& field, std::string_view text) {
  if (text.empty()) return "{}";
  if (field.type == WinnerField::Type::text) return string_literal(text);
  return field.type == WinnerField::Type::real ? fmt::format("{:#}", *parse<double>(text))
                                               : std::string(text);
}

std::string winner_line(const PluginWinners& winners, const Contest& contest) {
  const Row& row = *contest.winner;
  Strings problem{string_literal(row["device"])}, configuration;
  for (const WinnerField& field : winners.problem) {
    const bool is_chosen = field.column.starts_with("memory") && contest.by == By::total;
    problem.push_back(cpp_value(field, is_chosen ? "" : row[field.column]));
  }
  for (const WinnerField& field : winners.configuration)
    configuration.push_back(cpp_value(field, exported_value(row, field.column)));
  return fmt::format("    {{{{{}}},\n     {{{}}},\n     {:.3f}}},\n", join(problem), join(configuration),
                     contest.kernel_us);
}

std::string plugin_part(const PluginWinners& winners) {
  std::string problem_fields, configuration_fields, lines, comparisons;
  for (const WinnerField& field : winners.problem) {
    const std::string name = identifier_of(field.column);
    problem_fields += fmt::format("  std::optional<{}> {}{{}};\n", cpp_type(field), name);
    comparisons += field.type == WinnerField::Type::text
                       ? fmt::format("    if (detail::differs(wanted.{0}, tuned.{0})) continue;\n", name)
                       : fmt::format("    distance *= detail::ratio(wanted.{0}, tuned.{0});\n", name);
  }
  for (const WinnerField& field : winners.configuration)
    configuration_fields += fmt::format("  {} {};\n", cpp_type(field), identifier_of(field.column));
  for (const Contest* contest : winners.contests) lines += winner_line(winners, *contest);
  return fmt::format(plugin_template, fmt::arg("name", identifier_of(winners.plugin)),
                     fmt::arg("problem_fields", problem_fields),
                     fmt::arg("configuration_fields", configuration_fields), fmt::arg("winners", lines),
                     fmt::arg("count", winners.contests.size()), fmt::arg("comparisons", comparisons));
}

}  // namespace

std::string as_header(const std::vector<PluginWinners>& plugins) {
  std::string text =
      fmt::format("{}\n#pragma once\n\n#include <optional>\n#include <string_view>\n", header_mark);
  for (const PluginWinners& winners : plugins) text += plugin_part(winners);
  return text;
}

}  // namespace warpsweep
