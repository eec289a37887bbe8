// The code of a variant that comes as a cubin. It is only wrapped as a Module, like one that was compiled
// here.
#include "compile/code.hpp"
#include "compile/cubin.hpp"
#include "compile/given_cubin.hpp"

namespace warpsweep {
namespace {

// Throws InputError unless just one of the things has this name.
const auto& only_named(const auto& things, const std::string& typed, std::string_view what,
                       const fs::path& file) {
  constexpr std::size_t max_shown = 30;
  const auto has_name = [&](const SymbolName& each) { return each.is(typed); };
  const auto count = std::ranges::count_if(things, has_name);
  if (count == 1) return *find_where(things, has_name);
  std::string list;
  for (const SymbolName& each : (count == 0 ? things : those_of(things, has_name))) {
    if (std::ranges::count(list, '\n') == max_shown) break;
    list +=
        "\n  it has " + printable(count == 0 ? each.signature() : each.symbol + ", " + each.signature(), 400);
  }
  throw InputError("{} has {} {} {}{}{}", file.filename().string(), count == 0 ? "no" : "more than one", what,
                   quote(typed), count == 0 ? "" : "; give the symbol of one", list);
}

class Binary final : public CodeBuilds {
 public:
  using CodeBuilds::CodeBuilds;

  // All launches of a variant share one module, and so its variables.
  Strings products(const Build& build) override {
    const Declaration& declaration = source_->declaration;
    const DeclaredVariant& variant = *find_named(declaration.variants, build.point["variant"]);
    Scope scope(declaration, build.point, source_->folder, compilers_->gpu().multiprocessors);
    const Strings kernels = names_of(module_specs(variant, scope).at(0).kernels);
    if (!modules_.contains(kernels)) modules_.emplace(kernels, wrap(kernels));
    return {variant.launches.size(), modules_.at(kernels)};
  }

 private:
  std::string wrap(const Strings& kernels) {
    const fs::path& file = code_->file;
    compilers_->files.hash(file);  // So that a change from here on is noticed.
    const std::string image = read_file(file);
    const GivenCubin cubin(image, file.filename());
    Module module;
    for (const std::string& name : kernels) {
      const GivenCubin::Kernel& kernel = only_named(cubin.kernels, name, "kernel", file);
      module.kernels.push_back(
          {.name = name, .symbol = kernel.symbol, .parameters = kernel.parts, .lacks_members = true});
    }
    for (const std::string& name : symbols_of(source_->declaration))
      module.variables.push_back({name, only_named(cubin.variables, name, "variable", file).symbol, "void*"});

    const std::string encoded = encode_with(std::move(module), image);
    if (encoded.empty()) throw InputError("{} is damaged", file.filename().string());
    const fs::path product = cache_folder() / Hash().add(encoded).text('g');
    publish(product, encoded);
    return product;
  }

  std::map<Strings, std::string> modules_;  // By the names of their kernels.
};

}  // namespace

std::unique_ptr<CodeBuilds> open_binary(const PluginSource& source, const Code& code, Compilers& compilers) {
  return std::make_unique<Binary>(source, code, compilers);
}

}  // namespace warpsweep
