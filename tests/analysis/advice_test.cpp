// The advice on one kernel. hecbench.csv has the counters of twenty kernels of HeCBench, read on an H200.
#include "analysis/advice.hpp"

#include <regex>

#include "analysis/bottleneck.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

Rows recorded(const char* name) {
  return parse_csv(read_file(fs::path(SOURCE_FOLDER) / "tests/analysis" / name));
}

Strings advice_for(const char* plugin, const Cells& changes = {}) {
  return names_of(advice_on(only(recorded("hecbench.csv"), {{"plugin", plugin}}).with(changes)));
}

// Whether some cell of the row, rounded, is the number that a sentence shows.
bool is_in_row(const std::string& shown, const Row& row) {
  const double number = parse<double>(shown).value();
  return std::ranges::any_of(row.header().names(), [&](const std::string& column) {
    const double value = figure(row, column);
    return fmt::format("{:.0f}", value) == shown || fmt::format("{:.1f}", value) == shown ||
           parse<double>(fmt::format("{:.3g}", value)) == number;
  });
}

}  // namespace

// Each of these kernels was rewritten as advised, and ran 1.4 to 32 times as fast.
TEST_CASE("advice: public kernels get the changes that have made them faster") {
  CHECK(advice_for("atomicReduction").at(0) == "narrow loads");
  CHECK(advice_for("background_subtract").at(0) == "narrow loads");
  CHECK(advice_for("entropy").at(0) == "spills");
  CHECK(advice_for("softmax").at(0) == "wasted sectors");
  for (const char* plugin : {"layout", "matrix_rotate", "page_rank"})
    CHECK(advice_for(plugin) == Strings{"too few blocks", "wasted sectors"});
}

TEST_CASE("advice: double precision is accidental only where no buffer holds doubles") {
  CHECK(advice_for("gabor") == Strings{"double precision"});
  CHECK(advice_for("gabor", {{"fp64_buffers", "0"}}) == Strings{"accidental FP64"});
}

TEST_CASE("advice: wide loads are not taken for wasted sectors") {
  // It loads three floats a thread, one at a time.
  CHECK(advice_for("rodrigues", {{"ceiling_pct", "70"}}) == Strings{"wasted sectors"});
  CHECK(advice_for("burger") == Strings{"too few loads in flight"});  // Doubles.
  const Row wide = only(recorded("causes.csv"), {{"plugin", "widths"}, {"variant", "mended"}});
  CHECK(advice_on(wide.with({{"ceiling_pct", "85"}})).empty());
}

// These are the counters of the matvec example's baseline, read on an H200. Half of its loads touch 32
// sectors and half touch one, so on average they look like loads of 16 bytes.
TEST_CASE("advice: scattered loads do not hide among broadcast ones") {
  Cells matvec{{"ceiling_pct", "20.95"},    {"waves", "0.2424"},           {"l1_pct", "95.6"},
               {"issue_pct", "3.5"},        {"instructions", "20013056"},  {"global_sectors", "138420224"},
               {"global_loads", "8388608"}, {"sectors_per_load", "16.50"}, {"cycles_per_load", "4.26"},
               {"global_stores", "2048"},   {"sectors_per_store", "4.00"}, {"shared_wavefronts", "2048"}};
  CHECK(advice_for("softmax", matvec) == Strings{"wasted sectors"});
  matvec["l1_pct"] = "25";  // Wide loads would keep L1 this busy.
  CHECK_FALSE(contains(advice_for("softmax", matvec), "wasted sectors"));
}

TEST_CASE("advice: a kernel at a ceiling is told of nothing that cannot help") {
  CHECK(advice_for("rodrigues") == Strings{"fewer bytes"});
  CHECK(advice_for("softmax", {{"ceiling_pct", "99"}}).at(0) == "wasted sectors");  // DRAM is nearly idle.
  CHECK(advice_for("softmax", {{"ceiling_pct", ""}, {"gb_per_s", ""}, {"dram_pct", "88"}}).at(0) ==
        "wasted sectors");
  CHECK(advice_for("stencil1d", {{"tensor_pct", "92"}, {"sm_pct", "92"}}).empty());
  const Row over_pcie = only(recorded("hecbench.csv"), {{"plugin", "chi2"}})
                            .with({{"memory", "zero-copy"}, {"ceiling_pct", "99.4"}});
  CHECK(names_of(advice_on(over_pcie)) == Strings{"fewer bytes"});
  CHECK_CONTAINS(describe_limit(over_pcie), "limited by memory: PCIe runs at 99%");
}

TEST_CASE("advice: a full queue is no call for more loads, and a little FP64 hides no special functions") {
  CHECK(advice_for("burger", {{"top_stall", "lg_throttle"}}).empty());
  CHECK(advice_for("keogh", {{"fp64_pct", "3.1"}, {"special_pct", "80"}}).at(0) == "special functions");
}

TEST_CASE("advice: the remaining rules hold where their counters say so") {
  CHECK(advice_for("channelShuffle").at(0) == "barriers");
  CHECK(advice_for("stencil1d").at(0) == "shared-memory traffic");
  CHECK(advice_for("keogh") == Strings{"special functions"});
  CHECK(advice_for("floydwarshall").at(0) == "uneven work");
  CHECK(advice_for("floydwarshall", {{"single_us", "5.0"}}) == Strings{"short launch"});
  CHECK(advice_for("chi2", {{"occupancy_pct", "25"}, {"active_warps_pct", "24"}, {"waves", "20"}}).at(0) ==
        "low occupancy");
  CHECK(advice_for("burger", {{"dram_bytes", "2e9"}, {"dram_pct", "85"}}).at(0) == "repeated loads");
  CHECK(advice_for("stencil1d", {{"bank_conflicts", "1.5e7"}, {"atomic_wavefronts", "1.7e7"}}).at(0) ==
        "contended atomics");
}

TEST_CASE("advice: every measured figure that it cites is in the row") {
  const std::regex cited(R"((\d+\.\d+(e[-+]\d+)?)(?! times)|(\d+)%(?! of the GPU))");
  Rows rows = recorded("hecbench.csv");
  append(rows, recorded("causes.csv"));
  for (const Row& row : rows) {
    std::string text = describe_limit(row);
    for (const Advice& each : advice_on(row)) text += each.evidence;
    const std::sregex_iterator first(text.begin(), text.end(), cited), end;
    REQUIRE(first != end);
    for (const std::smatch& found : std::vector(first, end))
      CHECK_MESSAGE(is_in_row(found[1].matched ? found[1] : found[3], row), found.str(), " in: ", text);
    CHECK_MESSAGE(text.starts_with(fmt::format("is limited by {}", row["limiter"])), text);
  }
}

}  // namespace warpsweep::test
