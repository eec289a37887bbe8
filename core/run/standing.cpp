#include "run/standing.hpp"

namespace warpsweep {
namespace {

using Fit = Membership::Fit;

std::string tuning_columns(const Job& job) {
  Strings columns;
  for (const auto& [column, value] : job.point.cells) {
    if (job.sweep->plugin.tunes(column)) columns.push_back(column);
  }
  return join(columns, " ");
}

// Keeps the fits that the point is nearest to. An entry of `sweeps` that is about other problems, or about
// other variants, has no say in it.
void keep_nearest(std::vector<Fit>& fits) {
  const auto distance = [](const Fit& fit) {
    const auto tunes = [&](const std::string& column) { return fit.sweep->plugin.tunes(column); };
    return std::tuple(std::ssize(fit.unlisted) - std::ranges::count_if(fit.unlisted, tunes),
                      contains(fit.unlisted, "variant"), std::ranges::any_of(fit.unlisted, tunes));
  };
  const auto least = distance(*std::ranges::min_element(fits, {}, distance));
  std::erase_if(fits, [&](const Fit& fit) { return distance(fit) != least; });
}

// Only a row can tell that a define changes a type, once the sweep has no such axis. This gives the sweep
// with those defines as parts of the problem, if the row has any.
std::optional<Sweep> with_type_defines(const Row& row, const Point& point, const Sweep& sweep) {
  std::optional<Sweep> changed;
  for (const auto& [column, value] : point.cells) {
    if (!define_prefix.starts(column) || !sweep.plugin.tunes(column) || row["tunes"].empty() ||
        contains(split(row["tunes"]), column))
      continue;
    const Parameter define{.name = std::string(define_prefix.remove_from(column)), .kind = Kind::define};
    std::vector<Parameter>& parameters = (changed ? *changed : changed.emplace(sweep)).plugin.parameters;
    parameters.insert(parameters.begin(), define);
  }
  return changed;
}

}  // namespace

Membership& Standings::membership() { return membership_ ? *membership_ : membership_.emplace(*plan_); }

// The columns in which only a --set has given the point its value.
std::string Standings::columns_set(const Point& point) {
  if (plan_->text.sets.empty()) return "";
  const std::vector<Fit> fits = membership().fits(point);
  const auto nearest = std::ranges::min_element(
      fits, {}, [](const Fit& fit) { return std::pair(fit.is_forbidden, fit.unlisted.size()); });
  return nearest == fits.end() ? "" : join(nearest->unlisted, " ");
}

Cells Standings::of_new_row(const Job& job) {
  return {{"sweep", file_name_}, {"set", columns_set(job.point)}, {"tunes", tuning_columns(job)}};
}

void Standings::adopt(Row& row, const Job& job) {
  if (row["sweep"] == file_name_ && !row["tunes"].empty() && !row.is_outdated() &&
      row["set"] == columns_set(job.point))
    return;
  Cells cells = of_new_row(job);
  cells["outdated"] = "";
  change(row, cells);
}

void Standings::judge(Row& row, const std::optional<Job>& job) {
  const auto is_its_plugin = [&](const Sweep& sweep) { return sweep.plugin.name == row["plugin"]; };
  if (std::ranges::none_of(plan_->sweeps, is_its_plugin)) return;
  const std::string cause = job ? what_has_changed(row, *job) : why_outdated(row);
  if (row["outdated"] != cause) change(row, {{"outdated", cause}});
}

// The code comes first, since an edit may have taken away the parameters that the row's problem is made of.
std::string Standings::what_has_changed(const Row& row, const Job& job) {
  const Stamp stamp = stamps_->of_code(job, any_machine_ ? "" : row["device"]);
  if (!stamp.has_code_of(row)) return "code";
  try {
    if (stamps_->problem_hash(job) != row["problem"]) return "inputs";
    return stamps_->has_same_files(job, stamp, row) ? "" : "code";
  } catch (const InputError&) {
    return "inputs";  // A file is gone.
  }
}

std::string Standings::why_outdated(const Row& row) {
  const Point point = row.point();
  std::vector<Fit> fits = membership().fits(point);
  std::string cause = "code";  // Without a fit, the plugin no longer has the variant.
  std::erase_if(fits, [&](const Fit& fit) {
    const std::optional<Sweep> own = with_type_defines(row, point, *fit.sweep);
    const std::string changed = what_has_changed(row, {own ? &*own : fit.sweep, point});
    if (changed == "inputs") cause = changed;
    return !changed.empty();
  });
  if (fits.empty()) return cause;
  return why_left_out(row, point, std::move(fits));
}

// Another sweep file answers for its own axes, and for the rules of the problems that only it has.
std::string Standings::why_left_out(const Row& row, const Point& point, std::vector<Fit> fits) const {
  const Strings set = split(row["set"]), tuning = split(row["tunes"]);
  for (Fit& fit : fits)
    std::erase_if(fit.unlisted, [&](const std::string& each) { return contains(set, each); });
  keep_nearest(fits);
  const auto tunes = [&](const std::string& column) {
    return point[column].empty() || tuning.empty() ? fits[0].sweep->plugin.tunes(column)
                                                   : contains(tuning, column);
  };
  const bool is_of_another_file = !row["sweep"].empty() && row["sweep"] != file_name_;
  const bool has_its_problem = std::ranges::all_of(fits[0].unlisted, tunes);
  if (std::ranges::all_of(fits, &Fit::is_forbidden) && (has_its_problem || !is_of_another_file))
    return "rules";
  if (is_of_another_file)
    return contains({"rules", "axes"}, row["outdated"]) ? std::string(row["outdated"]) : "";
  // A problem that is no longer listed keeps its own winner.
  return !row["sweep"].empty() && std::ranges::any_of(fits[0].unlisted, tunes) ? "axes" : "";
}

void Standings::change(Row& row, const Cells& cells) {
  Strings names = row.header().names();
  add_missing(names, standing_columns);
  if (!header_ || header_->names() != names) header_ = std::make_shared<const Header>(names);
  Strings changed(names.size());
  for (std::size_t i = 0; i < row.header().names().size(); ++i) changed[i] = row.at(i);
  for (const auto& [column, text] : cells) changed[*header_->find(column)] = text;
  row = Row(header_, changed);
  has_changed_a_row_ = true;
}

}  // namespace warpsweep
