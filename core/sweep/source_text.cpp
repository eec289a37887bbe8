#include "sweep/source_text.hpp"

namespace warpsweep {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): `seen` stops a cycle.
void add_text(const fs::path& file, const std::vector<fs::path>& folders, std::set<fs::path>& seen,
              std::string& all) {
  const std::string stored = read_file(file);
  const std::string_view text = without_bom(stored);
  std::string_view::iterator copied = text.begin();
  for (const std::string_view token : tokens_of(text)) {
    const std::string_view quoted = included_by(token);
    const auto header = quoted.starts_with('"') ? find_header(quoted, file, folders) : std::nullopt;
    if (!header || !seen.insert(fs::canonical(*header)).second) continue;
    all.append(copied, token.begin());
    copied = token.end();
    add_text(*header, folders, seen, all);
  }
  all.append(copied, text.end()).append("\n");
}

}  // namespace

std::optional<fs::path> find_header(std::string_view name, const fs::path& includer,
                                    std::vector<fs::path> folders) {
  if (name.size() < 3) return std::nullopt;
  if (name.starts_with('"')) folders.insert(folders.begin(), includer.parent_path());
  for (fs::path& place : folders) {
    place /= name.substr(1, name.size() - 2);
    if (is_file(place)) return place;
  }
  return std::nullopt;
}

std::string with_own_headers(const fs::path& file, const std::vector<fs::path>& include_folders) {
  std::set<fs::path> seen{fs::weakly_canonical(file)};
  std::string all;
  add_text(file, include_folders, seen, all);
  return all;
}

std::map<std::string, std::int64_t> integer_macros(std::string_view text) {
  std::map<std::string, std::int64_t> macros;
  for (const std::string_view token : tokens_of(text)) {
    std::vector<std::string_view> words = directive_tokens(token);
    std::erase_if(words, [](std::string_view word) { return word == "(" || word == ")"; });
    if (const auto value =
            words.size() == 3 && words[0] == "define" ? parse<std::int64_t>(words[2]) : std::nullopt)
      macros.emplace(words[1], *value);
  }
  return macros;
}

std::vector<ConstantVariable> constants_to_fill(std::string_view text) {
  std::vector<ConstantVariable> variables;
  const std::vector<std::string_view> tokens = tokens_of(text);
  for (auto at = tokens.begin(); (at = std::find(at, tokens.end(), "__constant__")) != tokens.end();) {
    Strings words(at + 1, std::find(at, tokens.end(), ";"));
    ++at;
    std::erase_if(words, [](const std::string& word) { return word == "__device__" || word == "static"; });
    const std::size_t name = index_of(words, "[") - 1;
    if (words.size() < 2 || name == 0 || name >= words.size() || contains(words, "=") ||
        contains(words, "{") || contains(words, ","))
      continue;
    ConstantVariable& variable = variables.emplace_back(words[name]);
    variable.extents.assign(words.begin() + static_cast<std::ptrdiff_t>(name) + 1, words.end());
    words.resize(name);
    variable.type = join(words, " ");
  }
  return variables;
}

std::string advice_on_template(const SourceKernel& kernel) {
  return fmt::format("{0} is a template, so name it with its arguments, as in `kernel: {0}<{1}>`",
                     kernel.name, join(names_of(kernel.template_parameters)));
}

}  // namespace warpsweep
