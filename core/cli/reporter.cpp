#include "cli/reporter.hpp"

#include <regex>

#include "analysis/results_file.hpp"
#include "cli/answers.hpp"
#include "cli/console.hpp"

namespace warpsweep {

constexpr std::size_t max_rows_kept = 4000, max_winners_shown = 40, max_skips_shown = 5;

namespace {

// `check` meets one fault at many sizes and blocks, where only the numbers in its message differ.
std::string cause_of(const Row& row) {
  static const std::regex number(R"(-?\b(\d[\d.]*(e[-+]?\d+)?|nan|inf)\b)");
  const std::string message(row["message"].substr(0, row["message"].find(';')));
  return fmt::format("{}: {} {}: {}", row["status"], row["plugin"], row["variant"],
                     std::regex_replace(message, number, "N"));
}

std::string cost_of(const Row& best) {
  const By searched = best.searched_by();
  const By by = searched == By::total ? searched : best.ranked_by(searched);
  return format_cost(by, best.cost(by).value_or(0));
}

}  // namespace

void Reporter::count(const Row& row) {
  counts_.add(row.status());
  for (const std::string& caveat : split(row["caveats"])) ++caveats_[caveat];
  if (counts_.total() <= max_rows_kept) rows_.push_back(row);
}

void Reporter::forget(const Row& row) {
  counts_.remove(row.status());
  for (const std::string& caveat : split(row["caveats"])) {
    if (--caveats_[caveat] == 0) caveats_.erase(caveat);
  }
  std::erase_if(rows_, [&](const Row& each) { return each.key() == row.key(); });
}

void Reporter::reused(const Row& row) {
  ++reused_;
  count(row);
}

void Reporter::begin(const RunOptions& options, std::optional<std::size_t> points) {
  options_ = &options;
  points_ = points;
  device_ = options.target ? options.target->gpu.name : "the CPU";
  start_ = std::chrono::steady_clock::now();
  if (options.quiet) return;
  if (verb_.empty())
    say("{} on {}{}", points ? "measuring " + counted(*points, "point") : "searching until the time is up",
        device_, reused_ == 0 ? "" : fmt::format("; {} reused", counted(reused_, "row")));
  if (points > 0) show_status({fmt::format("0/{} points", *points)});
}

void Reporter::finished(const Job& job, const Row& row) {
  const Status status = row.status();
  const bool is_news = is_bad(status) && (job.purpose != Purpose::check || repeats_[cause_of(row)]++ == 0);
  if (is_news || (status == Status::skipped && skips_++ < max_skips_shown))
    say("{}: {}: {}", name_of(status), job.point.label(), printable(row["message"]));
  // If `check` has a message about a launch whose output was correct, the message is a warning, which is
  // given once for each variant.
  if (job.purpose == Purpose::check && is_timed(status) && !row["message"].empty() &&
      warned_.insert(cause_of(row)).second)
    say("warning: {}: {}", job.point.label(), printable(row["message"]));
  if (verb_.empty() && job.purpose != Purpose::time) return;  // It keeps its row, and only saved its buffers.
  if (job.replaces) forget(*job.replaces);
  count(row);
}

void Reporter::revised(const Row& before, const Row& after) {
  const bool is_news = !is_timed(after.status()) || after.has(Caveat::fragile) ||
                       (after["audit"] == audit_partial && warned_.emplace(after["message"]).second);
  if (is_news && before["audit"] != after["audit"])
    say("{}: {}: {}", is_timed(after.status()) ? "warning" : name_of(after.status()), after.point().label(),
        printable(after["message"]));
  forget(before);
  count(after);
}

// A terminal gets a bar. A log gets a line ever more rarely, so that a night's run stays readable.
void Reporter::progress(double seconds_left, const Row* best_so_far) {
  if (options_->quiet) return;
  static const bool terminal = status_width().has_value();
  const std::size_t done = counts_.total() - reused_;
  const double now = seconds();
  if (now - shown_at_ < (terminal ? 0.05 : std::clamp(now / 10, 1.0, 300.0)) || done == points_) return;
  shown_at_ = now;

  const std::string count =
      points_ > done ? fmt::format("{}/{} points", done, *points_) : counted(done, "point");
  const std::string left = format_seconds(seconds_left),
                    best = best_so_far != nullptr ? cost_of(*best_so_far) : "";
  const std::string text =
      fmt::format("{}, about {} left{}", count, left, best.empty() ? "" : ", best so far " + best);
  if (!terminal) return say(best_so_far != nullptr ? text + ": " + best_so_far->point().label() : text);
  const std::string brief = fmt::format("{}, {} left{}", count, left, best.empty() ? "" : ", best " + best);
  const auto bar = [&](std::size_t width) {
    const auto filled = static_cast<std::size_t>(now / (now + seconds_left) * static_cast<double>(width));
    return fmt::format("[{:<{}}] ", std::string(filled, '#'), width);
  };
  // The bar's width depends on the window alone, so that it does not jump as the numbers change.
  constexpr std::size_t room_for_text = 68, longest_bar = 30, shortest_bar = 10;
  const std::string start =
      bar(std::clamp(status_width().value_or(0), room_for_text + shortest_bar, room_for_text + longest_bar) -
          room_for_text);
  show_status({start + text, start + brief, brief, best.empty() ? count : count + ", best " + best, count});
}

// The file may have rivals that this run has left out, so the winners are those that `best` finds there.
void Reporter::print_winners_of_file() const {
  if (std::ranges::none_of(rows_, [](const Row& row) { return is_timed(row.status()); })) return;
  if (counts_.total() <= max_rows_kept) {
    const auto subject = [](const Row& row) {
      return std::tuple(row["problem"], row["cache"], row["device"]);
    };
    std::set<std::tuple<std::string_view, std::string_view, std::string_view>> own;
    for (const Row& row : rows_) own.insert(subject(row));
    Rows rows = std::move(read_results({options_->output}, [](std::string_view) {})[0].rows);
    const Axes axes(rows);
    // CPU rows compete only where there is no GPU row, but a run on the CPU has its winners too.
    const bool has_gpu_row = std::ranges::any_of(rows_, &Row::on_gpu);
    std::erase_if(
        rows, [&](const Row& row) { return !own.contains(subject(row)) && (row.on_gpu() || !has_gpu_row); });
    std::vector<Contest> contests = find_best(rows);
    std::erase_if(contests, [&](const Contest& each) { return !own.contains(subject(*each.winner)); });
    if (contests.empty()) return;
    warn_of_unaudited(contests);
    if (contests.size() <= max_winners_shown) return print_winners(contests, axes);
  }
  say("`warpsweep best` shows each problem's winner, and `warpsweep report` plots them");
}

void Reporter::end() {
  for (const auto& [cause, count] : repeats_) {
    if (count > 1) say("{} more like this: {}", count - 1, printable(cause));
  }
  if (!verb_.empty())
    return say("{} {} on {}: {}", verb_, counted(counts_.total(), "point"), device_, counts_.text());
  Strings caveats;
  for (const auto& [caveat, count] : caveats_)
    caveats.push_back(fmt::format("{} {}", count, printable(caveat)));
  const std::string about_caveats =
      fmt::format("rows with caveats: {}; the column `message` explains each", join(caveats));
  if (options_->quiet) return caveats.empty() ? void() : say(about_caveats);
  // A few chosen points have no winner worth naming, since their rivals are not among them.
  const bool is_of_chosen_points = options_->resume.retry_all;
  for (const Row& row : rows_) {
    if (const auto time = row.cost(By::kernel); is_of_chosen_points && time)
      print("{}: {}\n", row.point().label(), format_microseconds(*time));
  }
  if (!is_of_chosen_points) print_winners_of_file();
  say("{}: {}{} ({})", options_->output.string(), counts_.text(),
      is_of_chosen_points ? ", and its other rows are kept" : "", format_seconds(seconds()));
  if (!caveats.empty()) say(about_caveats);
}

}  // namespace warpsweep
