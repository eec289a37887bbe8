#include "model/packed_texts.hpp"

#include "support/rows.hpp"

namespace warpsweep::test {

TEST_CASE("packed texts: each comes back from its position, however many are empty") {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 1000; ++trial) {
    Strings texts(random() % 140);
    const std::uint64_t share_filled = random() % 5;  // In quarters.
    for (std::string& text : texts) {
      if (random() % 4 >= share_filled) continue;
      std::generate_n(std::back_inserter(text), 1 + random() % 9,
                      [&] { return static_cast<char>(random()); });
    }
    const PackedTexts packed(texts);
    REQUIRE(each_of(indices(0, texts.size()), [&](std::size_t i) { return std::string(packed[i]); }) ==
            texts);
  }
}

TEST_CASE("packed texts: a long text leaves its neighbours whole") {
  const Strings texts{"a", std::string(200'000, 'x'), "", "b"};
  const PackedTexts packed(texts);
  for (std::size_t i = 0; i < texts.size(); ++i) CHECK(packed[i] == texts[i]);
}

}  // namespace warpsweep::test
