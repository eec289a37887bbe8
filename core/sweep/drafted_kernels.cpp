#include "sweep/drafted_kernels.hpp"

#include "model/data_types.hpp"
#include "model/error.hpp"

namespace warpsweep {
namespace {

// Kernels that take the same kinds of argument are taken for ways to do one job. The shortest comes first,
// since that is the easiest to trust.
std::vector<SourceKernel> rivals_of(const SourceKernel& kernel, const std::vector<SourceKernel>& kernels) {
  const auto kinds_of = [](const SourceKernel& one) {
    return each_of(one.parameters, [](const auto& each) {
      return is_integer(each) ? "int"
                              : CppType(each.type).base + std::string(CppType(each.type).pointers, '*');
    });
  };
  // One that has its output first and one that has it last may still take the same kinds.
  const auto have_one_order = [](const SourceKernel& one, const SourceKernel& other) {
    return std::ranges::equal(one.parameters, other.parameters, [&](const auto& ours, const auto& theirs) {
      return ours.name == theirs.name ||
             (find_named(other.parameters, ours.name) == nullptr &&
              (CppType(ours.type).pointers == 0 ||
               CppType(ours.type).points_to_const == CppType(theirs.type).points_to_const));
    });
  };
  std::vector<SourceKernel> rivals = those_of(kernels, [&](const SourceKernel& other) {
    return kinds_of(other) == kinds_of(kernel) && have_one_order(kernel, other);
  });
  const auto simplest =
      std::ranges::min_element(rivals, {}, [](const SourceKernel& each) { return each.body.size(); });
  std::rotate(rivals.begin(), simplest, simplest + 1);
  return rivals;
}

// A name may lack its namespaces, and may have its arguments, as in a profiler's list.
std::string whole_name(std::string_view typed, const std::vector<SourceKernel>& kernels) {
  std::string name(trim(typed.substr(0, typed.find_first_of("<("))));
  Strings all;
  add_missing(all, names_of(kernels));
  if (contains(all, name)) return name;
  const Strings meant = those_of(all, [&](const std::string& each) { return each.ends_with("::" + name); });
  if (meant.empty()) throw InputError("the source has no kernel {}; {}", quote(name), suggest(all, name));
  if (meant.size() > 1)
    throw InputError("{} may mean {}; give its namespace", quote(name), join(meant, " or "));
  return meant[0];
}

}  // namespace

bool is_integer(const SourceKernel::Parameter& parameter) {
  const CppType taken(parameter.type);
  const DataType* type = find_data_type(usual_type_name(taken.base));
  return taken.pointers == 0 && type != nullptr && type->lanes == 1 && !is_floating(type->element) &&
         type->name != "bool";
}

std::vector<SourceKernel> kernels_to_draft(const std::vector<SourceKernel>& kernels,
                                           const std::optional<std::string>& typed) {
  const std::string name = typed ? whole_name(*typed, kernels) : "";
  std::vector<SourceKernel> most;
  for (const SourceKernel& kernel : kernels) {
    if (typed && kernel.name != name) continue;
    if (auto rivals = rivals_of(kernel, kernels); rivals.size() > most.size()) most = std::move(rivals);
  }
  return most;
}

}  // namespace warpsweep
