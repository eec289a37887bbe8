#include "model/descriptor.hpp"

#include "model/columns.hpp"
#include "model/data_types.hpp"
#include "model/error.hpp"

namespace warpsweep {

std::string_view name_of(Kind kind) {
  constexpr std::array names{"integer", "real", "choice", "text", "integer list", "file", "define", "type"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Element element) { return facts_of(element).name; }

std::string_view name_of(Role role) {
  constexpr std::array names{"absent", "input", "output", "in-out"};
  return names.at(static_cast<std::size_t>(role));
}

std::size_t size_of(Element element) { return facts_of(element).bytes; }

std::string to_string(const Dimensions& dimensions) {
  const auto [x, y, z] = dimensions;
  if (z != 1) return fmt::format("{}x{}x{}", x, y, z);
  return y != 1 ? fmt::format("{}x{}", x, y) : std::to_string(x);
}

std::string Parameter::column() const {
  if (kind == Kind::define) return define_prefix.add_to(name);
  return name == "size" ? name : parameter_prefix.add_to(name);
}

std::filesystem::path DataFile::path(const std::filesystem::path& folder,
                                     std::string_view parameter_value) const {
  if (!parameter) return folder / text;
  if (parameter_value.empty()) return "";
  return (folder / parameter_value).concat(text.empty() ? "" : ":" + text);
}

std::string Buffer::type_name() const {
  return lanes == 1 ? std::string(name_of(element)) : fmt::format("{} x {}", lanes, name_of(element));
}

const Parameter* Descriptor::parameter_in(std::string_view column) const {
  return find_where(parameters, [&](const Parameter& each) {
    return column.ends_with(each.name) && each.column() == column;  // The first test spares most strings.
  });
}

std::string Descriptor::fault_in_division() const {
  constexpr std::uint64_t max_group_items = 1 << 20;
  const Parameter* items = divider();
  if (items == nullptr) return "";
  if (std::ranges::count_if(parameters, &Parameter::divides) > 1)
    return "only one parameter can divide the job";
  if (items->kind != Kind::integer || items->tuning)
    return fmt::format("{} cannot divide the job, since it is not an integer parameter of the problem",
                       quote(items->name));
  if (find_name(names_of(parameters), chunks_column))
    return "a job that divides has the built-in axis chunks; rename the parameter of that name";
  for (const Buffer& buffer : buffers) {
    if (buffer.group_items != 0 && buffer.used)
      return fmt::format("buffer {} cannot divide, since only a part of it is used", quote(buffer.name));
    if (buffer.group_items > max_group_items)
      return fmt::format("buffer {} divides in groups of over 2^20 items", quote(buffer.name));
  }
  return "";
}

const Variant& Descriptor::variant(std::string_view variant_name) const {
  const Variant* found = find_named(variants, variant_name);
  if (found == nullptr) throw InputError("plugin {} has no variant {}", name, quote(variant_name));
  return *found;
}

bool Descriptor::decides_answer(std::string_view column) const {
  if (column == "seed") return true;
  const Parameter* parameter = parameter_in(column);
  return parameter != nullptr && !parameter->tuning;
}

}  // namespace warpsweep
