#include <boost/algorithm/string/replace.hpp>

#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

// Runs shards of a sweep of twelve points, and returns their files as a shell's glob would list them.
Strings run_shards(const Sandbox& box, int count) {
  box.write("s.yaml",
            "plugin: cpu_faults\naxes: {variant: cpu, size: {from: 1, to: 12}}\nmeasure: {samples: 1}");
  Strings parts;
  for (int index = 0; index < count; ++index) {
    REQUIRE_STATUS(box.run({"run", "s.yaml", "--shard", fmt::format("{}/{}", index, count)}), 0);
    parts.push_back(fmt::format("results/s.shard-{}-of-{}.csv", index, count));
  }
  std::ranges::sort(parts);
  return parts;
}

Result merge(const Sandbox& box, Strings words, const Strings& options = {}) {
  words.insert(words.begin(), {"merge", "-o", "out.csv"});
  words.insert(words.end(), options.begin(), options.end());
  return box.run(words);
}

void copy_with(const Sandbox& box, const std::string& from, const std::string& to,
               const Cells& replacements) {
  std::string text = box.read(from);
  for (const auto& [old_text, new_text] : replacements) boost::replace_all(text, old_text, new_text);
  box.write(to, text);
}

const Strings all_sizes = split("1 2 3 4 5 6 7 8 9 10 11 12");

}  // namespace

TEST_CASE("merge: shards come together in plan order, and the result resumes") {
  const Sandbox box;
  const Strings parts = run_shards(box, 14);
  CHECK(box.rows("results/s.shard-13-of-14.csv").empty());
  CHECK(box.run({"plan", "s.yaml", "--shard", "11/14", "--count"}).out == "1\n");
  REQUIRE_STATUS(merge(box, parts), 0);
  CHECK(column(box.rows(), "size") == all_sizes);
  for (const Row& row : box.rows()) CHECK_CONTAINS(box.read("out.meta.json"), row["run"]);

  const std::string merged = box.read("out.csv");
  REQUIRE_STATUS(merge(box, parts, {"out.csv", parts[0], "--sweep", "s.yaml"}), 0);
  CHECK_CONTAINS(box.run({"run", "s.yaml", "-o", "out.csv"}).err, "12 rows reused");
  CHECK(box.read("out.csv") == merged);
  CHECK_FALSE(box.has("out.history"));
}

TEST_CASE("merge: missing points are counted, and named with the sweep") {
  const Sandbox box;
  const Strings parts = run_shards(box, 3);
  const std::string whole = box.read(parts[2]);
  box.write(parts[2], whole.substr(0, whole.size() - 30));
  const Result counted = merge(box, {parts[2], parts[1]});
  REQUIRE_STATUS(counted, 1);
  CHECK_CONTAINS(counted.err, "5 of 12 points have no row");
  CHECK_CONTAINS(counted.err, "cut short");

  const Result named = merge(box, parts, {"--sweep", "s.yaml"});
  REQUIRE_STATUS(named, 1);
  CHECK_CONTAINS(named.err, "missing: cpu_faults cpu size=12 ");
  CHECK(box.rows().size() == 11);
}

TEST_CASE("merge: rows of an earlier plan neither hide a missing shard nor fail the merge") {
  const Sandbox box;
  const Strings parts = run_shards(box, 2);
  REQUIRE_STATUS(box.run({"run", "s.yaml", "--shard", "0/2", "--set", "fault=wrong", "-o", parts[0]}), 1);
  REQUIRE_STATUS(box.run({"run", "s.yaml", "--shard", "0/2"}), 0);
  CHECK_CONTAINS(merge(box, {parts[0]}).err, "6 of 12 points have no row");
  REQUIRE_STATUS(merge(box, parts, {"--sweep", "s.yaml"}), 0);
  CHECK(box.rows().size() == 18);

  REQUIRE_STATUS(box.run({"run", "s.yaml", "--shard", "19/20", "-o", "empty.csv"}), 0);
  CHECK_CONTAINS(merge(box, {"empty.csv"}).err, "12 of 12 points have no row");
}

TEST_CASE("merge: it never picks silently between builds") {
  const Sandbox box;
  const Strings parts = run_shards(box, 2);
  const std::string build(box.rows(parts[0])[0]["build"]);
  copy_with(box, parts[0], "other.csv", {{build, "b0123456789abcdef"}, {"../s.yaml", "s.yaml"}});
  const Result refused = merge(box, parts, {"other.csv"});
  REQUIRE_STATUS(refused, 2);
  CHECK_CONTAINS(refused.err, "different plugin builds");
  CHECK_FALSE(box.has("out.csv"));

  REQUIRE_STATUS(merge(box, parts, {"other.csv", "--sweep", "s.yaml"}), 0);
  CHECK(column(box.rows(), "build") == Strings(12, build));

  const Result mixed = merge(box, {"other.csv", parts[1]}, {"--sweep", "s.yaml"});
  REQUIRE_STATUS(mixed, 1);
  CHECK_CONTAINS(mixed.err, "6 outdated rows: 6 whose code has changed");
  CHECK(column(box.rows(fs::directory_iterator(box.path("out.history"))->path()), "build") ==
        Strings(12, build));
  CHECK_CONTAINS(merge(box, {"other.csv", parts[1]}, {}).err, "the rows of cpu_faults mix builds");
}

TEST_CASE("merge: bad input is refused, and the output left alone") {
  const Sandbox box;
  const Strings parts = run_shards(box, 1);
  box.write("notes.csv", "a,b\n1,2\n");
  for (const Strings& words : {Strings{"absent.csv"}, {"notes.csv"}, {parts[0], "--set", "size=1"}}) {
    REQUIRE_STATUS(merge(box, words), 2);
    CHECK_FALSE(box.has("out.csv"));
  }
  REQUIRE_STATUS(box.run({"merge", parts[0]}), 2);
  REQUIRE_STATUS(box.run({"merge", parts[0], "-o", "notes.csv"}), 2);
  CHECK(box.read("notes.csv") == "a,b\n1,2\n");
}

TEST_CASE("merge: rows of two GPU models both stay, with a warning") {
  const Sandbox box;
  write_rows(box.path("a.csv"), {timed_row("a", 10, {{"device", "H100"}})});
  write_rows(box.path("b.csv"),
             {timed_row("a", 20, {{"device", "A100"}, {"param.width", ""}, {"note", "mine"}})});
  const Result result = merge(box, {"a.csv", "b.csv"});
  REQUIRE_STATUS(result, 0);
  CHECK_CONTAINS(result.err, "the rows mix GPU models: A100 (1 row), H100 (1 row)");
  CHECK(column(box.rows(), "note") == Strings{"", "mine"});
}

}  // namespace warpsweep::test
