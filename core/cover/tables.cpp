#include "cover/tables.hpp"

#include "cover/conditions.hpp"
#include "cover/similarity.hpp"

namespace warpsweep {
namespace {

constexpr double slowdown_of_failure = 1e4;

// Whether a configuration is 3 or 30 times too slow matters only if no good one is allowed, and must not
// drown the rest.
float loss_of(double slowdown) {
  const double loss = std::log(std::min(slowdown, slowdown_of_failure));
  return static_cast<float>(std::round(1e3 * std::min(loss, 0.9 + 0.1 * loss)) / 1e3);
}

int size_as_int(const auto& things) { return static_cast<int>(things.size()); }

struct Member {
  StatedProblem problem;
  std::vector<Cover::Option> options;  // It has none if it is unsolved.
  int winner = -1;
  std::vector<double> numbers, coordinates;
  std::vector<lookup::Loss> losses;
  int split = 0;
};

using Members = std::vector<Member>;

// What is wrong on one GPU, or in one cache state, must not be given for any other.
std::string_view text_of(const Member& member, const std::string& column) {
  const bool is_everywhere =
      member.problem.row->status() == Status::wrong && (column == "device" || column == "cache");
  return is_everywhere ? "" : member.problem[column];
}

// NOLINTNEXTLINE(misc-no-recursion): it halves the members.
void arrange_as_tree(std::span<Member> members, const Similarity& similarity) {
  if (members.size() <= lookup::leaf_size) return;
  const std::size_t count = members[0].coordinates.size(), middle = members.size() / 2;
  const auto along = [](std::size_t axis) {
    return [axis](const Member& each) { return each.coordinates[axis]; };
  };
  const std::size_t widest = std::ranges::max(indices(0, count), {}, [&](std::size_t axis) {
    const auto [least, most] = std::ranges::minmax_element(members, {}, along(axis));
    return (most->coordinates[axis] - least->coordinates[axis]) *
           (axis + 1 == count ? similarity.emphasis : similarity.weights[axis]);
  });
  std::ranges::stable_sort(members, {}, along(widest));
  members[middle].split = static_cast<int>(widest);
  arrange_as_tree(members.first(middle), similarity);
  arrange_as_tree(members.subspan(middle + 1), similarity);
}

class TableBuilder {
 public:
  TableBuilder(LookupTables& tables, const ExportedFields& fields)
      : tables_(&tables), tuning_(each_of(fields.tuning, &ExportedField::column)) {}

  void build(std::span<const Cover> covers, std::span<const std::size_t> held_out) {
    std::vector<Members> solved =
        each_of(covers, [&](const Cover& cover) { return members_of(cover, held_out); });
    const Members unsolved =
        each_of(tables_->unsolved, [this](const StatedProblem& each) { return member_for(each); });
    list_winners(covers, solved);
    for (std::size_t i = 0; i < covers.size(); ++i) {
      const auto choices =
          each_of(covers[i].chosen, [this](const Workload::Candidate* each) { return choice_of(*each); });
      for (Members& group : grouped(std::move(solved[i]))) {
        const int first_option = size_as_int(tables_->options);
        add_options(group, covers[i], choices);
        add_group(group, first_option);
      }
    }
    for (Members& group : grouped(unsolved)) add_group(group, size_as_int(tables_->options));
  }

 private:
  Member member_for(const StatedProblem& problem) {
    Member member{problem};
    for (std::size_t i = 0; i < tables_->units.size(); ++i) {
      const double number =
          member.numbers.emplace_back(parse<double>(problem[tables_->number_columns[i]]).value_or(0));
      if (std::abs(number) > 1e-300)
        tables_->units[i] = std::min(tables_->units[i], std::ldexp(0.25, std::ilogb(number)));
    }
    return member;
  }

  // A problem on which none of the cover has been tried is like one that was never tuned.
  Members members_of(const Cover& cover, std::span<const std::size_t> held_out) {
    std::set<std::size_t> failed;
    for (const Workload::Candidate* each : cover.chosen)
      failed.insert(each->without_time.begin(), each->without_time.end());
    Members members;
    std::vector<std::vector<Cover::Option>> options = cover.options();
    for (std::size_t i = 0; i < options.size(); ++i) {
      if (std::ranges::binary_search(held_out, i)) continue;
      const StatedProblem problem = StatedProblem::of(*cover.workload->problems[i]);
      if (!options[i].empty()) {
        members.emplace_back(member_for(problem)).options = std::move(options[i]);
      } else if (failed.contains(i)) {
        tables_->unsolved.push_back(problem);
      }
    }
    return members;
  }

  void list_winners(std::span<const Cover> covers, std::span<Members> solved) {
    std::map<const Contest*, Member*> in_order;
    for (std::size_t i = 0; i < covers.size(); ++i) {
      for (Member& member : solved[i])
        in_order[covers[i].workload->problems[member.options[0].time.problem]] = &member;
    }
    for (const auto& [contest, member] : in_order) {
      member->winner = size_as_int(tables_->winners);
      tables_->winners.push_back({contest, member->options[0].time.place});
    }
  }

  int choice_of(const Workload::Candidate& candidate) {
    const auto [known, is_new] = choice_of_key_.try_emplace(configuration_key(*candidate.example, tuning_),
                                                            size_as_int(tables_->choices));
    if (is_new) {
      tables_->choices.push_back(each_of(
          tuning_, [&](const std::string& column) { return exported_value(*candidate.example, column); }));
      tables_->candidates.push_back(&candidate);
    }
    return known->second;
  }

  // A block that the variant computes may differ from problem to problem, and is then no part of the choice.
  void forget_blocks_that_differ(int choice, const Row& row) {
    Strings& values = tables_->choices[static_cast<std::size_t>(choice)];
    for (const std::string& column : block_columns) {
      if (const std::size_t i = index_of(tuning_, column);
          i < values.size() && values[i] != exported_value(row, column))
        values[i].clear();
    }
  }

  // By their texts, and by which numbers they have.
  std::vector<Members> grouped(Members members) const {
    std::map<std::vector<std::string_view>, Members> by_key;
    for (Member& member : members) {
      auto key =
          each_of(tables_->text_columns, [&](const std::string& column) { return text_of(member, column); });
      for (const std::string& column : tables_->number_columns)
        key.emplace_back(member.problem[column].empty() ? "" : "given");
      by_key[key].push_back(std::move(member));
    }
    return each_of(by_key | std::views::values, [](Members& group) { return std::move(group); });
  }

  // Each of the cover's configurations that has a time in the group becomes an option, with its losses.
  void add_options(Members& members, const Cover& cover, const std::vector<int>& choices) {
    struct Use {
      std::vector<const Row*> rows;
      double gain = 0;
      std::string condition;
      int option = 0;
    };
    std::map<std::size_t, Use> uses;
    for (const Member& member : members) {
      for (const auto& [choice, time] : member.options) {
        uses[choice].rows.push_back(&cover.workload->row_of(time));
        uses[choice].gain += 1 / time.slowdown;
        forget_blocks_that_differ(choices[choice], cover.workload->row_of(time));
      }
    }
    auto order = each_of(uses, [](const auto& each) { return each.first; });
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t choice) { return uses[choice].gain; });
    std::map<std::size_t, std::set<int>> failed_options;  // By problem.
    for (const std::size_t choice : order) {
      Use& use = uses[choice];
      use.condition =
          AllowedProblems(use.rows).condition(*members[0].problem.row, tables_->number_columns).text();
      use.option = size_as_int(tables_->options);
      const auto [first, end] = tables_->programs.add(use.condition, tables_->number_columns);
      tables_->options.push_back({choices[choice], first, end, cover.chosen[choice]->is_suspect});
      for (const std::size_t problem : cover.chosen[choice]->without_time)
        failed_options[problem].insert(use.option);
    }
    tables_->most_options = std::max(tables_->most_options, order.size());
    for (Member& member : members) {
      const std::size_t own = member.options[0].choice;
      tables_->winners[static_cast<std::size_t>(member.winner)].condition =
          cover.chosen[own]->is_suspect ? "0" : uses[own].condition;
      for (const auto& [choice, time] : member.options)
        member.losses.push_back({uses[choice].option, loss_of(time.slowdown)});
      for (const int option : failed_options[member.options[0].time.problem])
        member.losses.push_back({option, loss_of(slowdown_of_failure)});
      member.losses.resize(std::min<std::size_t>(member.losses.size(), lookup::max_losses));
    }
  }

  void add_group(Members& members, int first_option) {
    LookupTables& tables = *tables_;
    for (Member& member : members) {
      for (std::size_t i = 0; i < member.numbers.size(); ++i)
        member.coordinates.push_back(lookup::logarithm(member.numbers[i], tables.units[i]));
    }
    const Similarity similarity = learn_similarity(
        each_of(members, [](const Member& each) { return MeasuredProblem{each.coordinates, each.losses}; }));
    for (Member& member : members) member.coordinates.push_back(similarity.product_of(member.coordinates));
    arrange_as_tree(members, similarity);

    const Member& example = members[0];
    for (const std::string& column : tables.text_columns) tables.texts.push_back(text_of(example, column));
    for (std::size_t i = 0; i < example.numbers.size(); ++i)
      tables.axes.push_back({example.problem[tables.number_columns[i]].empty() ? 0 : similarity.weights[i],
                             similarity.exponents[i]});
    tables.groups.push_back({size_as_int(tables.entries), size_as_int(tables.entries) + size_as_int(members),
                             first_option, size_as_int(tables.options), similarity.emphasis,
                             similarity.slack(), !example.options.empty()});
    for (const Member& member : members) {
      tables.entries.push_back({member.winner, member.split, size_as_int(tables.losses),
                                size_as_int(tables.losses) + size_as_int(member.losses)});
      append(tables.losses, member.losses);
      append(tables.numbers, member.numbers);
      append(tables.coordinates, member.coordinates);
    }
  }

  LookupTables* tables_;
  Strings tuning_;
  std::map<std::string, int> choice_of_key_;
};

}  // namespace

LookupTables::LookupTables(std::span<const Cover> covers, const ExportedFields& fields,
                           std::span<const Row* const> failures, std::span<const std::size_t> held_out)
    : unsolved(each_of(failures, [](const Row* row) { return StatedProblem{row, true}; })) {
  for (const ExportedField& field : fields.problem)
    (field.is_number() ? number_columns : text_columns).push_back(field.column);
  if (number_columns.empty()) number_columns.emplace_back();  // C++ has no empty arrays.
  units.assign(number_columns.size(), 0.25);
  TableBuilder(*this, fields).build(covers, held_out);
}

std::optional<std::size_t> LookupTables::choose(const StatedProblem& problem) const {
  const auto wanted_texts = each_of(text_columns, [&](const std::string& column) {
    return problem[column].empty() ? std::nullopt : std::optional(problem[column]);
  });
  const auto wanted_numbers = each_of(number_columns, [&](const std::string& column) {
    const auto whole = parse<long long>(problem[column]);
    return whole ? lookup::field(whole) : lookup::field(parse<double>(problem[column]));
  });
  std::vector<lookup::Coordinate> wanted(number_columns.size() + 1);
  std::vector<lookup::Number> stack(programs.stack_size);
  std::vector<lookup::Tally> tallies(most_options);
  struct Sizes {
    int group_count, text_count, number_count;
  };
  const Sizes sizes{size_as_int(groups), size_as_int(text_columns), size_as_int(number_columns)};
  const lookup::Tables tables{units.data(),
                              groups.data(),
                              texts.data(),
                              axes.data(),
                              entries.data(),
                              numbers.data(),
                              coordinates.data(),
                              losses.data(),
                              options.data(),
                              programs.steps.data(),
                              programs.constants.data()};
  const lookup::Query query{wanted_texts.data(), wanted_numbers.data(), wanted.data(), stack.data(),
                            tallies.data()};
  const int choice = lookup::Search(sizes, tables, query).choose();
  return choice < 0 ? std::nullopt : std::optional<std::size_t>(choice);
}

}  // namespace warpsweep
