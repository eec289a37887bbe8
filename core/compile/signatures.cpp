#include "compile/signatures.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>

#include "syntax/cpp.hpp"

namespace warpsweep {
namespace {

constexpr std::string_view address_table = "warpsweep_addresses";

// An enum is passed as the integer beneath it. Every name is one that a user's macro is unlikely to have.
constexpr const char* parameter_templates = R"(
template <class WarpsweepT, bool = __is_enum(WarpsweepT)> struct warpsweep_passed { using warpsweep_type = WarpsweepT; };
template <class WarpsweepT> struct warpsweep_passed<WarpsweepT, true> { using warpsweep_type = __underlying_type(WarpsweepT); };
template <class WarpsweepT, long> struct warpsweep_part;
template <class WarpsweepT>
using warpsweep_part_of = warpsweep_part<typename warpsweep_passed<WarpsweepT>::warpsweep_type, sizeof(WarpsweepT)>;
template <class...> struct warpsweep_list;
template <class... WarpsweepMembers, class... WarpsweepTs>
warpsweep_list<warpsweep_part_of<WarpsweepTs>..., WarpsweepMembers...>* warpsweep_parts(warpsweep_list<WarpsweepMembers...>*, void (*)(WarpsweepTs...));
template <class> __device__ char warpsweep_signature;
)";

// A step takes a pointer to a struct, and gives one to a member, or to warpsweep_none if there is no such
// member. A struct has as many members as it takes pairs of braces, and a structured binding then reaches
// them in order. Each step is taken in a variable of its own, so that the PTX spells out its offset.
constexpr const char* member_templates = R"(
struct warpsweep_none {};
template <int WarpsweepN> struct warpsweep_rank : warpsweep_rank<WarpsweepN - 1> {};
template <> struct warpsweep_rank<0> {};
template <int WarpsweepI> constexpr const warpsweep_none* warpsweep_pick() { return nullptr; }
template <int WarpsweepI, class WarpsweepT, class... WarpsweepTs>
constexpr auto warpsweep_pick(WarpsweepT* warpsweep_p, WarpsweepTs*... warpsweep_rest) {
  if constexpr (WarpsweepI == 0) return warpsweep_p; else return warpsweep_pick<WarpsweepI - 1>(warpsweep_rest...);
}
template <int WarpsweepI> constexpr const warpsweep_none* warpsweep_nth(const volatile void*, warpsweep_rank<0>) { return nullptr; }
template <int WarpsweepI, class WarpsweepT, unsigned long WarpsweepN>
constexpr auto warpsweep_nth(WarpsweepT (*warpsweep_p)[WarpsweepN], warpsweep_rank<WARPSWEEP_MOST + 1>) {
  if constexpr (WarpsweepI < WarpsweepN) return &(*warpsweep_p)[WarpsweepI]; else return warpsweep_pick<0>();
}
template <int WarpsweepI, class... WarpsweepTs>
auto warpsweep_parameter(void (*)(WarpsweepTs...)) { return warpsweep_pick<WarpsweepI>((const WarpsweepTs*)nullptr...); }
template <class WarpsweepT> struct warpsweep_target;
template <class WarpsweepT> struct warpsweep_target<const WarpsweepT*> { using warpsweep_type = WarpsweepT; };
template <class WarpsweepT> struct warpsweep_target<WarpsweepT*> { using warpsweep_type = WarpsweepT; };
template <class WarpsweepT> union warpsweep_bytes {
  char warpsweep_each[sizeof(WarpsweepT)];
  WarpsweepT warpsweep_whole;
  constexpr warpsweep_bytes() : warpsweep_each{} {}
};
template <class WarpsweepP> __device__ warpsweep_bytes<typename warpsweep_target<WarpsweepP>::warpsweep_type> warpsweep_object;
template <class WarpsweepP> using warpsweep_member = warpsweep_part_of<typename warpsweep_target<WarpsweepP>::warpsweep_type>;
)";

constexpr int most_members_in_order = 48;

std::string member_steps(const std::vector<KernelSpec>& kernels) {
  std::set<std::string> steps;
  for (const KernelSpec& kernel : kernels) {
    for (const std::string& path : kernel.members) steps.insert(path.substr(path.rfind('.') + 1));
  }
  if (steps.empty()) return "";
  std::string text = fmt::format("#define WARPSWEEP_MOST {}{}", most_members_in_order, member_templates);
  for (Strings names, braces; std::ssize(names) < most_members_in_order;) {
    names.push_back(fmt::format("warpsweep_{}", names.size()));
    braces.emplace_back("{}");
    text += fmt::format(
        "template <int WarpsweepI, class WarpsweepT, class = decltype(WarpsweepT{{{}}}), class = int "
        "WarpsweepT::*>\n"
        "constexpr auto warpsweep_nth(WarpsweepT* warpsweep_p, warpsweep_rank<{}>) {{ auto& [{}] = "
        "*warpsweep_p; return warpsweep_pick<WarpsweepI>(&{}); }}\n",
        join(braces), names.size(), join(names), join(names, ", &"));
  }
  for (const std::string& step : steps) {
    text += fmt::format(
        "struct warpsweep_step_{0} {{\n"
        "  template <class WarpsweepT> static constexpr auto warpsweep_take(WarpsweepT* warpsweep_p, int) -> "
        "decltype({1}) {{ return {1}; }}\n"
        "  static constexpr const warpsweep_none* warpsweep_take(const volatile void*, long) {{ return "
        "nullptr; }}\n}};\n",
        step,
        is_identifier(step)
            ? "&warpsweep_p->" + step
            : fmt::format("warpsweep_nth<{}>(warpsweep_p, warpsweep_rank<WARPSWEEP_MOST + 1>())", step));
  }
  return text;
}

// The address of a member in a variable of the type that holds it.
std::string address_of(const KernelSpec& kernel, const std::string& path) {
  const Strings steps = split(path, '.');
  std::string address = fmt::format("warpsweep_parameter<{}>(&{})", steps[0], kernel.name);
  for (const std::string& step : std::span(steps).subspan(1))
    address =
        fmt::format("warpsweep_step_{}::warpsweep_take(&warpsweep_object<decltype({})>.warpsweep_whole, 0)",
                    step, address);
  return address;
}

std::string parts_of(const KernelSpec& kernel) {
  const Strings members = each_of(kernel.members, [&](const std::string& path) {
    return fmt::format("warpsweep_member<decltype({})>", address_of(kernel, path));
  });
  return fmt::format("decltype(warpsweep_parts((warpsweep_list<{}>*)nullptr, &{}))", join(members),
                     kernel.name);
}

std::string at_line(std::size_t index) { return fmt::format("\n#line {} \"{}\"\n", index + 1, names_file); }

std::string place_of_member(std::size_t index) { return fmt::format("warpsweep_place_{}_", index); }

// The part of the PTX that gives a variable its value, such as " = generic(variable)+8", if it has one.
std::string_view initialiser_of(std::string_view variable, std::string_view ptx) {
  const std::string_view rest = ptx.substr(std::min(ptx.find(variable), ptx.size())),
                         declaration = rest.substr(0, rest.find(';'));
  return declaration.substr(std::min(declaration.find(" = "), declaration.size()));
}

std::string_view template_arguments(std::string_view type) {
  const std::size_t first = type.find('<') + 1;
  return type.substr(first, type.rfind('>') - first);
}

// From a name such as "warpsweep_signature<warpsweep_list<warpsweep_part<int, 4l> >*>".
std::vector<Module::Part> parts_in(const std::string& symbol) {
  return each_of(split_list(template_arguments(template_arguments(boost::core::demangle(symbol.c_str())))),
                 [](const std::string& text) {
                   const Strings facts = split_list(template_arguments(text));
                   return Module::Part{facts.at(0), std::stoul(facts.at(1))};
                 });
}

// The workspace through which a grid synchronises is passed in these registers, and only by a cooperative
// launch.
NameSet kernels_that_sync_grid(std::string_view ptx) {
  constexpr std::string_view entry = ".entry ";
  NameSet symbols;
  for (std::size_t at = 0; (at = ptx.find("%envreg1;", at + 1)) != std::string_view::npos;) {
    const std::size_t start = ptx.rfind(entry, at);
    if (start != std::string_view::npos && ptx.find("\n}", start) > at)
      symbols.emplace(ptx.substr(start + entry.size(), ptx.find('(', start) - start - entry.size()));
  }
  return symbols;
}

}  // namespace

std::string signature_questions(const CompileTask& task) {
  Strings answers = each_of(task.kernels, parts_of);
  for (const std::string& name : task.variables)
    answers.push_back(fmt::format("warpsweep_list<warpsweep_part_of<decltype(&{})>>*", name));
  std::string text = parameter_templates + member_steps(task.kernels);
  for (std::size_t i = 0; i < answers.size(); ++i)
    text += fmt::format("{}using warpsweep_answer_{} = {};", at_line(i), i, answers[i]);
  for (std::size_t i = 0, next = 0; i < task.kernels.size(); ++i) {
    for (const std::string& path : task.kernels[i].members)
      text += fmt::format("{}extern \"C\" {{ __device__ const volatile void* {} = {}; }}", at_line(i),
                          place_of_member(next++), address_of(task.kernels[i], path));
  }
  if (task.compiler == Compiler::nvrtc) return text + "\n";

  text += fmt::format("\nextern \"C\" {{ __device__ const void* {}[] = {{", address_table);
  for (std::size_t i = 0; const std::string& name : wanted_names(task))
    text += fmt::format("{}(const void*){},", at_line(i++ / 2), name);
  return text + "}; }\n";
}

Strings wanted_names(const CompileTask& task) {
  const Strings subjects = task.names();
  Strings names;
  for (std::size_t i = 0; i < subjects.size(); ++i)
    append(names, {"&" + subjects[i], fmt::format("&warpsweep_signature<warpsweep_answer_{}>", i)});
  return names;
}

Strings take_symbols_from(std::string& ptx) {
  const std::string_view initialiser = initialiser_of(address_table, ptx);
  std::string list = boost::erase_all_copy(std::string(initialiser), "generic(");
  std::erase_if(list, [](char c) { return has_text(" ={})", {&c, 1}); });
  ptx.erase(static_cast<std::size_t>(initialiser.data() - ptx.data()), initialiser.size());
  return split(list, ',');
}

Module read_signatures(const CompileTask& task, const Strings& symbols, std::string_view ptx) {
  const NameSet syncing = kernels_that_sync_grid(ptx);
  Module module{.uses_shared_memory = uses_shared_memory(ptx)};
  std::size_t next = 0, next_member = 0;
  for (const auto& [name, members] : task.kernels) {
    Module::Kernel& kernel = module.kernels.emplace_back(name, symbols.at(next++));
    kernel.parameters = parts_in(symbols.at(next++));
    kernel.may_sync_grid = syncing.contains(kernel.symbol);
    const std::size_t count = kernel.parameters.size() - members.size();
    for (std::size_t i = 0; i < members.size(); ++i, ++next_member) {
      Module::Part& part = kernel.parameters[count + i];
      const Strings place = split(initialiser_of(place_of_member(next_member), ptx), '+');
      if (place.empty() || !has_text(place[0], "warpsweep_object")) continue;  // It is absent, or static.
      const auto whole =
          kernel.members.find(members[i].substr(0, members[i].rfind('.')));  // It comes earlier.
      part.offset = (whole != kernel.members.end() ? whole->second.offset : 0) +
                    (place.size() > 1 ? std::stoul(place[1]) : 0);
      kernel.members[members[i]] = part;
    }
    kernel.parameters.resize(count);
  }
  for (const std::string& name : task.variables) {
    const std::string& symbol = symbols.at(next++);
    module.variables.push_back({name, symbol, parts_in(symbols.at(next++)).at(0).type});
  }
  return module;
}

}  // namespace warpsweep
