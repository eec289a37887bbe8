// What became of a point.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "model/point.hpp"

namespace warpsweep {

// Why a timed row cannot be taken at face value. The column `caveats` lists these words, and `message`
// explains them.
enum class Caveat : std::uint8_t {
  ungated,
  throttled,
  shared_gpu,
  busy_host,
  host_work,
  weak_check,
  over_ceiling,
  fragile,
  doubtful_reference
};
inline const Strings caveat_names{"ungated",      "throttled", "shared-gpu",
                                  "busy-host",    "host-work", "weak-check",
                                  "over-ceiling", "fragile",   "doubtful-reference"};

inline const std::string& name_of(Caveat caveat) { return caveat_names.at(static_cast<std::size_t>(caveat)); }

// These come from the state of the machine and not from the code, so measuring again may be rid of them.
inline constexpr Caveat disturbances[] = {Caveat::throttled, Caveat::shared_gpu, Caveat::busy_host};

enum class Status : std::uint8_t { ok, unchecked, wrong, failed, timeout, skipped };
inline const Strings status_names{"ok", "unchecked", "wrong", "failed", "timeout", "skipped"};

inline const std::string& name_of(Status status) { return status_names.at(static_cast<std::size_t>(status)); }
inline bool is_timed(Status status) { return status == Status::ok || status == Status::unchecked; }
inline bool is_bad(Status status) { return !is_timed(status) && status != Status::skipped; }

// In the message of an `unchecked` row, this tells the reference's own from one whose reference did not run.
inline constexpr std::string_view repeats_the_reference = "this point runs the same code as the reference";

// The values of `search_stage`. A point is stopped early if it is clearly slower than the best, and the
// leading ones are confirmed by measuring them again.
inline constexpr std::string_view stage_stopped = "stopped", stage_measured = "measured",
                                  stage_confirmed = "confirmed";

// The values of `audit`. It is partial if a step that could have found the row wrong was left out, and
// skipped if nothing can judge the outputs.
inline constexpr std::string_view audit_passed = "passed", audit_partial = "partial", audit_failed = "failed",
                                  audit_skipped = "skipped";

// The worker's report on a point. Each step of measuring adds its own columns to it.
struct Outcome {
  Status status = Status::failed;
  std::string message;
  Cells cells;

  void set(ResultColumn column, std::string text) { cells[std::string(column.name)] = std::move(text); }
  // An empty optional leaves the cell empty.
  void set(ResultColumn column, std::optional<double> number) {
    if (number) set(column, fmt::format(fmt::runtime(column.format), *number));
  }
  void add_message(const std::string& text) { message += (message.empty() ? "" : "; ") + text; }
  bool has(Caveat caveat) const { return contains(split(cell(cells, "caveats")), name_of(caveat)); }
  void add_caveats(const Strings& names) {
    Strings words = split(cells["caveats"]);
    add_missing(words, names);
    set("caveats", join(words, " "));
  }
  void add_caveat(Caveat caveat, const std::string& explanation) {
    add_caveats({name_of(caveat)});
    add_message(explanation);
  }
  // Adds the outcome of a probe or an audit. A point that has gone wrong there has only that outcome.
  void add_sequel(Outcome sequel) {
    if (!is_timed(sequel.status)) {
      *this = std::move(sequel);
      return;
    }
    if (!sequel.message.empty()) add_message(sequel.message);
    if (const Strings more = split(cell(sequel.cells, "caveats")); !more.empty()) add_caveats(more);
    cells.merge(sequel.cells);
  }
};

// Thrown wherever measuring a point cannot go on.
struct PointEnded {
  Status status;
  std::string message;
};

template <class... Arguments>
[[noreturn]] void end_point(Status status, fmt::format_string<Arguments...> format,
                            Arguments&&... arguments) {
  throw PointEnded{status, fmt::format(format, std::forward<Arguments>(arguments)...)};
}

}  // namespace warpsweep
