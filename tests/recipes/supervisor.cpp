// A kind of variant that is made up for recipes_test.cpp: `recipe: FILE` names a text file of steps, which
// the worker carries out on the CPU. This file and worker.cpp are each linked with the unchanged program.
#include "run/kinds.hpp"

namespace warpsweep {
namespace {

Code read_recipe(const Field& /*variant*/, const Fields& keys, DeclarationDraft& draft) {
  draft.declaration.plugin.variants.back().on_gpu = false;
  return {"recipe", code_file(*keys["recipe"], draft)};
}

std::unique_ptr<CodeBuilds> open_recipe(const PluginSource& source, const Code& code, Compilers& compilers) {
  return std::make_unique<CodeBuilds>(source, code, compilers);
}

const VariantSyntax recipe_syntax{{"recipe"}, read_recipe};
const VariantKind& listed = variant_kinds().emplace_back("recipe", &recipe_syntax, open_recipe);

}  // namespace
}  // namespace warpsweep
