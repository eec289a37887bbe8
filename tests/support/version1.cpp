#include "support/version1.hpp"

namespace warpsweep::test {

Version1::Version1(const char* folder) {
  fs::copy(installation() / "tests" / folder, path());
  stored_ = rows("results.csv");
}

void Version1::check_as_stored(const Rows& measured) const {
  REQUIRE_FALSE(measured.empty());
  for (const Row& row : measured) {
    const Row old = only(stored_, {{"point", std::string(row["point"])}});
    for (const std::string& column : split("problem status answer size_unit measure"))
      CHECK_MESSAGE(row[column] == old[column], column, " of ", row.point().label(), ": ", row["message"]);
  }
}

void Version1::check_library(std::string_view variant) const {
  const Rows measured = measure(fmt::format(R"(
plugin: '{}'
measure: {{precision: 5%, max_time: 20ms}}
sweeps:
  - axes: {{variant: [{variant}], size: 1024, waves: 4}}
  - axes: {{variant: [{variant}], size: 1024, outcome: [judged, unchecked, wrong, failed, skipped]}}
    measure: {{samples: 7, transfers: false}})",
                                            fixture("promised").string(), fmt::arg("variant", variant)),
                                1);
  CHECK(column(measured, "status") == split("ok ok unchecked wrong failed skipped"));
  check_as_stored(measured);
}

void check_columns(const Rows& rows, std::string_view columns) {
  for (const std::string& column : split(columns)) CHECK_MESSAGE(rows.at(0).header().find(column), column);
}

}  // namespace warpsweep::test
