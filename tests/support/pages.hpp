// The code blocks of the README and the docs. CONTRIBUTING.md says what the words after a block's language
// mean.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

struct CodeBlock {
  Strings words;  // Its language comes first.
  std::string text;

  bool has(std::string_view word) const { return contains(words, word); }
  std::string value_of(const std::string& key) const;  // Of the word `key=value`, or else empty.
};

std::vector<fs::path> doc_pages();
std::vector<CodeBlock> blocks_of(const fs::path& page);

// Follows each link of the manual in this folder, which is the source's or that of an installed tree.
void check_links(const fs::path& folder);

// Saves a page's files and runs its commands in order. `place` is "gpu", "slurm" or empty, and a command that
// needs another place is left out. Returns the number of blocks that were run.
std::size_t follow_page(const fs::path& page, const Sandbox& box, std::string_view place,
                        const std::function<Result(const Strings&)>& execute = {});

}  // namespace warpsweep::test
