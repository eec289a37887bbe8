#include "run/stamps.hpp"

#include "model/array_name.hpp"
#include "system/host.hpp"
#include "system/parallel.hpp"

namespace warpsweep {
namespace {

// The files that a declaration names itself, and not through a parameter.
std::vector<fs::path> fixed_files(const Sweep& sweep) {
  std::vector<fs::path> files;
  for (const Buffer& buffer : sweep.plugin.buffers) {
    for (const auto* file : {&buffer.file, &buffer.expected_file}) {
      if (*file && !(*file)->parameter) files.push_back((*file)->path(sweep.source.folder, ""));
    }
  }
  return files;
}

// The timeout has no say in a launch that has ended in time.
bool has_settings(const Row& row, std::string_view settings) {
  const auto without_timeout = [](std::string_view text) {
    Strings words = split(text);
    std::erase_if(words, [](const std::string& word) { return word.starts_with("timeout="); });
    return words;
  };
  return row["measure"] == settings ||
         (is_timed(row.status()) && without_timeout(row["measure"]) == without_timeout(settings));
}

}  // namespace

bool Stamp::matches(const Row& row) const {
  if (row["problem"] != problem || !has_settings(row, measure)) return false;
  // Rows of version 1.0 do not say how many threads they had.
  if (!device.empty() && !row["cpu_threads"].empty() && row["cpu_threads"] != cpu_threads) return false;
  return device.empty() ? code_part(row["build"]) == code_part(build)
                        : row["build"] == build && row["driver"] == driver;
}

Build build_of(const Job& job) {
  constexpr double min_compile_timeout = 60;  // A short `timeout` is meant for kernels.
  return {&job.sweep->source, job.point, std::max(job.sweep->settings.long_timeout(), min_compile_timeout)};
}

Stamps::Stamps(Builds& builds, std::optional<Target> target)
    : builds_(&builds), target_(std::move(target)), cpu_(cpu_model()) {}

Stamp Stamps::of(const Job& job) {
  Stamp stamp = portable(job);
  const bool on_gpu = job.sweep->plugin.variant(job.point["variant"]).on_gpu;
  stamp.device = on_gpu ? target_->gpu.name : cpu_;
  stamp.driver = on_gpu ? target_->driver : "";
  stamp.cpu_threads = on_gpu ? "" : std::to_string(parallel_threads());
  return stamp;
}

Stamp Stamps::portable(const Job& job) {
  return {problem_hash(job), builds_->hash(build_of(job)), job.sweep->settings.text()};
}

void Stamps::require_same_inputs(const Job& job) {
  for (const fs::path& file : fixed_files(*job.sweep)) inputs_.require_unchanged(ArrayName(file).file);
  for (const Parameter& parameter : job.sweep->plugin.parameters) {
    const std::string_view file =
        parameter.kind == Kind::file && !parameter.tuning ? job.point[parameter.column()] : "";
    if (!file.empty()) inputs_.require_unchanged(ArrayName(job.sweep->source.folder / file).file);
  }
}

std::string Stamps::contents_hash(const fs::path& name) {
  const ArrayName array(name);
  return inputs_.hash(array.file) + array.member;
}

std::string Stamps::problem_hash(const Job& job) {
  const Descriptor& plugin = job.sweep->plugin;
  Hash hash;
  hash.add(plugin.name);
  for (const auto& [column, value] : job.point.cells) {
    if (!plugin.decides_answer(column)) continue;
    const Parameter* parameter = plugin.parameter_in(column);
    const bool is_file = parameter != nullptr && parameter->kind == Kind::file;
    hash.add(column).add(is_file ? contents_hash(job.sweep->source.folder / value) : value);
  }
  for (const fs::path& file : fixed_files(*job.sweep)) hash.add(contents_hash(file));
  return hash.text('q');
}

}  // namespace warpsweep
