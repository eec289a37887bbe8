// Rows that no GPU has measured, for testing what reads them.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

// An `ok` GPU row whose kernel time has an interval of 0.1% either side, with `changes` on top. With
// `upload_us` or `download_us` it has a total, and with another status no times. Its hashes follow its cells.
Cells timed_row(const std::string& variant, double kernel_us, const Cells& changes = {});
// The same with a steady time and a single one.
Cells steady_row(const std::string& variant, double steady_us, double single_us, const Cells& changes = {});
Cells cpu_row(double time_us, const Cells& changes = {});
// A row of the variant `tiled`, with the macro TILE.
Cells tile_row(int size, int tile, double time_us, Cells more = {});
// Tile 8 wins the small problem and 32 the large one, and 16 is never far behind.
std::vector<Cells> tuned_rows();
Cells cells_of(const Row& row);
// Any CSV with a header.
Rows parse_csv(std::string_view text);
// The rows that a command prints. It must succeed.
Rows csv_of(const Sandbox& box, const Strings& words);
void write_rows(const fs::path& path, const std::vector<Cells>& rows);

}  // namespace warpsweep::test
