#include "compile/builds.hpp"

namespace warpsweep {
namespace {

// The place of the variant's code among the plugin's.
std::size_t code_of(const Build& build) {
  const DeclaredVariant* variant = find_named(build.source->declaration.variants, build.point["variant"]);
  return variant != nullptr ? variant->code : 0;
}

Build reference_of(const Build& build) {
  const Declaration& declared = build.source->declaration;
  return {build.source, default_configuration(declared.plugin, declared.reference, build.point),
          build.timeout};
}

// The build of a C++ plugin that makes the inputs and computes the reference. It has none of the defines that
// tune, so that no point is checked against its own code, or against that of whichever point came first.
Build problem_build(const Build& build) {
  Build usual{build.source, {}, build.timeout};
  for (const std::string& column : build.problem_defines)
    usual.point.cells.emplace(column, build.point[column]);
  return usual;
}

}  // namespace

Builds::Codes& Builds::codes_of(const PluginSource& source) {
  for (auto& [known, codes] : known_) {
    if (known == source) return codes;
  }
  auto& [kept, codes] = known_.emplace_back(source, Codes());
  for (const Code& code : kept.codes) codes.push_back(open_(kept, code, compilers_));
  return codes;
}

void Builds::use_nvcc(const PluginSource& source) {
  Codes& codes = codes_of(source);
  replaced_.push_back(std::exchange(codes, {}));
  const PluginSource forced = with_nvcc(source);
  codes_of(forced);
  const PluginSource& kept =
      find_where(known_, [&](const auto& each) { return each.first == forced; })->first;
  for (const Code& code : kept.codes) codes.push_back(open_(kept, code, compilers_));
}

CodeBuilds& Builds::defined_code(const PluginSource& source) {
  const Code* code = source.defined_code();
  return *codes_of(source).at(code != nullptr ? static_cast<std::size_t>(code - source.codes.data()) : 0);
}

std::string Builds::hash(const Build& build) {
  const Codes& codes = codes_of(*build.source);
  if (build.source->declaration.hash.empty()) return codes.at(0)->hash(build);
  CodeHash all{Hash().add(build.source->declaration.hash)};
  for (const auto& code : codes) {
    const std::string own = code->hash(build);
    all.code.add(code_part(own));
    all.machine.add(own.substr(code_part(own).size()));
  }
  return all.text('b');
}

std::string Builds::source_hash(const Build& build) {
  Hash all;
  for (const auto& code : codes_of(*build.source)) all.add(code->source_hash(build));
  return all.text('s');
}

// The toolkit's headers go with its version. Otherwise each type that has a header of its own would count.
std::optional<CodeHash> Builds::own_headers(const Build& build) {
  Headers headers = compilers_.further_headers(all_tasks(build));
  std::erase_if(headers, [&](const auto& each) {
    return compilers_.toolchain().is_in_toolkit(each.first) ||
           std::ranges::any_of(codes_of(*build.source),
                               [&](const auto& code) { return code->covers(each.first); });
  });
  return headers.empty() ? std::nullopt : std::optional(compilers_.hash_of(headers));
}

bool Builds::require_unchanged(const PluginSource& source) {
  return std::ranges::count_if(codes_of(source), &CodeBuilds::require_unchanged) != 0;
}

std::set<fs::path> Builds::files(const Build& build) {
  std::set<fs::path> all;
  for (const auto& code : codes_of(*build.source)) all.merge(code->files(build));
  return all;
}

Misuses Builds::misuses(const PluginSource& source) {
  Misuses all;
  for (const auto& code : codes_of(source)) all.merge(code->misuses());
  return all;
}

Tasks Builds::all_tasks(const Build& build) {
  Tasks all;
  if (!build.source->is_compiled()) return all;
  const Codes& codes = codes_of(*build.source);
  const auto add = [&](const Build& each) { append(all, codes[code_of(each)]->tasks(each)); };
  try {
    if (build.source->library() != nullptr) add(problem_build(build));
    if (!build.source->declaration.reference.empty()) add(reference_of(build));
    add(build);
  } catch (const InputError&) {
    return all;  // code() reports it when the point's turn comes.
  }
  return all;
}

std::vector<Errand> Builds::all_errands(const Build& build) {
  std::vector<Errand> all;
  const auto add = [&](const Build& each) {
    if (auto errand = codes_of(*build.source)[code_of(each)]->errand(each)) all.push_back(std::move(*errand));
  };
  if (!build.source->is_compiled()) return all;
  if (!build.source->declaration.reference.empty()) add(reference_of(build));
  add(build);
  return all;
}

void Builds::start(const std::vector<Build>& builds) {
  Tasks all;
  for (const Build& build : builds) append(all, all_tasks(build));
  compilers_.add(all);
  for (const Build& build : builds) {
    for (const Errand& errand : all_errands(build)) compilers_.add(errand);
  }
}

bool Builds::is_ready(const Build& build) {
  const auto is_unfinished = [this](const auto& work) { return queue().is_unfinished(work); };
  return std::ranges::none_of(all_tasks(build), is_unfinished) &&
         std::ranges::none_of(all_errands(build), is_unfinished, &Errand::key);
}

fs::path Builds::library(const Build& build) {
  return build.source->library() != nullptr ? codes_of(*build.source)[0]->products(build).at(0) : "";
}

VariantCode Builds::built(const Build& build) {
  const std::size_t code = code_of(build);
  return {build.source->codes.at(code).kind, codes_of(*build.source)[code]->products(build)};
}

Strings Builds::drafts(const Build& build) {
  return codes_of(*build.source).at(code_of(build))->drafts(build);
}

PluginCode Builds::code(const Build& build) {
  const PluginSource& source = *build.source;
  PluginCode code{.library = library(build),
                  .planned_library = library({&source}),
                  .declaration = source.declaration,
                  .hash = source.library() == nullptr ? hash({&source}) : "",
                  .variant = built(build),
                  .python = source.python() != nullptr ? source.python()->file : ""};
  try {
    code.problem_library = library(problem_build(build));
  } catch (const CompileError&) {
    code.problem_library = code.library;  // As when a tile of doubles is too large with the default tuning.
  }
  try {
    if (!source.declaration.reference.empty()) code.reference = built(reference_of(build));
  } catch (const CompileError& error) {
    if (!error.exceeds_limit)
      throw CompileError("the reference, variant {}, does not compile for this problem: {}",
                         source.declaration.reference, error.what());
    code.reference.limit = error.first_line();
  }
  return code;
}

}  // namespace warpsweep
