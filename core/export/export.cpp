#include "export/export.hpp"

#include <cctype>

namespace warpsweep {
namespace {

std::string_view plugin_of(const Cover& cover) { return (*cover.workload->problems[0]->winner)["plugin"]; }

std::vector<const Row*> winners_of(std::span<const Cover> covers) {
  std::vector<const Row*> winners;
  for (const Cover& cover : covers) append(winners, each_of(cover.workload->problems, &Contest::winner));
  return winners;
}

// A row of each problem, device, cache state and memory mode in which rows went wrong and none has a time.
std::vector<const Row*> failures_of(const Rows& rows, std::string_view plugin) {
  if (std::ranges::none_of(rows, is_bad, &Row::status)) return {};
  const auto key_of = [](const Row& row) {
    return std::tuple(row["problem"], row["device"], row["cache"], memory_mode(row));
  };
  std::set<std::invoke_result_t<decltype(key_of), const Row&>> seen;
  for (const Row& row : rows) {
    if (row.competes()) seen.insert(key_of(row));
  }
  std::vector<const Row*> failures;
  for (const Row& row : rows) {
    if (row["plugin"] == plugin && is_bad(row.status()) && seen.insert(key_of(row)).second)
      failures.push_back(&row);
  }
  return failures;
}

struct ExportForm {
  std::string_view ending, mark;
  std::string (*write)(const Exports&);
};

constexpr ExportForm export_forms[] = {{".json", json_mark, as_json},
                                       {".hpp", header_mark, as_header},
                                       {".h", header_mark, as_header},
                                       {".cuh", header_mark, as_header},
                                       {".py", python_mark, as_python}};

}  // namespace

PluginExport::PluginExport(const Rows& rows, std::span<const Cover> covers, const Axes& axes)
    : plugin(plugin_of(covers[0])),
      fields(rows, winners_of(covers), axes),
      tables(covers, fields, failures_of(rows, plugin)) {}

std::string identifier_of(std::string_view text) {
  std::string name;
  for (const unsigned char c : text)
    name += std::isalnum(c) != 0 || c == '_' ? std::string(1, static_cast<char>(c))
            : c == '.'                       ? "_"
                                             : fmt::format("_{:02x}", c);
  return name;
}

void export_covers(const fs::path& path, const Rows& rows, std::span<const Cover> covers, const Axes& axes) {
  const auto* form = std::ranges::find(export_forms, lower(path.extension().string()), &ExportForm::ending);
  if (form == std::end(export_forms))
    throw InputError("--export writes a .hpp, a .py or a .json file, not {}", quote(path.string()));
  if (fs::exists(path) && (!fs::is_regular_file(path) ||
                           (!fs::is_empty(path) && read_file(path, form->mark.size()) != form->mark)))
    throw InputError(
        "{} is not a file that warpsweep has exported, and is left alone; choose another name, or remove it",
        path.string());

  // The plugins keep the order of the results file.
  std::map<std::string_view, std::vector<Cover>> of_plugin;
  for (const Cover& cover : covers) of_plugin[plugin_of(cover)].push_back(cover);
  auto groups = each_of(of_plugin, [](const auto& each) { return std::span<const Cover>(each.second); });
  std::ranges::sort(groups, {}, [](std::span<const Cover> own) {
    return std::ranges::min(each_of(own, [](const Cover& cover) { return cover.workload->problems[0]; }));
  });
  Exports plugins;
  for (const std::span<const Cover> own : groups) {
    if (std::ranges::any_of(own, [](const Cover& cover) { return !cover.chosen.empty(); }))
      plugins.emplace_back(rows, own, axes);
  }
  make_folders(path.parent_path());
  replace_file(path, form->write(plugins));
}

}  // namespace warpsweep
