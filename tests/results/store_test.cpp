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

TEST_CASE("store: its rows are those of the file, whatever has changed since it was read") {
  const Sandbox box;
  write_rows(box.path("out.csv"), rows_of_two_devices(2));
  const Rows first = box.rows();
  const auto check_after = [&](const std::vector<std::size_t>& dropped, const auto& change,
                               std::size_t count) {
    LockedOutput output(box.path("out.csv"));
    Store store(output, {}, dropped);
    change(store);
    const Rows rows = store.rows();
    CHECK(rows.size() == count);
    CHECK(each_of(rows, cells_of) == each_of(box.rows(), cells_of));
  };
  check_after({}, [](Store&) {}, 4);
  check_after({}, [](Store& store) { store.rows(); }, 4);
  check_after({0}, [](Store&) {}, 3);
  check_after({}, [&](Store& store) { store.append(first[0]); }, 4);
  check_after({}, [&](Store& store) { store.replace(first[1].with({{"message", "new"}})); }, 4);
}

}  // namespace warpsweep::test
