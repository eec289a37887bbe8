#include <sys/resource.h>

#include <cmath>

#include "benchmarks/scoreboard.hpp"
#include "support/reports.hpp"

namespace warpsweep::test {
namespace {

constexpr int report_rows = 100'000;

// A row with every measured number and every counter, each as random as a real one.
Cells noisy_row(const std::string& variant, double usual_us, Cells cells, std::mt19937_64& random) {
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const double us = usual_us * between(1, 1.3);
  const auto set = [&](const std::string& column, double value) {
    const Column& stored = *std::ranges::find(result_table, column, &Column::name);
    cells.emplace(column, fmt::format(fmt::runtime(stored.format), value));
  };
  for (const auto& [column, time] : {std::pair("kernel_us", us), {"single_us", us + between(2, 4)}}) {
    set(column, time);
    set(std::string(column) + "_low", time * between(0.995, 1));
    set(std::string(column) + "_high", time * between(1, 1.005));
  }
  for (const char* column : {"kernel_us_min", "kernel_us_mean"}) set(column, us * between(0.99, 1.01));
  for (const char* column : {"upload_us", "download_us", "alloc_us"}) set(column, usual_us * between(3, 4));
  for (const char* column : {"gb_per_s", "gflop_per_s", "items_per_s"}) set(column, between(100, 3000));
  for (const char* column : {"ceiling_pct", "compute_pct", "occupancy_pct", "waves", "host_us", "registers"})
    set(column, between(5, 95));
  const auto place_of = [](std::string_view name) {
    return std::ranges::find(result_table, name, &Column::name);
  };
  for (const Column& counter : std::ranges::subrange(place_of("dram_bytes"), place_of("search"))) {
    if (counter.type == CellType::real || counter.type == CellType::integer)
      set(std::string(counter.name),
          counter.format == "{:.0f}" ? std::exp(between(10, 22)) : between(0, 100));
  }
  cells.insert({{"timing", "steady"},
                {"compute_type", "fp32"},
                {"top_stall", Strings{"long_scoreboard", "barrier", "wait"}[random() % 3]},
                {"limiter", Strings{"dram", "latency", "l1"}[random() % 3]},
                {"started",
                 fmt::format("2026-01-01T{:02}:{:02}:{:02}Z", random() % 24, random() % 60, random() % 60)}});
  return timed_row(variant, us, cells);
}

// One problem, with five axes of ten values.
Cells row_of_a_space(int number, std::mt19937_64& random) {
  Cells cells{{"size", "4096"}};
  double us = 300;
  for (int axis = 0; axis < 5; ++axis, number /= 10) {
    cells[fmt::format("param.k{}", axis)] = std::to_string(1 << number % 10);
    us *= 1 + 0.03 * axis * std::abs(number % 10 - 4);
  }
  return noisy_row("tiled", us, cells, random);
}

// 5,000 sizes, with 20 configurations each.
Cells row_of_many_problems(int number, std::mt19937_64& random) {
  const int size = 1 + number / 20;
  return noisy_row(Strings{"baseline", "b", "c", "d", "e"}[number % 5], 3 + size,
                   {{"size", std::to_string(size << 12)},
                    {"block.x", number / 5 % 2 == 0 ? "128" : "256"},
                    {"memory", number / 10 % 2 == 0 ? "pinned" : "global"}},
                   random);
}

double cpu_seconds_of_children() {
  rusage used{};
  getrusage(RUSAGE_CHILDREN, &used);
  return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

void measure_report(const std::string& what, Cells (*row_of)(int, std::mt19937_64&),
                    const std::string& axis) {
  const Sandbox box;
  std::mt19937_64 random(1);
  std::vector<Cells> rows;
  for (int number = 0; number < report_rows; ++number) rows.push_back(row_of(number, random));
  write_rows(box.path("out.csv"), std::exchange(rows, {}));

  const double before = cpu_seconds_of_children();
  const Footprint used = footprint(box, {"report", "out.csv"});
  const double megabytes = static_cast<double>(fs::file_size(box.path("out.html"))) / 1e6;
  report(what + ": writing",
         fmt::format("{}, {:.1f} s of CPU; a page of {:.1f} MB", used.text(),
                     cpu_seconds_of_children() - before, megabytes),
         "30 s, a page of 20 MB", used.seconds <= 30 && megabytes < 20);
  if (const fs::path folder = environment_variable("WARPSWEEP_KEEP"); !folder.empty())
    for (const std::string ending : {".csv", ".html"})
      fs::copy_file(box.path("out" + ending), folder / (axis + ending), fs::copy_options::overwrite_existing);

  const std::optional<Result> timed = browse(box, "benchmarks/python/report_times.py", {"out.html", axis});
  if (!timed) return;
  REQUIRE_STATUS(*timed, 0);
  for (const Row& step : parse_csv(timed->out)) {
    const std::string name = fmt::format("{}: {}", what, step["step"sv]);
    const std::string figure = fmt::format("{} s, {} s of CPU", step["seconds"sv], step["cpu_seconds"sv]);
    step["step"sv] == "opening" ? report(name, figure)
                                : report(name, figure, "1 s", number(step, "seconds") <= 1);
  }
}

}  // namespace

TEST_CASE("report: 100,000 rows of one tuning space") { measure_report("one space", row_of_a_space, "k3"); }

TEST_CASE("report: 100,000 rows of 5,000 problems") {
  measure_report("many problems", row_of_many_problems, "block");
}

}  // namespace warpsweep::test
