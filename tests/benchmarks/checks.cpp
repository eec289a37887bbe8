// How many bugs the default check finds, how many right kernels it refuses, and what it costs. The peers are
// release 1.1, which WARPSWEEP_RELEASE names, and torch.testing.assert_close.
#include "benchmarks/planted/jobs.hpp"
#include "benchmarks/scoreboard.hpp"

namespace warpsweep::test {
namespace {

// Each line of cases.txt has the saved outputs of a kernel, of the same kernel without its bug, and of the
// reference. It prints whether assert_close refuses the kernel, and the largest change that the bug makes, in
// units of the last place of a typical output.
constexpr const char* judge_in_torch = R"(
import numpy, torch
def load(name):
    values = numpy.load(name)
    return torch.from_numpy(values.view("int16")).view(torch.bfloat16) if values.itemsize == 2 else torch.from_numpy(values)
for line in open("cases.txt"):
    if line.startswith("-"):  # The kernel has faulted.
        print(1, 1e30)
        continue
    actual, right, expected = map(load, line.split())
    try:
        torch.testing.assert_close(actual, expected)
        refuses = 0
    except AssertionError:
        refuses = 1
    change = (actual.double() - right.double()).abs().nan_to_num(1e30, 1e30).max()
    print(refuses, float(change / right.double().square().mean().sqrt() / torch.finfo(right.dtype).eps))
)";

struct Verdicts {
  std::string label;
  bool ours = false, release = false, torch = false;  // Whether each has refused it.
  double change_in_ulps = 0;
};

bool is_refused(const Row& row) { return is_bad(row.status()) || contains(split(row["caveats"]), "fragile"); }

Rows rows_of_run(const Sandbox& box, const std::string& executable, const std::string& output,
                 Strings options = {}) {
  options.insert(options.begin(), {executable, "run", "planted.yaml", "-o", output, "--quiet"});
  const Result result = box.execute(options);
  if (result.status > 1) REQUIRE_STATUS(result, 1);
  return box.rows(output);
}

std::string saved_output(const Rows& rows, const Row& like, const Cells& changes) {
  Cells cells = changes;
  for (const char* column : {"plugin", "param.T", "param.bug"})
    cells.try_emplace(column, like[std::string(column)]);
  const std::string& output = find_named(planted_jobs(), like["plugin"])->output;
  return fmt::format("saved/{}/{}.npy", only(rows, cells)["point"], output);
}

std::string share_of(const std::vector<Verdicts>& all, bool Verdicts::* refuses) {
  const auto count = std::ranges::count(all, true, refuses);
  return fmt::format("{} of {}, or {:.1f}%", count, all.size(),
                     100.0 * static_cast<double>(count) / static_cast<double>(all.size()));
}

void report_shares(const std::string& what, const std::vector<Verdicts>& all, bool has_release) {
  report(what + ": warpsweep", share_of(all, &Verdicts::ours));
  if (has_release) report(what + ": release 1.1", share_of(all, &Verdicts::release));
  report(what + ": assert_close", share_of(all, &Verdicts::torch));
}

}  // namespace

TEST_CASE("checks: planted bugs") {
  if (lacks_gpu()) return;
  const Sandbox box;
  if (box.execute({"python3", "-c", "import torch"}).status != 0) return skip("needs PyTorch");
  const std::string release = environment_variable("WARPSWEEP_RELEASE");
  box.write("planted.yaml", planted_sweep(true, "1"));
  const Rows ours = rows_of_run(box, program(), "ours.csv", {"--save-buffers", "saved"});
  const Rows old = release.empty() ? Rows() : rows_of_run(box, release, "old.csv");
  box.write("planted.yaml", planted_sweep(false, "1"));
  const Rows plain =
      rows_of_run(box, program(), "plain.csv", {"--save-buffers", "saved", "--set", "variant=plain"});

  std::string cases;
  for (const Row& row : ours) {
    const std::string saved = saved_output(ours, row, {});
    cases +=
        fmt::format("{} {} {}\n", box.has(saved) ? saved : "-", saved_output(ours, row, {{"param.bug", "0"}}),
                    saved_output(plain, row, {{"param.bug", "0"}}));
  }
  box.write("cases.txt", cases);
  const Result torch = box.execute({"python3", "-c", judge_in_torch});
  REQUIRE_STATUS(torch, 0);
  const Strings lines = split(torch.out, '\n');

  std::vector<Verdicts> right, bugs;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const Row& row = ours[i];
    const auto bug = static_cast<std::size_t>(number(row, "param.bug"));
    (bug == 0 ? right : bugs)
        .push_back({fmt::format("{} in {} of {}", planted::bug_names[bug], row["plugin"], row["param.T"]),
                    is_refused(row),
                    !old.empty() && is_refused(only(old, {{"point", std::string(row["point"])}})),
                    split(lines.at(i)).at(0) == "1", std::stod(split(lines.at(i)).at(1))});
  }
  for (const Verdicts& each : bugs) {
    if (!each.ours)
      report("not found: " + each.label,
             fmt::format("it changes an output by {:.2g} ulp{}", each.change_in_ulps,
                         each.release ? ", and release 1.1 finds it" : ""));
  }
  for (const Verdicts& each : right) {
    if (each.ours) report("refused: " + each.label, "it is right", "no such kernel", false);
  }
  report_shares("right kernels refused", right, !old.empty());
  report_shares("bugs found", bugs, !old.empty());
  report("the share of bugs that is found", share_of(bugs, &Verdicts::ours), "98%",
         100 * std::ranges::count(bugs, true, &Verdicts::ours) >= 98 * std::ssize(bugs));
  if (release.empty()) skip("the comparison needs WARPSWEEP_RELEASE");
}

TEST_CASE("checks: right kernels at 50 seeds") {
  if (lacks_gpu()) return;
  const Sandbox box;
  box.write("planted.yaml", planted_sweep(false, "{from: 1, to: 50}"));
  const Rows rows = rows_of_run(box, program(), "out.csv");
  const Rows doubted = those_of(rows, [](const Row& row) {
    return row["audit"] != audit_passed || is_refused(row) || row.has(Caveat::weak_check);
  });
  for (const Row& row : doubted) report(row.point().label(), std::string(row["message"]));
  report("right kernels that are wrong, fragile or weakly checked",
         fmt::format("{} of {}", doubted.size(), rows.size()), "none", doubted.empty());
}

// The points differ only in their blocks, so no compiler hides what the check and the audit cost.
TEST_CASE("checks: a sweep of 200 points beside release 1.1") {
  if (lacks_gpu()) return;
  const std::string release = environment_variable("WARPSWEEP_RELEASE");
  if (release.empty()) return skip("needs WARPSWEEP_RELEASE");
  const Sandbox box;
  box.write("axpy.cu", R"(__global__ void axpy(const float* x, const float* y, float* z, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = 3 * x[i] + y[i];
})");
  for (const int exponent : {16, 22, 26}) {
    const std::string yaml = fmt::format(R"(plugin:
  source: axpy.cu
  parameters: {{n: 2^{}}}
  buffers: {{x: {{type: float, length: n}}, y: {{type: float, length: n}}, z: {{type: float, length: n, role: output}}}}
  variants: {{axpy: {{arguments: [x, y, z, n], items: n}}}}
  reference: axpy
axes: {{block: {{from: 228, to: 1024, step: 4}}}}
measure:
  transfers: false)",
                                         exponent);
    std::map<std::string, std::vector<double>> seconds;
    for (int turn = 0; turn <= 3; ++turn) {
      for (const std::string& executable : {program().string(), release}) {
        box.write("planted.yaml",
                  yaml + (executable == release ? "" : "\n  timing: single"));  // As 1.1 times.
        for (const char* file : {"out.csv", "out.meta.json"}) fs::remove(box.path(file));
        const Result result = box.execute({executable, "run", "planted.yaml", "-o", "out.csv"});
        REQUIRE_STATUS(result, 0);
        if (turn != 0) seconds[executable].push_back(result.seconds);  // The first turn compiles.
      }
    }
    const double ours = median(seconds[program()]), theirs = median(seconds[release]);
    report(fmt::format("200 points of 2^{} elements", exponent),
           fmt::format("{:.2f} s against {:.2f} s: {:+.1f}%; at worst {:.2f} s and {:.2f} s", ours, theirs,
                       100 * (ours / theirs - 1), std::ranges::max(seconds[program()]),
                       std::ranges::max(seconds[release])),
           "at most 15% longer", ours <= 1.15 * theirs);
  }
}

}  // namespace warpsweep::test
