// What the commands look like on a terminal.
#include "support/terminal.hpp"

#include <regex>

#include "support/application.hpp"
#include "support/kernels.hpp"
#include "support/rows.hpp"
#include "support/searches.hpp"

namespace warpsweep::test {
namespace {

// The program's own text is ASCII, so each byte is a column.
void check_width(const std::string& text, std::size_t columns) {
  REQUIRE_FALSE(text.empty());
  for (const std::string& line : split(text, '\n')) {
    const bool is_path = line.starts_with('/') && fs::exists(line);  // A checkout may lie at any depth.
    CHECK_MESSAGE((line.size() <= columns || is_path), line);
  }
}

// Each with its sign, its exponent and its unit.
std::set<std::string> numbers_in(const std::string& text) {
  static const std::regex number(
      R"([-+]?\d+(\.\d+)?(e[-+]?\d+)?(%|x\b| (us|ms|s|mJ|J|[GT]FLOP/s|GB/s|[KMG]iB)\b)?)");
  return {std::sregex_token_iterator(text.begin(), text.end(), number), {}};
}

// The command must fit each of the widths, and show every number that it gives to a pipe.
void check_fits(const Sandbox& box, const Strings& words, const std::vector<std::uint16_t>& widths = {80}) {
  const Result piped = box.run(words);
  REQUIRE_MESSAGE(piped.status <= 1, join(words, " "), ": ", piped.err);
  for (const std::uint16_t columns : widths) {
    const std::string shown = on_terminal(box, words, columns);
    INFO(join(words, " "), " at ", columns, " columns:\n", shown);
    check_width(shown, columns);
    CHECK(std::ranges::includes(numbers_in(shown), numbers_in(piped.out)));
  }
}

// A copy in which some times have changed and some points are gone, so that `compare` has much to say.
void write_later_run(const Sandbox& box, const std::string& from, const std::string& to) {
  std::vector<Cells> later;
  for (std::size_t i = 0; const Row& row : box.rows(from)) {
    if (++i % 7 == 0) continue;
    Cells& cells = later.emplace_back(cells_of(row));
    for (const char* name : {"kernel_us", "kernel_us_low", "kernel_us_high"}) {
      if (const auto time = parse<double>(cells[name]))
        cells[name] = std::to_string(*time * (0.5 + 0.5 * static_cast<double>(i % 3)));
    }
  }
  write_rows(box.path(to), later);
}

std::string best_of(std::vector<Cells> rows, std::uint16_t columns, const std::string& options = "") {
  const Sandbox box;
  for (Cells& row : rows) row["audit"] = "passed";
  write_rows(box.path("out.csv"), rows);
  return on_terminal(box, split("best out.csv " + options), columns);
}

}  // namespace

TEST_CASE("terminal: the answers for every reference file fit 80 columns, and keep every number") {
  const Sandbox box;
  std::size_t count = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(SOURCE_FOLDER "/results/reference")) {
    if (file.path().extension() != ".csv") continue;
    const std::string name = file.path().filename();
    box.write(name, read_file(file));
    write_later_run(box, name, "later.csv");
    check_fits(box, {"best", name}, {80, 40, 120});
    for (const char* command :
         {"best {} --by kernel", "best {} --top 3", "best {} --cover 2 --export x.hpp",
          "compare {} later.csv", "replay {} --points 4 --seeds 2", "merge {} -o all.csv"})
      check_fits(box, split(fmt::format(fmt::runtime(command), name)));
    ++count;
  }
  CHECK(count >= 18);
}

TEST_CASE("terminal: explain fits, also with more rows side by side than there is room for") {
  const Sandbox box;
  box.write("out.csv", read_file(SOURCE_FOLDER "/tests/analysis/causes.csv"));
  Strings words{"explain", example("causes"), "-o", "out.csv"};
  check_fits(box, words, {80, 40});
  for (const std::string& point : column(box.rows(), "point")) append(words, {"--point", point});
  check_fits(box, words);
}

TEST_CASE("terminal: every help page fits, and keeps its words") {
  const Sandbox box;
  for (const Strings& start : {Strings(), Strings{"slurm"}}) {
    std::vector<Strings> pages{start};
    for (const std::string& offer : split(box.run(split(join(start) + " complete")).out, '\n'))
      pages.emplace_back(start).push_back(split(offer, '\t').at(1));
    CHECK(pages.size() > 3);
    for (Strings& words : pages) {
      words.emplace_back("--help");
      check_fits(box, words, {80, 50});
      const auto words_of = [](std::string text) {
        std::ranges::replace(text, '\n', ' ');
        return split(text);
      };
      CHECK(words_of(on_terminal(box, words)) == words_of(box.run(words).out));
    }
  }
}

TEST_CASE("terminal: plans, plugins, devices and errors fit") {
  const Sandbox box;
  for (const std::string name : {"array_sum", "bitmap", "mangle", "string_match", "subset_sum"}) {
    check_fits(box, {"plan", SOURCE_FOLDER "/experiments/" + name + ".yaml"});
    check_fits(box, {"plugins", name});
  }
  check_fits(box, {"plan", example("matvec")}, {80, 40});
  for (const char* command : {"plugins", "devices"}) check_fits(box, {command}, {80, 40});
  for (const char* command :
       {"", "nonsense", "slurm submit --nonsense", "new demo", "check array_sum --device cpu"})
    check_width(on_terminal(box, split(command)), 80);
}

TEST_CASE("terminal: a search's progress keeps its best time whole, and its diff fits") {
  const Sandbox box;
  box.write("s.yaml", valley_sweep("{points: 100}"));
  for (const std::uint16_t columns : std::array<std::uint16_t, 2>{80, 40}) {
    const std::string shown = on_terminal(box, split(fmt::format("run s.yaml -o {}.csv", columns)), columns);
    INFO(shown);
    check_width(shown, columns);
    const Strings with_best =
        those_of(split(shown, '\n'), [](const auto& line) { return has_text(line, ", best "); });
    CHECK_FALSE(with_best.empty());
    for (const std::string& line : with_best)
      CHECK(std::regex_search(line, std::regex(R"(\d+/100 points.* \d+\.\d+ [um]s$)")));
  }
  for (const fs::path folder : {"old", "new"}) {
    box.write(folder / "valley.so", read_file(fixture("valley")));
    box.write(folder / "s.yaml", "{plugin: ./valley.so, axes: {variant: tiled, a: [10, 20], b: 20}}");
  }
  const std::string shown = on_terminal(box, split("diff new/s.yaml old --time 1s"));
  check_width(shown, 80);
  CHECK_CONTAINS(shown, "% to ");
}

TEST_CASE("terminal: the listing of an application's kernels fits") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  Strings words{"record", "--"};
  append(words, box.quiet_command("scale add"));
  check_fits(box, words, {80, 40});
}

TEST_CASE("terminal: what all rows share is said once, and what has no room goes under its row") {
  const std::vector<Cells> rows{tile_row(100, 8, 10), tile_row(100, 16, 10), tile_row(200, 32, 2000)};
  CHECK(best_of(rows, 80) == R"(In every row:
    problem: toy   winner: tiled block=256 memory=global   by: kernel

problem   winner            kernel  ties
size=100  define.TILE=8   10.00 us  define.TILE=16
size=200  define.TILE=32  2.000 ms
)");
  CHECK(best_of(rows, 36) == R"(In every row:
    problem: toy
    winner: tiled block=256
      memory=global
    by: kernel

problem   winner            kernel
size=100  define.TILE=8   10.00 us
    ties: define.TILE=16

size=200  define.TILE=32  2.000 ms
)");
  CHECK(best_of({rows[0], rows[1]}, 36) == R"(problem  toy size=100
winner   tiled block=256
         memory=global define.TILE=8
by       kernel
kernel   10.00 us
ties     define.TILE=16
)");
}

TEST_CASE("terminal: widths count columns, and a file's escape sequences are only text") {
  const std::string shown =
      best_of({timed_row("\u6F22\u5B57\u6F22\u5B57", 1), timed_row("cafe\u0301", 2), timed_row("\033[2J", 3)},
              80, "--top 3");
  CHECK_CONTAINS(shown,
                 "place  configuration     time  slower by\n"
                 "    1  \u6F22\u5B57\u6F22\u5B57       1.00 us       0.0%\n"
                 "    2  cafe\u0301           2.00 us     100.0%\n"
                 "    3  \\x1b[2J        3.00 us     200.0%\n");
}

TEST_CASE("terminal: a word that is wider than the terminal is cut between its numbers") {
  const std::string values = "1000000,-2.5e-10,3000000,4000000,5000000,6000000,7000000,8000000";
  const Sandbox box;
  write_rows(box.path("out.csv"),
             {timed_row("a", 1, {{"param.v", values}}), timed_row("a", 2000, {{"param.v", "0"}})});
  check_fits(box, {"best", "out.csv"}, {20, 21, 22, 23, 24, 25, 26, 27, 60});
}

TEST_CASE("terminal: statuses have colour, unless it is turned off or the output is a pipe") {
  Sandbox box;
  write_rows(box.path("old.csv"), {timed_row("wrong", 100), timed_row("b", 100)});
  write_rows(box.path("new.csv"), {timed_row("wrong", 200), timed_row("b", 50)});
  const Strings words = split("compare old.csv new.csv");
  const std::string shown = raw_on_terminal(box, words), plain = on_terminal(box, words);
  CHECK_CONTAINS(shown, "\n\033[31mslower\033[0m   wrong ");
  CHECK_CONTAINS(shown, "\n1 \033[31mslower\033[0m, 1 \033[32mfaster\033[0m\n");
  CHECK_FALSE(has_text(box.run(words).out, "\033"));
  box.environment["NO_COLOR"] = "1";
  CHECK(raw_on_terminal(box, words) == plain);
  box.environment["NO_COLOR"] = "";
  box.environment["TERM"] = "dumb";
  CHECK(raw_on_terminal(box, words) == plain);
}

TEST_CASE("terminal: CSV, JSON, commands and a compiler's lines are not broken") {
  const Sandbox box;
  write_rows(box.path("out.csv"), tuned_rows());
  for (const char* command : {"best out.csv --csv", "plugins array_sum --schema", "completion zsh"})
    CHECK(raw_on_terminal(box, split(command), 30).ends_with(box.run(split(command)).out));
  CHECK_CONTAINS(on_terminal(box, {"new", "demo"}, 30), "`warpsweep run demo/demo.yaml --device auto`");

  box.write("scale.cu", "__global__ void scale() { const int a_long_name = 1 + 2 + 3 + 4 + 5 + missing; }");
  box.write("s.yaml", scale_sweep({}));
  const std::string piped = box.run({"plan", "s.yaml"}).err;
  const std::string quoted = piped.substr(piped.find(":\n") + 2);
  CHECK_CONTAINS(quoted, " ^");
  CHECK_CONTAINS(on_terminal(box, {"plan", "s.yaml"}, 30), quoted);
}

}  // namespace warpsweep::test
