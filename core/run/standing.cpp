#include "run/standing.hpp"

#include "plan/conditions.hpp"
#include "results/output.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

using Fit = Membership::Fit;

std::string tuning_columns(const Job& job) {
  const auto tunes = [&](const std::string& column) { return job.sweep->plugin.tunes(column); };
  return join(those_of(each_of(job.point.cells, &Cells::value_type::first), tunes), " ");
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

// Only a row can tell that a define changes a type, once the sweep has no such axis.
Strings type_defines(const Row& row, const Point& point, const Descriptor& plugin) {
  Strings macros;
  for (const auto& [column, value] : point.cells) {
    if (define_prefix.starts(column) && plugin.tunes(column) && !row["tunes"].empty() &&
        !contains(split(row["tunes"]), column))
      macros.emplace_back(define_prefix.remove_from(column));
  }
  return macros;
}

// Such code is built by the user, and so perhaps anew for each machine.
bool has_built_code(const Sweep& sweep) {
  return sweep.source.library() != nullptr && !sweep.source.library()->compile_time;
}

std::string mark_if_among(const Row& row, const Strings& causes) {
  return contains(causes, row["outdated"]) ? std::string(row["outdated"]) : "";
}

}  // namespace

Standings::Standings(const Plan& plan, const fs::path& output, Stamps& stamps, bool any_machine)
    : plan_(&plan),
      stamps_(&stamps),
      any_machine_(any_machine),
      folder_(output.parent_path()),
      own_file_(path_from(output, plan.sweeps.at(0).source.folder / plan.file.filename())) {
  for (const Sweep& sweep : plan.sweeps) {
    if (std::ranges::any_of(sweep.rules,
                            [&](const Rule& rule) { return depends_on_problem(rule, sweep.plugin); }))
      plugins_with_conditions_.insert(sweep.plugin.name);
  }
}

// ---- What a cover and an export go by ----

std::string Standings::rules_of(const Point& point) {
  return plugins_with_conditions_.contains(point["plugin"]) ? membership().condition(point) : "";
}

// Nothing if the plugin has a table of problems that does not list this one.
std::optional<std::string> Standings::weight_of(const Point& point) const {
  bool has_table = false;
  for (const Sweep& sweep : plan_->sweeps) {
    if (sweep.plugin.name != point["plugin"]) continue;
    for (const ProblemWeights& table : sweep.weights) {
      if (const std::optional<double>* weight = table.find(point))
        return *weight ? fmt::to_string(**weight) : "";
      has_table = true;
    }
  }
  return has_table ? std::nullopt : std::optional<std::string>("");
}

// A problem that has been taken out of `problems` keeps its rows, but no longer counts.
std::string Standings::weight_outside_plan(const Point& point) {
  if (std::optional<std::string> weight = weight_of(point)) return std::move(*weight);
  const auto lists_it = [](const Fit& fit) { return fit.unlisted.empty(); };
  return std::ranges::any_of(membership().fits(point), lists_it) ? "" : "0";
}

// ---- The rows of the plan's points ----

// The columns in which only a --set has given the point its value.
std::string Standings::columns_set(const Point& point) {
  if (!plan_->sweeps[0].written_axes) return "";
  const std::vector<Fit> fits = membership().fits(point);
  const auto nearest = std::ranges::min_element(
      fits, {}, [](const Fit& fit) { return std::pair(fit.is_forbidden, fit.unlisted.size()); });
  return nearest == fits.end() ? "" : join(nearest->unlisted, " ");
}

Cells Standings::of_new_row(const Job& job) {
  return {{"sweep", own_file_},
          {"set", columns_set(job.point)},
          {"tunes", tuning_columns(job)},
          {"rules", rules_of(job.point)},
          {"weight", weight_of(job.point).value_or("")}};
}

void Standings::adopt(Row& row, const Job& job) {
  if (row["sweep"] == own_file_ && !row["tunes"].empty() && !row.is_outdated() &&
      row["set"] == columns_set(job.point) && row["rules"] == rules_of(job.point) &&
      row["weight"] == weight_of(job.point).value_or(""))
    return;
  Cells cells = of_new_row(job);
  cells["outdated"] = "";
  change(row, cells);
}

// ---- The other rows ----

void Standings::note_local_builds(const Rows& rows) {
  if (std::ranges::none_of(plan_->sweeps, has_built_code)) return;
  const std::string host = host_name(), gpu = stamps_->gpu_model();
  for (const Row& row : rows) {
    if ((row["host"] == host || row["device"] == gpu) && !local_builds_.contains(row["build"]))
      local_builds_.emplace(row["build"]);
  }
}

void Standings::judge(Row& row, const std::optional<Job>& job) {
  const auto is_its_plugin = [&](const Sweep& sweep) { return sweep.plugin.name == row["plugin"]; };
  if (std::ranges::none_of(plan_->sweeps, is_its_plugin)) return;
  const std::string cause = job ? what_has_changed(row, *job) : why_outdated(row);
  Cells cells{{"outdated", cause}};
  if (cause.empty() && !is_of_another_file(row)) {
    const Point point = row.point();
    cells["rules"] = rules_of(point);
    if (row["set"].empty()) cells["weight"] = weight_outside_plan(point);
  }
  if (std::ranges::any_of(cells, [&](const auto& cell) { return row[cell.first] != cell.second; }))
    change(row, cells);
}

// The plan's file answers for the rows of one that is gone, as after renaming, and for those that name none.
bool Standings::is_of_another_file(const Row& row) {
  if (row["sweep"] == own_file_) return false;
  const auto [known, is_new] = is_another_file_.try_emplace(std::string(row["sweep"]));
  if (is_new) known->second = is_file(folder_ / known->first);
  return known->second;
}

// The axes and the rules come first, since judging the code may take a compile.
std::string Standings::why_outdated(const Row& row) {
  const Point point = row.point();
  const std::vector<Fit> fits = membership().fits(point);
  if (fits.empty())
    return is_of_another_file(row) && has_source_of_a_sweep(row, point) ? std::string(row["outdated"])
                                                                        : "code";
  if (std::string cause = why_left_out(row, point, fits); !cause.empty()) return cause;
  std::string cause = "code";
  for (const Fit& fit : fits) {
    const std::string changed = what_has_changed(row, {fit.sweep, point});
    if (changed.empty()) return "";
    if (changed != "code") cause = changed;
  }
  return cause;
}

// A problem that is no longer listed keeps its winner, unless a rule forbids that. Another sweep file answers
// for its own axes, and for the rules of the problems that only it has.
std::string Standings::why_left_out(const Row& row, const Point& point, std::vector<Fit> fits) {
  const Strings set = split(row["set"]), tuning = split(row["tunes"]);
  for (Fit& fit : fits)
    std::erase_if(fit.unlisted, [&](const std::string& each) { return contains(set, each); });
  keep_nearest(fits);
  const auto tunes = [&](const std::string& column) {
    return point[column].empty() || tuning.empty() ? fits[0].sweep->plugin.tunes(column)
                                                   : contains(tuning, column);
  };
  const bool has_its_problem = std::ranges::all_of(fits[0].unlisted, tunes);
  const bool is_own = !is_of_another_file(row);
  const bool judges_its_axes = is_own && has_its_problem;
  if (judges_its_axes && !fits[0].unlisted.empty()) return "axes";
  if (!judges_its_axes && row["outdated"] == "axes") return "axes";
  if ((is_own || has_its_problem) && std::ranges::all_of(fits, &Fit::is_forbidden)) return "rules";
  return is_own ? "" : mark_if_among(row, {"rules"});
}

// Another sweep file may declare other variants of the same source.
bool Standings::has_source_of_a_sweep(const Row& row, const Point& point) {
  return std::ranges::any_of(plan_->sweeps, [&](const Sweep& sweep) {
    return sweep.plugin.name == row["plugin"] && stamps_->source_hash({&sweep, point}) == row["source"];
  });
}

// The code comes first, since an edit may have taken away the parameters that the row's problem is made of.
std::string Standings::what_has_changed(const Row& row, const Job& job) {
  const Stamp stamp = stamps_->of_code(job, any_machine_ ? "" : row["device"]);
  if (!stamp.has_code_of(row)) {
    // Another sweep file may compile the same source with other flags, or declare it differently.
    if (is_of_another_file(row) && stamps_->source_hash(job) == row["source"])
      return mark_if_among(row, {"code", "inputs"});
    // Another machine may have a library of its own, built from the same source for its GPU.
    const bool may_be_own_copy = has_built_code(*job.sweep) && !any_machine_ && stamp.device.empty() &&
                                 !local_builds_.contains(row["build"]);
    if (!may_be_own_copy || row["outdated"] == "code") return "code";
  }
  try {
    if (!has_same_inputs(row, job)) return "inputs";
    return stamps_->has_same_files(job, stamp, row) ? "" : "code";
  } catch (const InputError&) {
    return "inputs";  // A file is gone.
  }
}

bool Standings::has_same_inputs(const Row& row, const Job& job) {
  const Strings macros = type_defines(row, job.point, job.sweep->plugin);
  if (macros.empty() && !is_of_another_file(row)) return stamps_->problem_hash(job) == row["problem"];
  Sweep own{job.sweep->source, job.sweep->plugin};
  if (is_of_another_file(row)) own.source.folder = (folder_ / row["sweep"]).parent_path();
  for (const std::string& macro : macros)
    own.plugin.parameters.insert(own.plugin.parameters.begin(), {.name = macro, .kind = Kind::define});
  return stamps_->problem_hash({&own, job.point}) == row["problem"];
}

void Standings::change(Row& row, const Cells& cells) {
  Strings names = row.header().names();
  add_missing(names, standing_columns);
  if (!header_ || header_->names() != names) header_ = std::make_shared<const Header>(names);
  row = row.with(header_, cells);
  has_changed_a_row_ = true;
}

}  // namespace warpsweep
