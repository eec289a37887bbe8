#include "support/pages.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <regex>

namespace warpsweep::test {
namespace {

// It puts this warpsweep and its package first on their paths, and lets `python3` be the first one that has
// pandas. A missing program ends the block with the status that warpsweep has for what a machine lacks.
constexpr const char* prologue = R"(PATH=$0:$PATH
export PYTHONPATH=$0/../share/warpsweep/python${PYTHONPATH:+:$PYTHONPATH}
python3() {
  for python in "$WARPSWEEP_PYTHON" python3 /usr/bin/python3; do
    if command "$python" -c 'import pandas' 2>/dev/null; then command "$python" "$@"; return; fi
  done
  echo "no Python has pandas" >&2 && return 3
}
for needed in "$@"; do command -v "$needed" >/dev/null || { echo "$needed is missing" >&2 && exit 3; }; done
)";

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

std::string CodeBlock::value_of(const std::string& key) const {
  for (const std::string& word : words) {
    if (word.starts_with(key + "=")) return word.substr(key.size() + 1);
  }
  return "";
}

std::vector<fs::path> doc_pages() {
  const fs::path folder = installation() / "share/doc/warpsweep";
  std::vector<fs::path> pages{folder / "README.md"};
  for (const fs::directory_entry& page : fs::directory_iterator(folder / "docs")) pages.push_back(page);
  std::ranges::sort(pages);
  return pages;
}

std::vector<CodeBlock> blocks_of(const fs::path& page) {
  const std::string text = read_file(page);
  constexpr std::string_view fence = "\n```";
  std::vector<CodeBlock> blocks;
  for (std::size_t at = text.find(fence); at != std::string::npos;) {
    const std::size_t words = at + fence.size(), body = text.find('\n', words), end = text.find(fence, body);
    REQUIRE(end != std::string::npos);
    blocks.push_back({split(text.substr(words, body - words)), text.substr(body + 1, end - body)});
    at = text.find(fence, end + 1);
  }
  return blocks;
}

void check_links(const fs::path& folder) {
  const std::regex link(R"(\]\((?!https:)([^)#]*)#?([^)]*)\))");
  std::vector<fs::path> pages{folder / "README.md", folder / "CONTRIBUTING.md", folder / "CHANGELOG.md",
                              folder / "tests/benchmarks/README.md"};
  for (const fs::directory_entry& page : fs::directory_iterator(folder / "docs")) pages.push_back(page);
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

std::size_t follow_page(const fs::path& page, const Sandbox& box, std::string_view place,
                        const std::function<Result(const Strings&)>& execute) {
  fs::copy(installation() / "share/warpsweep/experiments/", box.path("experiments"),
           fs::copy_options::recursive);
  std::size_t count = 0;
  for (const CodeBlock& block : blocks_of(page)) {
    if (const std::string file = block.value_of("write"); !file.empty()) box.write(file, block.text);
    if (const std::string file = block.value_of("append"); !file.empty())
      box.write(file, box.read(file) + block.text);
    const std::string_view needed = block.has("gpu") ? "gpu" : block.has("slurm") ? "slurm" : place;
    if (!block.has("sh") || block.has("setup") || needed != place) continue;

    Strings command{"bash", "-e", "-c", prologue + block.text, program().parent_path()};
    add_missing(command, split(block.value_of("needs"), ','));
    const Result result = execute ? execute(command) : box.execute(command);
    INFO(page.filename().string(), ":\n", block.text);
    if (result.status == static_cast<int>(ExitStatus::machine)) {
      skip(result.err);
    } else if (!block.has("gate") || result.status != 1) {
      REQUIRE_STATUS(result, block.has("fails") ? 1 : 0);
    }
    ++count;
  }
  return count;
}

}  // namespace warpsweep::test
