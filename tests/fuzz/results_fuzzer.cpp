// Any text is a table or an InputError, and a table reads the same once it is written again.
#include <cstdint>
#include <cstdlib>

#include "model/error.hpp"
#include "results/csv.hpp"

namespace {

std::string written(const warpsweep::Table& table) {
  std::string text;
  warpsweep::append_line(text, table.header->names());
  for (const warpsweep::Row& row : table.rows) append_line(text, *table.header, row);
  return text;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpsweep;
  Table table;
  try {
    table = parse_table({reinterpret_cast<const char*>(data), size}, "fuzzed.csv");
  } catch (const InputError&) {
    return 0;
  }
  if (table.header && table.header->names()[0] == "plugin" &&
      written(parse_table(written(table), "again.csv")) != written(table))
    std::abort();
  return 0;
}
