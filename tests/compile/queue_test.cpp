// The build queue, mostly with a script in the place of nvcc.
#include <csignal>
#include <regex>

#include "compile/build_queue.hpp"
#include "support/compilers.hpp"
#include "support/kernels.hpp"
#include "support/rows.hpp"
#include "support/workers.hpp"

namespace warpsweep::test {
TEST_CASE("queue: points are measured while later ones compile, and a compiler that crashes costs one row") {
  // The last build ends only once the first point has its row.
  const FakeCompiler box(R"([ "$N" = 2 ] && kill -SEGV $$
[ "$N" = 4 ] && until grep -q ',ok,' "$BOX/out.csv"; do sleep 0.05; done)");
  const Rows rows =
      box.measure("plugin: own.cu\naxes: {define.N: [1, 2, 3, 4]}\nmeasure: {samples: 1, timeout: 6s}", 1);
  CHECK(column(rows, "status") == Strings{"ok", "failed", "ok", "ok"});
  CHECK_CONTAINS(rows[1]["message"], "nvcc was killed by signal 11");
}

TEST_CASE("queue: the compilers are stopped while a CPU variant is timed") {
  const FakeCompiler box(
      R"([ "$N" = 2 ] && echo $$ >"$BOX/compiler" && until [ -f "$BOX/seen" ]; do sleep 0.05; done)");
  box.write("s.yaml", "plugin: own.cu\naxes: {define.N: [1, 2], size: 2^20}\nmeasure: {samples: 2000}");
  const auto run = box.start({"run", "s.yaml", "-o", "out.csv"});
  REQUIRE(eventually([&] { return box.has("compiler") && !box.read("compiler").empty(); }));
  const fs::path status = fmt::format("/proc/{}/status", trim(box.read("compiler")));
  CHECK(eventually([&] { return read_file(status).find("(stopped)") != std::string::npos; }));
  box.write("seen", "");
  CHECK(run->wait_for(std::chrono::minutes(2)).value().succeeded());
  CHECK(box.rows().size() == 2);
}

TEST_CASE("queue: a part of a compiler that has missed the end of a pause still goes on") {
  const FakeCompiler box(R"(sh -c 'kill -STOP $$')");
  check_all(box.measure("plugin: own.cu\naxes: {define.N: [1, 2]}\nmeasure: {samples: 1, timeout: 6s}"),
            "ok");
}

TEST_CASE("queue: the time left allows for the builds to come") {
  const FakeCompiler box("[ -n \"$N\" ] && sleep 1");
  constexpr int rounds = 6;
  const Result result = box.sweep(
      fmt::format("plugin: own.cu\naxes: {{define.N: {{from: 1, to: {}}}}}\nmeasure: {{samples: 1}}",
                  rounds * usable_cores()));
  std::smatch first;
  REQUIRE(std::regex_search(result.err, first, std::regex(R"(points, about ([0-9.]+) s left)")));
  CHECK(std::stod(first[1]) >= (rounds - 2) / 2.0);
  CHECK(std::stod(first[1]) <= 2 * result.seconds);
}

TEST_CASE("queue: an NVRTC that hangs or dies costs only its build") {
  const Sandbox box;
  setenv("WARPSWEEP_CACHE", box.path("cache").c_str(), 1);
  const Toolchain toolchain = find_toolchain();
  // With a large N, this takes the compiler minutes.
  const SourceFile file(box.write("k.cu", R"(__global__ void k(float* y) {
#pragma unroll
  for (int i = 0; i < N; ++i) {
#pragma unroll
    for (int j = 0; j < N; ++j) y[i ^ j] = sinf(y[i + j]);
  }
})"),
                        {}, {});
  const auto task = [&](const char* count, double timeout) {
    return CompileTask{&toolchain, &file, Compiler::nvrtc, 0, {{"N", count}}, {{"k"}}, {}, timeout};
  };
  BuildQueue queue;
  CHECK_THROWS_WITH_AS(queue.await(task("100", 0.3)), "NVRTC was killed after 0.3 s", CompileError);
  CHECK(fs::exists(queue.await(task("1", 60))));

  queue.add({task("101", 600)});
  REQUIRE(eventually([&] {
    for (const pid_t compiler : children_of(getpid())) kill(compiler, SIGSEGV);
    return queue.unfinished() == 0;
  }));
  CHECK_THROWS_WITH_AS(queue.await(task("101", 600)), doctest::Contains("NVRTC was killed by signal 11"),
                       CompileError);
  CHECK(fs::exists(queue.await(task("2", 60))));
}

}  // namespace warpsweep::test
