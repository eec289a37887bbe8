// Takes a source's flags from the application's own build, as CMake, Meson and Bear record it.
#include <nlohmann/json.hpp>

#include "sweep/reader.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::json;

// The format has a shell's quotes and backslashes, but none of its expansions.
Strings words_of(std::string_view command) {
  Strings words(1);
  char open_quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    if (c == '\\' && open_quote != '\'' && i + 1 < command.size()) {
      words.back() += command[++i];
    } else if (open_quote != 0 ? c == open_quote : c == '"' || c == '\'') {
      open_quote = open_quote != 0 ? '\0' : c;
    } else if (open_quote == 0 && static_cast<unsigned char>(c) <= ' ') {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

struct Option {
  std::string name, value;
};

// Each entry is an option's names, of which the first is the one to keep.
const Strings path_options{"-I --include-path -isystem --system-include", "-include --pre-include"};
const Strings valued_options{"-D --define-macro",
                             "-U --undefine-macro",
                             "-std --std",
                             "-arch --gpu-architecture",
                             "-code --gpu-code",
                             "-gencode --generate-code",
                             "-maxrregcount --maxrregcount",
                             "-fmad --fmad",
                             "-ftz --ftz",
                             "-prec-div --prec-div",
                             "-prec-sqrt --prec-sqrt",
                             "-Xptxas --ptxas-options",
                             "-rdc --relocatable-device-code",
                             "-dopt --dopt"};
const Strings switches{"--use_fast_math -use_fast_math",
                       "-G --device-debug",
                       "-lineinfo --generate-line-info",
                       "-restrict --restrict",
                       "--extra-device-vectorization -extra-device-vectorization",
                       "-rdc=true -dc --device-c"};
// Their values may look like options themselves.
const Strings other_valued_options{"-optf --options-file",
                                   "-Xcompiler --compiler-options",
                                   "-Xlinker --linker-options",
                                   "-Xcudafe",
                                   "-Xfatbin",
                                   "-Xnvlink"};

std::optional<std::string> usual_name(const Strings& options, std::string_view name) {
  const std::string* found =
      find_where(options, [&](const std::string& names) { return contains(split(names), name); });
  return found != nullptr ? std::optional(split(*found)[0]) : std::nullopt;
}

// Takes the option at `at`, and its value.
Option next_option(const Strings& words, std::size_t& at) {
  const std::string& word = words[at++];
  const std::size_t equals = std::min(word.find('='), word.size());
  for (const Strings* options : {&path_options, &valued_options, &other_valued_options}) {
    const auto name = usual_name(*options, word.substr(0, equals));
    if (!name) continue;
    if (equals < word.size()) return {*name, word.substr(equals + 1)};
    return {*name, at < words.size() ? words[at++] : ""};
  }
  for (const std::string start : {"-I", "-D", "-U", "-isystem"}) {
    if (word.starts_with(start)) return {start == "-isystem" ? "-I" : start, word.substr(start.size())};
  }
  return {usual_name(switches, word).value_or("")};
}

// The toolkit that compiles here brings its own headers, and a build may name folders that it never makes.
bool is_wanted(const fs::path& path) {
  return fs::exists(path) && !is_file(path / "cuda_runtime.h") &&
         !(path.filename() == "cccl" && is_file(path / "../cuda_runtime.h"));
}

// Only what can change device code is kept. Its paths then start from `folder`.
Strings device_flags(Strings words, const fs::path& directory, const fs::path& folder) {
  constexpr std::size_t max_words = 100'000;  // A file of options may name itself.
  Strings flags;
  for (std::size_t at = 1; at < std::min(words.size(), max_words);) {
    const auto [name, value] = next_option(words, at);
    if (name == "-optf") {
      const Strings more = words_of(read_file(directory / value));
      words.insert(words.begin() + static_cast<std::ptrdiff_t>(at), more.begin(), more.end());
    } else if (usual_name(path_options, name)) {
      if (is_wanted(directory / value))
        flags.push_back(name + " " + fs::proximate(directory / value, folder / ".").string());
    } else if (usual_name(valued_options, name)) {
      flags.push_back(name + (name.size() == 2 ? "" : "=") + value);
    } else if (usual_name(switches, name)) {
      flags.push_back(name);
    }
  }
  return flags;
}

fs::path directory_of(const Json& entry, const fs::path& commands) {
  return commands.parent_path() / entry.at("directory").get<std::string>();
}

// A header has no entry of its own, so it gets that of a CUDA source that includes it.
const Json& entry_for(const Json& entries, const fs::path& commands, const fs::path& file) {
  const Json* includer = nullptr;
  for (const Json& entry : entries) {
    const fs::path own = directory_of(entry, commands) / entry.at("file").get<std::string>();
    if (std::error_code missing; fs::equivalent(own, file, missing)) return entry;
    if (includer == nullptr && own.extension() == ".cu" && is_file(own) &&
        has_text(read_file(own), file.filename().string()))
      includer = &entry;
  }
  if (includer == nullptr)
    throw InputError("{} has no entry for {}, nor for a .cu file that includes it", commands.string(),
                     file.string());
  return *includer;
}

}  // namespace

void add_flags_of_commands(const Node& commands, const fs::path& file, PluginSource& source) {
  fs::path path = source.folder / trim(commands.as_text("the path of a compile_commands.json"));
  if (std::error_code unknown; fs::is_directory(path, unknown)) path /= "compile_commands.json";
  const Strings flags = ask(commands.where, [&] {
    try {
      const Json entries = Json::parse(read_file(path));
      const Json& entry = entry_for(entries, path, file);
      return device_flags(entry.contains("arguments") ? entry["arguments"].get<Strings>()
                                                      : words_of(entry.at("command").get<std::string>()),
                          directory_of(entry, path), source.folder);
    } catch (const Json::exception& error) {
      throw InputError("{} is not a compilation database: {}", path.string(), printable(error.what(), 200));
    }
  });
  source.flags.insert(source.flags.begin(), flags.begin(), flags.end());
}

}  // namespace warpsweep
