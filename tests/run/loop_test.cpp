#include "run/loop.hpp"

#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

// Bisects for the smallest size at which a variant goes wrong, so each point follows from the last row. The
// fault `wrong` changes y[3]: an output of under four elements has it written to its guard, and a longer one
// differs from the reference.
class Bisection final : public JobSource {
 public:
  Bisection(const Plan& plan, std::size_t budget) : plan_(&plan), budget_(budget) {}

  std::optional<Job> job_of(const Row& row) override { return Job{plan_->sweeps.data(), row.point()}; }
  void reuse(const Row& row) override { learn(row); }
  std::size_t points_left() const override { return budget_; }
  void record(const Job& /*job*/, const Row& row) override { learn(row); }

  std::vector<Job> next_batch() override {
    if (budget_ == 0 || low == high) return {};
    --budget_;
    Job job{plan_->sweeps.data(), plan_->point(0)};
    job.point.cells["size"] = std::to_string((low + high) / 2);
    return {job};
  }

  int low = 1, high = 64;

 private:
  void learn(const Row& row) {
    const auto size = static_cast<int>(number(row, "size"));
    if (row["message"].starts_with("wrote outside")) {
      low = size + 1;
    } else {
      high = size;
    }
  }

  const Plan* plan_;
  std::size_t budget_;
};

}  // namespace

TEST_CASE("loop: a source chooses each point from the last row, and resumes") {
  const Sandbox box;
  const auto ignore = [](std::string_view) {};
  Session session({}, ignore, ignore);
  const Plan plan = session
                        .plan("s.yaml", fmt::format("{{plugin: '{}', axes: {{fault: wrong}}}}",
                                                    fixture("cpu_faults").string()))
                        .plan;
  const auto bisect = [&](std::size_t budget) {
    Bisection source(plan, budget);
    Observer nobody;
    CHECK(run_jobs(
              plan, [&]() -> JobSource& { return source; }, {.output = box.path("out.csv")}, session,
              nobody) == ExitStatus::bad_rows);
    return std::pair(source.low, source.high);
  };

  CHECK(bisect(2) == std::pair(1, 16));
  const std::string first_rows = box.read("out.csv");
  CHECK(bisect(10) == std::pair(4, 4));
  CHECK(box.read("out.csv").starts_with(first_rows));
  CHECK(column(box.rows(), "size") == split("32 16 8 4 2 3"));
  CHECK(bisect(10) == std::pair(4, 4));
  CHECK(box.rows().size() == 6);
}

}  // namespace warpsweep::test
