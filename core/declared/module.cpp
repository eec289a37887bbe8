#include "declared/module.hpp"

#include "model/fields.hpp"

namespace warpsweep {

WARPSWEEP_FIELDS(Module::Kernel, name, symbol, parameters, code)
WARPSWEEP_FIELDS(Module::Variable, name, symbol, pointer)
WARPSWEEP_FIELDS(Module, cubin, kernels, variables)

std::vector<ModuleSpec> module_specs(const DeclaredVariant& variant, Scope& scope) {
  std::vector<ModuleSpec> specs;
  std::map<Defines, Strings> kernels;
  for (const DeclaredLaunch& launch : variant.launches) {
    scope.enter(launch);
    Defines& defines = specs.emplace_back().defines;
    for (const auto& [name, value] : launch.defines) defines[name] = scope.spell(value);
    add_missing(kernels[defines], {scope.spell(launch.kernel)});
  }
  for (ModuleSpec& spec : specs) spec.kernels = kernels[spec.defines];
  return specs;
}

Strings symbols_of(const Declaration& declaration) {
  return those_of(each_of(declaration.buffers, &DeclaredBuffer::symbol),
                  [](auto& each) { return !each.empty(); });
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
