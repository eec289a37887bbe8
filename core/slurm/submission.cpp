#include "slurm/submission.hpp"

#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "results/output.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

fs::path record_of(const Submission& submission) { return submission.home() / "latest.json"; }

fs::path destination_file(const Submission& submission) { return submission.folder() / "destination"; }

fs::path inherited_devices(const Submission& submission) { return submission.folder() / "earlier.devices"; }

void add_lines(const fs::path& file, NameSet& lines) {
  for (std::string& line : split(fs::exists(file) ? read_file(file) : "", '\n'))
    lines.insert(std::move(line));
}

void save_lines(const fs::path& file, const NameSet& lines) {
  replace_file(file, join(Strings(lines.begin(), lines.end()), "\n"));
}

}  // namespace

Submission Submission::create(const fs::path& output) {
  require_plain_file(output);
  // Slurm cannot have a backslash in a log's path, and a control character would break the parsing of
  // squeue's output.
  const std::string path = fs::absolute(output);
  if (has_text(path, "\\") || printable(path) != path)
    throw InputError("a batch's output cannot have a backslash or a control character in its path: {}",
                     quote(path));
  return {.output = fs::absolute(output), .name = unique_name('s'), .user = getuid()};
}

std::optional<Submission> Submission::latest(const fs::path& output) {
  Submission found{.output = fs::absolute(output)};
  if (!fs::exists(record_of(found))) return std::nullopt;
  try {
    const nlohmann::json record = nlohmann::json::parse(read_file(record_of(found)));
    // `out` and `out.csv` have one home.
    found.output.replace_filename(record.at("output").get<std::string>());
    found.name = record.at("name");
    found.tasks = record.at("tasks");
    found.user = record.at("user");
    found.array = {record.at("array_job"), record.at("cluster")};
    found.merge = {record.at("merge_job"), record.at("cluster")};
  } catch (const nlohmann::json::exception&) {
    found.name.clear();
  }
  if (!is_identifier(found.name))
    throw InputError("{} is damaged; once its jobs have ended, remove it and submit again",
                     record_of(found).string());
  return fs::exists(found.folder()) ? std::optional(found) : std::nullopt;
}

void Submission::save_as_latest() const {
  const nlohmann::ordered_json record{{"output", output.filename().string()},
                                      {"name", name},
                                      {"tasks", tasks},
                                      {"user", user},
                                      {"cluster", array.cluster},
                                      {"array_job", array.id},
                                      {"merge_job", merge.id}};
  replace_file(record_of(*this), record.dump(2) + "\n");
}

fs::path Submission::home() const { return companion(output, ".slurm"); }

std::vector<fs::path> Submission::parts() const {
  std::vector<fs::path> found(fs::directory_iterator(folder()), {});
  std::erase_if(found, [](const fs::path& file) { return file.extension() != ".csv"; });
  std::ranges::sort(found);
  return found;
}

void Submission::save(const Assignment& assignment) const {
  std::string text;
  for (std::size_t i = 0; i < assignment.points.size(); ++i) {
    const std::optional<std::size_t> task = assignment.tasks[i];
    if (!assignment.points[i].empty())
      text += fmt::format("{} {}\n", assignment.points[i], task ? std::to_string(*task) : "-");
  }
  for (const std::string& point : assignment.others) text += point + "\n";
  replace_file(folder() / "points", text);
}

Assignment Submission::assignment() const {
  Assignment assignment;
  for (const std::string& line : split(read_file(folder() / "points"), '\n')) {
    const std::size_t space = line.find(' ');
    if (space == std::string::npos) {
      assignment.others.push_back(line);
      continue;
    }
    assignment.points.push_back(line.substr(0, space));
    assignment.tasks.push_back(parse<std::size_t>(std::string_view(line).substr(space + 1)));
  }
  return assignment;
}

void Submission::save_exit_status(std::size_t task, std::optional<int> status) const {
  OutputFile(numbered(task, "exit"), OutputFile::Mode::truncate).write(status ? std::to_string(*status) : "");
}

std::optional<int> Submission::exit_status(std::size_t task) const {
  const fs::path file = numbered(task, "exit");
  return fs::exists(file) ? parse<int>(read_file(file)) : std::nullopt;
}

void Submission::save_error(std::size_t task, std::string_view message) const {
  const fs::path file = numbered(task, "error");
  if (message.empty()) {
    fs::remove(file);
  } else {
    std::ofstream(file) << message;  // The error may be a full disk, which must not hide it.
  }
}

std::string Submission::error(std::size_t task) const {
  const fs::path file = numbered(task, "error");
  return fs::exists(file) ? read_file(file) : "";
}

std::optional<NameSet> Submission::devices(std::optional<std::size_t> task) const {
  if (!fs::exists(destination_file(*this))) return std::nullopt;
  NameSet all;
  add_lines(inherited_devices(*this), all);
  if (task) {
    add_lines(numbered(*task, "devices"), all);
    return all;
  }
  for (const fs::path& file : fs::directory_iterator(folder())) {
    if (file.extension() == ".devices") add_lines(file, all);
  }
  return all;
}

void Submission::save_destination(const std::string& destination, const NameSet& devices) const {
  save_lines(inherited_devices(*this), devices);
  replace_file(destination_file(*this), destination);
}

// A task that is started again may come to another model, and keeps the rows that it has.
void Submission::note_devices(std::size_t task, NameSet devices) const {
  add_lines(numbered(task, "devices"), devices);
  save_lines(numbered(task, "devices"), devices);
}

NameSet Submission::devices_at(const std::string& destination) const {
  const std::optional<NameSet> own = devices();
  return own && read_file(destination_file(*this)) == destination ? *own : NameSet();
}

slurm::States Submission::states() const {
  return array.id.empty() ? slurm::States() : slurm::states(user, array.cluster, name);
}

std::optional<std::size_t> task_of(std::string_view job) {
  const std::size_t separator = job.find('_');
  return separator == std::string_view::npos ? std::nullopt : parse<std::size_t>(job.substr(separator + 1));
}

bool has_active_task(const slurm::States& states) {
  return std::ranges::any_of(states,
                             [](const auto& job) { return task_of(job.first) && job.second.is_active(); });
}

}  // namespace warpsweep
