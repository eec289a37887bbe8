#include "support/pages.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <regex>

#include "support/cluster.hpp"

namespace warpsweep::test {
namespace {

const fs::path source_folder = SOURCE_FOLDER;

std::string text_of_files_in(const fs::path& folder) {
  std::string text;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(source_folder / folder))
    text += file.is_regular_file() ? read_file(file) : "";
  return text;
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

// The first group of each match.
Strings groups_in(const std::string& text, const char* pattern) {
  const std::regex regex(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), regex, 1), std::sregex_token_iterator()};
}

}  // namespace

TEST_CASE("docs: the commands that need no GPU run") {
  std::size_t count = 0;
  for (const fs::path& page : doc_pages()) count += follow_page(page, Sandbox(), "");
  CHECK(count >= 8);
}

TEST_CASE("docs: the commands for Slurm run") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  for (const char* name : {"sweep.yaml", "nightly.yaml"})
    cluster.write(name, "plugin: array_sum\naxes: {variant: cpu, size: [1, 2]}\nmeasure: {samples: 1}");
  cluster.write("modules.sh", "true");
  CHECK(follow_page(source_folder / "docs/clusters.md", cluster, "slurm",
                    [&](const Strings& words) { return cluster.login(words); }) == 2);
}

TEST_CASE("docs: each block that is not run agrees with what it is taken from") {
  const std::string examples = text_of_files_in("experiments") + text_of_files_in("core/template") +
                               read_file(source_folder / "tests/compile/install_test.cpp");
  const std::string headers = without_spaces(text_of_files_in("core/sdk"));
  for (const fs::path& page : doc_pages()) {
    for (const CodeBlock& block : blocks_of(page)) {
      INFO(page.filename().string(), ":\n", block.text);
      if (block.has("signatures")) {
        for (const std::string& line : split(block.text, '\n')) {
          const bool is_declared =
              line.starts_with("//") ||
              headers.find(without_spaces(line.substr(0, line.find(';')))) != std::string::npos;
          CHECK_MESSAGE(is_declared, line);
        }
      } else if (block.has("sh")) {
        REQUIRE_STATUS(Sandbox().execute({"bash", "-n", "-c", block.text}), 0);
      } else if (block.words.size() == 1 && !block.has("text") && !block.text.starts_with("# ")) {
        const bool is_shipped = examples.find(block.text) != std::string::npos;
        CHECK(is_shipped);
      }
    }
  }
}

TEST_CASE("docs: every link leads somewhere") { check_links(source_folder); }

TEST_CASE("docs: commands.md names every command") {
  const std::string page = read_file(source_folder / "docs/commands.md");
  const Strings commands = groups_in(Sandbox().run({"--help"}).out, R"(\n  ([a-z]+)  )");
  REQUIRE(commands.size() >= 10);
  for (const std::string& command : commands) CHECK_CONTAINS(page, "`" + command + "`");
}

TEST_CASE("docs: the code has each message of troubleshooting.md") {
  // A long message is several literals in a row.
  const std::string code = boost::erase_all_copy(without_spaces(text_of_files_in("core")), "\"\"");
  const Strings messages =
      groups_in(read_file(source_folder / "docs/troubleshooting.md"), R"(\n\| `([^`]+)` \|)");
  REQUIRE(messages.size() >= 10);
  for (const std::string& message : messages) CHECK_MESSAGE(has_text(code, without_spaces(message)), message);
}

}  // namespace warpsweep::test
