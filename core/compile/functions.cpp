// The code of Python functions: a module with the user's files that it imports, and the versions of its
// libraries. The worker reads the module itself, so all that can be built ahead is Triton's cache.
#include "declared/functions.hpp"

#include <csignal>
#include <list>

#include "compile/code.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::json;

// What importing the module has shown.
struct Inspection {
  std::set<fs::path> files;
  std::map<std::string, std::string> versions;  // By library.
  Misuses misuses;
  Strings launch_triton;  // The functions that may launch a Triton kernel.
  CodeHash hash;
};

std::string typed_text(const DeclaredFunction::Argument& argument) {
  if (const auto* pointer = std::get_if<PointerTo>(&argument)) return pointer->buffer;
  return std::holds_alternative<Zero>(argument) ? "None" : std::get<Expression>(argument).text;
}

Json request_to_inspect(const fs::path& module, const Declaration& declaration) {
  Json uses = Json::array();
  std::set<std::string> libraries;
  for (const DeclaredVariant& variant : declaration.variants) {
    if (!variant.function) continue;
    libraries.insert(variant.function->arrays);
    uses.push_back({{"of", use_by_variant(variant.name)},
                    {"function", variant.function->name},
                    {"arguments", each_of(variant.function->arguments, typed_text)},
                    {"keywords", variant.function->keywords}});
  }
  for (const DeclaredBuffer& buffer : declaration.buffers) {
    if (buffer.function.empty()) continue;
    libraries.insert("numpy");
    Strings names = names_of(those_of(declaration.plugin.parameters, std::not_fn(&Parameter::tuning)));
    append(names, inputs_made_before(buffer, declaration));
    uses.push_back({{"of", use_by_fill(buffer.name)}, {"function", buffer.function}, {"names", names}});
  }
  return {{"role", "inspect"}, {"module", module.string()}, {"libraries", libraries}, {"uses", uses}};
}

class Functions final : public CodeBuilds {
 public:
  using CodeBuilds::CodeBuilds;
  // A process with torch takes a while to end, so they all do that at once.
  ~Functions() override {
    for (const PythonHelper& each : idle_) kill(-each.process->id(), SIGKILL);
  }

  std::string hash(const Build& /*build*/) override { return inspection().hash.text('b'); }
  std::set<fs::path> files(const Build& /*build*/) override { return inspection().files; }
  Misuses misuses() override { return inspection().misuses; }
  bool require_unchanged() override { return compilers_->files.require_all_unchanged(inspection().files); }

  std::string compiler_name() override {
    return join(
        each_of(inspection().versions, [](const auto& each) { return each.first + " " + each.second; }));
  }

  std::optional<Errand> errand(const Build& build) override {
    const Device gpu = compilers_->gpu();
    const DeclaredFunction& function =
        *find_named(source_->declaration.variants, build.point["variant"])->function;
    if (!contains(inspection().launch_triton, function.name) || function.arrays != "torch" ||
        gpu.architecture == 0)
      return std::nullopt;
    try {
      Scope scope(source_->declaration, build.point, source_->folder, gpu.multiprocessors);
      const Json call = call_of(function, code_->file, scope);
      return Errand{Hash().add(call.dump(-1, ' ', false, Json::error_handler_t::replace)).text('e'),
                    code_->file, [this, call, gpu, timeout = build.timeout](CompilerWatch& watch) {
                      compile_kernels(call, gpu, timeout, watch);
                    }};
    } catch (const InputError&) {
      return std::nullopt;  // As when only a running plugin knows the lengths.
    }
  }

  // The module comes first, and then all files that the hash covers.
  Strings products(const Build& build) override {
    if (const std::optional<Errand> ahead = errand(build)) compilers_->queue.await(*ahead);
    if (const std::scoped_lock lock(mutex_); !failure_.empty() && !std::exchange(has_warned_, true))
      compilers_->notice(
          "Triton's kernels could not be compiled ahead, so some are compiled at their first launch: {}",
          printable(failure_, 200));
    Strings all{code_->file};
    append(all, each_of(inspection().files, [](const fs::path& file) { return file.string(); }));
    return all;
  }

 private:
  const Inspection& inspection() {
    if (inspection_) return *inspection_;
    const Json found = inspect();
    Inspection made{.versions = found.at("versions"),
                    .misuses = found.at("mistakes"),
                    .launch_triton = found.at("launch_triton")};
    std::multiset<std::string> contents;  // Whole paths are left out, since Slurm's tasks run a copy.
    for (const fs::path file : found.at("files").get<Strings>()) {
      const fs::path below = file.lexically_relative(code_->file.parent_path());
      contents.insert((*below.begin() == ".." ? file.filename() : below).string() +
                      compilers_->files.hash(file));
      made.files.insert(file);
    }
    for (const std::string& each : contents) made.hash.code.add(each);
    for (const auto& [library, version] : made.versions) made.hash.machine.add(library).add(version);
    return inspection_.emplace(std::move(made));
  }

  // The user's code runs in a process of its own, since it may start the driver, crash or hang.
  Json inspect() {
    Json request = request_to_inspect(code_->file, source_->declaration);
    compilers_->python.preload(code_->file, request.at("libraries"));
    request["has_gpu"] = compilers_->gpu().architecture != 0;  // The driver starts meanwhile.
    const PythonHelper helper(compilers_->python, request);
    const std::optional<Json> reply = await_json(helper.socket, *helper.process, Settings().long_timeout());
    const std::string name = printable(code_->file.filename().string());
    if (!reply) {
      const std::optional<ProcessExit> ending = helper.process->wait_for(Seconds(1));
      throw InputError("Python {} while it imported {}", ending ? ending->text() : "hung", name);
    }
    if (!reply->contains("error")) return *reply;
    const std::string message =
        fmt::format("{} cannot be imported: {}", name, printable(reply->at("error").get<std::string>()));
    if (reply->at("is_missing")) throw MachineError("{}", message);
    throw InputError("{}", message);
  }

  // It runs on the threads of the queue. A process that has answered is kept, with the module imported.
  void compile_kernels(const Json& call, const Device& gpu, double timeout, CompilerWatch& watch) {
    std::list<PythonHelper> own;
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) own.splice(own.begin(), idle_, idle_.begin());
    if (own.empty())
      own.emplace_back(compilers_->python, Json{{"role", "compile"},
                                                {"module", code_->file.string()},
                                                {"is_first", !has_helper_.exchange(true)},
                                                {"gpu",
                                                 {{"name", gpu.name},
                                                  {"architecture", gpu.architecture},
                                                  {"multiprocessors", gpu.multiprocessors},
                                                  {"memory_bytes", gpu.memory_bytes}}}});
    const auto& [socket, process] = own.front();
    send_json(socket, call);
    const auto reply =
        watch.wait(*process, timeout, socket.get()) ? await_json(socket, *process, 0) : std::nullopt;
    if (!reply) return;
    const std::scoped_lock lock(mutex_);
    if (failure_.empty()) failure_ = reply->at("failure");
    idle_.splice(idle_.begin(), own);
  }

  std::optional<Inspection> inspection_;
  std::mutex mutex_;
  std::list<PythonHelper> idle_;
  std::string failure_;  // The first that a helper has met.
  bool has_warned_ = false;
  std::atomic<bool> has_helper_ = false;
};

}  // namespace

std::unique_ptr<CodeBuilds> open_functions(const PluginSource& source, const Code& code,
                                           Compilers& compilers) {
  return std::make_unique<Functions>(source, code, compilers);
}

}  // namespace warpsweep
