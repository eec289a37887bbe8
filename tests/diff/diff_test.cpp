// `diff` on a plugin of CPU variants, whose header says how long it takes and what it computes.
#include "support/checkout.hpp"

namespace warpsweep::test {
namespace {

constexpr const char* pausing_plugin = R"(#include <chrono>
#include <warpsweep/plugin.hpp>
#include "edit.h"
WARPSWEEP_PLUGIN(pausing, "") {
  auto n = plugin.size("elements", 4);
  auto more = plugin.parameter("more", 0, "").tunes();
  auto y = plugin.output<int>("y", n);
  plugin.reference([=](const warpsweep::Host& at) { for (int& each : at[y]) each = EXPECTED; });
  const auto run = [=](const warpsweep::Host& at) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(MICROSECONDS + at[more]);
    while (std::chrono::steady_clock::now() < end) continue;
    for (int& each : at[y]) each = GIVEN;
  };
  plugin.cpu_variant("one", run);
  if (HAS_TWO) plugin.cpu_variant("two", run);
})";

// The checkout is app/. The header lies in a folder that the sweep names by its absolute path, as the
// compile_commands.json of a build does.
struct Project : Sandbox {
  Project() {
    write("app/src/pausing.cu", pausing_plugin);
    write_header();
    write_sweep();
    commit(*this, {"."}, "app");
  }

  void write_header(int microseconds = 200, int given = 1, int expected = 1, bool has_two = true) const {
    write("app/my headers/edit.h",
          fmt::format("#define MICROSECONDS {}\n#define GIVEN {}\n#define EXPECTED {}\n#define HAS_TWO {}\n",
                      microseconds, given, expected, has_two));
  }
  void write_sweep(const std::string& rest = "axes: {variant: one}") const {
    write("app/tuning/s.yaml", fmt::format("plugin: ../src/pausing.cu\ncompile: {{flags: ['-I{}']}}\n{}",
                                           path("app/my headers").string(), rest));
  }
  Rows diff(const std::string& arguments, int status) const {
    return diff_of(*this, "app/tuning/s.yaml --threshold 10% " + arguments, status);
  }
  std::string error_of(const std::string& arguments) const {
    const Result result = run(split("diff app/tuning/s.yaml " + arguments));
    REQUIRE_STATUS(result, 2);
    return result.err;
  }
};

}  // namespace

TEST_CASE("diff: an edit is slower, faster or the same, and the checkout is left as it was") {
  const Project box;
  CHECK(only(box.diff("", 0))["verdict"sv] == "same");
  box.write_header(400);
  const std::string state = git(box, split("status --porcelain --ignored"), "app");
  const std::string index = box.read("app/.git/index");
  const Row slower = only(box.diff("", 1));
  CHECK(slower["verdict"sv] == "slower");
  CHECK(number(slower, "ratio_low") <= number(slower, "ratio"));
  CHECK(number(slower, "ratio") <= number(slower, "ratio_high"));
  CHECK(box.read("app/.git/index") == index);
  CHECK(git(box, split("status --porcelain --ignored"), "app") == state);

  fs::copy(box.path("app"), box.path("other"), fs::copy_options::recursive);
  commit(box, {"."}, "app");
  box.write_header(200);
  CHECK(column(box.diff("", 0), "verdict") == Strings{"faster"});
  CHECK(column(box.diff("HEAD~1", 0), "verdict") == Strings{"same"});
  fs::remove_all(box.path("app/.git"));
  CHECK(column(box.diff("other", 0), "verdict") == Strings{"faster"});
  CHECK_CONTAINS(box.run(split("diff app/tuning/s.yaml other --threshold 10%")).out, "95% interval");
}

TEST_CASE("diff: an edit that changes the answer fails, also if the reference changes with it") {
  const Project box;
  box.write_header(200, 2, 1);
  CHECK(only(box.diff("--allow-changed", 1))["verdict"sv] == "broken");
  box.write_header(200, 2, 2);
  CHECK(only(box.diff("", 1))["verdict"sv] == "changed");
  CHECK_CONTAINS(box.run(split("diff app/tuning/s.yaml")).out, "y[0]: expected 1, got 2");
  CHECK(only(box.diff("--allow-changed", 0))["verdict"sv] == "changed");
  box.write_header(200, 1, 2);
  CHECK(only(box.diff("", 1))["verdict"sv] == "changed");
}

TEST_CASE("diff: a point that seems slower gets its verdict although the time is up") {
  const Project box;
  box.write_header(400);
  CHECK(only(box.diff("--time 1ms", 1))["verdict"sv] == "slower");
}

TEST_CASE("diff: the old code never reads a present header in silence") {
  const Project box;
  fs::create_directory(box.path("other"));
  for (const char* folder : {"src", "tuning"}) fs::copy(box.path("app") / folder, box.path("other") / folder);
  CHECK_CONTAINS(box.error_of("other"), "other has no app/my headers/edit.h of its own");

  // The header moves to where it would shadow the old one, first untracked and then tracked.
  box.write_header(400);
  fs::rename(box.path("app/my headers/edit.h"), box.path("app/src/edit.h"));
  CHECK(only(box.diff("", 1))["verdict"sv] == "slower");
  commit(box, {"."}, "app");
  CHECK(only(box.diff("HEAD~1", 1))["verdict"sv] == "slower");
}

TEST_CASE("diff: an edit of the sweep file is compared too") {
  const Project box;
  box.write_sweep("axes: {variant: one, more: 300}");
  CHECK(column(box.diff("", 1), "verdict") == Strings{"slower"});
  box.write_sweep("axes: {variant: one, more: [0, 300], size: [4, 5]}");
  CHECK(column(box.diff("", 0), "verdict") == Strings(4, "same"));

  box.write_sweep("axes: {variant: [one, two]}");
  commit(box, {"."}, "app");
  box.write_header(200, 1, 1, false);
  box.write_sweep();
  CHECK(column(box.diff("", 1), "verdict") == Strings{"same", "lost"});
  commit(box, {"."}, "app");
  box.write_header();
  box.write_sweep("axes: {variant: [one, two]}");
  CHECK(column(box.diff("", 0), "verdict") == Strings{"same", "added"});
}

TEST_CASE("diff: a search is stood for by the leaders in its results file") {
  const Project box;
  box.write_sweep(
      "axes: {variant: one, more: {from: 0, to: 900, step: 100}}\nsearch: 10\nmeasure: {samples: 5}");
  CHECK_CONTAINS(box.error_of(""), "run the sweep first");
  REQUIRE_STATUS(box.run(split("run app/tuning/s.yaml -q")), 0);
  const Rows lines = box.diff("", 0);
  CHECK(column(lines, "param.more") == Strings{"0", "100", "200"});
  CHECK(column(lines, "verdict") == Strings(3, "same"));
}

TEST_CASE("diff: a submodule's headers are those of the revision, and untracked ones are the present ones") {
  const Project box;
  git(box, split("rm -rq --cached ."), "app");
  commit(box, {"."}, "app/my headers");
  box.write("app/src/generated.h", "");
  box.write("app/src/pausing.cu", std::string("#include \"generated.h\"\n") + pausing_plugin);
  commit(box, {"my headers", "src/pausing.cu"}, "app");
  box.write_header(400);
  CHECK(column(box.diff("", 1), "verdict") == Strings{"slower"});
}

TEST_CASE("diff: it says why there is nothing to compare with") {
  const Project box;
  CHECK_CONTAINS(box.error_of("v9"), "'v9' is neither a folder nor a revision");
  CHECK_CONTAINS(box.error_of("--time soon"), "--time: error: expected a time");
  fs::create_directory(box.path("both"));
  git(box, {"branch", "both"}, "app");
  CHECK_CONTAINS(box.error_of("both"), "both a folder and a revision");
  fs::create_directory(box.path("empty"));
  CHECK_CONTAINS(box.error_of("empty"), "empty has no app/src/pausing.cu of its own");

  box.write("app/src/pausing.cu", "this is no C++");
  commit(box, {"."}, "app");
  box.write("app/src/pausing.cu", pausing_plugin);
  CHECK_CONTAINS(box.error_of(""), "the sweep does not build as it is in HEAD");
  git(box, split("rm -qf --cached src/pausing.cu"), "app");
  git(box, split("commit -qm Removed"), "app");
  CHECK_CONTAINS(box.error_of(""), "HEAD has no app/src/pausing.cu of its own");

  box.write("app/tuning/s.yaml", "plugin: array_sum\naxes: {variant: cpu}");
  commit(box, {"tuning"}, "app");
  CHECK_CONTAINS(box.error_of(""), "is a built library");
  fs::remove_all(box.path("app/.git"));
  CHECK_CONTAINS(box.error_of(""), "is not in a git checkout");
}

TEST_CASE("diff: a GPU variant that is gone is lost, although what is left needs no GPU") {
  const Project box;
  std::string with_gpu = pausing_plugin;
  with_gpu.insert(with_gpu.size() - 1, R"(plugin.gpu_variant("three", [](const warpsweep::Gpu&) {});)");
  box.write("app/src/pausing.cu", with_gpu);
  box.write_sweep("axes: {variant: [one, three]}");
  commit(box, {"."}, "app");
  box.write("app/src/pausing.cu", pausing_plugin);
  box.write_sweep();
  CHECK(column(box.diff("", 1), "verdict") == split("same lost"));
}

}  // namespace warpsweep::test
