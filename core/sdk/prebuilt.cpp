// The library that warpsweep/detail/prebuilt.hpp describes. Each plugin links a copy of its own.
#include <warpsweep/plugin.hpp>

namespace warpsweep::detail {
namespace {

void (*plugins_declare)(Plugin&) = nullptr;

void declare_plugin(Plugin& plugin) { plugins_declare(plugin); }

}  // namespace

const warpsweep_plugin* prebuilt_table(void (*declare)(Plugin&), const char* name, const char* description) {
  plugins_declare = declare;
  return Entry<Plugin, declare_plugin>::table(name, description);
}

template ParameterDeclaration& append(std::vector<ParameterDeclaration>&, const char*);
template BufferDeclaration& append(std::vector<BufferDeclaration>&, const char*);
template VariantDeclaration& append(std::vector<VariantDeclaration>&, const char*);

}  // namespace warpsweep::detail
