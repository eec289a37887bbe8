#include "results/store.hpp"

#include <sys/stat.h>

#include <fstream>

namespace warpsweep {
namespace {

// Its inode and its size.
std::pair<std::uint64_t, std::uint64_t> state_of(const fs::path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return {};
  return {facts.st_ino, facts.st_size};
}

}  // namespace

Store::Store(LockedOutput& output, const Strings& columns, const std::vector<std::size_t>& dropped)
    : path_(output.path) {
  Strings wanted = output.columns();
  add_missing(wanted, columns);
  header_ = std::make_shared<const Header>(results_columns(wanted));

  output.require_writable();
  Table table = std::exchange(output.table, {});
  if (!dropped.empty() || table.torn) history_ = keep_in_history(path_, path_);
  if (!dropped.empty() || !table.appendable || header_->names() != table.header->names()) {
    drop_rows(table.rows, dropped);
    write_table(path_, *header_, table.rows);
  } else {
    as_read_ = std::move(table.rows);
  }
  open();
}

void Store::open() {
  file_.emplace(path_, OutputFile::Mode::append);
  std::tie(inode_, bytes_) = state_of(path_);
}

// An editor saves by replacing the file, and later rows would then go to one that has no name. Copying over
// the file keeps its inode but loses the rows so far, so its size is checked too.
void Store::require_same_file() const {
  if (state_of(path_) != std::pair(inode_, bytes_))
    throw MachineError(
        "{} was replaced or removed, or written by another program, during the run; run again to resume",
        path_.string());
}

void Store::append(const Row& row) {
  as_read_.reset();
  std::string line;
  append_line(line, *header_, row);
  file_->write(line);
  bytes_ += line.size();
  require_same_file();
  // The write alone outlasts a killed process. A power cut may cost the rows of about a second.
  if (std::chrono::steady_clock::now() - synced_ > std::chrono::seconds(1)) sync();
}

void Store::replace(const Row& row) {
  as_read_.reset();
  if (!replacements_) replacements_ = std::make_unique<WaitingRows>(path_, header_);
  replacements_->add(row);
  // Rewriting takes a twentieth of the time at most.
  if (std::chrono::steady_clock::now() >= rewritten_ + 20 * rewriting_) flush();
}

void Store::flush() {
  if (!replacements_) return sync();
  const auto start = std::chrono::steady_clock::now();
  require_same_file();
  rewrite_with(*std::exchange(replacements_, nullptr));
  open();
  rewritten_ = std::chrono::steady_clock::now();
  rewriting_ = rewritten_ - start;
}

Rows Store::rows() {
  flush();
  return as_read_ ? *std::exchange(as_read_, std::nullopt) : read_table(path_).rows;
}

// A run may replace a row for each of a million problems, so the file is never in memory. Each of its rows is
// one line with the store's columns.
void Store::rewrite_with(WaitingRows& replacements) {
  const std::size_t point = header_->find("point").value(), device = header_->find("device").value(),
                    run = header_->find("run").value();
  std::ifstream old_file(path_, std::ios::binary);
  Replacement new_file(path_);
  std::string text;
  Strings cells;
  for (std::string line; std::getline(old_file, line);) {
    CsvReader(line, ',').read(cells);
    const std::optional<Row> newer = cells.size() == header_->names().size()
                                         ? replacements.latest({cells[point], cells[device]})
                                         : std::nullopt;
    if (!newer) {
      text.append(line) += '\n';
    } else {
      if (!history_ && cells[run] != (*newer)["run"]) history_ = keep_in_history(path_, path_);
      append_line(text, *header_, *newer);
    }
    if (text.size() < 1 << 16) continue;
    new_file.write(text);
    text.clear();
  }
  if (!old_file.eof() || old_file.bad()) throw MachineError("cannot read {}", path_.string());
  new_file.write(text);
  new_file.commit();
}

void Store::sync() {
  file_->sync();
  synced_ = std::chrono::steady_clock::now();
}

void Store::sort(const std::function<std::optional<std::size_t>(const Row&)>& rank_of) {
  Rows all = rows();
  std::vector<std::size_t> places;
  std::vector<std::pair<std::size_t, Row>> ranked;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (const auto rank = rank_of(all[i])) {
      places.push_back(i);
      ranked.emplace_back(*rank, std::move(all[i]));
    }
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
  for (std::size_t i = 0; i < places.size(); ++i) all[places[i]] = std::move(ranked[i].second);
  write_table(path_, *header_, all);
}

}  // namespace warpsweep
