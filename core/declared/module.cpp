#include "declared/module.hpp"

#include "model/fields.hpp"

namespace warpsweep {

WARPSWEEP_FIELDS(Module::Part, type, bytes, offset)
WARPSWEEP_FIELDS(Module::Kernel, name, symbol, parameters, members, code, may_sync_grid, lacks_members)
WARPSWEEP_FIELDS(Module::Variable, name, symbol, pointer)
WARPSWEEP_FIELDS(Module, cubin, kernels, variables, uses_shared_memory)

std::string path_of(const DeclaredValue& value, std::size_t depth) {
  std::string path = std::to_string(value.argument);
  for (std::size_t i = 0; i < std::min(depth, value.members.size()); ++i) path += "." + value.members[i];
  return path;
}

void add_kernels(std::vector<KernelSpec>& kernels, const std::vector<KernelSpec>& more) {
  for (const KernelSpec& each : more) {
    KernelSpec* known = find_named(kernels, each.name);
    add_missing((known != nullptr ? *known : kernels.emplace_back(each.name)).members, each.members);
  }
}

KernelSpec kernel_spec(const DeclaredLaunch& launch, std::string name) {
  KernelSpec spec{std::move(name)};
  for (const DeclaredValue& value : launch.values) {
    for (std::size_t depth = 1; depth <= value.members.size(); ++depth)
      add_missing(spec.members, {path_of(value, depth)});
  }
  return spec;
}

std::vector<ModuleSpec> module_specs(const DeclaredVariant& variant, Scope& scope) {
  std::vector<ModuleSpec> specs;
  std::map<Defines, std::vector<KernelSpec>> kernels;
  for (const DeclaredLaunch& launch : variant.launches) {
    Defines& defines = specs.emplace_back().defines;
    for (const auto& [name, value] : launch.defines) defines[name] = scope.spell(value, launch);
    add_kernels(kernels[defines], {kernel_spec(launch, scope.kernel_of(launch))});
  }
  for (ModuleSpec& spec : specs) spec.kernels = kernels[spec.defines];
  return specs;
}

Strings symbols_of(const Declaration& declaration) {
  return those_of(each_of(declaration.buffers, &DeclaredBuffer::symbol),
                  [](auto& each) { return !each.empty(); });
}

const Module::Part* Module::Kernel::part(const DeclaredValue& value, std::size_t depth) const {
  if (depth == 0 || value.members.empty()) return &parameters.at(value.argument);
  const auto found = members.find(path_of(value, depth));
  return found != members.end() ? &found->second : nullptr;
}

std::string Module::encode() const { return to_bytes(*this); }

Module Module::read(const fs::path& file) {
  try {
    return from_bytes<Module>(read_file(file));
  } catch (const std::exception&) {
    std::error_code gone;
    fs::remove(file, gone);
    throw MachineError("{} in the cache of builds was damaged or deleted; running again rebuilds it",
                       file.string());
  }
}

}  // namespace warpsweep
