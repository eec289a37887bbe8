// A plugin that is a shared library, and its variants.
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <cstring>
#include <deque>

#include "worker/variants/launcher.hpp"

namespace warpsweep {
namespace {

class Library final : public Plugin {
 public:
  Library(std::string path, const warpsweep_plugin& table)
      : path_(std::move(path)),
        descriptor_(read_description(table)),
        steps_{table.resolve, table.fill,  table.reference, table.gpu_reference, table.prepare,
               table.launch,  table.check, table.answer,    table.release} {}

  const Descriptor& descriptor() const override { return descriptor_; }
  const std::string& origin() const override { return path_; }
  bool has(Step step) const override { return steps_.at(static_cast<std::size_t>(step)) != nullptr; }

  void run(Step step, Call& call) const override {
    const std::int32_t status = steps_.at(static_cast<std::size_t>(step))(&call.fields());
    if (status == WARPSWEEP_OK) return;
    const std::string reason = call.said().empty() ? "the plugin gave no reason" : call.said();
    if (status == WARPSWEEP_SKIP) throw PointEnded{Status::skipped, reason};
    throw PointEnded{status == WARPSWEEP_WRONG ? Status::wrong : Status::failed, reason};
  }

 private:
  std::string path_;
  Descriptor descriptor_;
  std::array<warpsweep_step, 9> steps_;  // In the order of Step.
};

class LibraryLauncher final : public Launcher {
 public:
  explicit LibraryLauncher(Call& call) : call_(&call) {}
  ~LibraryLauncher() override {
    try {
      call_->run(Step::release);
    } catch (const PointEnded&) {  // NOLINT(bugprone-empty-catch): the point has its outcome already.
    }
  }

  void launch() override { call_->run(Step::launch); }

 private:
  Call* call_;
};

std::string loader_error() {
  const char* reason = dlerror();
  return reason != nullptr ? reason : "the loader gives no reason";
}

// The take_preference of each loaded library that has one.
std::vector<decltype(warpsweep_plugin::take_preference)>& preference_takers() {
  static std::vector<decltype(warpsweep_plugin::take_preference)> takers;
  return takers;
}

const warpsweep_plugin* open_entry(const std::string& path) {
  constexpr const char* symbol = "warpsweep_entry";
  // rtld_now reports a missing symbol here, and not in the middle of a launch.
  const auto mode = boost::dll::load_mode::rtld_now | boost::dll::load_mode::rtld_local;
  static auto& open_libraries = *new std::deque<boost::dll::shared_library>;
  static bool lacks_driver = false;

  boost::dll::fs::error_code error;
  boost::dll::shared_library& library = open_libraries.emplace_back(path, error, mode);
  std::string reason = error ? loader_error() : "";
  // A plugin that calls the driver can still be planned on a machine without one, such as a login node. An
  // empty library takes the driver's name, and its functions are only looked for when they are called.
  if (reason.starts_with("libcuda.so.1: cannot open") || (!reason.empty() && lacks_driver)) {
    open_libraries.emplace_back(boost::dll::this_line_location().parent_path() / "no-driver.so", error, mode);
    lacks_driver = true;
    library.load(path, error, boost::dll::load_mode::rtld_lazy | boost::dll::load_mode::rtld_local);
    reason = error ? loader_error() : "";
  }
  if (error) throw InputError("it cannot be loaded: {}", reason);
  if (!library.has(symbol))
    throw InputError("it is not a warpsweep plugin: it does not export {}; define it with WARPSWEEP_PLUGIN",
                     symbol);
  return library.get<const warpsweep_plugin*()>(symbol)();
}

std::shared_ptr<const Plugin> open(const std::string& path) {
  const warpsweep_plugin* entry = open_entry(path);
  if (entry == nullptr || entry->abi_version == 0) throw InputError("warpsweep_entry gives no plugin table");
  if (entry->abi_version > WARPSWEEP_ABI_VERSION)
    throw InputError(
        "it was built for plugin ABI {}, and this warpsweep knows up to ABI {}; upgrade warpsweep or rebuild "
        "the plugin against this one's headers",
        entry->abi_version, WARPSWEEP_ABI_VERSION);
  warpsweep_plugin table{};
  std::memcpy(&table, entry, std::min<std::size_t>(entry->struct_size, sizeof(warpsweep_plugin)));
  if (table.take_preference != nullptr) preference_takers().push_back(table.take_preference);
  return std::make_shared<Library>(path, table);
}

}  // namespace

const Plugin& load_library(const std::string& path) {
  static auto& loaded = *new std::map<std::string, std::shared_ptr<const Plugin>>;
  const auto found = loaded.find(path);
  return found != loaded.end() ? *found->second : *loaded.emplace(path, open(path)).first->second;
}

std::vector<Preference> take_preferences_of_libraries() {
  std::vector<Preference> all;
  for (const auto take : preference_takers()) {
    for (std::int32_t kind = 0; void* kernel = take(&kind);)
      all.emplace_back(static_cast<CUfunction>(kernel), kind);
  }
  return all;
}

std::unique_ptr<Launcher> prepare_library_variant(const Preparation& preparation) {
  const Descriptor& plugin = load_library(preparation.code.files.at(0)).descriptor();
  Call& call = preparation.call;
  call.fields().variant =
      static_cast<std::uint32_t>(&plugin.variant(preparation.point["variant"]) - plugin.variants.data());
  auto launcher = std::make_unique<LibraryLauncher>(call);  // It releases even what is only half prepared.
  call.run(Step::prepare);
  return launcher;
}

}  // namespace warpsweep
