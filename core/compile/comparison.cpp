#include "compile/comparison.hpp"

#include "compile/cubin.hpp"

namespace warpsweep {

bool CompilerComparison::applies_to(const PluginSource& source) {
  const auto [known, is_new] = applies_.try_emplace(&source);
  for (std::size_t i = 0; is_new && !known->second && i < source.declaration.variants.size(); ++i)
    known->second =
        std::ranges::any_of(builds_->all_tasks(default_build(source, source.declaration.variants[i])),
                            &CompileTask::may_use_nvcc);
  return known->second;
}

void CompilerComparison::start(const std::vector<Build>& builds) {
  Tasks by_nvcc;
  for (const Build& build : builds) {
    for (const CompileTask& task : builds_->all_tasks(build)) {
      if (task.compiler != Compiler::nvrtc || !task.may_use_nvcc || !started_.insert(key_of(task)).second)
        continue;
      by_nvcc.emplace_back(task).compiler = Compiler::nvcc_cubin;
      pending_.push_back({build.source, task, by_nvcc.back()});
    }
  }
  builds_->queue().add(by_nvcc);
}

bool CompilerComparison::finds_difference(bool waits) {
  const BuildQueue& queue = builds_->queue();
  for (; !pending_.empty(); pending_.pop_front()) {
    const Pair& pair = pending_.front();
    if (!waits && (queue.is_unfinished(pair.by_nvcc) || queue.is_unfinished(pair.by_nvrtc))) break;
    if (const auto kernel = differing_kernel(pair)) {
      notice_(
          "{} is compiled by nvcc from here on, because NVRTC makes other machine code of {}; its points are "
          "measured again",
          printable(pair.by_nvcc.file->path.filename().string()), printable(*kernel));
      builds_->use_nvcc(*pair.source);
      return true;
    }
  }
  return false;
}

std::size_t CompilerComparison::equal_builds(const PluginSource& source) const {
  const auto found = equal_builds_.find(&source);
  return found != equal_builds_.end() ? found->second : 0;
}

std::optional<std::string> CompilerComparison::differing_kernel(const Pair& pair) {
  Module by_nvrtc, by_nvcc;
  try {
    by_nvrtc = Module::read(builds_->queue().await(pair.by_nvrtc));
  } catch (const CompileError&) {
    return std::nullopt;  // It has no time.
  }
  try {
    by_nvcc = Module::read(builds_->queue().await(pair.by_nvcc));
  } catch (const CompileError& error) {
    if (warned_.insert(pair.by_nvcc.file->path).second)
      notice_(warning_of_nvrtcs_code(pair.by_nvcc.file->path, error));
    return std::nullopt;
  }
  const Cubin one(by_nvrtc.cubin), other(by_nvcc.cubin);
  for (const Module::Kernel& kernel : by_nvrtc.kernels) {
    if (!are_same_instructions(one.code(kernel.symbol),
                               other.code(find_named(by_nvcc.kernels, kernel.name)->symbol)))
      return kernel.name;
  }
  ++equal_builds_[pair.source];
  return std::nullopt;
}

}  // namespace warpsweep
