#include "results/store.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "model/error.hpp"
#include "results/csv.hpp"
#include "results/metadata.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

fs::path prepared(const fs::path& path) {
  require_plain_file(path);
  make_folders(path.parent_path());
  return path;
}

std::uint64_t inode_of(const fs::path& path) {
  struct stat facts{};
  return stat(path.c_str(), &facts) == 0 ? facts.st_ino : 0;
}

// Of each row's cells, whatever the order of its columns.
std::vector<std::uint64_t> sorted_digests(const Rows& rows) {
  std::vector<std::uint64_t> digests;
  for (const Row& row : rows) {
    std::uint64_t& sum = digests.emplace_back();
    for (std::size_t i = 0; i < row.header().names().size(); ++i) {
      if (!row.at(i).empty()) sum += Hash().add(row.header().names()[i]).add(row.at(i)).value();
    }
  }
  std::ranges::sort(digests);
  digests.erase(std::ranges::unique(digests).begin(), digests.end());
  return digests;
}

}  // namespace

void require_plain_file(const fs::path& output) {
  std::error_code unknown;
  if (!output.has_filename() || (fs::exists(output, unknown) && !fs::is_regular_file(output, unknown)))
    throw InputError("{} is no plain file; name the results file, as in -o results/NAME.csv",
                     output.string());
}

fs::path companion(const fs::path& output, std::string_view ending) {
  fs::path stem = output;
  if (lower(output.extension().string()) == ".csv") stem.replace_extension();
  return stem += ending;
}

fs::path keep_in_history(const fs::path& output, const fs::path& file) {
  const fs::path folder = companion(output, ".history");
  make_folders(folder);
  std::string time = utc_now();
  std::erase(time, ':');
  fs::path copy = folder / (time + file.extension().string());
  for (int number = 2; fs::exists(copy); ++number)
    copy = folder / fmt::format("{}_{}{}", time, number, file.extension().string());
  replace_file(copy, read_file(file));
  return copy;
}

Store::Store(const fs::path& path, std::chrono::seconds timeout)
    : path_(prepared(path)), lock_(path, timeout) {
  require_known_format(path);
  try {
    if (fs::exists(path)) table_ = read_table(path);
  } catch (const InputError& error) {
    throw InputError("{}\nIt is left alone; mend or move it, or choose another output with -o", error.what());
  }
}

std::optional<fs::path> Store::begin(const Strings& columns, const std::vector<std::size_t>& dropped) {
  Strings wanted = this->columns();
  wanted.insert(wanted.end(), columns.begin(), columns.end());
  const auto header = std::make_shared<Header>(results_columns(wanted));

  if (table_.header)
    file_.emplace(path_, OutputFile::Mode::append);  // A read-only file is not replaced either.
  std::optional<fs::path> history;
  if (!dropped.empty() || table_.torn) history = keep_in_history(path_, path_);
  if (!dropped.empty() || !table_.appendable || header->names() != table_.header->names()) {
    drop_rows(table_.rows, dropped);
    write_table(path_, *header, table_.rows);
  }
  table_ = {header, {}};
  file_.emplace(path_, OutputFile::Mode::append);
  inode_ = inode_of(path_);
  return history;
}

Row Store::append(const Cells& cells) {
  Row row(table_.header, cells);
  std::string line;
  append_line(line, *table_.header, row);
  file_->write(line);
  // An editor saves by replacing the file, and rows would then go to one that has no name.
  if (inode_of(path_) != inode_)
    throw MachineError("{} was replaced or removed during the run; run again to resume", path_.string());
  // The write alone outlasts a killed process. A power cut may cost the rows of about a second.
  if (std::chrono::steady_clock::now() - synced_ > std::chrono::seconds(1)) sync();
  return row;
}

void Store::sync() {
  file_->sync();
  synced_ = std::chrono::steady_clock::now();
}

void Store::sort(const std::function<std::optional<std::size_t>(const Row&)>& rank_of) {
  Table table = read_table(path_);
  std::vector<std::size_t> places;
  std::vector<std::pair<std::size_t, Row>> ranked;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    if (const auto rank = rank_of(table.rows[i])) {
      places.push_back(i);
      ranked.emplace_back(*rank, std::move(table.rows[i]));
    }
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
  for (std::size_t i = 0; i < places.size(); ++i) table.rows[places[i]] = std::move(ranked[i].second);
  write_table(path_, *table.header, table.rows);
}

Rows Store::take_rows() {
  taken_ = sorted_digests(table_.rows);
  return std::exchange(table_.rows, {});
}

std::optional<fs::path> Store::replace(const Strings& columns, const Rows& rows) {
  if (table_.header) file_.emplace(path_, OutputFile::Mode::append);  // A read-only file is not replaced.
  std::optional<fs::path> history;
  if (table_.torn || (!taken_.empty() && !std::ranges::includes(sorted_digests(rows), taken_)))
    history = keep_in_history(path_, path_);
  write_table(path_, Header(results_columns(columns)), rows);
  return history;
}

}  // namespace warpsweep
