#include "results/output.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "results/metadata.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

bool is_same_file(int descriptor, const fs::path& path) {
  struct stat opened{}, named{};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino && opened.st_dev == named.st_dev;
}

fs::path prepared(const fs::path& path) {
  require_plain_file(path);
  make_folders(path.parent_path());
  return path;
}

// A hash of each row's cells, which depends neither on the order of its columns nor on its standing.
std::vector<std::uint64_t> sorted_digests(const Rows& rows) {
  std::vector<std::uint64_t> digests;
  for (const Row& row : rows) {
    std::uint64_t& sum = digests.emplace_back();
    for (std::size_t i = 0; i < row.header().names().size(); ++i) {
      const std::string& column = row.header().names()[i];
      if (!row.at(i).empty() && !contains(standing_columns, column))
        sum += Hash().add(column).add(row.at(i)).value();
    }
  }
  std::ranges::sort(digests);
  digests.erase(std::ranges::unique(digests).begin(), digests.end());
  return digests;
}

}  // namespace

WriterLock::WriterLock(const fs::path& output, std::chrono::seconds timeout)
    : path_(hidden_beside(output, ".lock")) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  // The previous writer removes the file as it leaves, perhaps just after we have opened it.
  while (!handle_ || !is_same_file(handle_.get(), path_)) {
    handle_ = FileDescriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!handle_) throw MachineError("cannot write {}: {}", output.string(), last_error());
    held_ = flock(handle_.get(), LOCK_EX | LOCK_NB) == 0;
    if (held_ || errno != EWOULDBLOCK) continue;
    if (std::chrono::steady_clock::now() >= deadline)
      throw MachineError("{} is in use by another run ({}); wait for it, or choose another output with -o",
                         output.string(), printable(read_file(path_, 100)));
    handle_ = FileDescriptor();
    throw_if_stopped();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  if (ftruncate(handle_.get(), 0) == 0)
    dprintf(handle_.get(), "process %d on %s", getpid(), host_name().c_str());
}

WriterLock::~WriterLock() { unlink(path_.c_str()); }

LockedOutput::LockedOutput(const fs::path& output, std::chrono::seconds timeout)
    : path(prepared(output)), lock(output, timeout) {
  require_known_format(output);
  try {
    if (fs::exists(output)) table = read_table(output);
  } catch (const InputError& error) {
    throw InputError("{}\nIt is left alone; mend or move it, or choose another output with -o", error.what());
  }
}

void LockedOutput::require_writable() const {
  if (table.header) OutputFile(path, OutputFile::Mode::append).write("");
}

void require_plain_file(const fs::path& output) {
  std::error_code unknown;
  if (!output.has_filename() || (fs::exists(output, unknown) && !fs::is_regular_file(output, unknown)))
    throw InputError("{} is not a plain file; name the results file, as in -o results/NAME.csv",
                     output.string());
  if (is_same_file(STDOUT_FILENO, output) || is_same_file(STDERR_FILENO, output))
    throw InputError(
        "{} is also where this command prints, which would overwrite its rows; name a file with -o, and "
        "redirect nothing to it",
        output.string());
}

std::string path_from(const fs::path& output, const fs::path& file) {
  const auto folder_of = [](const fs::path& path) {
    return fs::weakly_canonical(fs::current_path() / path.parent_path());
  };
  return (folder_of(file) / file.filename()).lexically_proximate(folder_of(output));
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

Rewrite::Rewrite(const fs::path& output, std::chrono::seconds timeout)
    : LockedOutput(output, timeout), old_digests_(sorted_digests(table.rows)) {}

std::optional<fs::path> Rewrite::commit(const Strings& wanted_columns, const Rows& rows) const {
  require_writable();
  std::optional<fs::path> history;
  if (table.torn || (!old_digests_.empty() && !std::ranges::includes(sorted_digests(rows), old_digests_)))
    history = keep_in_history(path, path);
  write_table(path, Header(results_columns(wanted_columns)), rows);
  return history;
}

}  // namespace warpsweep
