#include "analysis/results_file.hpp"

#include <future>

#include "analysis/doubts.hpp"
#include "results/csv.hpp"
#include "results/join.hpp"
#include "results/metadata.hpp"

namespace warpsweep {
namespace {

ResultsFile read_one(const std::string& name) {
  Table table = read_table(name);
  auto gpu_of_run = recorded_gpus(name);
  if (table.rows.empty()) throw InputError("{} has no rows", name);
  Joined joined = join_rows(std::move(table.rows));
  OutdatedCounts outdated;
  for (const Row& row : joined.rows) outdated.add(row);
  std::erase_if(joined.rows, std::mem_fn(&Row::is_outdated));
  if (joined.rows.empty()) throw InputError("{} has only {}; run its sweep again", name, outdated.text());
  ResultsFile file{name, table.header->names(), std::move(joined.rows), {}, std::move(gpu_of_run)};
  file.warnings = mixed_builds(file.rows);
  if (const auto mixed = mixed_cpus(file.rows)) file.warnings.push_back(*mixed);
  if (const auto doubt = doubt_warning(file.rows)) file.warnings.push_back(*doubt);
  if (outdated.total() != 0) file.warnings.push_back("leaving out " + outdated.text());
  if (table.torn) file.warnings.emplace_back("its last line was cut short, and is left out");
  if (joined.repeats != 0)
    file.warnings.push_back(fmt::format("ignoring {}, because the file has a newer row for the same point",
                                        counted(joined.repeats, "row")));
  return file;
}

}  // namespace

std::vector<ResultsFile> read_results(const Strings& names, const Notice& notice) {
  // The first file is read on this thread, which allocates faster. glibc grows the heap of any other thread
  // one page at a time, with a system call for each.
  auto reading = each_of(names, [&](const std::string& name) {
    const auto policy =
        &name == names.data() ? std::launch::deferred : std::launch::async | std::launch::deferred;
    return std::async(policy, read_one, name);
  });
  std::vector<ResultsFile> files;
  for (std::future<ResultsFile>& each : reading) {
    const ResultsFile& file = files.emplace_back(each.get());
    for (const std::string& warning : file.warnings) notice("warning: {}: {}", file.name, warning);
  }
  return files;
}

Strings identity_columns(std::span<const ResultsFile> files) {
  Strings columns;
  for (const ResultsFile& file : files) add_missing(columns, file.columns);
  return identity_columns(columns);
}

}  // namespace warpsweep
