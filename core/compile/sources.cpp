#include "compile/sources.hpp"

#include <deque>

#include "model/hash.hpp"
#include "syntax/cpp.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

void add_words(std::string_view code, NameSet& words) {
  for (const std::string_view piece : pieces_of(code)) {
    if (!is_identifier(piece.substr(0, 1)) && !piece.starts_with('.')) continue;
    for (std::string& word : split(piece, '.')) words.insert(std::move(word));
  }
}

// `directive` is a line of the preprocessor's, without its #.
void add_optional_macros(std::string_view directive, NameSet& macros) {
  constexpr std::string_view define = "define";
  if (directive.starts_with("if") || directive.starts_with("elif")) add_words(directive, macros);
  if (!directive.starts_with(define)) return;
  const std::string_view rest = trim(directive.substr(define.size()));
  macros.emplace(rest.substr(0, rest.find_first_of(" \t(")));
}

// The name in "name" or <name>. In a #define, it may reach an #include.
std::string_view header_in(std::string_view text) {
  const std::size_t open = text.find_first_of("\"<");
  if (open == std::string_view::npos) return "";
  return text.substr(open + 1, text.find(text[open] == '<' ? '>' : '"', open + 1) - open - 1);
}

class Scanner {
 public:
  explicit Scanner(const Flags& flags) : folders_(flags.include_folders) {
    for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
      for (const std::string& folder : split(environment_variable(name), ':')) folders_.emplace_back(folder);
    }
  }

  void follow(std::string_view line, const fs::path& beside) {
    const std::string_view name = header_in(line);
    if (name.empty()) return;
    add(beside / name, true);
    for (const fs::path& folder : folders_) add(folder / name, true);
    add(sdk_folder() / name, false);
  }

  void add(const fs::path& path, bool is_users) {
    if (!is_file(path)) return;
    files_.insert(fs::absolute(path));
    if (seen_.insert(fs::canonical(path)).second) waiting_.emplace_back(path, is_users);
  }

  Sources finish() {
    Sources sources;
    Hash hash;
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const auto& [path, is_users] = waiting_.front();
      const std::string text = read_file(path);
      hash.add(text);
      if (is_users) add_words(text, sources.words);
      for (const std::string& line : split(text, '\n')) {
        const std::size_t mark = line.find_first_not_of(" \t\xEF\xBB\xBF");
        if (mark == std::string::npos || line[mark] != '#') continue;
        follow(line, path.parent_path());
        sources.computes_includes |=
            trim(std::string_view(line).substr(mark + 1)).starts_with("include") && header_in(line).empty();
        if (is_users)
          add_optional_macros(trim(std::string_view(line).substr(mark + 1)), sources.optional_macros);
        if (const std::size_t at = line.find(" unroll", line.find("pragma"));
            is_users && at != std::string::npos)
          add_words(std::string_view(line).substr(at), sources.unroll_counts);
      }
    }
    sources.hash = hash.text('s');
    sources.files = files_;
    return sources;
  }

 private:
  std::vector<fs::path> folders_;
  std::set<fs::path> seen_, files_;
  std::deque<std::pair<fs::path, bool>> waiting_;
};

}  // namespace

std::set<fs::path> sources_beside(const std::set<fs::path>& files) {
  static const Strings endings = split(".h .hh .hpp .hxx .cuh .cu .cpp .inc .inl");
  std::set<fs::path> folders, found;
  for (const fs::path& file : files) folders.insert(file.parent_path());
  for (const fs::path& folder : folders) {
    for (const fs::directory_entry& each : fs::directory_iterator(folder)) {
      if (each.is_regular_file() && contains(endings, each.path().extension().string())) found.insert(each);
    }
  }
  return found;
}

bool has_word(const fs::path& file, const std::string& word) {
  if (file.native().starts_with(fs::weakly_canonical(sdk_folder() / "warpsweep").native())) return false;
  NameSet words;
  add_words(read_file(file), words);
  return words.contains(word);
}

fs::path sdk_folder() {
  static const fs::path folder = installation() / "include";
  return folder;
}

fs::path prebuilt_sdk() { return installation() / "lib/warpsweep/libwarpsweep_prebuilt.a"; }

Sources scan_sources(const fs::path& file, const Flags& flags, const Defines& defines) {
  Scanner scanner(flags);
  scanner.add(file, true);
  for (const Defines* each : {&flags.defines, &defines}) {
    for (const auto& [name, value] : *each) scanner.follow(value, file.parent_path());
  }
  return scanner.finish();
}

}  // namespace warpsweep
