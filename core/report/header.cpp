// Writes the winners as C++17. A user's text reaches it only as an escaped string or as a plain identifier.
#include <cctype>

#include "report/export.hpp"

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

// The problems for which every configuration that was tried went wrong.
inline constexpr std::array<Problem, {unsolved_count}> unsolved{{{{
{unsolved}}}}};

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

// It is 1 for the same problem, and 0 if a text differs.
constexpr double distance([[maybe_unused]] const Problem& wanted, [[maybe_unused]] const Problem& tuned) {{
  double product = 1;
{comparisons}  return product;
}}

}}  // namespace detail

// The index in `winners` of the nearest problem, or -1 if none has the wanted texts or the wanted problem is
// unsolved. Numbers are near by their ratios. Another device's winner is taken only if the wanted device has none.
constexpr int nearest_index(const Problem& wanted) {{
  int best = -1;
  bool best_is_foreign = true;
  double best_distance = 0;
  for (int index = 0; index < {count}; ++index) {{
    const Problem& tuned = winners[index].problem;
    const double distance = detail::distance(wanted, tuned);
    if (distance == 0) continue;
    const bool is_foreign = detail::differs(wanted.device, tuned.device);
    if (best >= 0 && (is_foreign == best_is_foreign ? distance >= best_distance : is_foreign)) continue;
    best = index;
    best_is_foreign = is_foreign;
    best_distance = distance;
  }}
  for (const Problem& tried : unsolved) {{
    const bool is_foreign = detail::differs(wanted.device, tried.device);
    const bool is_nearer = is_foreign == best_is_foreign ? best_distance != 1 : best_is_foreign;
    if (is_nearer && detail::distance(wanted, tried) == 1) return -1;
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

std::string problem_values(const PluginWinners& winners, const Row& row, bool with_memory) {
  Strings values{string_literal(row["device"])};
  for (const WinnerField& field : winners.problem)
    values.push_back(
        cpp_value(field, field.column.starts_with("memory") && !with_memory ? "" : row[field.column]));
  return join(values);
}

std::string winner_line(const PluginWinners& winners, const Contest& contest) {
  const Row& row = *contest.winner;
  Strings configuration;
  for (const WinnerField& field : winners.configuration)
    configuration.push_back(cpp_value(field, exported_value(row, field.column)));
  return fmt::format("    {{{{{}}},\n     {{{}}},\n     {:.3f}}},\n",
                     problem_values(winners, row, contest.by != By::total), join(configuration),
                     contest.kernel_us);
}

std::string plugin_part(const PluginWinners& winners) {
  std::string problem_fields, configuration_fields, lines, unsolved, comparisons;
  for (const WinnerField& field : winners.problem) {
    const std::string name = identifier_of(field.column);
    problem_fields += fmt::format("  std::optional<{}> {}{{}};\n", cpp_type(field), name);
    comparisons += field.type == WinnerField::Type::text
                       ? fmt::format("  if (differs(wanted.{0}, tuned.{0})) return 0;\n", name)
                       : fmt::format("  product *= ratio(wanted.{0}, tuned.{0});\n", name);
  }
  for (const WinnerField& field : winners.configuration)
    configuration_fields += fmt::format("  {} {};\n", cpp_type(field), identifier_of(field.column));
  for (const Contest* contest : winners.contests) lines += winner_line(winners, *contest);
  for (const Row* row : winners.unsolved)
    unsolved += fmt::format("    {{{}}},\n", problem_values(winners, *row, true));
  return fmt::format(
      plugin_template, fmt::arg("unsolved", unsolved), fmt::arg("unsolved_count", winners.unsolved.size()),
      fmt::arg("name", identifier_of(winners.plugin)), fmt::arg("problem_fields", problem_fields),
      fmt::arg("configuration_fields", configuration_fields), fmt::arg("winners", lines),
      fmt::arg("count", winners.contests.size()), fmt::arg("comparisons", comparisons));
}

}  // namespace

std::string as_header(const std::vector<PluginWinners>& plugins) {
  std::string text = fmt::format(
      "{}\n#pragma once\n\n#include <array>\n#include <optional>\n#include <string_view>\n", header_mark);
  for (const PluginWinners& winners : plugins) text += plugin_part(winners);
  return text;
}

}  // namespace warpsweep
