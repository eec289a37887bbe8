#include "support/sandbox.hpp"

#include <fcntl.h>

#include <thread>

#include "results/csv.hpp"
#include "run/worker.hpp"
#include "worker/timing/series.hpp"

namespace warpsweep::test {
namespace {

bool some_test_skipped = false;

}  // namespace

Sandbox::Sandbox() {
  environment = {{"WARPSWEEP_PLUGIN_PATH", fixture("").parent_path()}, {"WARPSWEEP_CACHE", path("cache")}};
}

fs::path Sandbox::write(const fs::path& name, std::string_view contents) const {
  make_folders(path(name).parent_path());
  OutputFile(path(name), OutputFile::Mode::truncate).write(contents);
  return path(name);
}

Rows Sandbox::rows(const fs::path& name) const { return read_table(path(name)).rows; }

std::unique_ptr<Process> Sandbox::spawn(const Strings& words, const char* out, const char* err) const {
  const auto create = [&](const char* name) {
    return FileDescriptor(open(write(name, "").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  };
  const FileDescriptor output = create(out);
  const FileDescriptor errors = create(err);
  return std::make_unique<Process>(
      Command{words, {{1, output.get()}, {2, errors.get()}}, path(), environment});
}

Result Sandbox::execute(const Strings& words) const {
  const double start = steady_seconds();
  const auto ending = spawn(words, ".out", ".err")->wait_for(std::chrono::minutes(14));
  const double seconds = steady_seconds() - start;
  REQUIRE_MESSAGE(ending, join(words, " "), " never ended");
  return {ending->signal != 0 ? -ending->signal : ending->status, read(".out"), read(".err"), seconds};
}

Result Sandbox::run(Strings words) const {
  words.insert(words.begin(), program());
  return execute(words);
}

std::unique_ptr<Process> Sandbox::start(Strings words) const {
  words.insert(words.begin(), program());
  return spawn(words, "started.log", "started.log");
}

Result Sandbox::in_own_mounts(const std::string& script, const Strings& arguments) const {
  Strings words{"unshare", "--map-root-user", "--mount", "sh", "-c", script, program()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return execute(words);
}

Result Sandbox::sweep(std::string_view yaml, const Strings& options) const {
  write("sweep.yaml", yaml);
  Strings words{"run", "sweep.yaml", "-o", "out.csv"};
  words.insert(words.end(), options.begin(), options.end());
  return run(words);
}

Rows Sandbox::measure(std::string_view yaml, int status, const Strings& options) const {
  fs::remove(path("out.csv"));
  return resume(yaml, status, options);
}

Rows Sandbox::resume(std::string_view yaml, int status, const Strings& options) const {
  REQUIRE_STATUS(sweep(yaml, options), status);
  return rows();
}

fs::path program() { return installation() / "bin/warpsweep"; }

fs::path fixture(std::string_view name) {
  return installation() / "tests/fixtures" / fmt::format("{}.so", name);
}

bool has_gpu() {
  static const bool found = !Worker([](std::string_view) {}).ask_for<Devices>(DevicesRequest{}).gpus.empty();
  return found;
}

Strings column(const Rows& rows, std::string_view name) {
  Strings cells;
  for (const Row& row : rows) cells.emplace_back(row[name]);
  return cells;
}

Rows where(const Rows& rows, const Cells& cells) {
  Rows found;
  std::ranges::copy_if(rows, std::back_inserter(found), [&](const Row& row) {
    return std::ranges::all_of(cells, [&](const auto& each) { return row[each.first] == each.second; });
  });
  return found;
}

Row only(const Rows& rows, const Cells& cells) {
  const Rows found = where(rows, cells);
  REQUIRE_MESSAGE(found.size() == 1, "rows of ", Point{cells}.label());
  return found[0];
}

double number(const Row& row, std::string_view name) {
  const std::optional<double> value = row.number(name);
  REQUIRE_MESSAGE(
      value, fmt::format("no {} in {}: {} {}", name, row.point().label(), row["status"], row["message"]));
  return value.value_or(0);
}

void check_all(const Rows& rows, std::string_view status) {
  REQUIRE_FALSE(rows.empty());
  for (const Row& row : rows)
    CHECK_MESSAGE(row["status"] == status, row.point().label(), ": ", row["message"]);
}

bool eventually(const std::function<bool()>& condition, double seconds) {
  for (const double end = steady_seconds() + seconds; !condition();) {
    if (steady_seconds() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

void skip(std::string_view reason) {
  fmt::print("skipped: {}\n", reason);
  some_test_skipped = true;
  const bool must_run =
      !environment_variable("WARPSWEEP_NO_SKIPS").empty() && reason.find("GPU") == std::string_view::npos;
  CHECK_FALSE_MESSAGE(must_run, "WARPSWEEP_NO_SKIPS allows a test to be skipped only for want of a GPU");
}

int run_tests(int count, char** words) {
  const int status = doctest::Context(count, words).run();
  return status == 0 && some_test_skipped ? skipped_status : status;
}

void check_contains(std::string_view text, std::string_view part, const char* file, int line) {
  const bool found = text.find(part) != std::string_view::npos;
  CHECK_MESSAGE(found, fmt::format("{}:{}: no \"{}\" in:\n{}", file, line, part, text.substr(0, 3000)));
}

void require_status(const Result& result, int wanted, const char* file, int line) {
  REQUIRE_MESSAGE(result.status == wanted, fmt::format("{}:{}:\n{}{}", file, line, result.out.substr(0, 1000),
                                                       result.err.substr(0, 3000)));
}

}  // namespace warpsweep::test
