#include <cstring>

#include "worker/variants/call.hpp"

namespace warpsweep {
namespace {

std::string text_of(const char* text) { return text == nullptr ? "" : text; }

// An older plugin has shorter entries, and the fields that it does not know are zero.
template <class Entry>
std::vector<Entry> entries(const Entry* first, std::uint32_t count, std::uint32_t size) {
  if (count != 0 && (first == nullptr || size == 0))
    throw InputError("a table has no entries, or no entry size");
  std::vector<Entry> copies(count);
  for (std::size_t i = 0; i < count; ++i)
    std::memcpy(&copies[i], reinterpret_cast<const char*>(first) + i * size,
                std::min<std::size_t>(size, sizeof(Entry)));
  return copies;
}

template <class Enum>
Enum enumerator(std::uint32_t value, Enum last, std::string_view what) {
  if (value > static_cast<std::uint32_t>(last)) throw InputError("{} is {}, which is unknown", what, value);
  return static_cast<Enum>(value);
}

std::size_t position(const Strings& names, const std::string& name, std::string_view what) {
  if (!contains(names, name))
    throw InputError("there is no {} {}; {}", what, quote(name), suggest(names, name));
  return index_of(names, name);
}

void check_names(const Strings& names, std::string_view what) {
  for (const std::string& name : names) {
    if (!is_identifier(name))
      throw InputError("{} is not a valid name for a {}: use letters, digits and _", quote(name), what);
    if (std::ranges::count(names, name) > 1) throw InputError("two {}s are named {}", what, quote(name));
  }
}

Parameter read_parameter(const warpsweep_parameter& entry, const Strings& variants) {
  Parameter parameter{.name = text_of(entry.name),
                      .help = text_of(entry.help),
                      .unit = text_of(entry.unit),
                      .kind = enumerator(entry.kind, Kind::define, "a parameter's kind"),
                      .tuning = (entry.flags & WARPSWEEP_TUNING) != 0,
                      .derived = (entry.flags & WARPSWEEP_DERIVED) != 0,
                      .sizes_buffer = (entry.flags & WARPSWEEP_LENGTH) != 0,
                      .divides = (entry.flags & WARPSWEEP_DIVIDES) != 0,
                      .default_value = text_of(entry.fallback),
                      .minimum = text_of(entry.minimum),
                      .maximum = text_of(entry.maximum),
                      .choices = split(text_of(entry.choices)),
                      .variants = split(text_of(entry.variants))};
  const std::string name = quote(parameter.name);
  const bool is_size = parameter.name == "size" && parameter.kind == Kind::integer && !parameter.tuning;
  if (parameter.kind != Kind::define && !is_size && find_name(reserved_names, parameter.name))
    throw InputError("parameter {} is named like a built-in axis; rename it", name);
  if (parameter.kind == Kind::choice && parameter.choices.empty())
    throw InputError("{} has no choices", name);
  if (parameter.tuning && parameter.derived)
    throw InputError("parameter {} has both .tunes() and .derived(), and may have only one", name);
  if (!parameter.tuning && !parameter.variants.empty())
    throw InputError("parameter {} lists variants, which only a tuning parameter may do", name);
  for (const std::string& variant : parameter.variants) position(variants, variant, "variant");
  return parameter;
}

Variant read_variant(const warpsweep_variant& entry) {
  const auto extent = [&](unsigned axis) {
    return axis < entry.block_dimensions ? std::max(entry.block[axis], 1U) : 1;
  };
  const bool on_gpu = entry.processor == WARPSWEEP_GPU;
  return {.name = text_of(entry.name),
          .help = text_of(entry.help),
          .on_gpu = on_gpu,
          .block_dimensions = on_gpu ? std::min(entry.block_dimensions, 3U) : 0,
          .block = {extent(0), extent(1), extent(2)},
          .any_order = split(text_of(entry.any_order))};
}

void read_buffers(const std::vector<warpsweep_buffer>& table, Descriptor& plugin) {
  for (const warpsweep_buffer& entry : table) {
    Buffer& buffer = plugin.buffers.emplace_back();
    buffer.name = text_of(entry.name);
    buffer.element = enumerator(entry.type % 256, Element::f8_e5m2, "a buffer's type");
    buffer.lanes = entry.type / 256 + 1;
    if (buffer.lanes > 4) throw InputError("a buffer's type is {}, which is unknown", entry.type);
    buffer.role = enumerator(entry.role, Role::in_out, "a buffer's role");
    if (entry.automatic_tolerance != 0) buffer.tolerance_rule = ToleranceRule::automatic;
    if (entry.automatic_tolerance == 0) buffer.tolerance = {entry.absolute, entry.relative};
    buffer.resident = entry.resident != 0;
    buffer.group_items = entry.group_items;
  }
  const Strings names = names_of(plugin.buffers);
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (const std::string file = text_of(table[i].file); !file.empty()) {
      const std::size_t index = position(names_of(plugin.parameters), file, "parameter");
      if (plugin.parameters[index].kind != Kind::file)
        throw InputError("parameter {} is not a file", quote(file));
      plugin.buffers[i].file = DataFile{index};
      plugin.checks = plugin.checks || plugin.buffers[i].role == Role::output;
    }
    if (const std::string used = text_of(table[i].used); !used.empty()) {
      const std::size_t index = position(names, used, "buffer");
      if (plugin.buffers[index].element != Element::u64)
        throw InputError("buffer {} gives the used length of another buffer, so it must hold uint64",
                         quote(used));
      plugin.buffers[i].used = index;
    }
  }
  for (const Variant& variant : plugin.variants) {
    for (const std::string& name : variant.any_order) {
      if (plugin.buffers[position(names, name, "buffer")].lanes != 1)
        throw InputError("any_order sorts single elements, and {} holds vectors", quote(name));
    }
  }
}

}  // namespace

Descriptor read_description(const warpsweep_plugin& table) {
  Descriptor plugin{text_of(table.name), text_of(table.description)};
  plugin.checks = table.reference != nullptr || table.gpu_reference != nullptr || table.check != nullptr;
  plugin.variants = each_of(entries(table.variants, table.variant_count, table.variant_size), read_variant);
  for (const auto& entry : entries(table.parameters, table.parameter_count, table.parameter_size))
    plugin.parameters.push_back(read_parameter(entry, names_of(plugin.variants)));
  read_buffers(entries(table.buffers, table.buffer_count, table.buffer_size), plugin);

  check_names({plugin.name}, "plugin");
  check_names(names_of(plugin.variants), "variant");
  check_names(names_of(plugin.parameters), "parameter");
  check_names(names_of(plugin.buffers), "buffer");
  if (const std::string fault = plugin.fault_in_division(); !fault.empty()) throw InputError("{}", fault);
  if (plugin.variants.empty() || table.launch == nullptr) throw InputError("it has no variant to launch");
  return plugin;
}

}  // namespace warpsweep
