// The table of columns. The header of a results file, the way in which each number is written and read back,
// and the columns that the report treats as numbers all follow from it. To add a column, give it a line here,
// and call Outcome::set where its value is measured.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>

#include "model/text.hpp"

namespace warpsweep {

// A label loses the spaces round it when it is read, and text keeps them.
enum class CellType : std::uint8_t { label, text, integer, real, boolean, status };

struct Column {
  std::string_view name;
  CellType type = CellType::label;
  std::string_view format = "{:.0f}";  // How a number is written.
};

constexpr Column microseconds_column(std::string_view name) { return {name, CellType::real, "{:.3f}"}; }

constexpr Column percentage_column(std::string_view name) { return {name, CellType::real, "{:.1f}"}; }

// The columns that say which point a row is of. Those with a prefix, below, follow them in a file.
inline constexpr auto identity_table = std::to_array<Column>({
    {"plugin"},
    {"variant"},
    {"size", CellType::integer},
    {"block.x", CellType::integer},
    {"block.y", CellType::integer},
    {"block.z", CellType::integer},
    {"memory"},
    {"cache"},
    {"seed", CellType::integer},
});

// The columns that say what was measured, and where.
inline constexpr auto result_table = std::to_array<Column>({
    {"status", CellType::status},
    {"answer", CellType::text},
    {"max_error", CellType::real, "{:.6g}"},
    {"message", CellType::text},
    microseconds_column("kernel_us"),
    microseconds_column("kernel_us_low"),
    microseconds_column("kernel_us_high"),
    microseconds_column("kernel_us_min"),
    microseconds_column("kernel_us_mean"),
    {"timing"},
    microseconds_column("single_us"),
    microseconds_column("single_us_low"),
    microseconds_column("single_us_high"),
    microseconds_column("upload_us"),
    microseconds_column("download_us"),
    microseconds_column("total_us"),
    microseconds_column("total_us_low"),
    microseconds_column("total_us_high"),
    {"chunks_used", CellType::integer},
    microseconds_column("alloc_us"),
    {"samples", CellType::integer},
    {"converged", CellType::boolean},
    {"size_unit"},
    {"gb_per_s", CellType::real, "{:.6g}"},
    {"ceiling_pct", CellType::real, "{:.2f}"},
    {"items_per_s", CellType::real, "{:.6g}"},
    {"gflop_per_s", CellType::real, "{:.6g}"},
    {"compute_pct", CellType::real, "{:.2f}"},
    {"compute_type"},
    {"launch_grid"},
    {"launch_block"},
    {"registers", CellType::integer},
    {"shared_bytes", CellType::integer},
    {"local_bytes", CellType::integer},
    {"occupancy_pct", CellType::real, "{:.1f}"},
    {"waves", CellType::real, "{:.4g}"},
    {"sm_mhz", CellType::integer},
    microseconds_column("host_us"),
    {"checked", CellType::integer},
    {"caveats"},
    {"audit"},
    {"power_w", CellType::real, "{:.1f}"},
    {"energy_mj", CellType::real, "{:.6g}"},
    // Counts are reals, so that a file stays readable when a spreadsheet has rounded a large one.
    {"dram_bytes", CellType::real},
    percentage_column("dram_pct"),
    percentage_column("l2_pct"),
    percentage_column("l1_pct"),
    percentage_column("sm_pct"),
    percentage_column("issue_pct"),
    percentage_column("tensor_pct"),
    percentage_column("fp64_pct"),
    {"fp64_buffers", CellType::integer},
    percentage_column("special_pct"),
    percentage_column("atomic_pct"),
    percentage_column("l1_hit_pct"),
    percentage_column("l2_hit_pct"),
    percentage_column("sm_active_pct"),
    percentage_column("active_warps_pct"),
    {"instructions", CellType::real},
    {"threads_per_instruction", CellType::real, "{:.2f}"},
    {"global_sectors", CellType::real},
    {"sectors_per_request", CellType::real, "{:.2f}"},
    {"global_loads", CellType::real},
    {"sectors_per_load", CellType::real, "{:.2f}"},
    {"cycles_per_load", CellType::real, "{:.2f}"},
    {"global_stores", CellType::real},
    {"sectors_per_store", CellType::real, "{:.2f}"},
    {"global_atomics", CellType::real},
    {"local_sectors", CellType::real},
    {"shared_wavefronts", CellType::real},
    {"atomic_wavefronts", CellType::real},
    {"bank_conflicts", CellType::real},
    {"top_stall"},
    percentage_column("top_stall_pct"),
    {"limiter"},  // The columns with counter_prefix follow this one.
    {"search"},
    {"search_by"},
    {"search_step", CellType::integer},
    {"search_s", CellType::real, "{:.3f}"},
    {"search_stage"},
    {"cpu_threads", CellType::integer},
    {"device"},
    {"driver"},
    {"host"},
    {"started"},
    {"measure"},
    {"run"},
    {"sweep", CellType::text},
    {"set"},
    {"tunes"},
    {"rules"},
    {"weight", CellType::real, "{}"},
    {"outdated"},
    {"expected"},
    {"actual"},
    {"reference"},
    {"opened", CellType::text},
    {"point"},
    {"problem"},
    {"source"},
    {"files"},
    // `build` stays last. Its length is fixed, which shows whether a last line without a newline is whole.
    {"build"},
});

// These say how a row stands to the sweep file as it is now. A later run may change them, and no other
// column.
inline const Strings standing_columns{"sweep", "set", "tunes", "rules", "weight", "outdated"};

// A name from result_table. A misspelt name does not compile.
struct ResultColumn : Column {
  consteval ResultColumn(const char* wanted)
      : Column(*std::ranges::find(result_table, wanted, &Column::name)) {}
};

// Starts the names of columns that depend on the plugin or the sweep, such as "define.TILE".
struct Prefix {
  std::string_view text;

  constexpr bool starts(std::string_view column) const { return column.starts_with(text); }
  std::string add_to(std::string_view name) const { return std::string(text).append(name); }
  std::string_view remove_from(std::string_view column) const {
    return column.substr(starts(column) ? text.size() : 0);
  }
};

inline constexpr Prefix parameter_prefix{"param."}, memory_prefix{"memory."}, define_prefix{"define."};
inline constexpr std::array identity_prefixes{parameter_prefix, memory_prefix, define_prefix};
inline constexpr Prefix counter_prefix{"counter."};  // For the metrics that a sweep names. They are results.
inline const Strings fixed_identity_columns = names_of(identity_table);
// Identity columns that a file has only if a sweep sets them. Their cells are empty where the default
// applies.
inline const std::string chunks_column = "chunks";
inline const std::string flags_column = "flags";

inline const Strings block_columns{"block.x", "block.y", "block.z"};

// The name by which a cell is read. One that is written out must be of a known column, or it does not
// compile. A misspelt name would otherwise read as an empty cell.
struct ColumnName : std::string_view {
  static constexpr std::size_t table_size = identity_table.size() + result_table.size();

  consteval ColumnName(const char* literal) : std::string_view(literal) {
    for (place = 0; place < table_size && in_tables(place) != *this;) ++place;
    if (place == table_size && compare("chunks") != 0 && compare("flags") != 0 &&
        !counter_prefix.starts(*this) &&
        std::ranges::none_of(identity_prefixes, [this](const Prefix& each) { return each.starts(*this); }))
      throw std::invalid_argument("no such column");
  }
  constexpr ColumnName(std::string_view name) : std::string_view(name) {}
  ColumnName(const std::string& name) : std::string_view(name) {}

  static constexpr std::string_view in_tables(std::size_t index) {
    return index < identity_table.size() ? identity_table[index].name
                                         : result_table[index - identity_table.size()].name;
  }

  std::size_t place =
      table_size;  // In the two tables, if it is written out. Reading it then needs no search.
};

// A column that warpsweep does not know, such as one that a user added, holds labels.
CellType type_of(std::string_view column);
// Whether it is one of the identity columns that go to the compiler, which come last among them.
inline bool is_build_column(std::string_view column) {
  return column == flags_column || define_prefix.starts(column);
}
bool is_identity_column(std::string_view column);
// Whether it says what came of a point's launches, and not which point that is or where it ran.
bool is_measured_column(std::string_view column);
// The identity columns of a file that has at least the `wanted` ones, in their order.
Strings identity_columns(const Strings& wanted);
// All columns of such a file. Unknown ones go last.
Strings results_columns(const Strings& wanted);
// What a sweep file calls a column: "width" for "param.width".
inline std::string_view axis_name(std::string_view column) { return parameter_prefix.remove_from(column); }

}  // namespace warpsweep
