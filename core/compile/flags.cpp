#include "compile/flags.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <regex>

#include "compile/shared_libraries.hpp"
#include "system/host.hpp"
#include "system/shell.hpp"

namespace warpsweep {
namespace {

bool is_gencode(std::string_view option) {
  return option.starts_with("-gencode") || option.starts_with("--generate-code");
}

// An option runs up to the next one, so a path or a value may hold spaces. Nothing starts an option inside
// brackets or quotes, nor just after an option such as -Xcompiler, whose value is another.
Strings split_options(const Strings& typed) {
  static const Strings forwarding = split(
      "-Xcompiler -Xlinker -Xptxas -Xcudafe -Xnvlink --compiler-options --linker-options --ptxas-options");
  Strings options;
  for (const std::string& entry : typed) {
    Strings words;
    boost::split(words, entry, [](char c) { return c == ' '; });
    const std::size_t first_own = options.size();  // Brackets that an earlier entry left open do not count.
    for (const std::string& word : words) {
      const std::string before = options.empty() ? "" : options.back();
      const auto count = [&](char c) { return std::ranges::count(before, c); };
      const bool is_inside = options.size() > first_own && (count('(') > count(')') || count('"') % 2 != 0);
      const bool looks_like_option =
          word.size() > 1 && word[0] == '-' &&
          (std::isalpha(static_cast<unsigned char>(word[1])) != 0 || word[1] == '-');
      // In [ ], YAML has cut -gencode's value at its commas.
      const bool continues_targets =
          ((is_gencode(before) && has_text(before, "arch=")) || before.starts_with("-code=")) &&
          !looks_like_option;
      if (options.empty() || (looks_like_option && !is_inside && !contains(forwarding, before))) {
        options.push_back(word);
      } else {
        options.back() += (contains(forwarding, before) ? "=" : continues_targets ? "," : " ") + word;
      }
    }
  }
  return options;
}

// The value of an option with one of these names, after a space or '='.
std::optional<std::string_view> value_of(std::string_view option, const Strings& names) {
  const std::size_t end = std::min(option.find_first_of(" ="), option.size());
  if (!contains(names, option.substr(0, end))) return std::nullopt;
  return trim(option.substr(std::min(end + 1, option.size())));
}

// These options have brackets and quotes that nvcc reads itself, and never passes on.
bool add_targets(std::string option, Targets& targets) {
  std::erase_if(option, [](char c) { return c == '"' || c == '\\' || c == '\''; });
  const auto architecture = value_of(option, {"-arch", "--gpu-architecture"}),
             code = value_of(option, {"-code", "--gpu-code"}),
             pair = value_of(option, {"-gencode", "--generate-code"});
  if (!architecture && !code && !pair) return false;
  const std::string value(architecture.value_or(code.value_or(pair.value_or(""))));
  if (value.empty() || !is_plain_to_a_shell(boost::erase_all_copy(boost::erase_all_copy(value, "["), "]")))
    throw InputError("{} names no GPU architecture", quote(option));
  // `native` is dropped, since the default is the GPU in use. nvcc would choose a target that the build's key
  // does not name.
  if (architecture) targets.architecture = value == "native" ? "" : value;
  if (code) targets.code = value;
  if (pair) targets.pairs.push_back(value);
  return true;
}

fs::path existing(const PluginSource& source, std::string_view typed) {
  std::error_code error;
  fs::path path = fs::canonical(source.folder / trim(typed), error);
  if (error)
    throw InputError("`compile` names {}: {}", quote((source.folder / trim(typed)).string()),
                     error.message());
  return path;
}

// Detects an include option that is forwarded to the host compiler, which NVRTC and Slurm's copy of the
// sources would miss.
bool forwards_include(const std::string& option) {
  return std::ranges::any_of(Strings{"=-I", ",-I", "=-i", ",-i"},
                             [&](const std::string& sign) { return has_text(option, sign); });
}

// Some of nvcc's own options start with -l too.
bool names_library(const std::string& option) {
  static const Strings own{"-lineinfo", "-lto", "-ltoir", "-lib", "-link", "-ldir"};
  return option.starts_with("-l") && !contains(own, option.substr(0, option.find_first_of(" =")));
}

void find_library_files(Flags& flags) {
  std::vector<fs::path> folders = flags.library_folders;
  for (const std::string& folder : split(environment_variable("LIBRARY_PATH") + ":/usr/local/lib", ':'))
    folders.emplace_back(folder);
  for (const std::string& library : flags.libraries) {
    if (!library.starts_with("-l")) {
      flags.library_files.emplace_back(library);
      continue;
    }
    for (std::size_t i = 0; i < folders.size(); ++i) {
      for (const std::string_view ending : {".so", ".a"}) {
        // A shared library from the linker's own folders is known once the plugin is built, by what it loads.
        if (ending == ".so" && i >= flags.library_folders.size()) continue;
        const fs::path file = folders[i] / fmt::format("lib{}{}", library.substr(2), ending);
        if (is_file(file) && !holds_system_libraries(folders[i])) flags.library_files.push_back(file);
      }
    }
  }
}

// A file of options may name further ones.
void find_option_files(Flags& flags) {
  static const std::regex option(R"re((?:--options-file|-optf)[=\s]+(?:"([^"]+)"|(\S+)))re");
  Strings texts{environment_variable("NVCC_PREPEND_FLAGS"), join(flags.options, " "),
                environment_variable("NVCC_APPEND_FLAGS")};
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string text = texts[i];
    for (std::sregex_iterator match(text.begin(), text.end(), option), end; match != end; ++match) {
      for (const fs::path file : split(match->str(1) + match->str(2), ',')) {
        if (!is_file(file) || std::ranges::count(flags.option_files, file) != 0) continue;
        texts.push_back(read_file(flags.option_files.emplace_back(file)));
      }
    }
  }
}

void add_define(std::string_view text, Flags& flags) {
  const std::size_t equals = text.find('=');
  const std::string name(text.substr(0, equals));
  if (!is_identifier(name) || printable(text) != text || text.ends_with('\\'))
    throw InputError("{} is not a macro; write -DNAME or -DNAME=VALUE", quote("-D" + std::string(text)));
  flags.defines[name] = equals == std::string_view::npos ? "1" : text.substr(equals + 1);
}

void add_library(const PluginSource& source, std::string_view typed, Flags& flags) {
  if (has_text(typed, "/") || typed.ends_with(".a") || typed.ends_with(".so") || typed.ends_with(".o")) {
    flags.libraries.push_back(existing(source, typed));
    flags.library_folders.push_back(fs::path(flags.libraries.back()).parent_path());
    return;
  }
  if (typed.starts_with("-l")) typed.remove_prefix(2);
  static const Strings toolkit{"cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse", "cudnn"};
  const auto known = find_name(toolkit, typed);
  flags.libraries.push_back("-l" + (known ? toolkit[*known] : std::string(typed)));
}

}  // namespace

bool comes_before_headers(std::string_view macro) {
  return macro.starts_with('_') || (macro.size() > 2 && std::ranges::none_of(macro, [](unsigned char c) {
                                      return std::islower(c) != 0;
                                    }));
}

Flags read_flags(const PluginSource& source, const std::string& further) {
  Flags flags;
  std::vector<fs::path> system_folders;  // They are searched last, wherever they stand.
  Strings typed = source.flags;
  if (!further.empty()) typed.push_back(further);
  const auto header_path = [&](std::string_view path) {
    return source.relocation.to.empty() ? existing(source, path)
                                        : source.relocation(fs::weakly_canonical(source.folder / path));
  };
  for (const std::string& option : split_options(typed)) {
    const std::string_view rest =
        trim(std::string_view(option).substr(std::min<std::size_t>(2, option.size())));
    if (add_targets(option, flags.targets)) continue;
    if (const auto system = value_of(option, {"-isystem", "--system-include"})) {
      system_folders.push_back(header_path(*system));
    } else if (const auto folder = value_of(option, {"--include-path"}); folder || option.starts_with("-I")) {
      flags.include_folders.push_back(header_path(folder.value_or(rest)));
    } else if (const auto header = value_of(option, {"-include", "--pre-include"})) {
      flags.pre_includes.push_back(header_path(*header));
    } else if (option.starts_with("-L")) {
      flags.library_folders.push_back(existing(source, rest));
    } else if (const auto macro = value_of(option, {"--define-macro"}); macro || option.starts_with("-D")) {
      add_define(macro.value_or(rest), flags);
    } else if (option.starts_with("-U") && flags.defines.contains(std::string(rest))) {
      flags.defines.erase(std::string(rest));
    } else if (names_library(option)) {
      add_library(source, option, flags);
    } else if (option.starts_with("-isystem") || forwards_include(option)) {
      throw InputError("{} is not supported; give -I FOLDER or -include FILE to nvcc itself", quote(option));
    } else {
      for (const std::string& word : split(option)) {
        if (!is_plain_to_a_shell(word))
          throw InputError(
              "flag {} has characters that nvcc would hand to a shell; only -I, -L and -D may have them",
              quote(word));
        flags.options.push_back(word);
      }
    }
  }
  append(flags.include_folders, system_folders);
  for (const std::string& library : source.libraries) add_library(source, library, flags);
  find_library_files(flags);
  find_option_files(flags);
  return flags;
}

}  // namespace warpsweep
