#include "sweep/options.hpp"

#include "sweep/scalars.hpp"

namespace warpsweep {
namespace {

std::uint64_t read_count(const Node& node, std::string_view name, std::int64_t minimum,
                         std::int64_t maximum) {
  const std::int64_t count = read_integer(node);
  if (count < minimum || count > maximum)
    refuse(node.where, "{} must be from {} to {}, not {}", name, minimum, maximum, count);
  return static_cast<std::uint64_t>(count);
}

double read_precision(const Node& node) {
  const double precision = read_real(node);
  if (precision >= 0.1 && !trim(node.text).ends_with('%')) {
    refuse(node.where, "precision {0} may be a fraction or a percentage; write {0}% or {1}%", precision,
           100 * precision);
  }
  if (precision <= 0 || precision > 1) refuse(node.where, "precision must be above 0% and at most 100%");
  return precision;
}

}  // namespace

Settings read_settings(const Fields& measure, Mistakes& mistakes) {
  constexpr std::int64_t max_samples = 10'000'000;
  Settings settings;
  for (const Field& field : measure.all()) {
    const Node& value = *field.value;
    mistakes.attempt([&] {
      if (field.name == "precision") settings.precision = read_precision(value);
      if (field.name == "max_time") settings.max_time = read_seconds(value);
      if (field.name == "samples") settings.samples = read_count(value, "samples", 1, max_samples);
      if (field.name == "transfers") settings.transfers = read_boolean(value);
      if (field.name == "timeout") settings.timeout = read_seconds(value);
    });
  }
  return settings;
}

Sample read_sample(const Node& node, Mistakes& mistakes) {
  Sample sample{.where = node.where};
  const Node* count = &node;
  if (node.is(Node::Type::map)) {
    const Fields fields(&node, "`sample`", {"count", "seed"}, mistakes);
    if (fields["seed"] != nullptr) sample.seed = read_count(*fields["seed"], "seed", 0, INT64_MAX);
    count = fields["count"];
    if (count == nullptr) refuse(node.where, "`sample` needs a count, as in {{count: 100, seed: 1}}");
  }
  sample.count = read_count(*count, "count", 1, max_points);
  return sample;
}

void read_compile(const Fields& compile, PluginSource& source) {
  for (const Field& field : compile.all()) {
    if (!source.is_compiled_on_demand())
      refuse(field.key->where, "`compile` is for a plugin that is a .cu file");
    Strings& words = field.name == "flags" ? source.flags : source.libraries;
    for (const Node* item : field.value->as_list()) words.emplace_back(trim(item->as_text("text")));
  }
}

}  // namespace warpsweep
