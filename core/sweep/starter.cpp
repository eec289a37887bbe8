#include "sweep/starter.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "model/data_types.hpp"

namespace warpsweep {
namespace {

// The entries of a mapping, each once. Kernels that have a parameter's name in common share it.
class Entries {
 public:
  void add(const std::string& name, const std::string& rest) {
    if (has(name)) return;
    names_.push_back(name);
    text_ += fmt::format("    {}: {}\n", name, rest);
  }
  bool has(std::string_view name) const { return contains(names_, name); }
  std::string under(std::string_view key) const {
    return text_.empty() ? "" : fmt::format("  {}:\n{}", key, text_);
  }

 private:
  Strings names_;
  std::string text_;
};

bool is_integer(const SourceKernel::Parameter& parameter) {
  const CppType taken(parameter.type);
  const DataType* type = find_data_type(taken.base);
  return taken.pointers == 0 && type != nullptr && !is_floating(type->element) && type->name != "bool";
}

std::string name_for(const SourceKernel::Parameter& parameter, std::size_t position) {
  if (parameter.name.empty()) return fmt::format("argument_{}", position + 1);
  const bool is_taken =
      contains(reserved_names, parameter.name) && (parameter.name != "size" || !is_integer(parameter));
  return parameter.name + (is_taken ? "_" : "");
}

class Starter {
 public:
  void add(const SourceKernel& kernel, const std::string& variant) {
    Strings tuning, template_arguments, arguments, extents;
    for (const SourceKernel::Parameter& each : kernel.template_parameters) {
      const std::string name = name_for(each, template_arguments.size());
      template_arguments.push_back(name);
      const std::string usual = each.type == "bool" ? "false" : "32";
      if (each.type == "typename" || each.type == "class") {
        parameters_.add(name, each.default_value.empty() ? "float  # FILL IN: the type" : each.default_value);
      } else {
        tuning.push_back(
            fmt::format("{}: {}", name, each.default_value.empty() ? usual : each.default_value));
      }
    }
    for (const SourceKernel::Parameter& each : kernel.parameters) {
      arguments.push_back(name_for(each, arguments.size()));
      if (is_integer(each) && extents.size() < 2) extents.push_back(arguments.back());
    }
    if (extents.empty()) parameters_.add(extents.emplace_back("size"), "1024  # FILL IN");
    for (std::size_t i = 0; i < arguments.size(); ++i)
      add_argument(kernel.parameters[i], arguments[i], join(extents, " * "));

    if (kernel.is_one_dimensional) extents = {join(extents, " * ")};

    std::string text = fmt::format("\n      # {}\n      kernel: {}{}\n", kernel.signature(), kernel.name,
                                   template_arguments.empty() ? "" : "<" + join(template_arguments) + ">");
    if (!tuning.empty()) text += fmt::format("      tuning: {{{}}}  # FILL IN: the defaults\n", join(tuning));
    text += fmt::format(
        "      arguments: [{}]\n      block: {}  # FILL IN: it may be computed, as in [TILE, 8]\n"
        "      items: [{}]  # FILL IN: how many threads are needed in x and y; the grid is sized to cover "
        "them",
        join(arguments), extents.size() == 1 ? "256" : "32x8", join(extents));
    variants_.add(variant, text);
  }

  std::string text(const std::string& name, const std::string& source) const {
    return boost::replace_all_copy(
        fmt::format(
            "# Each line marked FILL IN holds a guess. `warpsweep plan` checks this file without a GPU.\n"
            "plugin:\n  name: {}\n  source: '{}'\n{}{}{}"
            "  {}reference: baseline  # FILL IN: the variant that you trust, or expected values as in {{y: "
            "y.npy}}\n"
            "axes:  # FILL IN: the values to try, for any parameter or tuning parameter and for block\n  "
            "memory: global\n",
            name, boost::replace_all_copy(source, "'", "''"), parameters_.under("parameters"),
            buffers_.under("buffers"), variants_.under("variants"), has_output_ ? "" : "# "),
        ": \n", ":\n");
  }

 private:
  void add_argument(const SourceKernel::Parameter& parameter, const std::string& name,
                    const std::string& length) {
    const CppType taken(parameter.type);
    const std::string type = usual_type_name(taken.base);
    if (taken.pointers == 0) {
      parameters_.add(name, fmt::format("{}  # FILL IN", type == "bool"          ? "false"
                                                         : is_integer(parameter) ? "1024"
                                                                                 : "1.0"));
      return;
    }
    const bool is_known = find_data_type(type) != nullptr || parameters_.has(type);
    const bool is_output = !taken.points_to_const;
    has_output_ = has_output_ || is_output;
    buffers_.add(name, fmt::format("{{type: {}, length: {}{}}}  # FILL IN: {}the length{}",
                                   is_known ? type : "float", length, is_output ? ", role: output" : "",
                                   is_known ? "" : "the type that " + type + " holds, ",
                                   is_output ? "; the role is in-out if the kernel reads it too" : ""));
  }

  Entries parameters_, buffers_, variants_;
  bool has_output_ = false;
};

}  // namespace

std::string starter_sweep(const std::string& name, const std::string& source,
                          const std::vector<SourceKernel>& kernels) {
  Starter starter;
  Strings variants =
      each_of(kernels, [](const auto& each) { return each.name.substr(each.name.rfind(':') + 1); });
  // Speed-ups and explanations are relative to the variant of this name.
  if (!contains(variants, "baseline")) variants.at(0) = "baseline";
  for (std::size_t i = 0; i < kernels.size(); ++i) starter.add(kernels[i], variants[i]);
  return starter.text(name, source);
}

}  // namespace warpsweep
