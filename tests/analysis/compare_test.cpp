#include "results/metadata.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

using File = std::vector<Cells>;

Result run_compare(const File& before, const File& after, Strings options = {}) {
  const Sandbox box;
  write_rows(box.path("old.csv"), before);
  write_rows(box.path("new.csv"), after);
  options.insert(options.begin(), {"compare", "old.csv", "new.csv"});
  return box.run(options);
}

// Of one point, beside another that stays the same.
std::string verdict(File before, File after, Strings options = {}) {
  before.push_back(timed_row("steady", 50));
  after.push_back(timed_row("steady", 50));
  options.emplace_back("--csv");
  const Result result = run_compare(before, after, options);
  const Row row = only(parse_csv(result.out), {{"variant", "a"}});
  return fmt::format("{} {}", row["verdict"sv], result.status);
}

File taking(double time, const Cells& changes = {}) { return {timed_row("a", time, changes)}; }
File being(const char* status) { return taking(100, {{"status", status}}); }

}  // namespace

TEST_CASE("compare: a change counts beyond the threshold, the floor and the intervals") {
  CHECK(verdict(taking(100), taking(103)) == "slower 1");
  CHECK(verdict(taking(100), taking(97)) == "faster 0");
  CHECK(verdict(taking(100), taking(101.9)) == "same 0");
  CHECK(verdict(taking(100), taking(101.9), {"--threshold", "1%"}) == "slower 1");
  CHECK(verdict(taking(100), taking(103), {"--threshold", "5 %"}) == "same 0");
  CHECK(verdict(taking(3), taking(3.19)) == "same 0");
  CHECK(verdict(taking(3), taking(3.25)) == "unclear 0");
  CHECK(verdict(taking(3), taking(3.35)) == "slower 1");
  CHECK(verdict(taking(20), taking(21)) == "slower 1");
  CHECK(verdict(taking(100), taking(103, {{"kernel_us_low", "99"}})) == "unclear 0");
  CHECK(verdict(taking(100), taking(101, {{"kernel_us_high", "120"}})) == "unclear 0");
  const Cells no_interval{{"kernel_us_low", ""}, {"kernel_us_high", ""}};
  CHECK(verdict(taking(100, no_interval), taking(105, no_interval)) == "unclear 0");
  CHECK(verdict(taking(100, no_interval), taking(200, no_interval)) == "slower 1");

  const File slow_upload = taking(100, {{"upload_us", "200"}});
  CHECK(verdict(taking(100, {{"upload_us", "100"}}), slow_upload) == "same 0");
  CHECK(verdict(taking(100, {{"upload_us", "100"}}), slow_upload, {"--by", "total"}) == "slower 1");
}

TEST_CASE("compare: changes of status") {
  for (const char* bad : {"wrong", "failed", "timeout"}) {
    CHECK(verdict(being("ok"), being(bad)) == "broken 1");
    CHECK(verdict(being("ok"), being(bad), {"--allow-lost"}) == "broken 1");
    CHECK(verdict({}, being(bad)) == "broken 1");
    CHECK(verdict(being(bad), being("ok")) == "fixed 0");
    CHECK(verdict(being(bad), being(bad)) == "same 0");
  }
  CHECK(verdict({}, being("ok")) == "added 0");
  CHECK(verdict(being("ok"), {}) == "lost 1");
  CHECK(verdict(being("ok"), being("skipped")) == "lost 1");
  CHECK(verdict(being("ok"), {}, {"--allow-lost"}) == "lost 0");
  CHECK(verdict(being("skipped"), being("skipped")) == "same 0");
}

TEST_CASE("compare: a file cut at any byte does not pass") {
  const Sandbox box;
  write_rows(box.path("old.csv"), {timed_row("a", 10), timed_row("b", 20)});
  const std::string whole = box.read("old.csv");
  for (std::size_t length = 0; length + 1 < whole.size(); length += length + 40 < whole.size() ? 7 : 1) {
    box.write("new.csv", whole.substr(0, length));
    const int status = box.run({"compare", "old.csv", "new.csv"}).status;
    CHECK_MESSAGE((status == 1 || status == 2), "cut at ", length);
  }
  REQUIRE_STATUS(box.run({"compare", "old.csv", "old.csv"}), 0);
}

TEST_CASE("compare: a gate that has compared nothing does not pass") {
  const Result result = run_compare(taking(1), {timed_row("b", 1)}, {"--allow-lost"});
  REQUIRE_STATUS(result, 2);
  CHECK_CONTAINS(result.err, "nothing to compare");
  REQUIRE_STATUS(run_compare(taking(1), taking(1), {"--by", "total"}), 2);
  CHECK_CONTAINS(run_compare(taking(1), taking(1), {"--threshold", "0.02"}).err, "such as 2%");
}

TEST_CASE("compare: CPU rows do not carry a gate on totals that the GPU rows lack") {
  const Cells on_cpu = cpu_row(5, {{"upload_us", "0"}});
  const File with{timed_row("a", 100, {{"upload_us", "50"}}), on_cpu};
  const File without{timed_row("a", 1000), on_cpu};
  const Result lost = run_compare(with, without, {"--by", "total"});
  REQUIRE_STATUS(lost, 1);
  CHECK_CONTAINS(lost.out, "1 lost, 1 same");
  CHECK_CONTAINS(lost.err, "transfers were not timed");
  REQUIRE_STATUS(run_compare(without, without, {"--by", "total"}), 2);
}

TEST_CASE("compare: it says when too few samples hide a change") {
  const Cells no_interval{{"kernel_us_low", ""}, {"kernel_us_high", ""}};
  CHECK_CONTAINS(run_compare(taking(100), taking(108, no_interval)).err, "set measure.samples");
}

TEST_CASE("compare: the geometric mean, and what else differed") {
  const Result result = run_compare({timed_row("a", 100), timed_row("b", 100)},
                                    {timed_row("a", 800, {{"problem", "q0000000000000001"}}),
                                     timed_row("b", 50, {{"measure", "samples=9"}})});
  REQUIRE_STATUS(result, 1);
  for (const char* part : {"1 slower, 1 faster", "+700.0%", "over 2 GPU points: 2.0000"})
    CHECK_CONTAINS(result.out, part);
  CHECK_CONTAINS(result.err, "for 1 point, the inputs differed");
  CHECK_CONTAINS(result.err, "for 1 point, the settings differed");
}

TEST_CASE("compare: rows match across GPU models only if each file has one") {
  const Result across =
      run_compare({timed_row("a", 100), cpu_row(5)}, {timed_row("a", 50, {{"device", "newer"}}), cpu_row(5)});
  CHECK_CONTAINS(across.out, "1 faster, 1 same");
  CHECK_CONTAINS(across.out, "over 1 GPU point: 0.5000");
  CHECK_CONTAINS(across.out, "over 1 CPU point: 1.0000");
  CHECK_CONTAINS(across.err, "the device differed, GPU and then newer");

  const Result mixed =
      run_compare({timed_row("a", 100), timed_row("a", 10, {{"device", "second"}})},
                  {timed_row("a", 10, {{"device", "second"}}), timed_row("a", 1, {{"device", "third"}})});
  CHECK_CONTAINS(mixed.out, "1 lost, 1 added, 1 same");
}

TEST_CASE("compare: the more points there are, the further apart two intervals must lie") {
  const auto among = [](int points, double old_time, double time, double reach) {
    const auto interval = [&](double median) {
      return Cells{{"kernel_us_low", fmt::to_string(median - reach)},
                   {"kernel_us_high", fmt::to_string(median + reach)}};
    };
    File before = taking(old_time, interval(old_time)), after = taking(time, interval(time));
    for (int i = 2; i < points; ++i) {
      for (File* file : {&before, &after})
        file->push_back(timed_row("other", 50, {{"seed", std::to_string(i)}}));
    }
    return verdict(before, after);
  };
  CHECK(among(2, 100, 102.5, 1) == "slower 1");
  CHECK(among(200, 100, 102.5, 1) == "unclear 0");
  CHECK(among(200, 100, 105, 1) == "slower 1");
  CHECK(among(2, 8.6, 9.15, 0.03) == "slower 1");
  CHECK(among(200, 8.6, 9.15, 0.03) == "unclear 0");
  CHECK(among(5000, 20, 20.7, 0.02) == "slower 1");
}

TEST_CASE("compare: a disturbance of the slower row alone makes a change unclear") {
  for (const char* caveat : {"shared-gpu", "throttled"}) {
    const Cells disturbed{{"caveats", caveat}};
    CHECK(verdict(taking(100), taking(200, disturbed)) == "unclear 0");
    CHECK(verdict(taking(200, disturbed), taking(100)) == "unclear 0");
    CHECK(verdict(taking(100, disturbed), taking(200)) == "slower 1");
    CHECK(verdict(taking(100, disturbed), taking(200, disturbed)) == "slower 1");
  }
  CHECK(verdict(taking(100, {{"caveats", "throttled"}}),
                taking(200, {{"caveats", "throttled shared-gpu"}})) == "unclear 0");
  const Result on_cpu = run_compare({cpu_row(7)}, {cpu_row(3000, {{"caveats", "busy-host"}})});
  REQUIRE_STATUS(on_cpu, 0);
  CHECK_CONTAINS(on_cpu.out, "3.000 ms (busy-host)");
  CHECK_CONTAINS(on_cpu.err, "--retry-doubtful");
  CHECK(verdict(taking(100), taking(200, {{"caveats", "ungated"}})) == "slower 1");
}

TEST_CASE("compare: one tick of a coarse timer is no change") {
  const auto ticks = [](const char* time) {
    return taking(0,
                  {{"kernel_us", time}, {"kernel_us_low", time}, {"kernel_us_high", time}, {"gb_per_s", ""}});
  };
  CHECK(verdict(ticks("4.096"), ticks("5.120")) == "unclear 0");
  CHECK(verdict(ticks("4.096"), ticks("7.168")) == "slower 1");
}

TEST_CASE("compare: it warns of another card of the same model, and of a check that was lost") {
  const Sandbox box;
  for (const std::string name : {"old", "new"}) {
    write_rows(box.path(name + ".csv"),
               taking(100, {{"run", name}, {"status", name == "old" ? "ok" : "unchecked"}}));
    record_run(box.path(name + ".csv"),
               {.id = name, .target = {.gpu = {.name = "card", .uuid = "GPU-" + name}}});
  }
  const std::string warnings = box.run({"compare", "old.csv", "new.csv"}).err;
  CHECK_CONTAINS(warnings, "another card of the same model, GPU-old and then GPU-new");
  CHECK_CONTAINS(warnings, "checked before and is unchecked now");
  CHECK(box.run({"compare", "old.csv", "old.csv"}).err.find("another card") == std::string::npos);
}

}  // namespace warpsweep::test
