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
    if (!quoted.starts_with('"')) continue;
    std::vector<fs::path> places{file.parent_path()};
    append(places, folders);
    for (fs::path& place : places) place /= quoted.substr(1, quoted.size() - 2);
    const fs::path* header = find_where(places, is_file);
    if (header == nullptr || !seen.insert(fs::canonical(*header)).second) continue;
    all.append(copied, token.begin());
    copied = token.end();
    add_text(*header, folders, seen, all);
  }
  all.append(copied, text.end()).append("\n");
}

}  // namespace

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

std::string advice_on_template(const SourceKernel& kernel) {
  return fmt::format("{0} is a template, so name it with its arguments, as in `kernel: {0}<{1}>`",
                     kernel.name, join(names_of(kernel.template_parameters)));
}

}  // namespace warpsweep
