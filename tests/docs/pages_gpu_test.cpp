#include "support/pages.hpp"

namespace warpsweep::test {

TEST_CASE("docs: each page's commands run") {
  std::size_t count = 0;
  for (const fs::path& page : doc_pages()) {
    if (std::ranges::any_of(blocks_of(page), [](const CodeBlock& block) { return block.has("gpu"); }))
      count += follow_page(page, Sandbox(), "gpu");
  }
  CHECK(count >= 20);
}

}  // namespace warpsweep::test
