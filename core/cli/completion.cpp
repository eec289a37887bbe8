// Completion in bash and zsh. Their scripts know no command or option: they ask the program at each Tab.
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"

namespace warpsweep {
namespace {

// The shells list files themselves, since they know how to quote a name.
constexpr std::string_view bash_script = R"script(_warpsweep() {
  local i kind value name words=()
  # Bash cuts words at = and :, so they are joined again.
  for ((i = 1; i <= COMP_CWORD; i++)); do
    if ((i > 1)) && [[ ${COMP_WORDS[i]} == [=:] || ${COMP_WORDS[i - 1]} == [=:] ]]; then
      words[${#words[@]} - 1]+=${COMP_WORDS[i]}
    else
      words+=("${COMP_WORDS[i]}")
    fi
  done
  COMPREPLY=()
  while IFS=$'\t' read -r kind value _; do
    if [[ $kind == word ]]; then
      if [[ $value == "$2"* ]]; then COMPREPLY+=("$value"); fi
      continue
    fi
    compopt -o filenames
    while IFS= read -r name; do COMPREPLY+=("$name"); done < <(
      compgen -d -- "$2"
      if [[ $kind == files ]]; then compgen -f -X "!*$value" -- "$2"; fi
    )
  done < <("${1/#\~/$HOME}" complete "${words[@]}" 2>/dev/null)
}
complete -o default -F _warpsweep warpsweep warpsweep-slurm
)script";

constexpr std::string_view zsh_script = R"script(_warpsweep() {
  local line program=${(Q)words[1]} result=1
  local -a fields described endings folders
  for line in ${(f)"$("${program/#\~/$HOME}" complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"}; do
    fields=("${(@ps:\t:)line}")
    case $fields[1] in
      word) described+=("$fields[2]${fields[3]:+:$fields[3]}") ;;
      files) endings+=("*$fields[2]") ;;
      folders) folders=(-/) ;;
    esac
  done
  compset -P 1 '--*='
  (($#described)) && _describe warpsweep described && result=0
  if (($#endings)); then
    _files -g "(${(j:|:)endings})(-.)" && result=0
  elif (($#folders)); then
    _files $folders && result=0
  fi
  return result
}
(($+functions[compdef])) || { autoload -Uz compinit && compinit -i; }
compdef _warpsweep warpsweep warpsweep-slurm
)script";

// What the scripts read is a line for each offer, with tabs between its parts.
void offer_word(std::string_view word, std::string_view help = "") {
  print_verbatim(fmt::format("word\t{}\t{}\n", word, help));
}
void offer_files(std::string_view ending) { print_verbatim(fmt::format("files\t{}\n", ending)); }

void offer_shape(std::string_view shape) {
  for (const std::string& each : split(shape, '|')) {
    const std::string ending = std::filesystem::path(each).extension();
    if (is_identifier(each) && each == lower(each)) {
      offer_word(each);
    } else if (each == "DIR" || each == "FOLDER") {
      print_verbatim("folders\n");
    } else if (each == "FILE") {
      offer_files("");
    } else if (each == "PLUGIN") {
      for (const char* own : {".cu", ".so"}) offer_files(own);
    } else if (!ending.empty() && is_identifier(ending.substr(1))) {
      offer_files(ending);
      if (ending == ".yaml") offer_files(".yml");
    }
  }
}

void offer_value(const Usage::Option& option, const std::string& typed) {
  offer_shape(option.shape);
  const std::string earlier = printable(typed.substr(0, typed.rfind(',') + 1));
  for (const std::string& item : option.items) {
    if (!contains(split(earlier, ','), item)) offer_word(earlier + item);
  }
}

// The shape of an argument that is no option, or nothing. A synopsis names these after the command, and
// before its first option. One that ends in "..." may be repeated.
std::string shape_of_argument(const std::string& synopsis, std::size_t place) {
  std::string text =
      synopsis.substr(0, std::min({synopsis.find(" -"), synopsis.find("[-"), synopsis.find("[OPTIONS")}));
  std::erase_if(text, [](char c) { return c == '[' || c == ']'; });
  const Strings words = split(text);
  for (const std::string& shape : words | std::views::drop(2)) {
    if (shape.ends_with("...")) return shape.substr(0, shape.size() - 3);
    if (place-- == 0) return shape;
  }
  return "";
}

void offer_for_command(const Usage& usage, std::span<const std::string> earlier, const std::string& typed) {
  const auto option_with_value = [&](std::string_view name) {
    return find_where(usage.options, [&](const Usage::Option& each) {
      return !each.shape.empty() && !name.empty() && (each.name == name || each.letter == name);
    });
  };
  std::size_t arguments = 0;
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    if (earlier[i] == "--") return offer_files("");  // The words of another program follow.
    const Usage::Option* option = option_with_value(earlier[i]);
    if (option != nullptr && ++i == earlier.size()) return offer_value(*option, typed);
    if (option == nullptr && !earlier[i].starts_with('-')) ++arguments;
  }
  if (const std::size_t equals = typed.find('='); typed.starts_with("--") && equals != std::string::npos) {
    if (const auto* option = option_with_value(typed.substr(0, equals)))
      offer_value(*option, typed.substr(equals + 1));
    return;
  }
  const std::string shape = shape_of_argument(usage.synopsis, arguments);
  if (!shape.empty() && !typed.starts_with('-')) return offer_shape(shape);
  for (const Usage::Option& option : usage.options) offer_word(option.name, option.help);
}

}  // namespace

void offer_completions(const Program& program, const Strings& words) {
  const std::vector<Subcommand> commands = program.shown_commands();
  if (words.size() == 1 && words[0].starts_with('-')) {
    for (const char* option : {"--help", "--version"}) offer_word(option);
  } else if (words.size() <= 1 || (words.size() == 2 && words[0] == "help")) {
    for (const Subcommand& each : commands) offer_word(each.name, each.job);
  } else if (const Subcommand* command = find_named(commands, words[0])) {
    try {
      command->run({"--help"});
    } catch (const Usage& usage) {
      offer_for_command(usage, std::span(words).subspan(1, words.size() - 2), words.back());
    }
  }
}

ExitStatus completion_command(const Strings& words) {
  const Strings names =
      Options("warpsweep completion bash|zsh",
              "Prints a script with which the shell completes commands, options and files.\n"
              "Put this line in ~/.bashrc, or the same with zsh in ~/.zshrc:\n"
              "  eval \"$(warpsweep completion bash)\"")
          .parse(words, 1, 1);
  if (!contains({"bash", "zsh"}, names[0]))
    throw InputError("there is completion for bash and zsh, but not for {}", quote(names[0]));
  print_verbatim(names[0] == "bash" ? bash_script : zsh_script);
  return ExitStatus::fine;
}

}  // namespace warpsweep
