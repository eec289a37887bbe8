#include "run/session.hpp"

#include "plan/shards.hpp"
#include "syntax/cpp.hpp"
#include "syntax/document.hpp"

namespace warpsweep {
namespace {

std::string advice_on_plain_kernels(const fs::path& source) {
  return fmt::format(
      "for plain kernels, `warpsweep new NAME --from {}` drafts a sweep file that declares them",
      short_path(source));
}

}  // namespace

Session::Session(SweepOptions options, Notice notices, Notice relay)
    : notice(std::move(notices)),
      worker(std::move(relay)),
      catalog(options.plugin_paths, [this](const fs::path& library) { return worker.describe(library); }),
      device(options.device, worker),
      builds([this] { return device.architecture(); }, notice),
      options_(std::move(options)) {}

Planned Session::plan(const fs::path& file, std::string_view text, bool awkward) {
  PlanOptions options{options_.sets, device.cpu_only(), device.gpu_is_missing(), awkward};
  if (options_.shard) options.shard = parse_shard(*options_.shard);
  Planned planned = plan_sweep(file, text, options, *this);
  if (options.cpu_only) notice(device.why_cpu_only() + ": the CPU variants run in place of the GPU ones");
  for (const std::string& warning : planned.warnings) notice("warning: " + warning);
  return planned;
}

Descriptor Session::describe(const PluginSource& source) {
  try {
    Descriptor plugin = worker.describe(builds.library({&source, {}}));
    builds.require_unchanged(
        source);  // This hashes it now, while the file is still the one that the worker has loaded.
    return plugin;
  } catch (const CompileError& error) {
    throw InputError("{} does not compile as it stands, without a sweep's defines:\n{}",
                     source.path.filename().string(), error.what());
  } catch (const InputError&) {
    if (!source.has_cu_plugin() || source.declared || builds.mentions(source, "WARPSWEEP_PLUGIN") ||
        builds.mentions(source, "warpsweep_entry"))
      throw;
    throw InputError("{} has no WARPSWEEP_PLUGIN; {}", source.path.filename().string(),
                     advice_on_plain_kernels(source.path));
  }
}

bool Session::changes_types(const PluginSource& source, const std::string& macro, const Strings& values) {
  const auto with = [&](const std::string& value) {
    return Build{&source, {{{define_prefix.add_to(macro), value}}}};
  };
  for (const std::string& value : values) builds.start(with(value));
  const Descriptor usual = describe(source);
  return std::ranges::any_of(values, [&](const std::string& value) {
    try {
      return !std::ranges::equal(worker.describe(builds.library(with(value))).buffers, usual.buffers, {},
                                 &Buffer::type_name, &Buffer::type_name);
    } catch (const InputError&) {
      return false;  // Its rows will say what is wrong with it.
    }
  });
}

std::vector<Module> Session::modules_of(const PluginSource& source, const DeclaredVariant& variant) {
  try {
    return builds.default_modules(source, variant);
  } catch (const CompileError& error) {
    if (error.bad_name.empty())
      throw InputError("variant {} does not compile with its defaults:\n{}", variant.name, error.what());
    const std::vector<SourceKernel> kernels = find_kernels(read_file(source.main_file()));
    std::string message = error.what();
    if (std::ranges::count(kernels, error.bad_name, &SourceKernel::name) > 1)
      message = fmt::format("{} has several kernels {}; give each overload a name of its own",
                            source.main_file().filename().string(), quote(error.bad_name));
    for (const SourceKernel& kernel : kernels) message += "\n  it has " + printable(kernel.signature(), 400);
    throw UnknownName{error.bad_name, message};
  }
}

// Each problem is resolved by the build that has its types.
std::vector<Resolution> Session::resolve(const Sweep& sweep, std::vector<Values> problems) {
  const std::vector<Parameter>& parameters = sweep.plugin.parameters;
  std::map<Cells, std::vector<std::size_t>> groups;
  for (std::size_t problem = 0; problem < problems.size(); ++problem) {
    Cells defines;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].sets_types && !problems[problem][i].empty())
        defines[parameters[i].column()] = problems[problem][i];
    }
    groups[defines].push_back(problem);
  }
  std::vector<Resolution> resolutions(problems.size());
  for (const auto& [defines, members] : groups) {
    PluginCode code{.declared = sweep.source.declared};
    try {
      code.library = builds.library({&sweep.source, {defines}});
    } catch (const CompileError&) {
      code.library = builds.library({&sweep.source});  // The rows of these problems will have the error.
    }
    std::vector<Values> questions;
    for (const std::size_t problem : members) questions.push_back(std::move(problems[problem]));
    std::vector<Resolution> answers =
        worker.resolve(std::move(code), sweep.source.folder, std::move(questions));
    for (std::size_t i = 0; i < members.size(); ++i) resolutions[members[i]] = std::move(answers.at(i));
  }
  return resolutions;
}

std::string read_sweep_text(const fs::path& file) {
  if (contains({".cu", ".so"}, file.extension().string())) {
    throw InputError(
        "{} is code; give a sweep file. For a plugin, the sweep file can be as short as `plugin: {}`{}",
        file.string(), file.filename().string(),
        file.extension() == ".cu" ? "; " + advice_on_plain_kernels(file) : "");
  }
  // One byte past the limit is enough for the planner to refuse the file.
  return read_file(file, max_file_bytes + 1);
}

}  // namespace warpsweep
