#include "compile/sources.hpp"

#include "model/hash.hpp"
#include "syntax/pruning.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

void add_words(std::string_view code, NameSet& words) {
  for (const std::string_view piece : pieces_of(code)) {
    if (!is_identifier(piece.substr(0, 1)) && !piece.starts_with('.')) continue;
    for (std::string& word : split(piece, '.')) words.insert(std::move(word));
  }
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

  // Adds every file that the line may mean, and returns the one that a compiler takes.
  std::optional<std::size_t> follow(std::string_view line, const fs::path& beside) {
    const std::string_view name = header_in(line);
    if (name.empty()) return std::nullopt;
    std::optional<std::size_t> taken = add(beside / name, true);
    if (*(name.data() - 1) == '<') taken.reset();
    for (const fs::path& folder : folders_) {
      const auto found = add(folder / name, true);
      if (!taken) taken = found;
    }
    add(sdk_folder() / name, false);
    return taken;
  }

  std::optional<std::size_t> add(const fs::path& path, bool is_users) {
    const auto [known, is_unseen] = found_.try_emplace(path.native());
    if (!is_unseen || !is_file(path)) return known->second;
    sources_.files.insert(fs::absolute(path));
    const auto [place, is_new] = places_.emplace(fs::canonical(path), sources_.scanned.size());
    if (is_new) sources_.scanned.push_back({fs::absolute(path), is_users});
    return known->second = place->second;
  }

  Sources finish() {
    Hash hash;
    NameSet source_words;
    for (std::size_t i = 0; i < sources_.scanned.size(); ++i) {
      ScannedFile file = sources_.scanned[i];  // The list grows meanwhile.
      const std::string text = read_file(file.path);
      hash.add(text);
      scan(text, file);
      if (i == 0) source_words = std::exchange(sources_.words, {});
      if (i == 0) sources_.kernel_words = words_only_in_kernels(without_bom(text));
      sources_.scanned[i] = std::move(file);
    }
    std::erase_if(sources_.kernel_words,
                  [this](const std::string& word) { return sources_.words.contains(word); });
    sources_.words.merge(source_words);
    sources_.hash = hash.text('s');
    return std::move(sources_);
  }

 private:
  void scan(const std::string& text, ScannedFile& file) {
    file.has_bom = without_bom(text).size() != text.size();
    if (file.is_users) add_words(text, sources_.words);
    NameSet tested;
    for (const std::string& line : split(without_bom(text), '\n')) {
      if (!trim(line).starts_with('#')) continue;
      const std::string_view directive = trim(trim(line).substr(1));
      if (const auto header = follow(line, file.path.parent_path()))
        file.includes.emplace(included_by(trim(line)), *header);
      sources_.includes_driver_api |= directive.starts_with("include") && header_in(line) == "cuda.h";
      sources_.computes_includes |= directive.starts_with("include") && header_in(line).empty();
      if (!file.is_users) continue;
      if (directive.starts_with("if") || directive.starts_with("elif")) add_words(directive, tested);
      const bool sets = directive.starts_with("define"), removes = directive.starts_with("undef");
      if (const auto words = sets || removes ? tokens_of(directive) : std::vector<std::string_view>();
          words.size() > 1) {
        if (removes) sources_.optional_macros.insert(tested.extract(std::string(words[1])));
        if (sets) sources_.optional_macros.emplace(words[1]);
        if (sets && !tested.contains(words[1])) file.plain_macros.emplace(words[1]);
      }
      if (const std::size_t at = line.find(" unroll", line.find("pragma")); at != std::string::npos)
        add_words(std::string_view(line).substr(at), sources_.unroll_counts);
    }
    sources_.optional_macros.merge(tested);
  }

  std::vector<fs::path> folders_;
  std::map<std::string, std::optional<std::size_t>> found_;  // By each path that was tried.
  std::map<fs::path, std::size_t> places_;                   // By canonical path.
  Sources sources_;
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
  for (const fs::path& header : flags.pre_includes) scanner.add(header, true);
  for (const Defines* each : {&flags.defines, &defines}) {
    for (const auto& [name, value] : *each) scanner.follow(value, file.parent_path());
  }
  return scanner.finish();
}

}  // namespace warpsweep
