// Answers the planner's questions about plugins.
#include "run/kinds.hpp"
#include "run/session.hpp"
#include "sweep/source_text.hpp"

namespace warpsweep {
namespace {

class SessionPlugins final : public Plugins {
 public:
  explicit SessionPlugins(Session& session) : session_(&session) {}

  std::vector<const VariantSyntax*> syntaxes() const override {
    return those_of(each_of(variant_kinds(), &VariantKind::syntax),
                    [](auto* each) { return each != nullptr; });
  }

  fs::path find(const std::string& typed, const fs::path& folder) override {
    return session_->catalog.find(typed, folder);
  }
  int multiprocessors() override { return session_->device.gpu().multiprocessors; }
  Descriptor describe(const PluginSource& source) override { return session_->describe(source); }
  bool mentions(const PluginSource& source, const std::string& macro) override {
    return session_->builds.mentions(source, macro);
  }
  void require_flags(const PluginSource& source, const std::string& flags) override {
    read_flags(source, flags);
  }
  Misuses misuses(const PluginSource& source) override { return session_->builds.misuses(source); }
  void require_metric(const std::string& name) override { session_->worker.require_metric(name); }

  bool changes_types(const PluginSource& source, const std::string& macro, const Strings& values) override {
    const auto with = [&](const std::string& value) {
      return Build{&source, {{{define_prefix.add_to(macro), value}}}};
    };
    session_->builds.start(each_of(values, with));
    const Descriptor usual = session_->describe(source);
    return std::ranges::any_of(values, [&](const std::string& value) {
      try {
        return !std::ranges::equal(session_->worker.describe(session_->builds.library(with(value))).buffers,
                                   usual.buffers, {}, &Buffer::type_name, &Buffer::type_name);
      } catch (const InputError&) {
        return false;  // Its rows will say what is wrong with it.
      }
    });
  }

  std::vector<Module> modules_of(const PluginSource& source, const DeclaredVariant& variant) override {
    const fs::path& file = source.codes[variant.code].file;
    try {
      return each_of(session_->builds.drafts(default_build(source, variant)),
                     [this](const std::string& built) { return signatures_in(built); });
    } catch (const CompileError& error) {
      if (error.bad_name.empty())
        throw InputError("variant {} does not compile with its defaults:\n{}", variant.name, error.what());
      const std::vector<SourceKernel> kernels =
          find_kernels(with_own_headers(file, read_flags(source).include_folders));
      std::string message = error.what();
      if (std::ranges::count(kernels, error.bad_name, &SourceKernel::name) > 1)
        message = fmt::format("{} has several kernels {}; give each overload a name of its own",
                              file.filename().string(), quote(error.bad_name));
      if (const SourceKernel* own = find_named(kernels, error.bad_name);
          own != nullptr && !own->template_parameters.empty())
        message = advice_on_template(*own);
      for (const SourceKernel& kernel : kernels | std::views::take(max_kernels_shown))
        message += "\n  it has " + printable(kernel.signature(), 400);
      throw UnknownName{error.bad_name, message};
    }
  }

  // Each problem is resolved by the build that has its types.
  std::vector<Resolution> resolve(const Sweep& sweep, std::vector<Values> problems) override {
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
      PluginCode code{.declaration = sweep.source.declaration};
      try {
        code.library = session_->builds.library({&sweep.source, {defines}});
      } catch (const CompileError&) {
        // The rows of these problems will have the error.
        code.library = session_->builds.library({&sweep.source});
      }
      auto questions = each_of(members, [&](std::size_t problem) { return std::move(problems[problem]); });
      auto answers = session_->worker.ask_for<std::vector<Resolution>>(
          ResolveRequest{code, sweep.source.folder, std::move(questions)});
      for (std::size_t i = 0; i < members.size(); ++i) resolutions[members[i]] = std::move(answers.at(i));
    }
    return resolutions;
  }

 private:
  static constexpr std::size_t max_kernels_shown = 30;

  // Hundreds of variants may share one module.
  const Module& signatures_in(const std::string& built) {
    if (!modules_.contains(built)) (modules_[built] = Module::read(built)).cubin.clear();
    return modules_[built];
  }

  Session* session_;
  std::map<std::string, Module> modules_;
};

}  // namespace

std::unique_ptr<Plugins> plugins_of(Session& session) { return std::make_unique<SessionPlugins>(session); }

}  // namespace warpsweep
