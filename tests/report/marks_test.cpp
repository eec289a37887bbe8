// The colours and labels inside one figure of a report.
#include <regex>

#include "support/reports.hpp"

namespace warpsweep::test {
namespace {

// The SVG of the figure that has this text.
std::string figure_with(const std::string& figures, const std::string& text) {
  const std::size_t at = figures.find(text);
  REQUIRE_MESSAGE(at != std::string::npos, text);
  const std::size_t start = figures.rfind("<svg", at);
  return figures.substr(start, figures.find("</svg>", at) - start);
}

}  // namespace

TEST_CASE("report: element types meet in one figure, although each has a curve of its own") {
  const Sandbox box;
  std::vector<Cells> rows;
  for (const char* type : {"float", "__half"}) {
    for (const char* size : {"1024", "2048", "4096"})
      rows.push_back(
          timed_row("tuned", 10, {{"size", size}, {"param.T", type}, {"problem", std::string(type) + size}}));
  }
  write_rows(box.path("types.csv"), rows);
  if (!make_report(box, {"types.csv", "-o", "page.html"})) return;
  for (const char* label : {"T=float, tuned", "T=__half, tuned"})
    CHECK_CONTAINS(figure_with(figures_of(box, "page.html"), "rate by variant"), label);
}

TEST_CASE("report: a variant keeps its colour in a figure that lacks the variants before it") {
  const Sandbox box;
  std::vector<Cells> rows;
  for (const std::string size : {"1024", "2048", "4096"}) {
    const auto add = [&](const char* variant, const std::string& type) {
      rows.push_back(timed_row(variant, 10, {{"size", size}, {"param.T", type}, {"problem", type + size}}));
    };
    add("first", "float");
    add("second", "float");
    add("second", "int");
  }
  write_rows(box.path("out.csv"), rows);
  if (!make_report(box, {"out.csv"})) return;
  const std::string figure = figure_with(figures_of(box, "out.html"), "T=int: rate against size");
  CHECK_CONTAINS(figure, "#d55e00");  // The second colour.
  CHECK_FALSE(has_text(figure, "#0072b2"));
}

TEST_CASE("report: a rate near the ceiling stands inside its bar, and the ceiling's line is named") {
  const Sandbox box;
  write_rows(box.path("out.csv"), {timed_row("a", 10, {{"gb_per_s", "2712"}, {"ceiling_pct", "90.4"}})});
  if (!make_report(box, {"out.csv"})) return;
  const std::string figure = figure_with(figures_of(box, "out.html"), "rate by variant");
  const auto x_of = [&](const std::string& label) {
    const std::size_t end = figure.find(">" + label + "</text>"), start = figure.rfind("<text", end);
    const std::string tag = figure.substr(start, end - start);
    std::smatch x;
    REQUIRE(std::regex_search(tag, x, std::regex(R"re( x="([0-9.]+)")re")));
    return std::stod(x[1]);
  };
  CHECK(x_of("2,712") < x_of("1,800"));
  CHECK(x_of("ceiling") > x_of("3,000"));
}

TEST_CASE("report: a figure's files take a letter from any font that has it, and name those that none has") {
  const Sandbox box;
  const auto draw = [&](const std::string& letter) {
    write_rows(box.path("out.csv"), {timed_row("a" + letter, 7)});
    return box.run(split("report out.csv --figures figures")).err;
  };
  draw("\u1D81");  // Matplotlib brings a font with this letter and the next, which would have the same box.
  if (!make_report(box, {"out.csv"})) return;
  const std::string first = box.read("figures/toy-variants.png");
  CHECK(draw("\u1D84") == "wrote out.html\n");
  const bool differs = box.read("figures/toy-variants.png") != first;
  CHECK(differs);
  CHECK_CONTAINS(draw("\U00050000"), "the figures in figures have boxes for \U00050000, since");
}

}  // namespace warpsweep::test
