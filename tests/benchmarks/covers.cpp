// What a few configurations lose on many shapes, and what choosing them and looking them up costs.
#include <regex>

#include "benchmarks/scoreboard.hpp"
#include "results/csv.hpp"
#include "support/kernels.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

struct ManyShapes {
  std::string name, sweep;  // It has no `search`.
  const char* folder;

  Result run(Sandbox& box, const std::string& search) const {
    box.environment["WARPSWEEP_CACHE"] = box.path("cache");
    box.environment["CUDA_CACHE_DISABLE"] = "1";
    fs::copy(example(folder).parent_path() / "", box.path());
    Result result = box.sweep(sweep + search);
    REQUIRE_STATUS(result, 0);
    return result;
  }
};

// Each has 64 configurations. `shapes` has the rows and the columns of each matrix.
ManyShapes matvec_on(const std::string& name, const std::vector<std::pair<int, int>>& shapes) {
  std::string sweep = read_file(example("matvec"));
  sweep.replace(sweep.find("measure:"), std::string::npos,
                R"(measure: {transfers: false, samples: 3, audit: false}
axes: {LANES: [2, 4, 8, 16, 32], UNROLL: [1, 4, 16], block: [64, 128, 256, 1024]}
problems:
)");
  for (const auto& [rows, columns] : shapes)
    sweep += fmt::format("  - {{rows: {}, columns: {}}}\n", rows, columns);
  return {name, sweep, "matvec"};
}

// Every configuration's time on every shape.
class FullSweep {
 public:
  // It is measured unless WARPSWEEP_RECORDED names a folder that an earlier run has had as WARPSWEEP_KEEP.
  explicit FullSweep(const ManyShapes& shapes) {
    Sandbox box;
    if (const fs::path recorded = environment_variable("WARPSWEEP_RECORDED"); !recorded.empty()) {
      fs::copy(recorded / (shapes.name + ".csv"), box.path("out.csv"));
      seconds = std::stod(read_file(recorded / (shapes.name + ".seconds")));
    } else {
      seconds = shapes.run(box, "").seconds;
    }
    if (const fs::path kept = environment_variable("WARPSWEEP_KEEP"); !kept.empty()) {
      replace_file(kept / (shapes.name + ".csv"), box.read("out.csv"));
      replace_file(kept / (shapes.name + ".seconds"), std::to_string(seconds));
    }
    rows = box.rows();
    for (const Row& row : rows) {
      add_missing(problems, {std::string(row["problem"])});
      add_missing(tuning, split(row["tunes"]));
      if (const auto time = row.number("kernel_us")) {
        double& least = optima_.try_emplace(std::string(row["problem"]), *time).first->second;
        least = std::min(least, *time);
      }
    }
    std::erase_if(tuning, [](const std::string& column) {
      return column != "variant" && !column.starts_with("param.");
    });
    if (rows[0]["plugin"] == "matvec") tuning.emplace_back("block.x");
    for (const Row& row : rows)
      times_[{std::string(row["problem"]), configuration_of(row)}] =
          row.number("kernel_us").value_or(HUGE_VAL);
  }

  std::string configuration_of(const Row& row) const {
    return join(each_of(tuning,
                        [&](const std::string& column) {
                          return std::string(row[column].empty() ? "0" : row[column]);
                        }),
                " ");
  }

  double slowdown(const std::string& problem, const std::string& configuration) const {
    return times_.at({problem, configuration}) / optima_.at(problem);
  }

  // Those of the lines of `best --cover 4` for a results file, by the times of this sweep.
  std::vector<double> slowdowns_of_cover(const Sandbox& box) const {
    return each_of(csv_of(box, split("best out.csv --cover 4 --csv")), [&](const Row& row) {
      return slowdown(std::string(row["problem"]), configuration_of(row));
    });
  }

  Rows rows;
  double seconds;
  Strings problems, tuning;

 private:
  std::map<std::pair<std::string, std::string>, double> times_;
  std::map<std::string, double> optima_;
};

double mean_percent(const std::vector<double>& slowdowns) {
  double sum = 0;
  for (const double each : slowdowns) sum += std::log(each);
  return 100 * (std::exp(sum / static_cast<double>(slowdowns.size())) - 1);
}

double worst_percent(const std::vector<double>& slowdowns) { return 100 * (std::ranges::max(slowdowns) - 1); }

std::string losses(const std::vector<double>& slowdowns) {
  return fmt::format("{:.1f}%, and at worst {:.1f}%", mean_percent(slowdowns), worst_percent(slowdowns));
}

// What an application gets from tuned.hpp for these problems. `look_up` makes a configuration of `wanted`.
std::vector<double> slowdowns_in_application(const Sandbox& box, const FullSweep& full,
                                             const Strings& problems, const char* look_up) {
  const auto member = [](std::string column) {
    return column.replace(std::min(column.find('.'), column.size()), 1, has_text(column, ".") ? "_" : "");
  };
  std::string calls;
  for (const std::string& problem : problems) {
    const Row& row = *find_where(full.rows, [&](const Row& each) { return each["problem"] == problem; });
    calls += "  { Problem wanted;";
    for (const auto& [column, value] : row.point().cells) {
      if (column.starts_with("param.") && !contains(full.tuning, column))
        calls += fmt::format(" wanted.{} = {};", member(column), value);
    }
    calls += fmt::format(" const auto c = {}; std::cout << c.{} << '\\n'; }}\n", look_up,
                         join(each_of(full.tuning, member), " << ' ' << c."));
  }
  box.write(
      "app.cpp",
      fmt::format(
          "#include <iostream>\n#include \"tuned.hpp\"\nusing namespace tuned_{};\nint main() {{\n{}}}\n",
          full.rows[0]["plugin"], calls));
  REQUIRE_STATUS(box.execute(split("c++ -std=c++17 app.cpp -o app")), 0);
  const Strings lines = split(box.execute({box.path("app")}).out, '\n');
  REQUIRE(lines.size() == problems.size());
  return each_of(indices(0, lines.size()),
                 [&](std::size_t i) { return full.slowdown(problems[i], lines[i]); });
}

// Each is a loss in percent on the shapes that were held out.
struct HeldOut {
  double chosen, nearest, forecast;
};

HeldOut tune_without(const FullSweep& full, const Strings& held_out) {
  const Sandbox box;
  write_table(box.path("out.csv"), full.rows[0].header(),
              those_of(full.rows, [&](const Row& row) { return !contains(held_out, row["problem"]); }));
  REQUIRE_STATUS(box.run(split("best out.csv --export tuned.hpp")), 0);
  const auto nearest = slowdowns_in_application(box, full, held_out, "nearest(wanted)->configuration");
  const Result best = box.run(split("best out.csv --cover 4 --export tuned.hpp"));
  REQUIRE_STATUS(best, 0);
  const auto chosen = slowdowns_in_application(box, full, held_out, "*choose(wanted)");
  std::smatch forecast;
  REQUIRE(std::regex_search(best.out, forecast, std::regex("expect it to lose ([0-9.]+)%")));
  return {mean_percent(chosen), mean_percent(nearest), std::stod(forecast[1])};
}

// A third has so few shapes that its loss depends much on which they are. So the shapes are dealt into thirds
// ten times.
void report_held_out_thirds(const FullSweep& full) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<HeldOut> thirds;
  for (Strings shapes = full.problems; thirds.size() < 30;) {
    std::ranges::shuffle(shapes, random);
    std::array<Strings, 3> dealt;
    for (const std::size_t i : indices(0, shapes.size())) dealt.at(i % 3).push_back(shapes[i]);
    for (const Strings& held_out : dealt) thirds.push_back(tune_without(full, held_out));
  }
  const auto mean = [&](double HeldOut::* loss) {
    return mean_percent(each_of(thirds, [&](const HeldOut& each) { return 1 + each.*loss / 100; }));
  };
  const auto count = [&](auto holds) { return std::ranges::count_if(thirds, holds); };
  const double chosen = mean(&HeldOut::chosen), nearest = mean(&HeldOut::nearest),
               forecast = mean(&HeldOut::forecast);
  const auto [least, most] = std::ranges::minmax(each_of(thirds, &HeldOut::chosen));
  report("30 thirds that are held out",
         fmt::format("{:.1f}%, from {:.1f} to {:.1f}%, and within 4% for {}", chosen, least, most,
                     count([](const HeldOut& each) { return each.chosen <= 4; })),
         "4%", chosen <= 4);
  report("  the nearest winner",
         fmt::format("{:.1f}%, and more for {}", nearest,
                     count([](const HeldOut& each) { return each.nearest > each.chosen; })),
         "more", nearest > chosen);
  report("  the forecast",
         fmt::format("{:.1f}%, and within 3 points for {}", forecast,
                     count([](const HeldOut& each) { return std::abs(each.forecast - each.chosen) <= 3; })),
         "within 3 points", std::abs(forecast - chosen) <= 3);
}

std::vector<double> slowdowns_of_own_cover(const FullSweep& full) {
  const Sandbox box;
  write_table(box.path("out.csv"), full.rows[0].header(), full.rows);
  return full.slowdowns_of_cover(box);
}

void report_cover(const ManyShapes& shapes) {
  if (environment_variable("WARPSWEEP_RECORDED").empty() && lacks_gpu()) return;
  const FullSweep full(shapes);
  const auto slowdowns = slowdowns_of_own_cover(full);
  report(fmt::format("a cover of four from {} rows of {} shapes, which took {:.0f} s", full.rows.size(),
                     full.problems.size(), full.seconds),
         losses(slowdowns), "5%, and at worst 10%",
         mean_percent(slowdowns) <= 5 && worst_percent(slowdowns) <= 10);
  report_held_out_thirds(full);
}

std::string sgemm_sweep(const std::string& name) {
  return read_file(example("sgemm").replace_filename(name + ".yaml"));
}

// The sweep file ends with `measure` and `search`.
ManyShapes sgemm_with_five_samples(const std::string& name) {
  const std::string sweep = sgemm_sweep(name);
  return {name, sweep.substr(0, sweep.find("measure:")) + "measure: {transfers: false, samples: 5}\n",
          "sgemm"};
}

// A configuration's time rises with its distance from a shape's own best, and has noise of 3%.
void write_made_up_sweep(const Sandbox& box, int shapes, int configurations) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::uniform_real_distribution<double> uniform;
  std::vector<Cells> first;
  for (int i = 0; i < configurations; ++i)
    first.push_back(
        timed_row("tiled", 1,
                  {{"param.m", "1"},
                   {"param.n", "1"},
                   {"param.k", "1"},
                   {"param.TILE", std::to_string(i)},
                   {"tunes", "param.TILE"},
                   {"rules", fmt::format("param.m % {0} == 0 and param.n % {0} == 0", 1 << (i % 4))}}));
  write_rows(box.path("out.csv"), first);
  const Rows patterns = box.rows();
  Rows rows;
  for (int shape = 0; shape < shapes; ++shape) {
    const std::array<double, 3> place{uniform(random), uniform(random), uniform(random)};
    Cells cells{{"problem", fmt::format("q{:016x}", shape)}};
    for (std::size_t i = 0; i < 3; ++i)
      cells["param." + std::string(1, "mnk"[i])] =
          std::to_string(8 * std::lround(std::exp2(2 + 10 * place[i])));
    for (int i = 0; i < configurations; ++i) {
      const double distance =
          std::hypot(place[0] - std::fmod(i * 0.618, 1), place[1] - std::fmod(i * 0.414, 1));
      cells["kernel_us"] = cells["kernel_us_low"] = cells["kernel_us_high"] =
          fmt::format("{:.3f}", 100 * (1 + distance * distance + 0.03 * uniform(random)));
      const Row row = patterns[static_cast<std::size_t>(i)].with(cells);
      rows.push_back(row.with({{"point", row.point_hash()}}));
    }
  }
  write_table(box.path("out.csv"), rows[0].header(), rows);
}

void report_look_ups(const Sandbox& box, const std::string& what) {
  box.write("app.cpp", R"(#include <chrono>
#include <cstdio>
#include <random>
#include <vector>
#include "tuned.hpp"
int main() {
  std::mt19937_64 random(1);
  const auto extent = [&] { return 8 * std::llround(std::exp2(std::uniform_real_distribution<double>(2, 12)(random))); };
  std::vector<tuned_toy::Problem> problems(1000);
  for (auto& each : problems) each.device = "GPU", each.param_m = extent(), each.param_n = extent(), each.param_k = extent();
  long long sum = 0;
  const auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < 500; ++round) {
    for (const auto& each : problems) tuned_toy::dispatch(each, [&](auto chosen) { sum += chosen.value.param_TILE; });
  }
  std::printf("%f %lld", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() * 2, sum);
})");
  const Result build = box.execute(split("c++ -std=c++17 -O2 app.cpp -o app"));
  REQUIRE_STATUS(build, 0);
  const double microseconds = std::stod(box.execute({box.path("app")}).out);
  report("a look-up among " + what,
         fmt::format("{:.2f} us; the header of {} compiles in {:.1f} s", microseconds,
                     format_bytes(static_cast<double>(fs::file_size(box.path("tuned.hpp")))), build.seconds),
         "1 us", microseconds < 1);
}

}  // namespace

TEST_CASE("covers: an SGEMM on the layers of language models") {
  report_cover(sgemm_with_five_samples("layers"));
}

TEST_CASE("covers: a Stream-K SGEMM on the same layers") {
  report_cover(sgemm_with_five_samples("stream_k"));
}

// The search's cover is judged by its times in the full sweep.
TEST_CASE("covers: a search of those layers, beside their full sweep") {
  if (lacks_gpu()) return;
  const std::string sweep = sgemm_sweep("layers");
  const ManyShapes shapes{"layers-by-default", sweep.substr(0, sweep.find("search:")), "sgemm"};
  const FullSweep full(shapes);
  Sandbox box;
  const double seconds = shapes.run(box, sweep.substr(shapes.sweep.size())).seconds;
  const double least_loss = mean_percent(slowdowns_of_own_cover(full));
  const double behind = 100 * ((100 + mean_percent(full.slowdowns_of_cover(box))) / (100 + least_loss) - 1);
  report(fmt::format("a search of {} rows", box.rows().size()),
         fmt::format("{:.2f}% behind the full sweep's cover, in {:.1f} s: {:.3f} of its time", behind,
                     seconds, seconds / full.seconds),
         "2%, in a fifth of the time", behind <= 2 && seconds <= full.seconds / 5);
}

TEST_CASE("covers: matvec on the weights of language models") {
  std::vector<std::pair<int, int>> shapes;
  for (const int width : {512, 768, 1024, 1280, 1600, 2048, 2560, 3072, 4096})
    append(shapes,
           {{width / 4, width}, {width, width}, {3 * width, width}, {4 * width, width}, {width, 4 * width}});
  report_cover(matvec_on("matvec-weights", shapes));
}

TEST_CASE("covers: matvec on shapes from 8 to 16,384 columns") {
  std::vector<std::pair<int, int>> shapes;
  for (int row = 0; const int rows : {300, 1024, 3000, 8192, 20'000, 65'536, 200'000, 1'048'576}) {
    for (int column = 0; const int columns : {8, 16, 40, 64, 128, 300, 512, 1000, 2048, 5000, 8192, 16'384}) {
      if ((row + column++) % 3 != 0 && std::int64_t{rows} * columns <= 1 << 25)
        shapes.emplace_back(rows, columns);
    }
    ++row;
  }
  report_cover(matvec_on("matvec-wide", shapes));
}

TEST_CASE("covers: choosing from a million rows, and looking up") {
  const Sandbox box;
  write_made_up_sweep(box, 200, 5000);
  const Footprint cover = footprint(box, split("best out.csv --cover 8 --export tuned.hpp"));
  report("a cover of 8 from 200 shapes and 5,000 configurations", cover.text(), "10 s", cover.seconds < 10);
  report_look_ups(box, "200 problems");
  write_made_up_sweep(box, 10'000, 20);
  report("a cover of 8 from 10,000 shapes and 20 configurations",
         footprint(box, split("best out.csv --cover 8 --export tuned.hpp")).text());
  report_look_ups(box, "10,000 problems");
}

}  // namespace warpsweep::test
