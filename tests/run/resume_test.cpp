#include <boost/algorithm/string/replace.hpp>
#include <thread>

#include "results/csv.hpp"
#include "support/workers.hpp"

namespace warpsweep::test {
namespace {

std::string sweep_of(const std::string& axes, const std::string& measure = "samples: 1") {
  return fmt::format("plugin: '{}'\naxes: {{{}}}\nmeasure: {{{}}}", fixture("cpu_faults").string(), axes,
                     measure);
}

// Runs a sweep into out.csv, and tells for each row whether it is new ('+') or was there before ('=').
std::string changes(const Sandbox& box, const std::string& yaml, const Strings& options = {},
                    int status = 0) {
  const Strings old_runs = box.has("out.csv") ? column(box.rows(), "run") : Strings();
  REQUIRE_STATUS(box.sweep(yaml, options), status);
  std::string marks;
  for (const Row& row : box.rows()) marks += contains(old_runs, row["run"]) ? '=' : '+';
  return marks;
}

std::vector<fs::path> history(const Sandbox& box) {
  if (!box.has("out.history")) return {};
  std::vector<fs::path> files{fs::directory_iterator(box.path("out.history")), {}};
  std::ranges::sort(files);
  return files;
}

std::string whole_lines(const std::string& text) { return text.substr(0, text.rfind('\n') + 1); }

// An audit fills in one cell of a row that is stored already.
std::string unaudited(const std::string& rows) { return boost::replace_all_copy(rows, ",passed,", ",,"); }

}  // namespace

TEST_CASE("resume: 200 kills at random moments lose no row and double none") {
  const Sandbox box;
  box.write("sweep.yaml", sweep_of("fault: slow, turn: {from: 1, to: 40}"));
  const Result whole = box.run({"run", "sweep.yaml", "-o", "whole.csv"});
  const Strings points = column(box.rows("whole.csv"), "point");
  std::mt19937_64 random(7);
  std::string kept;
  for (int kill = 0; kill < 200; ++kill) {
    const auto run = box.start({"run", "sweep.yaml", "-o", "out.csv"});
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::uniform_real_distribution(0.0, whole.seconds / 3)(random)));
    run->kill();
    const std::string now = box.has("out.csv") ? unaudited(whole_lines(box.read("out.csv"))) : "";
    REQUIRE(now.starts_with(kept));
    kept = now;
    if (kill % 10 != 9) continue;
    REQUIRE_STATUS(box.run({"run", "sweep.yaml", "-o", "out.csv"}), 0);
    CHECK(unaudited(box.read("out.csv")).starts_with(kept));
    CHECK(column(box.rows(), "point") == points);
    check_all(box.rows(), "ok");
    fs::remove(box.path("out.csv"));
    kept.clear();
  }
}

TEST_CASE("resume: a file cut at any byte keeps its whole rows") {
  const Sandbox box;
  const std::string yaml = sweep_of("label: '\"é,\\', turn: [1, 2]");
  const Strings points = column(box.measure(yaml), "point");
  const std::string whole = box.read("out.csv");
  for (std::size_t length = 0; length <= whole.size(); ++length) {
    INFO("cut at ", length);
    fs::remove(box.path("out.meta.json"));
    box.write("out.csv", whole.substr(0, length));
    REQUIRE_STATUS(box.sweep(yaml), 0);
    // A row that lacks only its newline is whole.
    REQUIRE(unaudited(box.read("out.csv")).starts_with(unaudited(whole_lines(whole.substr(0, length + 1)))));
    REQUIRE(column(box.rows(), "point") == points);
    fs::remove_all(box.path("out.history"));
  }
}

TEST_CASE("resume: widening measures only new points and narrowing evicts nothing") {
  const Sandbox box;
  CHECK(changes(box, sweep_of("size: [2, 4]")) == "++");
  CHECK(changes(box, sweep_of("size: [1, 2, 3, 4]")) == "+=+=");
  CHECK(column(box.rows(), "size") == Strings{"1", "2", "3", "4"});
  const std::string before = box.read("out.csv");
  CHECK_CONTAINS(box.sweep(sweep_of("size: 3")).err, "keeping 3 rows");
  CHECK(changes(box, sweep_of("size: [1, 2, 3, 4]"), {"--set", "size=2", "--device", "cpu"}) == "====");
  CHECK(box.read("out.csv") == before);
  CHECK(changes(box, "plugin: array_sum\naxes: {size: 1}\nmeasure: {samples: 1}", {"--device", "cpu"}) ==
        "====+");
  CHECK(history(box).empty());
}

TEST_CASE("resume: rows of another device stay") {
  const Sandbox box;
  box.measure(sweep_of(""));
  std::string text = box.read("out.csv");
  box.write("out.csv", text.replace(text.find(cpu_model()), cpu_model().size(), "NVIDIA H100"));
  CHECK(changes(box, sweep_of("")) == "=+");
}

TEST_CASE("resume: an edited input or other settings replace rows and the history has the old ones") {
  const Sandbox box;
  box.write("x.raw", "12345678");
  CHECK(changes(box, sweep_of("x_file: x.raw")) == "+");
  const std::string first = box.read("out.csv");
  CHECK(changes(box, sweep_of("x_file: ./x.raw")) == "=");
  box.write("x.raw", "12345679");
  CHECK(changes(box, sweep_of("x_file: x.raw")) == "+");
  CHECK(changes(box, sweep_of("x_file: x.raw", "samples: 2")) == "+");
  CHECK(changes(box, sweep_of("size: 1"), {"--fresh"}) == "+");
  REQUIRE(history(box).size() == 3);
  CHECK(read_file(history(box)[0]) == first);
}

TEST_CASE("resume: --fail-fast stops and --retry-failed tries again") {
  const Sandbox box;
  const std::string yaml = sweep_of("fault: [none, wrong, slow]");
  CHECK(changes(box, yaml, {"--fail-fast"}, 1) == "++");
  CHECK(changes(box, yaml, {}, 1) == "==+");
  CHECK(changes(box, yaml, {"--retry-failed"}, 1) == "=+=");
}

TEST_CASE("resume: a second run on the same output is refused") {
  const Sandbox box;
  box.write("first.yaml", sweep_of("fault: [none, hang]"));
  const auto first = box.start({"run", "first.yaml", "-o", "out.csv"});
  REQUIRE(eventually([&] { return rows_so_far(box) == 1; }));
  const Result second = box.sweep(sweep_of("size: 1"), {"--fresh"});
  REQUIRE_STATUS(second, 3);
  CHECK_CONTAINS(second.err, fmt::format("in use by another run (process {} on", first->id()));
  CHECK(box.rows().size() == 1);
}

TEST_CASE("resume: a run does not go on writing to a file that was replaced") {
  const Sandbox box;
  box.write("s.yaml", sweep_of("fault: slow, turn: {from: 1, to: 100000}"));
  const auto run = box.start({"run", "s.yaml", "-o", "out.csv"});
  REQUIRE(eventually([&] { return rows_so_far(box) > 0; }));
  fs::rename(box.write("copy.csv", box.read("out.csv")), box.path("out.csv"));
  CHECK(run->wait_for(std::chrono::seconds(30)).value().status == 3);
  CHECK_CONTAINS(box.read("started.log"), "was replaced or removed");
}

TEST_CASE("resume: a file system without locks is a warning") {
  Sandbox box;
  box.write("shim.c", "#include <errno.h>\nint flock(int file, int how) { errno = ENOLCK; return -1; }");
  REQUIRE_STATUS(box.execute({"cc", "-shared", "-fPIC", "shim.c", "-o", "shim.so"}), 0);
  box.environment["LD_PRELOAD"] = box.path("shim.so");
  const Result result = box.sweep(sweep_of(""));
  REQUIRE_STATUS(result, 0);
  CHECK_CONTAINS(result.err, "has no locks");
}

TEST_CASE("resume: a full disk and a read-only folder and a control group's limit") {
  const Sandbox box;
  if (!box.can_mount()) return skip("this needs mount namespaces");
  fs::create_directory(box.path("disk"));
  box.write("s.yaml", sweep_of("turn: {from: 1, to: 300}"));

  const Result full = box.in_own_mounts(
      R"(mount -t tmpfs -o size=32k none disk; "$0" run s.yaml -o disk/out.csv; s=$?; cp disk/out.csv .; exit $s)");
  REQUIRE_STATUS(full, 3);
  CHECK_CONTAINS(full.err, "cannot write disk/out.csv: No space left on device");
  CHECK(box.read("out.csv").ends_with('\n'));
  const Rows kept = box.rows();
  check_all(kept, "ok");

  const Result locked = box.in_own_mounts(
      R"(mount -t tmpfs none disk; cp out.csv disk; mount -o remount,bind,ro disk; "$0" run s.yaml -o disk/out.csv)");
  REQUIRE_STATUS(locked, 3);
  CHECK_CONTAINS(locked.err, "cannot write disk/out.csv: Read-only file system");
  REQUIRE_STATUS(box.run({"run", "s.yaml", "-o", "out.csv"}), 0);
  CHECK(column(where(box.rows(), {{"run", std::string(kept.at(0)["run"])}}), "point") ==
        column(kept, "point"));

  box.write("s.yaml", sweep_of("size: [2^24, 2^20]"));
  REQUIRE_STATUS(box.in_own_mounts(R"(mount -t tmpfs none /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir memory
      echo 100000000 | tee memory.max >memory/memory.limit_in_bytes; cd "$OLDPWD"; "$0" run s.yaml -o small.csv)"),
                 0);
  CHECK(column(box.rows("small.csv"), "status") == Strings{"skipped", "ok"});
  CHECK_CONTAINS(box.rows("small.csv")[0]["message"], "96875000 (92.39 MiB) are available");
}

}  // namespace warpsweep::test
