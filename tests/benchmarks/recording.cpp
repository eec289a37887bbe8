// What recording costs, and how many public programs it takes. Those are not in this repository.
// WARPSWEEP_PROGRAMS names a folder of them, and tests/benchmarks/README.md describes its lists.
#include <atomic>
#include <thread>

#include "benchmarks/scoreboard.hpp"
#include "compile/toolchain.hpp"

namespace warpsweep::test {
namespace {

struct PublicProgram {
  std::string name;
  Strings options;  // Those of `record`.
  Strings command;

  Strings record(Strings words) const {
    words.insert(words.begin(), "record");
    words.emplace_back("--");
    append(words, command);
    return words;
  }
};

// A line has a name, a working folder, a command and options, with tabs between them.
std::vector<PublicProgram> public_programs(const char* list) {
  const fs::path folder = environment_variable("WARPSWEEP_PROGRAMS");
  if (folder.empty()) skip("this needs WARPSWEEP_PROGRAMS");
  std::vector<PublicProgram> programs;
  for (const std::string& line :
       folder.empty() || lacks_gpu() ? Strings() : split(read_file(folder / list), '\n')) {
    const Strings fields = split(line, '\t');
    if (fields.size() < 3) continue;
    programs.push_back({fields[0],
                        {fields.begin() + 3, fields.end()},
                        {"env", "--chdir", fs::absolute(folder / fields[1])}});
    append(programs.back().command, split(fields[2]));
  }
  return programs;
}

// The status of its row, or else what kept it from having one.
std::string record_and_run(const PublicProgram& program) {
  const Sandbox box;
  const Result recorded = box.run(program.record(program.options));
  if (recorded.status != 0)
    return fmt::format("status {}: {}", recorded.status, printable(recorded.err, 500));
  const Result run = box.run({"run", "recording/sweep.yaml", "-o", "out.csv"});
  if (run.status != 0) return printable(run.err, 500);
  const Row row = only(box.rows());
  return fmt::format("{}{}", row["status"], row.has(Caveat::weak_check) ? ", weakly checked" : "");
}

// The launches and the share of each kernel, from a table whose lines start as those of the listing do.
std::vector<std::pair<std::string, double>> shares_in(const std::string& out) {
  std::vector<std::pair<std::string, double>> shares;
  for (const std::string& line : split(out.substr(out.rfind("share_pct")), '\n') | std::views::drop(1)) {
    if (const Strings cells = split(line); cells.size() >= 3)
      shares.emplace_back(cells[2], std::stod(cells[0]));
  }
  return shares;
}

}  // namespace

// Nothing here is timed, so the programs share the GPU.
TEST_CASE("recording: public programs, from their binaries to a row") {
  const std::vector<PublicProgram> programs = public_programs("record.tsv");
  if (programs.empty()) return;
  Strings verdicts(programs.size());
  {
    std::atomic<std::size_t> next = 0;
    std::array<std::jthread, 10> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (std::size_t i = next++; i < programs.size(); i = next++)
          verdicts[i] = record_and_run(programs[i]);
      });
    }
  }
  for (std::size_t i = 0; i < programs.size(); ++i) report(programs[i].name, verdicts[i]);
  const std::size_t right =
      those_of(verdicts, [](const std::string& each) { return each.starts_with("ok"); }).size();
  report("programs with an ok row", fmt::format("{} of {}", right, programs.size()), "19 of 20",
         20 * right >= 19 * programs.size());
}

TEST_CASE("recording: what a listing adds to a program's time") {
  for (const PublicProgram& program : public_programs("list.tsv")) {
    const Sandbox box;
    std::vector<double> plain, listed;
    for (int turn = 0; turn < 3; ++turn) {
      plain.push_back(box.execute(program.command).seconds);
      const Result listing = box.run(program.record({}));
      REQUIRE_STATUS(listing, 0);
      listed.push_back(listing.seconds);
    }
    const double ratio = median(listed) / median(plain);
    report(program.name,
           fmt::format("{:.2f} s, against {:.2f} s: {:.3f} times", median(listed), median(plain), ratio),
           "1.1 times", ratio < 1.1);
  }
}

// The two tools spell names differently, so kernels are paired by their number of launches, and then by their
// rank.
TEST_CASE("recording: a listing beside PyTorch's profiler") {
  for (const PublicProgram& program : public_programs("list.tsv")) {
    if (!program.command[3].starts_with("python")) continue;
    const Sandbox box;
    Strings profiled = program.command;
    profiled.insert(profiled.begin() + 4, box.write("profiled.py", R"(
import collections, runpy, sys, torch
sys.argv.pop(0)
sys.path.insert(0, ".")
with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
    runpy.run_path(sys.argv[0], run_name="__main__")
times = collections.defaultdict(list)
for event in profile.profiler.kineto_results.events():
    if event.device_type() == torch.autograd.DeviceType.CUDA and not event.name().startswith(("Memcpy", "Memset")):
        times[event.name()].append(event.duration_ns())
print("share_pct")
for each in times.values():
    print(100 * sum(each) / sum(map(sum, times.values())), sum(each) / 1e6, len(each))
)"));
    const Result peer = box.execute(profiled), own = box.run(program.record({}));
    REQUIRE_STATUS(peer, 0);
    REQUIRE_STATUS(own, 0);
    auto theirs = shares_in(peer.out), ours = shares_in(own.out);
    std::ranges::sort(theirs);
    std::ranges::sort(ours);
    INFO(peer.out, own.out);
    REQUIRE(std::ranges::equal(theirs | std::views::keys, ours | std::views::keys));
    double worst = 0;
    for (std::size_t i = 0; i < ours.size(); ++i)
      worst = std::max(worst, std::abs(ours[i].second - theirs[i].second));
    report(program.name,
           fmt::format("{} kernels, whose shares differ by at most {:.2f} points", ours.size(), worst),
           "1 point", worst <= 1);
  }
}

// warpsweep sees no GPU here, so that the replay adds nothing to the time and the memory.
TEST_CASE("recording: saving 10 GB") {
  if (lacks_gpu()) return;
  Sandbox box;
  box.write("large.cu", R"(#include <chrono>
#include <cstdio>
__global__ void count_up(unsigned* x) { x[size_t{blockIdx.x} * blockDim.x + threadIdx.x] += blockIdx.x + threadIdx.x + 1; }
int main() {
  unsigned* x = nullptr;
  cudaMalloc(&x, 5'000'000'000);
  count_up<<<5'000'000, 250>>>(x);
  const auto start = std::chrono::steady_clock::now();
  count_up<<<5'000'000, 250>>>(x);
  std::printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
})");
  REQUIRE_STATUS(box.execute({find_toolchain().nvcc, "-arch=native", "large.cu", "-o", "large"}), 0);
  const Result disk = box.execute({"dd", "if=/dev/zero", "of=zeros", "bs=10MB", "count=400", "conv=fsync"});
  REQUIRE_STATUS(disk, 0);
  fs::remove(box.path("zeros"));

  const std::string device = environment_variable("CUDA_VISIBLE_DEVICES");
  box.environment["CUDA_VISIBLE_DEVICES"] = "";
  const Footprint saving =
      footprint(box, {"record", "--kernel", "count_up", "--launch", "2", "--", "env",
                      "CUDA_VISIBLE_DEVICES=" + (device.empty() ? "0" : device), "./large"});
  CHECK_CONTAINS(saving.err, "9.313 GiB");
  const double rate = 10 / saving.seconds, disk_rate = 4 / disk.seconds;
  report("the whole command, with the files on the disk",
         fmt::format("{:.2f} GB/s, and the disk takes {:.2f} GB/s; the application is held for {:.1f} s",
                     rate, disk_rate, std::stod(saving.out)),
         "1 GB/s, or the disk's speed", rate >= std::min(1.0, disk_rate));
  report("the most memory of any process", fmt::format("{:.0f} MB", saving.peak_megabytes), "1 GB",
         saving.peak_megabytes < 1000);
}

}  // namespace warpsweep::test
