#include "results/metadata.hpp"

#include <nlohmann/json.hpp>

#include "results/output.hpp"
#include "system/host.hpp"

namespace warpsweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Device, name, uuid, architecture, multiprocessors, peak_mhz, memory_bytes,
                                   l2_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count, first, points, plan_points)

namespace {

constexpr int results_format = 2;

using Json = nlohmann::ordered_json;

fs::path metadata_path(const fs::path& output) { return companion(output, ".meta.json"); }

// Returns nothing if the file is there but is not warpsweep's metadata.
std::optional<Json> read_metadata(const fs::path& output) {
  if (!fs::exists(metadata_path(output))) return Json{{"format", results_format}, {"runs", Json::array()}};
  Json metadata = Json::parse(read_file(metadata_path(output)), nullptr, false);
  if (!metadata.is_object() || !metadata["format"].is_number_integer()) return std::nullopt;
  if (metadata["format"] > results_format)
    throw InputError("{} has results format {}, and this warpsweep knows up to {}; upgrade it",
                     output.string(), metadata["format"].get<long>(), results_format);
  const auto has_id = [](const Json& run) { return run.contains("run"); };
  if (!metadata["runs"].is_array() || !std::all_of(metadata["runs"].begin(), metadata["runs"].end(), has_id))
    return std::nullopt;
  return metadata;
}

Json runs_of(const fs::path& output) {
  const std::optional<Json> metadata = read_metadata(output);
  return metadata ? metadata->at("runs") : Json::array();
}

void put_runs(const fs::path& output, const std::vector<Json>& runs) {
  std::optional<Json> metadata = read_metadata(output);
  if (!metadata) {
    keep_in_history(output, metadata_path(output));
    metadata = Json{{"format", results_format}, {"runs", Json::array()}};
  }
  (*metadata)["format"] = results_format;  // An older release would rank the new rows' times against its own.
  Json& known = (*metadata)["runs"];
  std::map<Json, std::size_t> places;
  for (std::size_t i = 0; i < known.size(); ++i) places[known[i]["run"]] = i;
  for (const Json& run : runs) known[places.emplace(run["run"], known.size()).first->second] = run;
  replace_file(metadata_path(output), metadata->dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

Json slurm_job() {
  Json job;
  for (const char* name : {"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID",
                           "SLURM_RESTART_COUNT", "SLURM_JOB_PARTITION", "SLURMD_NODENAME"}) {
    if (const std::string value = environment_variable(name); !value.empty()) job[name] = value;
  }
  return job;
}

std::optional<Shard> shard_in(const Json& run) {
  try {
    return nlohmann::json(run.at("shard")).get<Shard>();
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

void require_known_format(const fs::path& output) { read_metadata(output); }

void record_run(const fs::path& output, const RunRecord& run) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  put_runs(output, {Json{{"run", run.id},
                         {"version", WARPSWEEP_VERSION},
                         {"command", run.command},
                         {"sweep_file", run.sweep_file},
                         {"sweep", run.sweep_text},
                         {"description", run.description},
                         {"started", run.started},
                         {"ended", or_null(run.ended)},
                         {"host", host_name()},
                         {"cpu", cpu_model()},
                         {"cores", usable_cores()},
                         {"omp_num_threads", or_null(environment_variable("OMP_NUM_THREADS"))},
                         {"gpu", run.target.gpu.name.empty() ? Json() : Json(nlohmann::json(run.target.gpu))},
                         {"visible_devices", or_null(environment_variable("CUDA_VISIBLE_DEVICES"))},
                         {"driver", or_null(run.target.driver)},
                         {"toolkit", or_null(run.target.toolkit)},
                         {"compilers", run.compilers},
                         {"builds_equal_to_nvcc", run.builds_equal_to_nvcc},
                         {"ceilings_gb_per_s", ceilings_of_kind(run.ceilings, false)},
                         {"ceilings_gflop_per_s", ceilings_of_kind(run.ceilings, true)},
                         {"shard", run.shard ? Json(nlohmann::json(*run.shard)) : Json()},
                         {"reused_rows", run.reused},
                         {"slurm", slurm_job()}}});
}

std::vector<fs::path> join_metadata(const fs::path& output, std::span<const fs::path> parts) {
  std::vector<Json> runs;
  std::vector<fs::path> unreadable;
  for (const fs::path& part : parts) {
    if (std::optional<Json> metadata = read_metadata(part)) {
      for (Json& run : (*metadata)["runs"]) runs.push_back(std::move(run));
    } else {
      unreadable.push_back(part);
    }
  }
  put_runs(output, runs);
  return unreadable;
}

std::string recorded_runs(const fs::path& output) { return runs_of(output).dump(); }

Cells recorded_gpus(const fs::path& output) {
  const Json::json_pointer uuid("/gpu/uuid");
  Cells gpus;
  for (const Json& run : runs_of(output)) {
    if (run["run"].is_string() && run.contains(uuid) && run[uuid].is_string()) gpus[run["run"]] = run[uuid];
  }
  return gpus;
}

std::vector<RunRecord> recorded_shards(const fs::path& output) {
  std::vector<RunRecord> latest;
  for (Json& run : runs_of(output)) {
    const std::optional<Shard> shard = shard_in(run);
    std::erase_if(latest, [&](const RunRecord& earlier) {
      return !shard || earlier.shard->plan_points != shard->plan_points ||
             (earlier.shard->index == shard->index && earlier.shard->count == shard->count);
    });
    if (shard && run["run"].is_string() && run["reused_rows"].is_number_unsigned())
      latest.push_back({.id = run["run"], .shard = shard, .reused = run["reused_rows"]});
  }
  return latest;
}

}  // namespace warpsweep
