#include "support/reports.hpp"

namespace warpsweep::test {
namespace {

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// Zero-copy leads up to 2^16 and pinned from 2^20; the GPU passes the CPU after 2^12.
std::vector<Cells> crossing_rows(const Cells& changes = {}) {
  std::vector<Cells> rows;
  const auto add = [&](const char* variant, double time, Cells cells) {
    cells.insert(changes.begin(), changes.end());
    rows.push_back(variant == std::string("cpu") ? cpu_row(time, cells) : timed_row(variant, time, cells));
  };
  for (const int size : {1 << 12, 1 << 16, 1 << 20, 1 << 24}) {
    const std::string elements = std::to_string(size);
    const double work = size / 1e5;
    add("cpu", 40 * work, {{"size", elements}});
    for (const auto& [variant, slowness] : {std::pair("baseline", 2), {"tuned", 1}}) {
      for (const int block : {128, 256}) {
        const Cells point{{"size", elements}, {"block.x", std::to_string(block)}, {"alloc_us", "900"}};
        const double extra = block == 128 ? 1 : 0;
        Cells pinned{
            {"memory", "pinned"}, {"upload_us", fmt::format("{}", 20 + 4 * work)}, {"ceiling_pct", "80"}};
        Cells mapped{{"memory", "zero-copy"}, {"upload_us", "0"}};
        pinned.insert(point.begin(), point.end());
        mapped.insert(point.begin(), point.end());
        add(variant, 3 + extra + slowness * work, pinned);
        add(variant, 3 + extra + slowness * work * 10, mapped);
      }
    }
  }
  return rows;
}

}  // namespace

TEST_CASE("report: a pipelined total is one span, and the least of those stands for the mode") {
  const Sandbox box;
  std::vector<Cells> rows = crossing_rows();
  for (const auto& [chunks, kernel_us, total_us] : {std::tuple("1", 170, "870"), {"8", 190, "555"}})
    rows.push_back(timed_row(
        "tuned", kernel_us,
        {{"size", "16777216"}, {"memory", "pipelined"}, {"chunks", chunks}, {"total_us", total_us}}));
  write_rows(box.path("out.csv"), rows);
  if (!make_report(box, {"out.csv", "-o", "page.html"})) return;
  CHECK_CONTAINS(box.read("page.html"), "memory=pipelined chunks=8");
  CHECK_CONTAINS(box.read("page.html"), "A pipelined total is measured as one span");
  const std::string figures = figures_of(box, "page.html");
  CHECK_CONTAINS(figures, "overlapped");
  CHECK_CONTAINS(figures, "555\u00a0");
  CHECK(figures.find("870\u00a0") == std::string::npos);
}

TEST_CASE("report: arithmetic gets a roofline, and the findings name the trade of energy against time") {
  const Sandbox box;
  const auto rows_of = [](const std::string& search, bool knows_ceiling) {
    std::vector<Cells> rows;
    for (const int size : {256, 1024, 4096}) {
      for (int step = 0; const auto& [variant, gflops, watts] :
                         {std::tuple("baseline", 6e3, 400), {"tiled", 40e3, 350}, {"library", 51e3, 650}}) {
        const double us = 2e-3 * size * size * size / gflops, gb_per_s = 12e-3 * size * size / us;
        rows.push_back(timed_row(variant, us,
                                 {{"size", std::to_string(size)},
                                  {"gflop_per_s", fmt::to_string(gflops)},
                                  {"gb_per_s", fmt::to_string(gb_per_s)},
                                  {"ceiling_pct", fmt::to_string(gb_per_s / 30)},
                                  {"compute_pct", knows_ceiling ? fmt::to_string(gflops / 660) : ""},
                                  {"compute_type", knows_ceiling ? "fp32" : ""},
                                  {"energy_mj", fmt::to_string(us * watts / 1e3)},
                                  {"search", search},
                                  {"search_step", search.empty() ? "" : std::to_string(++step)}}));
      }
    }
    return rows;
  };
  write_rows(box.path("out.csv"), rows_of("", true));
  if (!make_report(box, {"out.csv"})) return;
  CHECK_CONTAINS(box.read("out.html"), "The kernel reaches 51\u00A0TFLOP/s and 77.3% of its FP32 ceiling.");
  CHECK_CONTAINS(box.read("out.html"), "The most efficient is tiled");
  const std::string figures = figures_of(box, "out.html");
  for (const char* part : {"FP32, 66\u00A0TFLOP/s", "3,000 GB/s"}) CHECK_CONTAINS(figures, part);

  write_rows(box.path("out.csv"), rows_of("3 energy", false));
  make_report(box, {"out.csv"});
  CHECK_CONTAINS(box.read("out.html"), "The kernel reaches 40\u00A0TFLOP/s.");
  CHECK_CONTAINS(box.read("out.html"), "The most efficient kernel is tiled");
  CHECK_CONTAINS(box.read("out.html"), "The fastest is library");
}

TEST_CASE("report: a search over ten axes names the axes that matter, and every winner") {
  const Sandbox box;
  std::mt19937 random(1);
  std::vector<Cells> rows;
  for (const int size : {100, 200, 400}) {
    for (int step = 1; step <= 120; ++step) {
      Cells cells{{"size", std::to_string(size)},
                  {"search", "120"},
                  {"search_step", std::to_string(step)},
                  {"search_stage", "confirmed"}};
      for (int axis = 0; axis < 10; ++axis)
        cells[fmt::format("param.k{}", axis)] = std::to_string(step == 60 ? 9 : random() % 4);
      if (step == 60) cells["param.k3"] = "0", cells["param.k5"] = size == 200 ? "77" : "78";
      const double time =
          step == 60 ? 0.9 : (cells["param.k3"] == "2" ? 4 : 1) * (cells["param.k7"] == "1" ? 1.5 : 1);
      rows.push_back(timed_row("tiled", time * size, cells));
    }
  }
  write_rows(box.path("out.csv"), rows);
  if (!make_report(box, {"out.csv", "-o", "page.html", "--figures", "figures"})) return;
  for (const char* part :
       {"The search found this winner at step 60.", "depends most on k3 (", "is best, and the worst takes 3.",
        " and k7 (", "then the same with k5=77 at size 200; then the same with k5=78 at size 400"})
    CHECK_CONTAINS(box.read("page.html"), part);
  CHECK(box.has("figures/toy-importance.png"));
  CHECK_FALSE(box.has("figures/toy-tuning.png"));
}

TEST_CASE("report: it is made from Jupyter, and of text that the fonts lack") {
  Sandbox box;
  box.environment["MPLBACKEND"] = "module://matplotlib_inline.backend_inline";
  write_rows(box.path("out.csv"), {timed_row("\u8EE2\u7F6E", 5), timed_row("baseline", 9)});
  if (!make_report(box, {"out.csv", "-o", "page.html", "--figures", "figures"})) return;
  CHECK_CONTAINS(box.read("page.html"), "\u8EE2\u7F6E");
}

TEST_CASE("report: it opens with its findings, and writes its figures as files") {
  const Sandbox box;
  write_rows(box.path("out.csv"), crossing_rows());
  if (!make_report(box, {"out.csv", "--figures", "figures"})) return;
  const std::string page = box.read("out.html");
  const std::string opening = page.substr(0, page.find("<figure"));
  CHECK_CONTAINS(
      opening,
      "The fastest GPU configuration is tuned block=256 memory=pinned, at 862\u00a0µs with transfers");
  CHECK_CONTAINS(opening, "1.19× as fast as the baseline and 7.79× as fast as the CPU");
  CHECK_CONTAINS(opening, "pinned overtakes zero-copy between size 2¹⁶ and 2²⁰");
  CHECK_CONTAINS(opening, "the GPU overtakes the CPU between size 2¹² and 2¹⁶");
  CHECK_CONTAINS(page, "Each value shown is that of the fastest choice of block.");
  for (const char* name : {"rate", "total", "speed-up", "transfers", "tuning"}) {
    CHECK(box.read(fmt::format("figures/toy-{}.png", name)).starts_with("\x89PNG"));
    CHECK(box.read(fmt::format("figures/toy-{}.pdf", name)).starts_with("%PDF"));
  }
  const std::string figures = figures_of(box, "out.html");
  for (const char* label :
       {"size (elements)", "kernel rate (GB/s)", "total time (µs)", "occupancy (%)", "ceiling"})
    CHECK_CONTAINS(figures, fmt::format(">{}<", label));
}

TEST_CASE(
    "report: it agrees with best when the winner's own transfer was slow, and shows the total that decided") {
  const Sandbox box;
  std::vector<Cells> rows;
  for (const char* size : {"4096", "65536"}) {
    for (const auto& [block, kernel, upload] :
         {std::tuple("128", 10, "1300"), {"256", 11, "1000"}, {"512", 12, "1001"}})
      rows.push_back(timed_row(
          "a", kernel, {{"size", size}, {"block.x", block}, {"memory", "pinned"}, {"upload_us", upload}}));
    rows.push_back(timed_row("a", 1200, {{"size", size}, {"memory", "zero-copy"}, {"upload_us", "0"}}));
  }
  write_rows(box.path("out.csv"), rows);
  CHECK_CONTAINS(box.run({"best", "out.csv"}).out, "block=128 memory=pinned  total  10.00 us  1.011 ms");
  if (!make_report(box, {"out.csv"})) return;
  const std::string page = box.read("out.html") + figures_of(box, "out.html");
  CHECK_CONTAINS(page, "block=128 memory=pinned, at 1.01\u00a0ms with transfers");
  CHECK_CONTAINS(page, "pinned beats zero-copy from size 2¹² to 2¹⁶");
  CHECK(occurrences(page, "1.31\u00a0ms") == 0);
}

TEST_CASE("report: files are overlaid, and never compete") {
  const Sandbox box;
  write_rows(box.path("a/out.csv"), crossing_rows());
  write_rows(box.path("b/out.csv"), crossing_rows({{"driver", "2.0"}}));
  if (!make_report(box, {"a/out.csv", "b/out.csv", "-o", "pages/both.html"})) return;
  const std::string page = box.read("pages/both.html");
  CHECK(occurrences(page, "pinned overtakes zero-copy") == 2);
  CHECK(occurrences(page, R"(alt="toy: rate against size")") == 1);
  CHECK_CONTAINS(figures_of(box, "pages/both.html"), ">b/out.csv<");
}

TEST_CASE("report: it follows the axes that were swept") {
  const Sandbox box;
  std::vector<Cells> rows;
  for (const std::string side : {"64", "256", "1024"}) {
    for (const std::string tile : {"8", "16"}) {
      const Cells zipped{{"size", ""},      {"block.x", ""},   {"param.m", side},
                         {"param.n", side}, {"param.k", "32"}, {"define.TILE", tile}};
      Cells& row = rows.emplace_back(timed_row("tiled", std::stod(side) / std::stod(tile), zipped));
      row["problem"] = Hash().add(side).text('q');
    }
  }
  write_rows(box.path("out.csv"), rows);
  if (!make_report(box, {"out.csv"})) return;
  CHECK_CONTAINS(box.read("out.html"), "The fastest kernel is tiled memory=global define.TILE=16");
  CHECK_CONTAINS(box.read("out.html"), "Each value shown is that of the fastest choice of define.TILE.");
  CHECK_CONTAINS(box.read("out.html"), "Throughout: k=32<");
  for (const char* label : {">m, with n<", ">define.TILE<"})
    CHECK_CONTAINS(figures_of(box, "out.html"), label);
}

TEST_CASE("report: findings say what they hold for") {
  const Sandbox box;
  const Cells warm{{"cache", "warm"}, {"gflop_per_s", "0.1"}, {"items_per_s", "1e8"}};
  const auto with = [&](Cells cells) {
    cells.insert(warm.begin(), warm.end());
    return cells;
  };
  write_rows(
      box.path("out.csv"),
      {timed_row("a", 4, with({{"size", "512"}})), timed_row("a", 7, warm),
       timed_row("a", 9, with({{"memory", "zero-copy"}, {"kernel_us_low", ""}, {"kernel_us_high", ""}})),
       timed_row("a", 0, with({{"size", "4096"}, {"status", "skipped"}})),
       cpu_row(30, {{"size", "4096"}, {"gflop_per_s", "0.1"}, {"items_per_s", "1e8"}})});
  if (!make_report(box, {"out.csv"})) return;
  for (const char* part :
       {"The fastest kernel with global memory is a block=256 memory=global, at 7",
        "The fastest kernel with zero-copy memory", "1 of 5 points have fewer than six samples"})
    CHECK_CONTAINS(box.read("out.html"), part);
  CHECK_CONTAINS(figures_of(box, "out.html"), ">kernel rate (GB/s)<");
}

TEST_CASE("report: one row, only failed rows, and only CPU rows each give a page") {
  const Sandbox box;
  const std::map<std::string, std::vector<Cells>> cases{
      {"The fastest kernel is a block=256 memory=global, at 7", {timed_row("a", 7)}},
      {"No point was timed", {timed_row("a", 0, {{"status", "failed"}, {"message", "it broke"}})}},
      {"The fastest CPU variant is cpu, at 9", {cpu_row(3, {{"size", "5"}}), cpu_row(9)}}};
  for (const auto& [finding, rows] : cases) {
    write_rows(box.path("out.csv"), rows);
    if (!make_report(box, {"out.csv"})) return;
    CHECK_CONTAINS(box.read("out.html"), finding);
    CHECK_CONTAINS(box.read("out.html"), rows[0].contains("message") ? "it broke" : "<img");
  }
}

TEST_CASE("report: users' text stays text in the figures") {
  const Sandbox box;
  std::vector<Cells> rows;
  for (const std::string variant : {"$x$", "_hidden", R"(=$\frac$<b>)"}) {
    for (const char* size : {"1", "2"})
      rows.push_back(timed_row(variant, 5, {{"size", size}, {"plugin", "<script>"}}));
  }
  write_rows(box.path("out.csv"), rows);
  if (!make_report(box, {"out.csv"})) return;
  const std::string figures = figures_of(box, "out.html");
  for (const char* label : {">$x$<", ">_hidden<", R"(>=$\frac$&lt;b&gt;<)", ">&lt;script&gt;: rate"})
    CHECK_CONTAINS(figures, label);
}

TEST_CASE("report: without its libraries it says how to get them, and it overwrites only pages") {
  Sandbox box;
  write_rows(box.path("out.csv"), {timed_row("a", 7)});
  const std::string rows = box.read("out.csv");
  REQUIRE_STATUS(box.run({"report", "out.csv", "-o", "out.csv"}), 2);
  CHECK(box.read("out.csv") == rows);

  for (const auto& [file, code] :
       {std::pair("a/pandas.py", "raise ImportError"), {"b/plotly.py", "__version__ = '4.14.3'"}}) {
    box.environment["PYTHONPATH"] = box.write(file, code).parent_path();
    const Result result = box.run({"report", "out.csv"});
    REQUIRE_STATUS(result, 3);
    CHECK_CONTAINS(result.err, "pip install pandas matplotlib plotly jinja2");
  }
  CHECK_FALSE(box.has("out.html"));
  REQUIRE_STATUS(box.run({"best", "out.csv"}), 0);
}

TEST_CASE("report: a caveat stands in the findings and under each figure that rests on its rows") {
  const Sandbox box;
  write_rows(box.path("out.csv"), crossing_rows({{"caveats", "shared-gpu"}}));
  if (!make_report(box, {"out.csv"})) return;
  const std::string page = box.read("out.html");
  CHECK_CONTAINS(page.substr(0, page.find("<figure")), "another process computed on the GPU meanwhile");
  const std::string caption = "<figcaption><b";  // The charts that the browser draws have another kind.
  REQUIRE(occurrences(page, caption) >= 5);
  for (std::size_t at = page.find(caption); at != std::string::npos; at = page.find(caption, at + 1))
    CHECK_CONTAINS(page.substr(at, page.find("</figcaption>", at) - at), "shared-gpu");
}

TEST_CASE("report: the reference's own row raises no warning if it has checked others") {
  const Sandbox box;
  const Cells reference =
      timed_row("baseline", 5,
                {{"status", "unchecked"}, {"message", "this point runs the same code as the reference"}});
  write_rows(box.path("out.csv"), {reference, timed_row("a", 7)});
  if (!make_report(box, {"out.csv"})) return;
  CHECK_FALSE(has_text(box.read("out.html"), R"(<p class="caution">)"));
  CHECK_CONTAINS(box.read("out.html"), "It is the reference, against which the others are checked.");

  write_rows(box.path("out.csv"), {reference, timed_row("a", 7, {{"size", "8"}}),
                                   timed_row("b", 7, {{"size", "8"}, {"status", "unchecked"}})});
  make_report(box, {"out.csv"});
  CHECK_CONTAINS(box.read("out.html"), R"(<p class="caution">2 of 3 points are unchecked)");
}

TEST_CASE("report: the GPU is named under the title, and a search of few axes gets no heat map") {
  const Sandbox box;
  std::vector<Cells> rows{cpu_row(90)};
  for (int step = 1; step <= 6; ++step)
    rows.push_back(tile_row(1024, step, 10 + step,
                            {{"define.PAD", std::to_string(step * 5 % 7)},
                             {"device", "NVIDIA Toy"},
                             {"search", "6"},
                             {"search_step", std::to_string(step)}}));
  write_rows(box.path("out.csv"), rows);
  if (!make_report(box, {"out.csv", "--figures", "figures"})) return;
  CHECK_CONTAINS(box.read("out.html"),
                 "</h1>\n<p id=\"byline\">7 rows, measured on NVIDIA Toy and CPU, 2026-01-01.");
  CHECK(box.has("figures/toy-variants.png"));
  CHECK_FALSE(box.has("figures/toy-tuning.png"));
}

TEST_CASE("report: two files without a common point are not compared") {
  const Sandbox box;
  write_rows(box.path("a.csv"), {timed_row("a", 7)});
  write_rows(box.path("b.csv"), {timed_row("a", 7, {{"plugin", "other"}})});
  if (make_report(box, {"a.csv", "b.csv"})) CHECK_FALSE(has_text(box.read("a.html"), R"(id="changes")"));
}

}  // namespace warpsweep::test
