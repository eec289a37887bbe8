// Runs the real program in a folder of its own.
#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ostream>
#include <random>
#include <set>
#include <string>
#include <string_view>

#include "model/error.hpp"
#include "model/row.hpp"
#include "system/host.hpp"
#include "system/process.hpp"

// Checks that `text` holds `part`, and shows the text if not.
#define CHECK_CONTAINS(text, part) warpsweep::test::check_contains(text, part, __FILE__, __LINE__)
// Checks a finished command's exit status, and shows what it said if that differs.
#define REQUIRE_STATUS(result, wanted) warpsweep::test::require_status(result, wanted, __FILE__, __LINE__)

namespace warpsweep::test {

using Names = Strings;    // The tests of version 1 are never edited, and call it this.
using std::operator""sv;  // For the columns of the commands' own tables, which are none of a results file.

constexpr int skipped_status = 77;

struct Result {
  int status;  // Minus the signal, if one killed it.
  std::string out, err;
  double seconds;
};

class Sandbox {
 public:
  Sandbox();

  fs::path path(const fs::path& name = "") const { return folder_.path() / name; }
  fs::path write(const fs::path& name, std::string_view contents) const;
  std::string read(const fs::path& name) const { return read_file(path(name)); }
  bool has(const fs::path& name) const { return fs::exists(path(name)); }
  Rows rows(const fs::path& name = "out.csv") const;

  // Any program, and warpsweep with these words. `start` leaves it running, with its messages in
  // "started.log".
  Result execute(const Strings& words) const;
  Result run(Strings words) const;
  std::unique_ptr<Process> start(Strings words) const;
  // Runs a shell script whose mounts no other process sees. $0 is warpsweep, and the arguments follow it.
  Result in_own_mounts(const std::string& script, const Strings& arguments = {}) const;
  bool can_mount() const { return in_own_mounts("mount -t tmpfs none .").status == 0; }
  // Runs a sweep into out.csv, which may exist.
  Result sweep(std::string_view yaml, const Strings& options = {}) const;
  // The rows of a sweep that must end with this status. The first starts without an out.csv.
  Rows measure(std::string_view yaml, int status = 0, const Strings& options = {}) const;
  Rows resume(std::string_view yaml, int status = 0, const Strings& options = {}) const;

  std::map<std::string, std::string> environment;

 private:
  std::unique_ptr<Process> spawn(const Strings& words, const char* out, const char* err) const;

  TemporaryFolder folder_;
};

fs::path program();
fs::path fixture(std::string_view name);
bool has_gpu();

Strings column(const Rows& rows, std::string_view name);
Rows where(const Rows& rows, const Cells& cells);
Row only(const Rows& rows, const Cells& cells = {});
double number(const Row& row, std::string_view name);
// Fails for each row with another status, showing its point and message.
void check_all(const Rows& rows, std::string_view status);
bool eventually(const std::function<bool()>& condition, double seconds = 30);

// Notes that a test cannot run here, and must return. The program then exits with skipped_status.
void skip(std::string_view reason);
int run_tests(int count, char** words);

void check_contains(std::string_view text, std::string_view part, const char* file, int line);
void require_status(const Result& result, int wanted, const char* file, int line);

}  // namespace warpsweep::test

template <>
struct doctest::StringMaker<warpsweep::Strings> {
  static String convert(const warpsweep::Strings& names) {
    return ("[" + warpsweep::join(names) + "]").c_str();
  }
};
