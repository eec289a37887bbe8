#include "support/pages.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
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

// As GitHub makes them from the headings.
Strings anchors_of(const fs::path& page) {
  Strings anchors;
  for (const std::string& line : split(read_file(page), '\n')) {
    if (line.starts_with('#'))
      anchors.push_back(boost::replace_all_copy(
          std::regex_replace(lower(line), std::regex("^#+ |[^-\\w ]"), ""), " ", "-"));
  }
  return anchors;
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
      if (const std::string command = block.value_of("help"); !command.empty()) {
        CHECK(without_spaces(Sandbox().run(split(command + ",--help", ',')).out) ==
              without_spaces(block.text));
      } else if (block.has("signatures")) {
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

TEST_CASE("docs: every link leads somewhere") {
  const std::regex link(R"(\]\((?!https:)([^)#]*)#?([^)]*)\))");
  std::vector<fs::path> pages{source_folder / "CONTRIBUTING.md", source_folder / "CHANGELOG.md",
                              source_folder / "tests/benchmarks/README.md"};
  for (const fs::path& page : doc_pages()) pages.push_back(fs::canonical(page));
  for (const fs::path& page : pages) {
    std::string text = read_file(page);
    for (const CodeBlock& block : blocks_of(page)) boost::erase_first(text, block.text);
    for (std::sregex_iterator each(text.begin(), text.end(), link), end; each != end; ++each) {
      INFO(page.filename().string(), ": ", each->str());
      const fs::path target = each->length(1) == 0 ? page : page.parent_path() / each->str(1);
      REQUIRE(fs::exists(target));
      if (each->length(2) != 0) CHECK(contains(anchors_of(target), each->str(2)));
    }
  }
}

}  // namespace warpsweep::test
