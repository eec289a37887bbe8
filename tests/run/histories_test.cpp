// Plays a user's day at random: edits, reruns, narrowed runs and kills. A model of the day says which rows
// still hold, and each row's answer says what it was really measured with.
#include <thread>

#include "results/csv.hpp"
#include "support/compilers.hpp"
#include "support/winners.hpp"

namespace warpsweep::test {
namespace {

class Day {
 public:
  explicit Day(unsigned seed) : random_(seed) {}

  void step() {
    const std::string edits = edit() + (below(3) == 0 ? ", " + edit() : "");
    Strings words = split("run sweep.yaml -o out.csv");
    std::set<std::string> covered = values_;
    if (below(3) == 0) words.insert(words.end(), {"--set", "u=" + *(covered = {any_value()}).begin()});
    if (below(4) == 0) words.emplace_back("--retry-failed");
    box_.write("sweep.yaml", sweep());
    INFO(edits, "\n", join(words, " "), "\n", sweep());
    if (below(4) == 0) run_and_kill(words);
    const Result result = box_.run(words);
    check_nothing_is_lost();
    if (result.status == 2) return CHECK_CONTAINS(result.err, "point");  // The rule leaves none.
    REQUIRE(result.status <= 1);
    INFO(result.err, box_.read("out.csv"));
    note_covered(covered);
    check_who_competes();
    const bool has_winner = !agreed_winners(box_, result).empty();
    CHECK(has_winner == !competing_rows(box_).empty());
    printed_ += printed_winners(result.out).size();
  }

  std::size_t winners_printed() const { return printed_; }

 private:
  int below(int count) { return static_cast<int>(random_() % count); }
  std::string any_value() { return std::to_string(1 + below(6)); }

  static void toggle(std::set<std::string>& values, const std::string& value) {
    if (values.size() == 1 || values.erase(value) == 0) values.insert(value);
  }

  std::string edit() {
    switch (below(9)) {
      case 0: box_.write_source(source_ = 1 + below(3)); return "edit the source";
      case 1: box_.write_header(header_ = 1 + below(3)); return "edit the header";
      case 2: box_.write_input(input_ = 1 + below(3)); return "edit the input";
      case 3:
        toggle(variants_, std::string(1, static_cast<char>('a' + below(3))));
        return "add or drop a variant";
      case 4: most_ = most_ == 9 ? 2 + below(3) : 9; return "add or drop the rule";
      case 5: budget_ = below(3) == 0 ? 0 : 3 + below(6); return "change the budget";
      case 6: toggle(sizes_, std::to_string(4 << below(2))); return "add or drop a size";
      default: toggle(values_, any_value()); return "add or drop a value";
    }
  }

  std::string sweep() const {
    const auto listed = [](const std::set<std::string>& values) {
      return join({values.begin(), values.end()});
    };
    return fmt::format(
        "plugin: own.cu\naxes: {{data: data.bin, variant: [{}], size: [{}], u: [{}]}}\nmeasure: {{samples: "
        "3}}\n{}{}",
        listed(variants_), listed(sizes_), listed(values_),
        most_ == 9 ? "" : fmt::format("require: u <= {}\n", most_),
        budget_ == 0 ? "" : fmt::format("search: {}\n", budget_));
  }

  void run_and_kill(const Strings& words) {
    const auto run = box_.start(words);
    std::this_thread::sleep_for(std::chrono::milliseconds(below(200)));
    run->kill();
    check_nothing_is_lost();
  }

  void check_nothing_is_lost() {
    std::set<Strings> kept;
    const auto identity = [](const Row& row) {
      return Strings{std::string(row["point"]), std::string(row["run"]), std::string(row["kernel_us"])};
    };
    const Rows rows = box_.has("out.csv") ? box_.rows() : Rows();
    for (const Row& row : rows) kept.insert(identity(row));
    if (box_.has("out.history")) {
      for (const fs::path& copy : fs::directory_iterator(box_.path("out.history"))) {
        for (const Row& row : copy.extension() == ".csv" ? read_table(copy).rows : Rows())
          kept.insert(identity(row));
      }
    }
    for (const Strings& row : seen_) CHECK_MESSAGE(kept.contains(row), "lost: ", join(row));
    for (const Row& row : rows) seen_.insert(identity(row));
  }

  // A value that only a --set has given stays in the contest until a run finds it in the file. A size that
  // the sweep no longer lists keeps the configurations that it had.
  void note_covered(const std::set<std::string>& covered) {
    for (const Row& row : box_.rows()) {
      if (!sizes_.contains(std::string(row["size"]))) continue;
      const std::string value(row["param.u"]), point(row["point"]);
      const bool has_variant = variants_.contains(std::string(row["variant"]));
      if (covered.contains(value) && has_variant && is_allowed(row))
        is_of_set_[point] = !values_.contains(value);
      is_listed_[point] = has_variant && (values_.contains(value) || is_of_set_[point]);
    }
  }

  bool is_allowed(const Row& row) const { return number(row, "param.u") <= most_; }

  void check_who_competes() {
    Strings holding;
    for (const Row& row : box_.rows()) {
      if (row["answer"] == fmt::format("{}{}{}", source_, header_, input_) && is_allowed(row) &&
          is_listed_.at(std::string(row["point"])))
        holding.emplace_back(row["point"]);
    }
    CHECK(column(competing_rows(box_), "point") == holding);
  }

  std::mt19937 random_;
  EditedPlugin box_;
  int source_ = 1, header_ = 1, input_ = 1, most_ = 9, budget_ = 0;
  std::set<std::string> variants_{"a", "b"}, sizes_{"4"}, values_{"1", "2", "3", "5"};
  std::map<std::string, bool> is_of_set_, is_listed_;
  std::set<Strings> seen_;
  std::size_t printed_ = 0;
};

}  // namespace

TEST_CASE("histories: all commands name one winner, only rows that hold compete, and no row is lost") {
  constexpr std::size_t steps = 16;
  const unsigned days = parse<unsigned>(environment_variable("WARPSWEEP_TEST_DAYS")).value_or(5);
  for (unsigned seed = 1; seed <= days; ++seed) {
    Day day(seed);
    for (std::size_t step = 0; step < steps; ++step) {
      INFO("seed ", seed, ", step ", step);
      day.step();
    }
    CHECK(day.winners_printed() >= steps / 4);
  }
}

}  // namespace warpsweep::test
