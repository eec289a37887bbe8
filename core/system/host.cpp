#include "system/host.hpp"

#include <fmt/chrono.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <fstream>
#include <limits>

#include "model/hash.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

const cpu_set_t cores_at_start = [] {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof(cores), &cores);
  return cores;
}();

// The rest of the first line of a kernel file that starts with `key`.
std::string field(const fs::path& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key))
      return line.substr(std::min(line.find_first_not_of(" \t:", key.size()), line.size()));
  }
  return "";
}

std::optional<std::uint64_t> number_field(const fs::path& path, std::string_view key = "") {
  const std::string text = field(path, key);
  return parse<std::uint64_t>(text.substr(0, text.find(' ')));
}

struct GroupFiles {
  const char *mount, *limit, *usage, *stat_prefix;
};
constexpr GroupFiles version_1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                               "total_"};
constexpr GroupFiles version_2{"sys/fs/cgroup", "memory.max", "memory.current", ""};

// A limit may sit on any ancestor: Slurm puts it on the job, and runs tasks in groups below that.
std::uint64_t left_in_group(const fs::path& root, const GroupFiles& files, fs::path group) {
  std::uint64_t left = std::numeric_limits<std::uint64_t>::max();
  for (group = group.relative_path();; group = group.parent_path()) {
    const fs::path folder = root / files.mount / group;
    if (const auto limit = number_field(folder / files.limit)) {
      const auto stat = [&](const char* name) {
        return number_field(folder / "memory.stat", std::string(files.stat_prefix) + name).value_or(0);
      };
      const std::uint64_t usage = number_field(folder / files.usage).value_or(0);
      const std::uint64_t file_cache = stat("inactive_file ") + stat("active_file ");
      left = std::min(left, *limit - std::min(*limit, usage - std::min(usage, file_cache)));
    }
    if (group.empty()) return left;
  }
}

}  // namespace

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

std::string cpu_model(const fs::path& root) {
  const auto fact = [&](const char* key) { return std::string(trim(field(root / "proc/cpuinfo", key))); };
  if (std::string model = fact("model name"); !model.empty()) return model;
  // Linux gives an Arm core no name, only the numbers of its maker and its design.
  const std::string part = fact("CPU part");
  return part.empty() ? "CPU"
                      : fmt::format("Arm CPU (implementer {}, part {})", fact("CPU implementer"), part);
}

unsigned usable_cores() { return static_cast<unsigned>(std::max(CPU_COUNT(&cores_at_start), 1)); }

void free_this_thread() { sched_setaffinity(0, sizeof(cores_at_start), &cores_at_start); }

Strings environment_entries() {
  Strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string utc_now() { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))); }

std::string unique_name(char letter) {
  const auto instant = std::chrono::system_clock::now().time_since_epoch().count();
  return Hash().add(fmt::format("{} {} {}", host_name(), getpid(), instant)).text(letter);
}

std::uint64_t available_memory(const fs::path& root) {
  const auto kibibytes = number_field(root / "proc/meminfo", "MemAvailable");
  std::uint64_t available = kibibytes ? *kibibytes * 1024 : std::numeric_limits<std::uint64_t>::max();
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // id:controllers:path
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    const Strings controllers = split(line.substr(first, second - first), ',');
    if (controllers.empty() || contains(controllers, "memory")) {
      const GroupFiles& files = controllers.empty() ? version_2 : version_1;
      available = std::min(available, left_in_group(root, files, line.substr(second + 1)));
    }
  }
  return available;
}

fs::path installation() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

}  // namespace warpsweep
