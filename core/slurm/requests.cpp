#include "slurm/requests.hpp"

#include <cmath>

#include "system/host.hpp"

namespace warpsweep {
namespace {

constexpr double mebibyte = 1 << 20, gibibyte = 1 << 30;

// Whether a word is one of these options of sbatch, with its value or without. Long ones may be abbreviated.
bool is_among(std::string_view word, std::string_view options) {
  const std::string_view name = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
  return std::ranges::any_of(split(options), [&](const std::string& option) {
    return option == name || (name.size() > 5 && option.starts_with(name));
  });
}

bool has_value(std::string_view option) {
  return option.starts_with("--") ? has_text(option, "=") : option.size() > 2;
}

// The value of the last of these options, or else `unless_typed`.
std::string value_of(const Strings& typed, std::string_view options, std::string unless_typed) {
  std::string value = std::move(unless_typed);
  for (auto word = typed.begin(); word != typed.end(); ++word) {
    if (!is_among(*word, options)) continue;
    if (has_value(*word)) {
      value = word->substr(word->starts_with("--") ? word->find('=') + 1 : 2);
    } else if (word + 1 != typed.end()) {
      value = word[1];
    }
  }
  return value;
}

// What the user's --gres asks for.
std::string typed_resources(const Strings& typed) {
  return value_of(typed, "--gres", environment_variable("SBATCH_GRES"));
}

bool is_decided(const Strings& typed, std::string_view options, std::string_view variables) {
  return std::ranges::any_of(typed, [&](const std::string& word) { return is_among(word, options); }) ||
         std::ranges::any_of(split(variables), [](const std::string& name) {
           return !environment_variable(name.c_str()).empty();
         });
}

bool decides_gpus(const Strings& typed) {
  const auto names_them = [resources = lower(typed_resources(typed))](const std::string& name) {
    return has_text(resources, name);
  };
  return std::ranges::any_of(split("gpu mps shard none"), names_them) ||
         is_decided(typed, "-G --gpus --gpus-per-node --gpus-per-socket --gpus-per-task --tres-per-task",
                    "SBATCH_GPUS SBATCH_GPUS_PER_NODE SBATCH_GPUS_PER_SOCKET SBATCH_GPUS_PER_TASK "
                    "SBATCH_TRES_PER_TASK");
}

bool decides_memory(const Strings& typed) {
  return is_decided(typed, "--mem --mem-per-cpu --mem-per-gpu",
                    "SBATCH_MEM_PER_NODE SBATCH_MEM_PER_CPU SBATCH_MEM_PER_GPU");
}

std::string memory_option(double bytes) { return fmt::format("--mem={:.0f}M", std::ceil(bytes / mebibyte)); }

double memory_to_merge(std::size_t rows) {
  constexpr double bytes_a_row = 2000;
  return 256 * mebibyte + bytes_a_row * static_cast<double>(rows);
}

void check_sbatch_options(const Strings& typed) {
  for (const auto& [options, advice] :
       {std::pair("-a --array", "use --shards, and --at-once to limit them"),
        {"-o --output -e --error --open-mode", "`status` names each task's log"},
        {"-W --wait", "put --wait before the --"},
        {"--test-only", "use --dry-run"},
        {"--wrap", "each task runs warpsweep itself, and your own commands go into a --setup file"}}) {
    for (const std::string& word : typed) {
      if (is_among(word, options))
        throw InputError("sbatch's {} cannot be passed on; {}", quote(word), advice);
    }
  }
  // sbatch would run such a word as the job.
  for (auto word = typed.begin(); word != typed.end(); ++word) {
    const bool may_be_a_value = word != typed.begin() && word[-1].starts_with('-') && !has_value(word[-1]);
    const bool is_script = is_file(*word) && read_file(*word, 2) == "#!";
    if (is_script || (!word->starts_with('-') && !may_be_a_value))
      throw InputError("{} is not an option of sbatch; a script for the tasks goes with --setup",
                       quote(*word));
  }
}

}  // namespace

SbatchChoices SbatchChoices::read(Strings typed, std::string_view omitted) {
  check_sbatch_options(typed);
  // It would keep sbatch from printing the job's id.
  std::erase_if(typed, [](const std::string& word) { return is_among(word, "-Q --quiet"); });
  SbatchChoices choices{std::move(typed), split(omitted, ',')};
  for (const std::string& name : choices.omitted) {
    if (!contains(default_requests, name))
      throw InputError("--omit knows no request {}; there are {}", quote(name), join(default_requests));
  }
  return choices;
}

Strings SbatchChoices::clusters() const {
  const std::string of_sbatch = environment_variable("SBATCH_CLUSTERS");
  return split(value_of(typed, "-M --clusters",
                        of_sbatch.empty() ? environment_variable("SLURM_CLUSTERS") : of_sbatch),
               ',');
}

Strings SbatchChoices::placing() const {
  constexpr std::string_view harmless =
      "-t --time --time-min -H --hold -b --begin -d --dependency --deadline --nice -J --job-name --comment "
      "--mail-type --mail-user --mem --mem-per-cpu --mem-per-gpu";
  Strings words =
      those_of(environment_entries(), [](const std::string& each) { return each.starts_with("SBATCH_"); });
  std::ranges::sort(words);
  bool counts = true;
  for (const std::string& word : typed) {
    if (word.starts_with('-')) counts = !is_among(word, harmless);  // Any other word is an option's value.
    if (counts) words.push_back(word);
  }
  return words;
}

Strings task_options(const Plan& plan, std::size_t rows, const SbatchChoices& choices) {
  const Strings& typed = choices.typed;
  double largest = 0;
  for (const ProblemFacts& problem : plan.problems) {
    if (problem.skip_reason.empty()) largest = std::max(largest, problem.bytes);
  }
  const bool compiles =
      std::ranges::any_of(plan.sweeps, [](const Sweep& sweep) { return sweep.source.is_compiled(); });

  // Slurm may send the signal up to 60 s early, so the warning comes 20 to 80 s before the limit.
  Strings options{"--requeue", "--signal=B:USR1@20"};
  // Inputs and references are computed on all of the task's cores.
  if (!is_decided(typed, "-c --cpus-per-task --cpus-per-gpu", "SBATCH_CPUS_PER_GPU"))
    options.emplace_back(largest > gibibyte ? "--cpus-per-task=8" : "--cpus-per-task=4");
  // A task holds three copies of the largest problem: the originals, the working copy and one for checking.
  // It also needs 1.5 GiB for the CUDA context, and 2 GiB if it compiles.
  const double memory = 3 * largest + (compiles ? 3.5 : 1.5) * gibibyte;
  if (!decides_memory(typed)) options.push_back(memory_option(std::max(memory, memory_to_merge(rows))));
  std::erase_if(options, [&](const std::string& option) {
    return contains(choices.omitted, option.substr(2, option.find('=') - 2));
  });
  append(options, typed);
  if (!plan.needs_gpu() || decides_gpus(typed) || contains(choices.omitted, "gres")) return options;
  // The last --gres counts, so it repeats the user's.
  const std::string others = typed_resources(typed);
  options.push_back("--gres=gpu:1" + (others.empty() ? "" : "," + others));
  return options;
}

Strings merge_options(std::size_t rows, const SbatchChoices& choices) {
  const Strings& typed = choices.typed;
  constexpr std::string_view shared =
      "-A --account -p --partition -q --qos -M --clusters -C --constraint -t --time -w --nodelist -x "
      "--exclude --reservation --comment --wckey --export --mail-type --mail-user";
  Strings options;
  if (!decides_memory({}) && !contains(choices.omitted, "mem"))
    options.push_back(memory_option(memory_to_merge(rows)));
  for (auto word = typed.begin(); word != typed.end(); ++word) {
    if (!is_among(*word, shared)) continue;
    options.push_back(*word);
    if (!has_value(*word) && word + 1 != typed.end()) options.push_back(*++word);
  }
  return options;
}

}  // namespace warpsweep
