// Presses Tab in a real bash and a real zsh.
#include "support/terminal.hpp"

namespace warpsweep::test {
namespace {

class Shell {
 public:
  Shell(const Sandbox& box, const Strings& words, const std::string& setup) : terminal_(box, words, 200) {
    terminal_.type(R"(PS1=rea''dy:; show() { printf '<%s>' "$@"; echo; }; )" + setup + "\n");
    terminal_.read_until("ready:");
  }

  // The words of the command line after these keys, each in angle brackets.
  std::string words_after(const std::string& keys) const {
    terminal_.type(keys + "\001show \n");  // Ctrl-A goes to the start of the line.
    std::string text = terminal_.read_until(">\r\n");
    if (!has_text(text.substr(text.rfind(">\n")), "ready:")) terminal_.read_until("ready:");
    text.resize(text.rfind(">\n") + 1);
    return text.substr(text.rfind("<warpsweep"));
  }

 private:
  Terminal terminal_;
};

void check_completion(const Strings& shell_words, const std::string& setup) {
  Sandbox box;
  box.environment["HOME"] = box.path();
  box.environment["PATH"] = program().parent_path().string() + ":" + environment_variable("PATH");
  for (const char* name : {"sum.yaml", "sum.csv", "sum.cu", "saved/in.yaml", "my $(touch ran) 'file.yaml"})
    box.write(name, "");
  const Shell shell(box, shell_words, setup);
  for (const auto& [keys, words] : std::vector<std::pair<std::string, std::string>>{
           {"warpsweep be\t", "<warpsweep><best>"},
           {"warpsweep help rec\t", "<warpsweep><help><record>"},
           {"warpsweep run --retry-f\t", "<warpsweep><run><--retry-failed>"},
           {"warpsweep best --by k\t", "<warpsweep><best><--by><kernel>"},
           {"warpsweep best --by=e\t", "<warpsweep><best><--by=energy>"},
           {"warpsweep plan --device a\t", "<warpsweep><plan><--device><auto>"},
           {"warpsweep completion z\t", "<warpsweep><completion><zsh>"},
           {"warpsweep run --set n=1 su\t", "<warpsweep><run><--set><n=1><sum.yaml>"},
           {"warpsweep run sum.yaml -o su\t", "<warpsweep><run><sum.yaml><-o><sum.csv>"},
           {"warpsweep run --output=su\t", "<warpsweep><run><--output=sum.csv>"},
           {"warpsweep run sa\t\t", "<warpsweep><run><saved/in.yaml>"},
           {"warpsweep new x --from su\t", "<warpsweep><new><x><--from><sum.cu>"},
           {"warpsweep run --plugin-path s\tx", "<warpsweep><run><--plugin-path><saved/x>"},
           {"warpsweep run --set n= sum.y\t", "<warpsweep><run><--set><n=><sum.yaml>"},
           {"warpsweep merge sum.csv su\t", "<warpsweep><merge><sum.csv><sum.csv>"},
           {"warpsweep run my\t", "<warpsweep><run><my $(touch ran) 'file.yaml>"},
           {"warpsweep run my\\ \\$\\(t\t", "<warpsweep><run><my $(touch ran) 'file.yaml>"},
           {"warpsweep-slurm sub\t--omit mem,g\t", "<warpsweep-slurm><submit><--omit><mem,gres>"}})
    CHECK(shell.words_after(keys) == words);
  CHECK_FALSE(box.has("ran"));
}

}  // namespace

TEST_CASE("completion: bash completes commands, options, values and files") {
  check_completion({"bash", "--norc", "-i"}, R"sh(eval "$(warpsweep completion bash)")sh");
}

TEST_CASE("completion: zsh completes commands, options, values and files") {
  if (Sandbox().execute({"sh", "-c", "command -v zsh"}).status != 0) return skip("this needs zsh");
  check_completion({"zsh", "--no-rcs", "-i"}, R"sh(bindkey -e; eval "$(warpsweep completion zsh)")sh");
}

TEST_CASE("completion: the script that activates a checkout loads it") {
  const Sandbox box;
  box.write("scripts/activate", read_file(SOURCE_FOLDER "/scripts/activate"));
  fs::create_directory_symlink(installation(), box.path("build"));
  const Shell shell(box, {"bash", "--norc", "-i"}, "unset HISTFILE; source scripts/activate");
  CHECK(shell.words_after("warpsweep dev\t--c\t") == "<warpsweep><devices><--ceilings>");
}

TEST_CASE("completion: each command offers just the options of its help") {
  const Sandbox box;
  const auto offers = [&](Strings words, const char* typed) {
    words.emplace_back(typed);
    return each_of(split(box.run(words).out, '\n'), [](const auto& line) { return split(line, '\t').at(1); });
  };
  const Strings commands = offers({"complete"}, "");
  CHECK(commands.size() >= 15);
  CHECK_FALSE(contains(commands, "slurm"));
  for (const std::string& command : commands) {
    Strings listed;
    for (const std::string& line : split(box.run({command, "--help"}).out, '\n')) {
      if (line.starts_with("  -")) listed.push_back(split(line.substr(line.find("--")))[0]);
    }
    CHECK(offers({"complete", command}, "--") == listed);
  }
}

}  // namespace warpsweep::test
