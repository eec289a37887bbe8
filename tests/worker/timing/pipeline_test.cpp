// All of pipelined copies that needs no GPU.
#include "declared/scope.hpp"
#include "model/chunks.hpp"
#include "run/search_rows.hpp"
#include "support/kernels.hpp"
#include "support/rows.hpp"
#include "support/searches.hpp"
#include "sweep/formulas.hpp"
#include "syntax/keys.hpp"

namespace warpsweep::test {
namespace {

Strings modes_planned(const std::string& yaml) {
  const Plan plan = plan_toy("plugin: toy\n" + yaml).plan;
  Strings modes;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    const Point point = plan.point(i);
    modes.push_back(fmt::format("{}{}", point["memory"], point["chunks"]));
  }
  return modes;
}

Cells pipelined_row(const std::string& chunks, double kernel_us, double total_us) {
  return timed_row("flat", kernel_us,
                   {{"memory", "pipelined"},
                    {"chunks", chunks},
                    {"total_us", fmt::to_string(total_us)},
                    {"total_us_low", fmt::to_string(total_us - 1)},
                    {"total_us_high", fmt::to_string(total_us + 1)}});
}

// More chunks make the kernel slower, and up to a point the total shorter.
const std::vector<Cells> rivals{pipelined_row("1", 100, 1100), pipelined_row("8", 130, 700),
                                pipelined_row("64", 400, 900),
                                timed_row("flat", 100, {{"memory", "pinned"}, {"upload_us", "990"}})};

}  // namespace

TEST_CASE("chunks: they cover the items in order, about equally, and start on 256 bytes in every buffer") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::uint64_t items = 1 + (random() >> (24 + random() % 40)), wanted = 1 + random() % 100;
    std::vector<Grouping> buffers(random() % 4);
    for (Grouping& each : buffers) each = {std::array{1UL, 3UL, 32UL}.at(random() % 3), 1 + random() % 24};
    const std::vector<Stretch> chunks = cut_into_chunks(items, buffers, wanted);
    constexpr std::uint64_t coarsest_step = 3 * 32 * 256;
    REQUIRE(chunks.size() <= wanted);
    if (items >= wanted * coarsest_step) REQUIRE(chunks.size() == wanted);
    std::uint64_t next = 0;
    for (const Stretch& chunk : chunks) {
      REQUIRE((chunk.first == next && chunk.count > 0 &&
               chunk.count <= items / chunks.size() + 2 * coarsest_step));
      next += chunk.count;
      for (const Grouping& buffer : buffers) {
        const Stretch bytes = buffer.bytes_of(chunk);
        REQUIRE((bytes.first % 256 == 0 && bytes.first + bytes.count == buffer.bytes_of({0, next}).count));
      }
    }
    REQUIRE(next == items);
  }
}

TEST_CASE("chunks: their default is the square root of the mebibytes, from 1 to 64") {
  const std::vector<Grouping> floats{{1, 4}};
  for (const auto& [items, count] : {std::pair(1UL, 1UL), {1UL << 26, 16}, {1UL << 40, 64}})
    CHECK(cut_into_chunks(items, floats, std::nullopt).size() == count);
}

TEST_CASE("chunks: the axis multiplies only pipelined points, and without it no point has a value") {
  CHECK(modes_planned("axes: {variant: [flat, cpu], chunks: [2, 4], memory: [pinned, pipelined]}") ==
        Strings{"pinned", "pipelined2", "pipelined4", ""});
  CHECK(modes_planned("axes: {variant: flat, memory: pipelined}") == Strings{"pipelined"});
  CHECK(modes_planned(
            "axes: {variant: flat, chunks: [2, 4], memory: [pinned, pipelined]}\nrequire: chunks > 2") ==
        Strings{"pinned", "pipelined4"});
  CHECK(modes_planned("axes: {variant: flat, chunks: [2, 4], size: [1, 2], memory: [pinned, "
                      "pipelined]}\nzip: [size, chunks]") ==
        Strings{"pinned", "pipelined2", "pinned", "pipelined4"});
  CHECK(modes_planned(
            "axes: {variant: flat, chunks: [2, 4], memory: [pinned, pipelined]}\nzip: [memory, chunks]") ==
        Strings{"pinned", "pipelined4"});
  CHECK_CONTAINS(join(plan_toy("plugin: toy\naxes: {chunks: 4}").warnings),
                 "chunks has no effect without `memory: pipelined`");
  CHECK_CONTAINS(join(plan_toy("plugin: toy\naxes: {memory: pipelined}").warnings),
                 "pipelined points will be skipped");
}

TEST_CASE("chunks: a plugin's own parameter of that name keeps it") {
  const Sandbox box;
  box.write("scale.cu", scale_source);
  box.write("s.yaml",
            scale_sweep({{"T: float", "T: float, chunks: 1"}, {"axes: {}", "axes: {chunks: [2, 3]}"}}));
  CHECK(column(csv_of(box, {"plan", "s.yaml", "--csv"}), "param.chunks") == Strings{"2", "3"});
}

TEST_CASE("divide: a buffer divides if its length is the parameter times a constant") {
  Declaration declaration{.plugin = {.parameters = {{.name = "n", .divides = true}, {.name = "k"}}}};
  for (const auto& [length, group_items] : std::map<std::string, std::uint64_t>{{"n", 1},
                                                                                {"3 * n * k", 1},
                                                                                {"n / 4", 4},
                                                                                {"3 * n / 2", 2},
                                                                                {"(n + 255) / 256", 256},
                                                                                {"n + 1", 0},
                                                                                {"n * n", 0},
                                                                                {"k", 0},
                                                                                {"1000", 0}}) {
    declaration.buffers = {
        {.name = "x", .shape = {FormulaReader(declaration).number(with_text({}, length))}}};
    for (const char* n : {"1000", "100003"})
      CHECK_MESSAGE(
          item_group_of("x", declaration, {{{"param.n", n}, {"param.k", "7"}}}, "").items == group_items,
          length);
  }
}

TEST_CASE("divide: a variant may be compiled for a length that does not depend on the items") {
  Declaration declaration{.plugin = {.parameters = {{.name = "n", .divides = true}}},
                          .buffers = {{"y"}, {"x"}, {"taps"}}};
  FormulaReader reader(declaration);
  for (std::size_t i = 0; const char* length : {"length(x)", "2 * n", "5"})
    declaration.buffers[i++].shape = {reader.number(with_text({}, length))};
  for (const auto& [value, divides] : {std::pair("length(taps)", true), {"length(y)", false}, {"n", false}}) {
    DeclaredVariant variant;
    variant.launches.emplace_back().defines = {{"COUNT", reader.macro_value(with_text({}, value))}};
    CHECK_MESSAGE(why_not_divisible(variant, declaration).empty() == divides, value);
  }
}

TEST_CASE("divide: chunks may read a variable, but not write it") {
  Declaration declaration{
      .plugin = {.parameters = {{.name = "n", .divides = true}}, .buffers = {{.name = "sum"}}},
      .buffers = {{.name = "sum", .symbol = "total"}}};
  declaration.plugin.buffers[0].role = Role::input;
  CHECK(why_not_divisible({}, declaration).empty());
  declaration.plugin.buffers[0].role = Role::in_out;
  CHECK_CONTAINS(why_not_divisible({}, declaration), "a variable total of its own");
}

TEST_CASE("divide: what cannot count a chunk's items is refused") {
  const Sandbox box;
  box.write("scale.cu", scale_source);
  for (const auto& [changes, message] : std::vector<std::pair<Cells, std::string>>{
           {{{"  reference", "  divide: sise\n  reference"}}, "did you mean 'size'?"},
           {{{"  reference", "  divide: T\n  reference"}}, "not an integer parameter of the problem"},
           {{{"  reference", "  divide: size\n  reference"}, {"T: float", "T: float, chunks: 1"}},
            "rename the parameter"},
           {{{"  reference", "  divide: size\n  reference"}, {"scale<T, 2>", "scale<T, size>"}},
            "pass size as an argument"}}) {
    box.write("s.yaml", scale_sweep(changes));
    const Result result = box.run({"plan", "s.yaml"});
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, "s.yaml:12:11: error");
    CHECK_CONTAINS(result.err, message);
  }
}

TEST_CASE("pipelined: rows compete by their own totals") {
  const Sandbox box;
  write_rows(box.path("out.csv"), rivals);
  const Row winner = only(csv_of(box, {"best", "out.csv", "--csv"}));
  CHECK(winner["chunks"] == "8");
  CHECK(number(winner, "total_us") == 700);
  const Row by_kernel =
      only(csv_of(box, {"best", "out.csv", "--csv", "--by", "kernel"}), {{"memory", "pipelined"}});
  CHECK(by_kernel["chunks"] == "1");
  CHECK(number(by_kernel, "total_us") == 1100);
}

TEST_CASE("pipelined: compare and replay judge a search by its totals") {
  const Sandbox box;
  const auto searched = [](Cells row) {
    row.insert({{"search", "9"}, {"search_step", "1"}, {"search_stage", "confirmed"}});
    return row;
  };
  write_rows(box.path("old.csv"), {searched(pipelined_row("8", 130, 700))});
  write_rows(box.path("better.csv"), {searched(pipelined_row("64", 400, 600))});
  write_rows(box.path("worse.csv"), {searched(pipelined_row("8", 130, 900))});
  REQUIRE_STATUS(box.run({"compare", "old.csv", "better.csv"}), 0);
  REQUIRE_STATUS(box.run({"compare", "old.csv", "worse.csv"}), 1);

  // With one try, a seed finds one of the two, and the totals differ by a factor of two.
  write_rows(box.path("out.csv"), {pipelined_row("1", 100, 1400), pipelined_row("8", 1000, 700)});
  CHECK_CONTAINS(box.run({"replay", "out.csv", "--points", "1"}).out, " 0.500 ");
}

TEST_CASE("pipelined: a search ranks its rows by their own totals, and stops none early") {
  const Sandbox box;
  write_rows(box.path("out.csv"), rivals);
  for (const char* search : {"9", "{points: 9, minimize: total}"}) {
    ToySpace space(
        fmt::format("search: {}\naxes: {{variant: flat, memory: pipelined, chunks: [1, 8, 64]}}", search));
    SearchRows rows(*space);
    for (const Row& row : where(box.rows(), {{"memory", "pipelined"}}))
      rows.add((*space).configuration_of(row.point()), row);
    CHECK(rows.best()->second.row["chunks"] == "8");
    CHECK(rows.best()->second.time == 700);
    CHECK(!rows.cutoff_us(rows.best()->second.row.point()));
  }
}

}  // namespace warpsweep::test
