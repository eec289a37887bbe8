#include "sweep/starter.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <regex>

#include "model/data_types.hpp"
#include "sweep/drafted_kernels.hpp"
#include "sweep/kernel_use.hpp"

namespace warpsweep {
namespace {

const std::string blank(draft_blank);

// The entries of a mapping, each once.
class Entries {
 public:
  void add(const std::string& name, const std::string& rest) {
    if (has(name)) return;
    names_.push_back(name);
    lines_.push_back(name + (rest.starts_with('\n') ? ":" : ": ") + rest);
  }
  bool has(std::string_view name) const { return contains(names_, name); }
  std::string under(std::string_view key, std::string_view indent = "  ") const {
    return lines_.empty()
               ? ""
               : fmt::format("{0}{1}:\n{0}  {2}\n", indent, key, join(lines_, fmt::format("\n{}  ", indent)));
  }

 private:
  Strings names_, lines_;
};

bool is_type(const SourceKernel::Parameter& parameter) {
  return parameter.type == "typename" || parameter.type == "class";
}

bool starts_from_zero(std::string_view atomic) {
  return contains(split("atomicAdd atomicSub atomicInc atomicOr atomicXor"),
                  atomic.substr(0, atomic.find('_')));
}

std::string name_for(const SourceKernel::Parameter& parameter, std::size_t position) {
  if (parameter.name.empty()) return fmt::format("argument_{}", position + 1);
  const bool is_taken =
      contains(reserved_names, parameter.name) && (parameter.name != "size" || !is_integer(parameter));
  return parameter.name + (is_taken ? "_" : "");
}

// A kernel, with what its body shows. The names in that are those of the draft.
struct Reading {
  SourceKernel kernel;
  KernelUse use;
};

class Starter {
 public:
  Starter(const std::string& text, const std::optional<std::string>& wanted)
      : text_(&text), macros_(integer_macros(text)), all_(find_kernels(text)) {
    for (const SourceKernel& kernel : kernels_to_draft(all_, wanted)) {
      for (std::size_t i = arguments_.size(); i < kernel.parameters.size(); ++i)
        arguments_.push_back(name_for(kernel.parameters[i], i));
      readings_.push_back(read(kernel));
    }
    for (const Reading& each : readings_) add_variant(each);
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (CppType(readings_[0].kernel.parameters[i].type).pointers != 0) add_buffer(i);
    }
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (is_number(i)) add_parameter(i);
    }
    for (const ConstantVariable& variable : constants_to_fill(text)) add_symbol(variable);
  }

  std::string text(const std::string& name, const std::string& source) const {
    std::string text = fmt::format(
        "# `warpsweep plan` checks this file without a GPU. It names each value that is left to fill in.\n"
        "plugin:\n  name: {}\n  source: '{}'\n{}{}{}  reference: baseline  # The variant that you trust, or "
        "expected values as in {{y: y.npy}}.\n{}",
        name, boost::replace_all_copy(source, "'", "''"), parameters_.under("parameters"),
        buffers_.under("buffers"), variants_.under("variants"), axes_.under("axes", ""));
    std::string left_out;
    for (const SourceKernel& kernel : all_) {
      if (find_where(readings_, [&](const Reading& each) { return each.kernel.name == kernel.name; }) ==
          nullptr)
        left_out += "# Left out, since it takes other arguments: " + kernel.signature() + "\n";
    }
    if (!left_out.empty())
      text += left_out + "# `warpsweep new` drafts such a kernel if --kernel names it.\n";
    return text;
  }

 private:
  Reading read(const SourceKernel& kernel) const {
    Strings constants = each_of(macros_, [](const auto& each) { return each.first; });
    append(constants, names_of(kernel.template_parameters));
    append(constants, names_of(those_of(kernel.parameters, is_integer)));
    Reading reading{kernel, use_of(kernel, constants)};
    const auto in_draft = [&](std::string& product) {
      product = join(each_of(split(product),
                             [&](const std::string& word) {
                               const std::size_t position = index_of(names_of(kernel.parameters), word);
                               if (position < arguments_.size()) return arguments_[position];
                               return macros_.contains(word) ? std::to_string(macros_.at(word)) : word;
                             }),
                     " ");
    };
    std::ranges::for_each(reading.use.items, in_draft);
    for (auto& [name, pointer] : reading.use.pointers) std::ranges::for_each(pointer.shape, in_draft);
    return reading;
  }

  bool is_number(std::size_t position) const {
    const CppType taken(readings_[0].kernel.parameters[position].type);
    const DataType* type = find_data_type(usual_type_name(taken.base));
    return taken.pointers == 0 && (type != nullptr ? type->lanes == 1 : parameters_.has(taken.base));
  }

  // The template arguments with which the source itself launches a kernel, if it does.
  Strings launched_with(const SourceKernel& kernel) const {
    std::smatch launch;
    const std::regex pattern("\\b" + without_namespaces(kernel.name) + R"(\s*<([^<>;]{1,200})>\s*<<<)");
    return std::regex_search(*text_, launch, pattern) ? split_list(launch.str(1)) : Strings();
  }

  // Returns the entries of `tuning`.
  Strings add_template_parameters(const SourceKernel& kernel, const KernelUse& use) {
    const Strings launched = launched_with(kernel);
    Strings tuning;
    for (std::size_t i = 0; i < kernel.template_parameters.size(); ++i) {
      const SourceKernel::Parameter& each = kernel.template_parameters[i];
      std::string value = i < launched.size() ? launched[i] : each.default_value;
      if (macros_.contains(value)) value = std::to_string(macros_.at(value));
      if (is_type(each)) {
        parameters_.add(name_for(each, i),
                        find_data_type(usual_type_name(value)) != nullptr ? value : "float");
        continue;
      }
      if (!parse<std::int64_t>(value) && value != "true" && value != "false")
        value = each.type == "bool" ? "false" : contains(use.block, each.name) ? "16" : blank;
      tuning.push_back(fmt::format("{}: {}", name_for(each, i), value));
    }
    return tuning;
  }

  void add_variant(const Reading& reading) {
    const auto& [kernel, use] = reading;
    Strings tuning = add_template_parameters(kernel, use), defines, template_arguments,
            arguments = arguments_;
    for (const SourceKernel::Parameter& each : kernel.template_parameters)
      template_arguments.push_back(name_for(each, template_arguments.size()));
    for (const std::string& extent : use.block) {
      if (!macros_.contains(extent) || contains(defines, fmt::format("{0}: {0}", extent))) continue;
      tuning.push_back(fmt::format("{}: {}", extent, macros_.at(extent)));
      defines.push_back(fmt::format("{0}: {0}", extent));
      add_axis_round(extent, use.block.size());
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (CppType(kernel.parameters[i].type).pointers == 0 && !is_number(i)) arguments[i] = blank;
    }

    Strings lines{
        "", "# " + kernel.signature(),
        "kernel: " + kernel.name + (template_arguments.empty() ? "" : "<" + join(template_arguments) + ">")};
    if (!tuning.empty()) lines.push_back(fmt::format("tuning: {{{}}}", join(tuning)));
    if (!defines.empty()) lines.push_back(fmt::format("defines: {{{}}}", join(defines)));
    lines.push_back(
        fmt::format("arguments: [{}]{}", join(arguments),
                    contains(arguments, blank) ? "  # A struct is written as {member: value}." : ""));
    lines.push_back("block: " + block_of(use));
    lines.push_back(use.items.empty()
                        ? fmt::format("grid: {}  # The number of blocks, as in [columns / 32, rows].", blank)
                        : fmt::format("items: [{}]", join(use.items)));
    if (use.has_dynamic_shared) lines.push_back(fmt::format("shared: {}  # In bytes.", blank));
    // Speed-ups and explanations are relative to the variant of this name.
    std::string name = &reading == readings_.data() ? "baseline" : without_namespaces(kernel.name);
    if (variants_.has(name)) name = boost::replace_all_copy(kernel.name, "::", "_");
    variants_.add(name == "baseline" && variants_.has(name) ? "baseline_" : name, join(lines, "\n      "));
  }

  std::string block_of(const KernelUse& use) {
    static const Strings usual{"256", "32x8", "8x8x4"},
        others{"[128, 256, 512]", "[32x4, 32x8, 16x16]", "[8x8x4, 32x4x2]"};
    if (use.block.empty()) return blank + "  # As in 256, or [TILE, 8].";
    const auto free = static_cast<std::size_t>(std::ranges::count(use.block, ""));
    // A plain number would only be a default, which the block axis replaces.
    const bool all_are_free = std::ranges::all_of(readings_, [&](const Reading& each) {
      return each.use.block == use.block || std::ranges::any_of(each.use.block, is_identifier);
    });
    if (free == use.block.size() && all_are_free) axes_.add("block", others[free - 1]);
    if (free == use.block.size()) return usual[free - 1];
    return fmt::format("[{}]", join(each_of(use.block, [](const std::string& extent) {
                         return extent.empty() ? std::string("4") : extent;
                       })));
  }

  // Half, the same and double the macro's value, as far as a block allows.
  void add_axis_round(const std::string& macro, std::size_t dimensions) {
    const std::int64_t value = macros_.at(macro);
    Strings values;
    for (const std::int64_t each : {value / 2, value, std::min<std::int64_t>(value, 1024) * 2}) {
      if (each == value || (each > 0 && std::pow(each, dimensions) <= 1024))
        values.push_back(std::to_string(each));
    }
    axes_.add(macro, "[" + join(values) + "]");
  }

  // Any of the kernels may show a buffer's shape, and the first that uses it in place shows its role.
  void add_buffer(std::size_t position) {
    const CppType taken(readings_[0].kernel.parameters[position].type);
    Strings shape;
    std::string role = taken.points_to_const ? "input" : blank;
    for (const auto& [kernel, use] : readings_) {
      const KernelUse::Pointer& pointer = use.pointers.at(kernel.parameters[position].name);
      if (shape.empty()) shape = pointer.shape;
      if (role != blank || pointer.escapes) continue;
      role = !pointer.atomic.empty() ? "in-out, fill: " + (starts_from_zero(pointer.atomic) ? "0" : blank)
             : !pointer.is_written   ? "input"
             : pointer.is_read       ? "in-out"
                                     : "output";
    }
    const std::string type = usual_type_name(taken.base);
    const bool is_known = taken.pointers == 1 && (find_data_type(type) != nullptr || parameters_.has(type));
    for (const std::string& extent : shape) extents_[extent] = std::max(extents_[extent], shape.size());
    buffers_.add(arguments_[position],
                 fmt::format("{{type: {}, {}{}}}{}", is_known ? type : blank,
                             shape.size() > 1 ? "shape: [" + join(shape) + "]"
                                              : "length: " + (shape.empty() ? blank : shape[0]),
                             role == "input" ? "" : ", role: " + role,
                             role == blank ? "  # The role is input, output or in-out." : ""));
  }

  void add_symbol(const ConstantVariable& variable) {
    std::string length;
    for (const std::string& token : variable.extents) {
      length += token == "["              ? (length.empty() ? "(" : " * (")
                : token == "]"            ? ")"
                : macros_.contains(token) ? std::to_string(macros_.at(token))
                                          : token;
    }
    const std::string type = usual_type_name(variable.type);
    buffers_.add(
        variable.name + (contains(arguments_, variable.name) ? "_" : ""),
        fmt::format("{{type: {}, length: {}, symbol: {}}}", find_data_type(type) != nullptr ? type : blank,
                    length.empty()                                                       ? "1"
                    : length.find_first_not_of("0123456789+-*/() ") == std::string::npos ? length
                                                                                         : blank,
                    variable.name));
  }

  // Any extent is right, and so is any real. Another integer may be a stride, which must suit the rest.
  void add_parameter(std::size_t position) {
    const SourceKernel::Parameter& parameter = readings_[0].kernel.parameters[position];
    const std::string& name = arguments_[position];
    const bool is_items =
        std::ranges::any_of(readings_, [&](const Reading& each) { return contains(each.use.items, name); });
    const std::size_t dimensions = extents_.contains(name) ? extents_[name] : is_items ? 2 : 0;
    const Strings sizes{blank, "2^20", "1024", "128", "32"};
    parameters_.add(name, is_integer(parameter) ? sizes[std::min(dimensions, sizes.size() - 1)]
                          : CppType(parameter.type).base == "bool" ? "false"
                                                                   : "1.5");
  }

  const std::string* text_;
  std::map<std::string, std::int64_t> macros_;
  std::vector<SourceKernel> all_;
  std::vector<Reading> readings_;
  Strings arguments_;
  std::map<std::string, std::size_t> extents_;  // The most dimensions of a buffer that has each.
  Entries parameters_, buffers_, variants_, axes_;
};

}  // namespace

std::string starter_sweep(const std::string& name, const std::string& source, const std::string& text,
                          const std::optional<std::string>& kernel) {
  return Starter(text, kernel).text(name, source);
}

}  // namespace warpsweep
