#include "sweep/reader.hpp"

namespace warpsweep {
namespace {

std::uint64_t read_count(const Node& node, std::string_view name, std::int64_t minimum,
                         std::int64_t maximum) {
  const std::int64_t count = read_integer(node);
  if (count < minimum || count > maximum)
    refuse(node.where, "{} must be from {} to {}, not {}", name, minimum, maximum, count);
  return static_cast<std::uint64_t>(count);
}

double read_percentage(const Node& node, std::string_view name) {
  const double share = read_real(node);
  if (share >= 0.1 && !trim(node.text).ends_with('%'))
    refuse(node.where, "{0} {1} may be a fraction or a percentage; write {1}% or {2}%", name, share,
           100 * share);
  if (share <= 0 || share > 1) refuse(node.where, "{} must be above 0% and at most 100%", name);
  return share;
}

// Every metric's name has two underscores after its unit. Nsight Compute takes names with commas between
// them, so they may come that way here too.
std::optional<Strings> read_metrics(const Node& node, Plugins& plugins, Mistakes& mistakes) {
  if (!node.is(Node::Type::list) &&
      node.as_text("true, false or a list of metrics").find("__") == std::string::npos)
    return read_boolean(node) ? std::optional(Strings()) : std::nullopt;
  Strings names;
  for (const Node* item : node.as_list()) {
    for (const std::string& part : split(item->as_text("a metric's name"), ',')) {
      const std::string name(counter_prefix.remove_from(trim(part)));
      mistakes.attempt([&] {
        if (!has_text(name, "__") || !is_identifier(join(split(name, '.'), "_")))
          refuse(
              item->where,
              "{} is not the name of a metric; write it as Nsight Compute does, such as dram__bytes_read.sum",
              quote(name));
        ask(item->where, [&] { plugins.require_metric(name); });
        add_missing(names, {name});
      });
    }
  }
  std::ranges::sort(names);  // Another order must not make stored rows stale.
  return names;
}

void read_setting(const Setting& setting, const Node& node, Plugins& plugins, Mistakes& mistakes,
                  Settings& settings) {
  constexpr std::int64_t max_count = 10'000'000;
  using enum Setting::Type;
  const auto& [name, type, member, help] = setting;
  if (type == percentage) settings.*std::get<0>(member) = read_percentage(node, name);
  if (type == seconds) settings.*std::get<0>(member) = read_seconds(node);
  if (type == count) settings.*std::get<1>(member) = read_count(node, name, 1, max_count);
  if (type == boolean) settings.*std::get<2>(member) = read_boolean(node);
  if (type == metrics) settings.*std::get<3>(member) = read_metrics(node, plugins, mistakes);
  if (type == time_kind)
    settings.*std::get<4>(member) =
        static_cast<TimeKind>(index_of(time_kind_names, choose(time_kind_names, node, "timing")));
}

}  // namespace

Settings read_settings(const Fields& measure, Plugins& plugins, Mistakes& mistakes) {
  Settings settings;
  for (const Setting& setting : setting_table) {
    if (const Node* node = measure[setting.name])
      mistakes.attempt([&] { read_setting(setting, *node, plugins, mistakes, settings); });
  }
  return settings;
}

Sample read_sample(const Node& node, Mistakes& mistakes) {
  Sample sample{.where = node.where};
  const Node* count = &node;
  if (node.is(Node::Type::map)) {
    const Fields fields(&node, "`sample`", names_of(sample_keys), mistakes);
    if (fields["seed"] != nullptr) sample.seed = read_count(*fields["seed"], "seed", 0, INT64_MAX);
    count = fields["count"];
    if (count == nullptr) refuse(node.where, "`sample` needs a count, as in {{count: 100, seed: 1}}");
  }
  sample.count = read_count(*count, "count", 1, max_points);
  return sample;
}

SearchSettings read_search(const Node& node, Settings& settings, Mistakes& mistakes) {
  if (node.is(Node::Type::text) &&
      (node.text.ends_with("min") || node.text.ends_with('s') || node.text.ends_with('h')))
    refuse(node.where,
           "a plain value of `search` is a number of points; for a time limit, write `search: {{time: {}}}`",
           printable(node.text));
  if (node.is(Node::Type::text)) return {.points = read_count(node, "the budget", 1, max_points)};
  const Fields fields(&node, "`search`", names_of(search_keys), mistakes);
  if (fields["points"] == nullptr && fields["time"] == nullptr)
    refuse(node.where, "`search` needs a budget, as in {{points: 200}} or {{time: 5min}}");
  SearchSettings search;
  if (fields["points"] != nullptr) search.points = read_count(*fields["points"], "points", 1, max_points);
  if (fields["time"] != nullptr) search.seconds = read_seconds(*fields["time"]);
  if (fields["seed"] != nullptr) search.seed = read_count(*fields["seed"], "seed", 0, INT64_MAX);
  if (fields["cover"] != nullptr) search.cover = read_count(*fields["cover"], "cover", 1, max_points);
  if (const Node* what = fields["minimize"]) {
    search.by = static_cast<By>(*find_name(by_names, choose(by_names, *what, "quantity to minimize")));
    settings.energy = settings.energy || search.by == By::energy;
    if (search.by == By::total && !settings.transfers)
      refuse(what->where,
             "there is no total without transfers; remove `transfers: false`, or minimize `kernel`");
  }
  return search;
}

void read_compile(const Fields& compile, PluginSource& source) {
  for (const auto& [key, words] : {std::pair("flags", &source.flags), {"libraries", &source.libraries}}) {
    if (compile[key] == nullptr) continue;
    for (const Node* item : compile[key]->as_list()) words->emplace_back(trim(item->as_text("text")));
  }
  if (const Node* compiler = compile["compiler"])
    source.compiler = choose({"nvcc", "nvrtc"}, *compiler, "compiler");
}

}  // namespace warpsweep
