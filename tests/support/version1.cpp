#include "support/version1.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "results/csv.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {

Version1::Version1(const char* folder) {
  fs::copy(installation() / "tests" / folder, path(), fs::copy_options::recursive);
  stored_ = rows("results.csv");
}

void Version1::rename_raw_file() {
  CHECK_CONTAINS(run(split("plan sweep.yaml")).err, "words.txt is not NumPy data");
  fs::copy_file(path("words.txt"), path("words.bin"));
  write("sweep.yaml",
        boost::replace_all_copy(read("sweep.yaml"), "weights: words.txt", "weights: words.bin"));
  const auto header = std::make_shared<const Header>(stored_.at(0).header().names());
  for (Row& row : stored_) {
    Cells cells = cells_of(row);
    if (!cells["param.weights"].empty()) cells["param.weights"] = "words.bin";
    cells["point"] = Row(header, cells).point_hash();
    CHECK((cells["point"] == row["point"]) == row["param.weights"].empty());
    row = Row(header, cells);
  }
  write_table(path("results.csv"), *header, stored_);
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

void check_options(const Cells& by_command) {
  for (const auto& [command, options] : by_command) {
    const Result help = Sandbox().run(split(command + " --help"));
    REQUIRE_STATUS(help, 0);
    // The list that follows the synopsis is made from the options that are really declared.
    const Strings declared =
        split(boost::replace_all_copy(help.out.substr(help.out.find("\n  -")), ",", " "));
    for (const std::string& option : split(options + " -h --help"))
      CHECK_MESSAGE(contains(declared, option), command, " ", option);
  }
}

void check_columns(const Rows& rows, std::string_view columns) {
  for (const std::string& column : split(columns)) CHECK_MESSAGE(rows.at(0).header().find(column), column);
}

}  // namespace warpsweep::test
