// The code of declared kernels: a source that is compiled into a module for each launch and point.
#include "compile/code.hpp"

namespace warpsweep {
namespace {

class Kernels final : public CompiledCode {
 public:
  Kernels(const PluginSource& source, const Code& code, Compilers& compilers)
      : CompiledCode(source, code, compilers), declaration_(&source.declaration) {
    for (const DeclaredVariant& variant : declaration_->variants) {
      if (&source.codes[variant.code] == &code) variants_.push_back(&variant);
    }
    for (const DeclaredVariant* variant : variants_) {
      for (const DeclaredLaunch& launch : variant->launches) {
        if (launch.defines.empty() && !has_text(launch.kernel.text, "<"))
          add_kernels(plain_kernels_, {kernel_spec(launch, launch.kernel.text)});
      }
    }
  }

  Tasks tasks(const Build& build) override {
    Tasks tasks = tasks_for(build, compiler());
    for (CompileTask& task : tasks) {
      task.may_use_nvcc = task.compiler == Compiler::nvrtc && may_use_nvcc();
      if (task.may_use_nvcc && needs_ptx_of_another_gpu(task)) task.compiler = Compiler::nvcc_cubin;
    }
    return tasks;
  }

  Strings products(const Build& build) override {
    settled_compiler();
    const Tasks all = tasks(build);
    Strings files = compilers_->await(all);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].may_use_nvcc && Module::read(files[i]).uses_shared_memory)
        files[i] = nvccs_build_or(files[i], all[i]);
    }
    return files;
  }

  Strings drafts(const Build& build) override {
    compiler();
    return is_tentative_ ? compilers_->await(tasks_for(build, Compiler::nvrtc)) : products(build);
  }

  std::string compiler_name() override {
    return (settled_compiler() == Compiler::nvrtc ? "NVRTC " : "nvcc ") + compilers_->toolchain().version;
  }

 private:
  Tasks default_tasks() override { return default_tasks_for(settled_compiler()); }

  Tasks tasks_for(const Build& build, Compiler compiler) {
    const Device gpu = compilers_->gpu();
    Scope scope(*declaration_, build.point, source_->folder, gpu.multiprocessors);
    Tasks tasks;
    for (auto& [kernels, defines] :
         module_specs(*find_named(declaration_->variants, build.point["variant"]), scope)) {
      defines.merge(defines_for(build));
      add_needed_macros(build.point, defines);
      if (defines.empty() && flags_for(build).empty()) add_plain_kernels(kernels);
      tasks.push_back({&compilers_->toolchain(), &file_with(defines, flags_for(build)), compiler,
                       gpu.architecture, defines, kernels, symbols_of(*declaration_), build.timeout});
      tasks.back().target();  // It throws if the flags name no code for this GPU.
    }
    return tasks;
  }

  Tasks default_tasks_for(Compiler compiler) {
    Tasks all;
    for (const DeclaredVariant* variant : variants_) {
      try {
        append(all, tasks_for(default_build(*source_, *variant), compiler));
      } catch (const InputError&) {
        continue;  // It is reported when that variant is checked.
      }
    }
    return all;
  }

  // A build may have to compile the kernels of other variants too. So a macro that only another launch's
  // `defines` give, and that the source cannot do without, gets the value that it has there by default.
  void add_needed_macros(const Point& point, Defines& defines) {
    for (const DeclaredVariant* variant : variants_) {
      for (const DeclaredLaunch& launch : variant->launches) {
        for (const auto& [name, value] : launch.defines) {
          if (defines.contains(name) || file_with({}).sources.optional_macros.contains(name)) continue;
          Scope scope(*declaration_, default_configuration(declaration_->plugin, variant->name, point),
                      source_->folder, compilers_->gpu().multiprocessors);
          defines[name] = scope.spell(value, launch);
        }
      }
    }
  }

  // Variants that have only kernels without template arguments, and no macros, share one build.
  void add_plain_kernels(std::vector<KernelSpec>& kernels) const {
    if (std::ranges::all_of(kernels, [&](const KernelSpec& each) {
          return find_named(plain_kernels_, each.name) != nullptr;
        }))
      kernels = plain_kernels_;
  }

  bool may_use_nvcc() {
    return source_->compiler.empty() && !compilers_->toolchain().nvcc.empty() && !only_nvrtc_can_;
  }

  // NVRTC compiles for one architecture.
  static bool needs_ptx_of_another_gpu(const CompileTask& task) {
    return task.target().source != task.target().machine;
  }

  // NVRTC is several times quicker, so it is the choice unless it cannot take the default builds, or they use
  // shared memory. It gives that 64-bit addresses, and nvcc 32-bit ones, which often makes other machine
  // code.
  Compiler compiler() {
    if (compiler_) return *compiler_;
    const Toolchain& toolchain = compilers_->toolchain();
    if (source_->compiler == "nvcc") toolchain.require_nvcc();
    if (source_->compiler == "nvrtc" && toolchain.nvrtc.empty())
      throw MachineError("the toolkit of {} has no NVRTC", toolchain.nvcc.string());
    const bool needs_nvcc = may_use_nvcc() && is_beyond_nvrtc();
    is_tentative_ = may_use_nvcc() && !needs_nvcc && uses_shared_memory();
    compiler_ =
        source_->compiler == "nvcc" || needs_nvcc || is_tentative_ ? Compiler::nvcc_cubin : Compiler::nvrtc;
    compilers_->add(default_tasks_for(*compiler_));
    return *compiler_;
  }

  // Builds are queued for nvcc before it has shown that it can take the source too.
  Compiler settled_compiler() {
    if (compiler(); !std::exchange(is_tentative_, false)) return *compiler_;
    try {
      compilers_->await(default_tasks_for(Compiler::nvcc_cubin));
    } catch (const CompileError& error) {
      if (error.exceeds_limit) return *compiler_;
      compilers_->notice(warning_of_nvrtcs_code(code_->file, error));
      compiler_ = Compiler::nvrtc;
      only_nvrtc_can_ = true;
    }
    return *compiler_;
  }

  // The cache may have NVRTC's build from a sweep that had no choice.
  std::string nvccs_build_or(const std::string& by_nvrtc, CompileTask task) {
    task.compiler = Compiler::nvcc_cubin;
    try {
      return compilers_->queue.await(task);
    } catch (const CompileError&) {
      return by_nvrtc;
    }
  }

  bool uses_shared_memory() {
    std::set<fs::path> modules;
    try {
      for (const CompileTask& task : default_tasks_for(Compiler::nvrtc))
        modules.insert(compilers_->queue.await(task));
    } catch (const CompileError& error) {
      return error.exceeds_limit;
    }
    return std::ranges::any_of(modules,
                               [](const fs::path& file) { return Module::read(file).uses_shared_memory; });
  }

  // A mark in the cache spares later commands the failed attempt, and the notice of it.
  bool is_beyond_nvrtc() {
    const auto because = [this](const std::string& reason) {
      compilers_->notice("{} is compiled by nvcc, which is slower, because {}",
                         printable(code_->file.filename().string()), printable(reason, 300));
      return true;
    };
    if (compilers_->toolchain().nvrtc.empty()) return because("the toolkit has no NVRTC");
    const Tasks tasks = default_tasks_for(Compiler::nvrtc);
    const auto mark = [](const CompileTask& task) { return key_of(task).replace_extension(".refused"); };
    for (const CompileTask& task : tasks) {
      if (needs_ptx_of_another_gpu(task)) return because("its flags ask for the PTX of an earlier GPU");
      if (fs::exists(mark(task))) return true;
    }
    compilers_->add(tasks);
    for (const CompileTask& task : tasks) {
      try {
        compilers_->queue.await(task);
      } catch (const CompileError& error) {
        const bool may_be_hidden =
            !error.bad_name.empty() && file_with({}).sources.words.contains("__CUDACC_RTC__");
        if (error.exceeds_limit || (!error.bad_name.empty() && !may_be_hidden)) continue;
        if (error.has_log) publish(mark(task), "");
        return because("NVRTC says: " + error.first_line());
      }
    }
    return false;
  }

  const Declaration* declaration_;
  std::vector<const DeclaredVariant*> variants_;  // Those of this code.
  std::vector<KernelSpec> plain_kernels_;
  std::optional<Compiler> compiler_;
  bool is_tentative_ = false, only_nvrtc_can_ = false;
};

}  // namespace

std::unique_ptr<CodeBuilds> open_kernels(const PluginSource& source, const Code& code, Compilers& compilers) {
  return std::make_unique<Kernels>(source, code, compilers);
}

}  // namespace warpsweep
