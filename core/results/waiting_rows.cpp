#include "results/waiting_rows.hpp"

namespace warpsweep {

WaitingRows::WaitingRows(const fs::path& results, std::shared_ptr<const Header> header)
    : header_(std::move(header)),
      path_(hidden_beside(results, ".waiting")),
      writer_(path_, OutputFile::Mode::truncate),
      reader_(path_, std::ios::binary) {
  std::error_code stays;
  fs::remove(path_, stays);
}

void WaitingRows::add(const Row& row) {
  std::string line;
  append_line(line, *header_, row);
  writer_.write(line);
  entries_.push_back({RowKey::Hasher()(row.key()), bytes_});
  bytes_ += std::ssize(line);
  is_sorted_ = false;
}

std::optional<Row> WaitingRows::latest(const RowKey& key) {
  if (!std::exchange(is_sorted_, true)) std::ranges::sort(entries_);
  const auto alike = std::ranges::equal_range(entries_, RowKey::Hasher()(key), {}, &Entry::key_hash);
  for (const Entry& entry : alike | std::views::reverse) {
    if (Row row = read_at(entry.offset); row.key() == key) return row;
  }
  return std::nullopt;
}

Row WaitingRows::read_at(std::streamoff offset) {
  std::string line;
  if (!std::getline(reader_.seekg(offset), line)) throw MachineError("cannot read {}", path_.string());
  Strings cells;
  CsvReader(line, ',').read(cells);
  return {header_, cells};
}

}  // namespace warpsweep
