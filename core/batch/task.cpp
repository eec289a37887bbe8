#include "batch/task.hpp"

#include "model/error.hpp"
#include "model/fields.hpp"

namespace cereal {

template <class Archive>
void save(Archive& archive, const std::filesystem::path& path) {
  archive(path.native());
}

template <class Archive>
void load(Archive& archive, std::filesystem::path& path) {
  std::string text;
  archive(text);
  path = text;
}

}  // namespace cereal

namespace warpsweep {

template <class Archive>
void save(Archive& archive, const ValuePool& pool) {
  archive(Strings(pool.texts().begin(), pool.texts().end()));
}

template <class Archive>
void load(Archive& archive, ValuePool& pool) {
  Strings texts;
  archive(texts);
  for (const std::string& text : texts) pool.add(text);
}

template <class Archive>
void serialize(Archive& archive, Plan& plan) {
  auto& [folder, description, columns, sweeps, problems, entries, values, pool] = plan;
  archive(folder, description, columns, sweeps, problems, entries, values, *pool);
}

WARPSWEEP_FIELDS(PluginSource, path, flags, libraries, folder, snapshot)
WARPSWEEP_FIELDS(Sweep, source, plugin, settings)
WARPSWEEP_FIELDS(Plan::Entry, row, sweep, problem)
WARPSWEEP_FIELDS(Task, plan, fingerprint, sweep_file, command, device, save_buffers, fail_fast, quiet)

void write_task(const fs::path& path, const Task& task) {
  OutputFile(path, OutputFile::Mode::truncate).write(to_bytes(task));
}

Task read_task(const fs::path& path) {
  try {
    return from_bytes<Task>(read_file(path));
  } catch (const cereal::Exception&) {
    throw MachineError("{} was cut short, as by a full disk; submit again", path.string());
  }
}

}  // namespace warpsweep
