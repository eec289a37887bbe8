// The code of declared kernels: a source that is compiled into a module for each launch and point.
#include "compile/code.hpp"
#include "declared/module.hpp"

namespace warpsweep {
namespace {

class Kernels final : public CompiledCode {
 public:
  Kernels(const PluginSource& source, const Code& code, Compilers& compilers)
      : CompiledCode(source, code, compilers), declaration_(&source.declaration) {
    for (const DeclaredVariant& variant : declaration_->variants) {
      if (&source.codes[variant.code] == &code) variants_.push_back(&variant);
    }
  }

  Tasks tasks(const Build& build) override { return tasks_for(build, compiler()); }

  std::string compiler_name() override {
    return (compiler() == Compiler::nvrtc ? "NVRTC " : "nvcc ") + compilers_->toolchain().version;
  }

 private:
  Tasks default_tasks() override { return default_tasks_for(compiler()); }

  Tasks tasks_for(const Build& build, Compiler compiler) {
    Scope scope(*declaration_, build.point, source_->folder);
    Tasks tasks;
    for (auto& [kernels, defines] :
         module_specs(*find_named(declaration_->variants, build.point["variant"]), scope)) {
      defines.merge(defines_for(build));
      add_needed_macros(build.point, defines);
      if (defines.empty()) add_plain_kernels(kernels);
      tasks.push_back({&compilers_->toolchain(), &file_with(defines), compiler, compilers_->architecture(),
                       defines, kernels, symbols_of(*declaration_), build.timeout});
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

  // All kernels of a source are compiled in every build. So a macro that only another launch's `defines`
  // give, and that the source cannot do without, gets the value that it has there by default.
  void add_needed_macros(const Point& point, Defines& defines) {
    for (const DeclaredVariant* variant : variants_) {
      for (const DeclaredLaunch& launch : variant->launches) {
        for (const auto& [name, value] : launch.defines) {
          if (defines.contains(name) || file_with({}).sources.optional_macros.contains(name)) continue;
          Scope scope(*declaration_, default_configuration(declaration_->plugin, variant->name, point),
                      source_->folder);
          scope.enter(launch);
          defines[name] = scope.spell(value);
        }
      }
    }
  }

  // Every build compiles all kernels that are not templates. So variants that have only such kernels, and no
  // macros, can share one build.
  void add_plain_kernels(Strings& kernels) const {
    Strings plain;
    for (const DeclaredVariant* variant : variants_) {
      for (const DeclaredLaunch& launch : variant->launches) {
        if (launch.defines.empty() && !has_text(launch.kernel.text, "<"))
          add_missing(plain, {launch.kernel.text});
      }
    }
    if (std::ranges::all_of(kernels, [&](const std::string& each) { return contains(plain, each); }))
      kernels = plain;
  }

  // All builds of a source have one compiler, so that no difference between two points is the compiler's. It
  // is NVRTC unless that cannot take the source. A mark in the cache spares later runs the failed attempt.
  Compiler compiler() {
    if (compiler_) return *compiler_;
    const Tasks tasks = compilers_->toolchain().nvrtc.empty() ? Tasks() : default_tasks_for(Compiler::nvrtc);
    const auto mark = [](const CompileTask& task) { return key_of(task).replace_extension(".refused"); };
    bool is_refused = tasks.empty() || std::ranges::any_of(tasks, [&](const CompileTask& task) {
                        return fs::exists(mark(task));
                      });
    if (!is_refused) compilers_->add(tasks);
    for (auto task = tasks.begin(); task != tasks.end() && !is_refused; ++task) {
      try {
        compilers_->queue.await(*task);
      } catch (const CompileError& error) {
        is_refused = error.bad_name.empty() && !error.exceeds_limit;
        if (is_refused && error.has_log) publish(mark(*task), error.what());
        if (is_refused)
          compilers_->notice("NVRTC cannot compile {}, so warpsweep tries nvcc, which is slower",
                             printable(code_->file.filename().string()));
      }
    }
    if (is_refused) compilers_->add(default_tasks_for(Compiler::nvcc_cubin));
    return compiler_.emplace(is_refused ? Compiler::nvcc_cubin : Compiler::nvrtc);
  }

  const Declaration* declaration_;
  std::vector<const DeclaredVariant*> variants_;  // Those of this code.
  std::optional<Compiler> compiler_;
};

}  // namespace

std::unique_ptr<CodeBuilds> open_kernels(const PluginSource& source, const Code& code, Compilers& compilers) {
  return std::make_unique<Kernels>(source, code, compilers);
}

}  // namespace warpsweep
