#include "run/stamps.hpp"

#include "arrays/npy.hpp"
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
  for (const DeclaredBuffer& buffer : sweep.source.declaration.buffers) {
    for (const auto& [target, list] : buffer.pointers) files.push_back(sweep.source.folder / list);
  }
  return files;
}

// The timeout has no say in a launch that has ended in time, and an audit leaves a row's time alone. `timing`
// means nothing on the CPU, and a GPU row of format version 1 serves as well for `single` as for the default.
bool has_settings(const Row& row, std::string_view settings) {
  const auto of_timing = [&](std::string_view text) {
    return those_of(split(text), [&](const std::string& word) {
      if (word.starts_with("timing="))
        return row.on_gpu() && (word != "timing=single" || !row["timing"].empty());
      return !word.starts_with("timeout=") && !word.starts_with("audit=");
    });
  };
  return row["measure"] == settings ||
         (is_timed(row.status()) && of_timing(row["measure"]) == of_timing(settings));
}

bool is_same_code(std::string_view stored, std::string_view present, const Stamp& stamp) {
  return stamp.device.empty() ? code_part(stored) == code_part(present) : stored == present;
}

}  // namespace

bool Stamp::has_code_of(const Row& row) const { return is_same_code(row["build"], build, *this); }

bool Stamp::matches(const Row& row) const {
  if (row["problem"] != problem || !has_settings(row, measure)) return false;
  // Rows of version 1.0 do not say how many threads they had.
  if (!device.empty() && !row["cpu_threads"].empty() && row["cpu_threads"] != cpu_threads) return false;
  return has_code_of(row) && (device.empty() || row["driver"] == driver);
}

Build build_of(const Job& job) {
  constexpr double min_compile_timeout = 60;  // A short `timeout` is meant for kernels.
  Build build{&job.sweep->source, job.point,
              std::max(job.sweep->settings.long_timeout(), min_compile_timeout)};
  for (const auto& [column, value] : job.point.cells) {
    if (define_prefix.starts(column) && job.sweep->plugin.decides_answer(column))
      build.problem_defines.push_back(column);
  }
  return build;
}

std::vector<Build> builds_of(std::span<const Job> jobs) {
  std::vector<Build> builds;
  for (const Job& job : jobs) {
    if (job.skip_reason.empty()) builds.push_back(build_of(job));
  }
  return builds;
}

Stamps::Stamps(Builds& builds, std::optional<Target> target)
    : builds_(&builds), target_(std::move(target)), cpu_(cpu_model()) {}

// It is empty for a GPU variant in a run without a GPU.
std::string Stamps::device_of(const Job& job) const {
  return job.sweep->plugin.variant(job.point["variant"]).on_gpu ? gpu_model() : cpu_;
}

Stamp Stamps::of_code(const Job& job, std::string_view device) {
  return {.build = builds_->hash(build_of(job)),
          .device = std::string(device == device_of(job) ? device : "")};
}

Stamp Stamps::of(const Job& job) {
  Stamp stamp = portable(job);
  const bool on_gpu = job.sweep->plugin.variant(job.point["variant"]).on_gpu;
  stamp.device = device_of(job);
  stamp.driver = on_gpu && target_ ? target_->driver : "";
  stamp.cpu_threads = on_gpu ? "" : std::to_string(parallel_threads());
  return stamp;
}

Stamp Stamps::portable(const Job& job) {
  return {problem_hash(job), builds_->hash(build_of(job)), job.sweep->settings.text()};
}

// A file that tunes a variant, such as a table of constants, is no part of the problem, so it counts here.
std::string Stamps::further_files(const Job& job) {
  if (!job.skip_reason.empty()) return "";
  std::optional<CodeHash> hash = builds_->own_headers(build_of(job));
  for (const Parameter& parameter : job.sweep->plugin.parameters) {
    const std::string_view file =
        parameter.kind == Kind::file && parameter.tuning ? job.point[parameter.column()] : "";
    if (!file.empty())
      (hash ? *hash : hash.emplace()).code.add(contents_hash(job.sweep->source.folder / file));
  }
  return hash ? hash->text('f') : "";
}

bool Stamps::has_same_files(const Job& job, const Stamp& stamp, const Row& row) {
  return opened_.are_unchanged(row, job.sweep->source) &&
         (row["files"].empty() || is_same_code(row["files"], further_files(job), stamp));
}

bool Stamps::require_same_inputs(const Job& job) {
  std::vector<fs::path> files = fixed_files(*job.sweep);
  for (const Parameter& parameter : job.sweep->plugin.parameters) {
    const std::string_view file = parameter.kind == Kind::file ? job.point[parameter.column()] : "";
    if (!file.empty()) files.push_back(job.sweep->source.folder / file);
  }
  bool was_written = false;
  for (const fs::path& file : files) was_written |= inputs_.require_unchanged(ArrayName(file).file);
  return was_written;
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
    const bool names_file = parameter != nullptr && parameter->kind == Kind::file;
    hash.add(column).add(names_file ? contents_hash(job.sweep->source.folder / value) : value);
  }
  for (const fs::path& file : fixed_files(*job.sweep)) hash.add(contents_hash(file));
  return hash.text('q');
}

}  // namespace warpsweep
