#include "compile/flags.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <regex>

#include "compile/elf.hpp"
#include "system/host.hpp"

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
      const bool continues_targets = is_gencode(before) && has_text(before, "arch=") && !looks_like_option;
      if (options.empty() || (looks_like_option && !is_inside && !contains(forwarding, before))) {
        options.push_back(word);
      } else {
        options.back() += (contains(forwarding, before) ? "=" : continues_targets ? "," : " ") + word;
      }
    }
  }
  return options;
}

// -gencode has brackets and quotes that nvcc reads itself, and never passes on.
void add_targets(std::string option, Flags& flags) {
  std::erase_if(option, [](char c) { return c == '"' || c == '\\'; });
  const std::string value(trim(option.substr(std::min(option.find_first_of(" ="), option.size() - 1) + 1)));
  if (const std::size_t at = value.rfind("sm_"); at != std::string::npos)
    flags.architecture = value.substr(at + 3, value.find_first_of(",]", at) - at - 3);
  const std::string plain = boost::erase_all_copy(boost::erase_all_copy(value, "["), "]");
  if (!is_plain_to_a_shell(plain)) throw InputError("{} names no GPU architecture", quote(option));
  // `native` is dropped, since the default is the GPU in use. nvcc would choose a target that the build's key
  // does not name.
  if (!is_gencode(option) && (value.starts_with("sm_") || value == "native")) return;
  flags.has_own_targets = true;
  flags.options.push_back((is_gencode(option) ? "-gencode=" : "-arch=") + value);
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

bool is_plain_to_a_shell(std::string_view word) {
  return std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=,.:/").find(static_cast<char>(c)) != std::string_view::npos;
  });
}

Flags read_flags(const PluginSource& source) {
  Flags flags;
  for (const std::string& option : split_options(source.flags)) {
    const std::string_view rest =
        trim(std::string_view(option).substr(std::min<std::size_t>(2, option.size())));
    if (option.starts_with("-I")) {
      flags.include_folders.push_back(
          source.snapshot.empty() ? existing(source, rest)
                                  : under(source.snapshot, fs::weakly_canonical(source.folder / rest)));
    } else if (option.starts_with("-L")) {
      flags.library_folders.push_back(existing(source, rest));
    } else if (option.starts_with("-D")) {
      add_define(rest, flags);
    } else if (is_gencode(option) || option.starts_with("-arch") ||
               option.starts_with("--gpu-architecture")) {
      add_targets(option, flags);
    } else if (names_library(option)) {
      add_library(source, option, flags);
    } else if (option.starts_with("-include") || option.starts_with("-isystem") ||
               option.starts_with("--include") || option.starts_with("--pre-include") ||
               option.starts_with("--define-macro") || forwards_include(option)) {
      throw InputError("{} is not supported; use -I and -D, and #include in the source", quote(option));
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
  for (const std::string& library : source.libraries) add_library(source, library, flags);
  find_library_files(flags);
  find_option_files(flags);
  return flags;
}

}  // namespace warpsweep
