#include "results/store.hpp"

#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

// Each point has a row of either device, and those two share the hash of their key.
std::vector<Cells> rows_of_two_devices(int points) {
  std::vector<Cells> rows;
  for (int size = 1; size <= points; ++size) {
    for (const char* device : {"A", "B"}) rows.push_back(tile_row(size, 8, 10, {{"device", device}}));
  }
  return rows;
}

}  // namespace

TEST_CASE("store: each row ends as its last replacement, however long that has waited") {
  const Sandbox box;
  write_rows(box.path("out.csv"), rows_of_two_devices(200));
  Rows expected = box.rows();
  LockedOutput output(box.path("out.csv"));
  Store store(output, {}, {});
  std::mt19937_64 random(3);
  for (int turn = 0; turn < 1000; ++turn) {
    Row& row = expected[random() % expected.size()];
    row = row.with({{"message", fmt::format("=turn {},\n\"\xFF\"", turn)}});
    store.replace(row);
  }
  CHECK_FALSE(box.has(".out.csv.waiting"));
  store.flush();
  CHECK(each_of(box.rows(), cells_of) == each_of(expected, cells_of));
}

}  // namespace warpsweep::test
