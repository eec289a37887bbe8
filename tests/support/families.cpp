#include "support/families.hpp"

namespace warpsweep::test {

void check_awkward_cases(const std::string& yaml, const Names& options) {
  Names all{"--set", "size=" + awkward_sizes,         "--set", "block=1,5,32,96,1024",
            "--set", "memory=global,pinned,zero-copy"};
  all.insert(all.end(), options.begin(), options.end());
  Rows rows = Sandbox().measure(quick + yaml, 0, all);
  const Names before = column(rows, "variant");
  std::erase_if(rows, [](const Row& row) {
    return row["status"] == "skipped" && row["message"].find("block") != std::string_view::npos;
  });
  check_all(rows, "ok");
  const Names after = column(rows, "variant");
  CHECK(std::set(before.begin(), before.end()) == std::set(after.begin(), after.end()));
}

}  // namespace warpsweep::test
