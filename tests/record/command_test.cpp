// `warpsweep record` as a user runs it, on an application that has a stand-in for the driver.
#include <csignal>

#include "support/application.hpp"
#include "support/checkout.hpp"

namespace warpsweep::test {
namespace {

// The application must print what it prints by itself, and no folder may be left.
void check_refusal(const ApplicationBox& box, const std::string& options, const std::string& steps,
                   int status, std::string_view cause) {
  INFO(options, " -- ", steps);
  const Result result = box.record(options, steps);
  REQUIRE_STATUS(result, status);
  CHECK_CONTAINS(result.err, cause);
  CHECK(result.out == box.execute(box.command(steps)).out);
  CHECK_FALSE(box.has("recording"));
}

Strings with_command(const std::string& start, const Strings& command) {
  Strings words = split(start, '|');
  append(words, command);
  return words;
}

}  // namespace

TEST_CASE("record: without a kernel, it lists all by their time, over every process") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const Result result =
      box.run(with_command(R"(record|--|sh|-c|"$@" >&2 & "$@" >&2; wait|sh)", box.command("scale add")));
  REQUIRE_STATUS(result, 0);
  CHECK(join(split(result.out), " ") ==
        "share_pct total_ms launches mean_us kernel\n 75.0 0.006 6 1.0 add\n 25.0 0.002 2 1.0 scale<float, "
        "3>\n");
}

TEST_CASE("record: the application keeps its input, its output and its status") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const std::string steps = "rows add echo scale fail";
  const Result alone = box.execute(with_command(R"(sh|-c|echo x >in; "$@" <in|sh)", box.command(steps)));
  CHECK_CONTAINS(alone.out, "\nx");
  for (const std::string options : {"", "--kernel add --launch 2"}) {
    const Result result = box.execute(with_command(
        R"(sh|-c|"$0" record )" + options + R"( -- "$@" <in|)" + program().string(), box.command(steps)));
    REQUIRE_STATUS(result, 42);
    CHECK(result.out.starts_with(alone.out));
  }
  CHECK(box.read("recording/arg2.bin")
            .starts_with(std::string("\0\0\0\x40", 4)));  // 1 + 1, from the first launch.
}

TEST_CASE("record: only its owner can read a recording, and it says when that has not been replayed") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const Result result = box.record("--kernel add -o deep/out", "pool");
  REQUIRE_STATUS(result, 0);
  CHECK_CONTAINS(result.err, "it has not been replayed: this sweep needs a GPU");
  CHECK_CONTAINS(box.record("--kernel split", "split").err, "arg3 is taken for an input, since no replay");
  CHECK(box.read("recording/arg3.bin") == std::string(4000, '\0'));
  CHECK(box.replay_on_host("deep/out/sweep.yaml").message.empty());
  CHECK(fs::status(box.path("deep/out")).permissions() == fs::perms::owner_all);
  for (const fs::directory_entry& file : fs::directory_iterator(box.path("deep/out")))
    CHECK(file.status().permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("record: what cannot be recorded is refused by name, and leaves the application alone") {
  if (!ApplicationBox::can_record()) return;
  ApplicationBox box;
  check_refusal(box, "--kernel sample", "texture scale", 2, "sample uses textures or surfaces");
  check_refusal(box, "--kernel add", "managed", 2, "argument arg2 points into managed memory");
  check_refusal(box, "--kernel add", "graph scale", 2, "add is launched only inside a graph");
  check_refusal(box, "--kernel add --launch 4", "graph add", 2,
                "no launch 4 of add, which is launched 3 times outside a graph");
  check_refusal(box, "--kernel plain", "scale", 2, "has not launched 'plain'");
  check_refusal(box, "--kernel idle -o recording/of/idle", "idle add", 3,
                "only a replay can find its outputs, but this sweep needs a GPU");
  check_refusal(box, "--kernel scale", "scale doubles", 2,
                "2 kernels match 'scale'; give more of one's name:\n  scale<double, 2>(");
  check_refusal(box, "--kernel scale --max-bytes 7kB", "scale", 2, "would have at least 7.8");
  check_refusal(box, "--kernel scale --max-bytes 9kB", "scale", 2, "would have at least 11.7");
  check_refusal(box, "--kernel add --max-bytes 50kB", "pool", 2, "would have at least 64.");
  box.environment["CUPTI_IS_TAKEN"] = "1";
  for (const char* options : {"", "--kernel scale"})
    check_refusal(box, options, "scale", 3, "CUPTI is in use by another tool");
}

TEST_CASE("record: without CUPTI, the application runs and the message says how to get it") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  for (const char* name : {"libcupti.so.12", "libcupti.so.13"}) box.write(fs::path("lib") / name, "");
  Strings command = box.command("add");
  command[3] = command[3].substr(0, command[3].find(':'));
  command.insert(command.begin() + 3, "LD_LIBRARY_PATH=" + box.path("lib").string());
  const Result result = box.run(with_command("record|--kernel|add|--", command));
  REQUIRE_STATUS(result, 3);
  CHECK_CONTAINS(result.err, "CUPTI is missing; install libcupti.so.");
  CHECK(result.out == box.execute(box.command("add")).out);
}

TEST_CASE("record: diff needs only the old source, and takes the recording as it is") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  box.write("old/kernels.cu", box.read("kernels.cu"));
  commit(box, {"kernels.cu"});
  box.record_here("add", "add", true);
  for (const char* old : {"HEAD", "old"}) {
    const Result result = box.run({"diff", "out/sweep.yaml", old});
    CHECK_CONTAINS(result.err, "this sweep needs a GPU");
    CHECK_FALSE(has_text(result.err, "kernel.cubin"));
  }
}

TEST_CASE("record: each recording has a results file of its own") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  for (const std::string folder : {"first", "v1.5"}) {
    REQUIRE_STATUS(box.record("--kernel add -o " + folder, "add"), 0);
    for (const std::string& sweep : {folder + "/sweep.yaml", folder + "/./sweep.yaml"})
      CHECK_CONTAINS(box.run({"best", sweep}).err, "there is no results/" + folder + ".csv");
  }
  box.write("plain/sweep.yaml", "plugin: array_sum");
  CHECK_CONTAINS(box.run({"best", "plain/sweep.yaml"}).err, "there is no results/sweep.csv");
}

TEST_CASE("record: a whole name is preferred to a part of one") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  for (const auto& [kernel, wanted] :
       Cells{{"add", "add"}, {"left", "add_left"}, {"scale<double,2>", "scale<double, 2>"}}) {
    fs::remove_all(box.path("recording"));
    REQUIRE_STATUS(box.record("--kernel " + kernel, "left scale add doubles"), 0);
    CHECK(box.read("recording/sweep.yaml").starts_with("# " + wanted + "("));
  }
}

TEST_CASE("record: a wrong command line is refused before the application starts") {
  if (!ApplicationBox::can_record()) return;
  ApplicationBox box;
  box.write("full/notes.txt", "mine");
  for (const auto& [options, cause] : Cells{{"--kernel add -o full", "full has files already"},
                                            {"--kernel add --source none.cu", "there is no file 'none.cu'"},
                                            {"--kernel add --commands kernels.cu", "name that with --source"},
                                            {"--kernel add --launch 0", "--launch takes a whole number"},
                                            {"--kernel add --max-bytes much", "--max-bytes"},
                                            {"--stop", "say which kernel to save"},
                                            {"program", "after --"}}) {
    const Result result = box.record(options, "add");
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, cause);
    CHECK(result.out.empty());
  }
  CHECK(box.read("full/notes.txt") == "mine");
  CHECK_CONTAINS(box.run({"record", "--", "./none"}).err, "cannot start ./none");
  CHECK_CONTAINS(box.run({"record", "--", "true"}).err, "'true' exited with status 0 without starting CUDA");
  box.environment["CUDA_INJECTION64_PATH"] = "profiler.so";
  CHECK_CONTAINS(box.record("", "add").err, "CUDA_INJECTION64_PATH names 'profiler.so'");
}

TEST_CASE("record: a full disk costs the recording, and not the application's results") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  if (!box.can_mount()) return skip("this needs mount namespaces");
  fs::create_directory(box.path("disk"));
  const Result result = box.in_own_mounts(
      R"(mount -t tmpfs -o size=1m none disk; "$0" record --kernel scale -o disk -- "$@"; s=$?; ls -A disk; exit $s)",
      box.command("large"));
  REQUIRE_STATUS(result, 3);
  CHECK_CONTAINS(result.err, "No space left on device");
  CHECK(result.out == box.execute(box.command("large")).out);
}

TEST_CASE("record: of several processes, one records") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const Result result = box.run(with_command(
      R"(record|--kernel|add|--|sh|-c|for i in 1 2 3; do "$@" & done; wait|sh)", box.command("add")));
  REQUIRE_STATUS(result, 0);
  CHECK(std::ranges::count_if(split(result.err, '\n'),
                              [](const auto& line) { return has_text(line, "is saved"); }) == 1);
  CHECK(split(result.out, '\n') == Strings(3, std::string(trim(box.execute(box.command("add")).out))));
  CHECK(box.replay_on_host("recording/sweep.yaml").message.empty());
}

TEST_CASE("record: --stop ends the application, and a signal keeps what has been saved") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const Result stopped = box.record("--kernel add --stop -o stopped", "add wait fail");
  REQUIRE_STATUS(stopped, 0);
  CHECK(stopped.out.empty());

  const auto started =
      box.start(with_command("record|--kernel|add|-o|ended|--", box.command("add wait fail")));
  REQUIRE(eventually([&] { return has_text(box.read("started.log"), "waiting"); }));
  kill(started->id(), SIGTERM);
  CHECK(started->wait_for(Seconds(30)).value().status == 128 + SIGTERM);
  CHECK_CONTAINS(box.read("started.log"), "the application was killed by signal 15");
  for (const char* sweep : {"stopped/sweep.yaml", "ended/sweep.yaml"})
    CHECK(box.replay_on_host(sweep).message.empty());
}

TEST_CASE("record: the application runs on if the recorder is killed") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  // Its first step waits for input, which comes once the recorder has gone.
  const Result result = box.execute(with_command(
      R"(sh|-c|mkfifo in out; "$0" record --kernel add -- "$@" <in >out 2>log & exec 3>in 4<out; )"
      R"(until grep -q saved log; do sleep 0.05; done; kill -9 $!; echo x >&3; cat <&4|)" +
          program().string(),
      box.command("add echo scale add")));
  CHECK(result.out ==
        box.execute(with_command(R"(sh|-c|echo x >x; "$@" <x|sh)", box.command("add echo scale add"))).out);
}

TEST_CASE("record: paths and the application's name stay text in the sweep file") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const std::string odd = "a: \"b\" #c, {d} $(e)";
  box.write(odd + "/kernels.cu", box.read("kernels.cu"));
  fs::permissions(box.write(odd + "/new\nline", "#!/bin/sh\nexec \"$@\""), fs::perms::owner_all);
  const Result result = box.run(with_command(
      fmt::format("record|--kernel|add|--source|{0}/kernels.cu|-o|{0}.out|--|{0}/new\nline", odd),
      box.command("add")));
  REQUIRE_STATUS(result, 0);
  CHECK_FALSE(has_text(result.err, "warning"));
  CHECK(box.replay_on_host(odd + ".out/sweep.yaml", 1).message.empty());
}

}  // namespace warpsweep::test
