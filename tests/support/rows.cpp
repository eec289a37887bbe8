#include "support/rows.hpp"

#include "results/csv.hpp"

namespace warpsweep::test {

Cells timed_row(const std::string& variant, double kernel_us, const Cells& changes) {
  Cells cells = changes;
  cells.insert({{"plugin", "toy"},
                {"variant", variant},
                {"size", "1024"},
                {"block.x", "256"},
                {"memory", "global"},
                {"cache", "cold"},
                {"seed", "1"},
                {"status", "ok"},
                {"size_unit", "elements"},
                {"device", "GPU"},
                {"build", "b0000000000000001"},
                {"started", "2026-01-01T00:00:00Z"}});
  const auto add_time = [&](const std::string& column, double time) {
    for (const auto& [ending, factor] : {std::pair("", 1.0), {"_low", 0.999}, {"_high", 1.001}})
      cells.emplace(column + ending, fmt::format("{:.3f}", time * factor));
  };
  const auto part = [&](const char* column) { return parse<double>(cell(cells, column)).value_or(0); };
  if (contains({"ok", "unchecked"}, cells["status"])) {
    add_time("kernel_us", kernel_us);
    cells.emplace("gb_per_s", fmt::format("{:.6g}", 8 * part("size") / kernel_us / 1e3));
    cells.insert({{"kernel_us_min", cells["kernel_us"]},
                  {"kernel_us_mean", cells["kernel_us"]},
                  {"samples", "15"},
                  {"converged", "true"},
                  {"launch_grid", "1024 1 1"},
                  {"launch_block", "256 1 1"},
                  {"registers", "32"},
                  {"occupancy_pct", "100.0"},
                  {"sm_mhz", "1980"},
                  {"driver", "1.0"},
                  {"host", "node"}});
    if (cells.contains("upload_us") || cells.contains("download_us"))
      add_time("total_us", kernel_us + part("upload_us") + part("download_us"));
  }
  Point point;
  for (const auto& each : cells) {
    if (is_identity_column(each.first)) point.cells.insert(each);
  }
  cells["point"] = point.hash();
  cells.emplace("problem", Hash().add(cells["plugin"]).add(cells["size"]).add(cells["seed"]).text('q'));
  return cells;
}

Cells steady_row(const std::string& variant, double steady_us, double single_us, const Cells& changes) {
  Cells cells = timed_row(variant, steady_us, changes);
  Cells single = timed_row(variant, single_us, changes);
  cells.emplace("timing", "steady");
  for (const std::string ending : {"", "_low", "_high"}) {
    cells["single_us" + ending] = single["kernel_us" + ending];
    if (single.contains("total_us")) cells["total_us" + ending] = single["total_us" + ending];
  }
  return cells;
}

Cells cpu_row(double time_us, const Cells& changes) {
  Cells cells = changes;
  cells.insert({{"block.x", ""}, {"memory", ""}, {"cache", ""}, {"device", "CPU"}, {"occupancy_pct", ""}});
  return timed_row("cpu", time_us, cells);
}

Cells tile_row(int size, int tile, double time_us, Cells more) {
  more.insert({{"size", std::to_string(size)}, {"define.TILE", std::to_string(tile)}});
  return timed_row("tiled", time_us, more);
}

std::vector<Cells> tuned_rows() {
  return {tile_row(100, 8, 10),     tile_row(100, 16, 11),
          tile_row(100, 32, 30),    timed_row("baseline", 50, {{"size", "100"}}),
          tile_row(10000, 8, 300),  tile_row(10000, 16, 120),
          tile_row(10000, 32, 100), timed_row("baseline", 900, {{"size", "10000"}})};
}

Cells cells_of(const Row& row) {
  Cells cells;
  for (const std::string& name : row.header().names()) cells[name] = row[name];
  return cells;
}

Rows parse_csv(std::string_view text) {
  CsvReader reader(text, ',');
  Strings cells;
  reader.read(cells);
  const auto header = std::make_shared<Header>(cells);
  Rows rows;
  while (!reader.done()) {
    reader.read(cells);
    rows.emplace_back(header, cells);
  }
  return rows;
}

void write_rows(const fs::path& path, const std::vector<Cells>& rows) {
  std::set<std::string> columns;
  for (const Cells& cells : rows) {
    for (const auto& each : cells) columns.insert(each.first);
  }
  const auto header = std::make_shared<const Header>(results_columns({columns.begin(), columns.end()}));
  Rows table;
  for (const Cells& cells : rows) table.emplace_back(header, cells);
  make_folders(path.parent_path());
  write_table(path, *header, table);
}

Rows csv_of(const Sandbox& box, const Strings& words) {
  const Result result = box.run(words);
  REQUIRE_STATUS(result, 0);
  return parse_csv(result.out);
}

}  // namespace warpsweep::test
