// Takes a source's flags from the application's own build, as CMake, Meson and Bear record it.
#include <nlohmann/json.hpp>

#include "sweep/reader.hpp"
#include "sweep/source_text.hpp"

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
const Strings path_options{"-I --include-path", "-isystem --system-include", "-include --pre-include"};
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
                                   "-x --x",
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
    if (word.starts_with(start)) return {start, word.substr(start.size())};
  }
  return {usual_name(switches, word).value_or("")};
}

// The toolkit that compiles here brings its own headers, and a build may name folders that it never makes.
bool is_wanted(const fs::path& path) {
  return fs::exists(path) && !is_file(path / "cuda_runtime.h") &&
         !(path.filename() == "cccl" && is_file(path / "../cuda_runtime.h"));
}

// nvcc takes a value as a list, which a comma divides unless it is escaped or in quotes.
Strings items_of(std::string_view value) {
  Strings items(1);
  for (bool is_quoted = false; !value.empty(); value.remove_prefix(1)) {
    if (value[0] == ',' && !is_quoted) {
      items.emplace_back();
      continue;
    }
    if (value.starts_with("\\,")) value.remove_prefix(1);
    is_quoted = is_quoted != (value[0] == '"');
    items.back() += value[0];
  }
  return items;
}

// The host compiler preprocesses device code too.
Strings preprocessor_options_in(std::string_view value) {
  return those_of(words_of(join(items_of(value), " ")), [](const std::string& word) {
    return word.size() > 2 && contains({"-D", "-U", "-I"}, word.substr(0, 2));
  });
}

Strings command_of(const Json& entry) {
  return entry.contains("arguments") ? entry["arguments"].get<Strings>()
                                     : words_of(entry.at("command").get<std::string>());
}

// Portable applications keep their kernels in C++ files, and name the language in the command.
bool is_compiled_as_cuda(const fs::path& file, const Strings& command) {
  for (std::size_t at = 1; at < command.size();) {
    const auto [name, value] = next_option(command, at);
    if (name == "-x") return value == "cu" || value == "cuda";
  }
  return file.extension() == ".cu";
}

// Only what can change device code is kept. Its paths then start from `folder`.
Strings device_flags(const Json& entry, const fs::path& directory, const fs::path& folder) {
  constexpr std::size_t max_words = 100'000;  // A file of options may name itself.
  Strings words = command_of(entry);
  Strings flags;
  for (std::size_t at = 1; at < std::min(words.size(), max_words);) {
    const auto [name, value] = next_option(words, at);
    if (name == "-optf" || name == "-Xcompiler") {
      const Strings more =
          name == "-optf" ? words_of(read_file(directory / value)) : preprocessor_options_in(value);
      words.insert(words.begin() + static_cast<std::ptrdiff_t>(at), more.begin(), more.end());
    } else if (usual_name(path_options, name)) {
      for (const std::string& path : items_of(value)) {
        if (is_wanted(directory / path))
          flags.push_back(name + " " + fs::proximate(directory / path, folder / ".").string());
      }
    } else if (name == "-D" || name == "-U") {
      for (const std::string& macro : items_of(value)) flags.push_back(name + macro);
    } else if (usual_name(valued_options, name)) {
      flags.push_back(name + "=" + value);
    } else if (usual_name(switches, name)) {
      flags.push_back(name);
    }
  }
  if (std::ranges::none_of(flags, [](const std::string& flag) { return flag.starts_with("-std="); }))
    flags.emplace_back("-std=c++17");  // That is nvcc's own default.
  return flags;
}

// Whether a source includes the header, through any others that are not in `seen`.
bool reaches(const fs::path& source, const fs::path& header, const std::vector<fs::path>& folders,
             std::set<fs::path>& seen) {
  for (std::vector<fs::path> left{source}; !left.empty();) {
    const fs::path file = left.back();
    left.pop_back();
    if (fs::equivalent(file, header)) return true;
    if (!seen.insert(fs::canonical(file)).second) continue;
    const std::string text = read_file(file);
    for (const std::string_view token : tokens_of(without_bom(text))) {
      if (auto found = find_header(included_by(token), file, folders)) left.push_back(std::move(*found));
    }
  }
  return false;
}

// A header has no entry of its own, so it gets that of the first CUDA source that includes it.
Strings flags_of(const fs::path& file, const fs::path& commands, const fs::path& folder) {
  const Json entries = Json::parse(read_file(commands));
  const auto directory_of = [&](const Json& entry) {
    return commands.parent_path() / entry.at("directory").get<std::string>();
  };
  const auto file_of = [&](const Json& entry) {
    return directory_of(entry) / entry.at("file").get<std::string>();
  };
  for (const Json& entry : entries) {
    if (std::error_code missing; fs::equivalent(file_of(entry), file, missing))
      return device_flags(entry, directory_of(entry), folder);
  }
  std::set<fs::path> seen;
  for (const Json& entry : entries) {
    if (!is_compiled_as_cuda(file_of(entry), command_of(entry)) || !is_file(file_of(entry))) continue;
    Strings flags = device_flags(entry, directory_of(entry), folder);
    std::vector<fs::path> folders;
    for (const std::string& flag : flags) {
      if (flag.starts_with("-I ") || flag.starts_with("-isystem "))
        folders.push_back(folder / flag.substr(flag.find(' ') + 1));
    }
    if (reaches(file_of(entry), file, folders, seen)) return flags;
  }
  throw InputError("{} has no entry for {}, nor for a CUDA source that includes it", commands.string(),
                   file.string());
}

}  // namespace

void add_flags_of_commands(const Node& commands, const fs::path& file, PluginSource& source) {
  fs::path path = source.folder / trim(commands.as_text("the path of a compile_commands.json"));
  if (std::error_code unknown; fs::is_directory(path, unknown)) path /= "compile_commands.json";
  const Strings flags = ask(commands.where, [&] {
    try {
      return flags_of(source.relocation.reversed()(file), path, source.folder);
    } catch (const Json::exception& error) {
      throw InputError("{} is not a compilation database: {}", path.string(), printable(error.what(), 200));
    }
  });
  source.flags.insert(source.flags.begin(), flags.begin(), flags.end());
}

}  // namespace warpsweep
