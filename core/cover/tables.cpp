#include "cover/tables.hpp"

#include "cover/conditions.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t max_losses = 16;  // For each problem. The others are too slow to be chosen near it.

int size_as_int(const auto& things) { return static_cast<int>(things.size()); }

lookup::Action action_of(const Expression::Step& step) {
  using enum Expression::Action;
  static_assert(static_cast<int>(lookup::Action::unequal) - static_cast<int>(lookup::Action::add) ==
                static_cast<int>(Operator::unequal));
  if (step.action == invert) return lookup::Action::invert;
  if (step.action == or_else) return lookup::Action::or_else;
  if (step.action == and_then) return lookup::Action::and_then;
  if (step.action == negate) return lookup::Action::multiply;
  return static_cast<lookup::Action>(static_cast<int>(lookup::Action::add) +
                                     static_cast<int>(step.operation));
}

class TableBuilder {
 public:
  explicit TableBuilder(LookupTables& tables)
      : tables_(&tables), tuning_(each_of(tables.fields->tuning, &ExportedField::column)) {}

  void add(const Cover& cover, std::span<const std::size_t> held_out) {
    const auto choices =
        each_of(cover.chosen, [this](const Workload::Candidate* each) { return choice_of(*each); });
    const auto options = cover.options();
    std::vector<Member> members;
    for (std::size_t i = 0; i < options.size(); ++i) {
      if (std::ranges::binary_search(held_out, i)) continue;
      const Contest* contest = cover.workload->problems[i];
      const StatedProblem problem{contest->winner, contest->by != By::total};
      if (options[i].empty()) {
        tables_->unsolved.push_back(problem);
        continue;
      }
      members.push_back({problem, &options[i], size_as_int(tables_->winners)});
      tables_->winners.push_back({problem, contest, options[i][0].time.place});
    }
    for (std::vector<Member>& group : grouped(members)) add_group(group, &cover, choices);
  }

  void finish() {
    for (std::vector<Member>& group :
         grouped(each_of(tables_->unsolved, [](const StatedProblem& each) { return Member{each}; })))
      add_group(group, nullptr, {});
    std::vector<std::size_t> order = indices(0, tables_->winners.size()), places = order;
    std::ranges::sort(order, {}, [this](std::size_t i) { return tables_->winners[i].contest; });
    for (std::size_t place = 0; place < order.size(); ++place) places[order[place]] = place;
    tables_->winners = each_of(order, [this](std::size_t i) { return tables_->winners[i]; });
    for (lookup::Entry& entry : tables_->entries) {
      if (entry.winner >= 0) entry.winner = static_cast<int>(places[static_cast<std::size_t>(entry.winner)]);
    }
  }

 private:
  struct Member {
    StatedProblem problem;
    const std::vector<Cover::Option>* options = nullptr;
    int winner = -1;
    std::vector<double> numbers;
    int axis = 0;
  };

  // A block that the variant computes may differ from problem to problem, and is then no part of the choice.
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

  void forget_blocks_that_differ(int choice, const Row& row) {
    Strings& values = tables_->choices[static_cast<std::size_t>(choice)];
    for (const std::string& column : block_columns) {
      if (const std::size_t i = index_of(tuning_, column);
          i < values.size() && values[i] != exported_value(row, column))
        values[i].clear();
    }
  }

  // By their texts, and by which numbers they have.
  std::vector<std::vector<Member>> grouped(const std::vector<Member>& members) const {
    std::map<std::vector<std::string_view>, std::vector<Member>> by_key;
    for (Member member : members) {
      auto key =
          each_of(tables_->text_columns, [&](const std::string& column) { return member.problem[column]; });
      for (const std::string& column : tables_->number_columns) {
        key.emplace_back(member.problem[column].empty() ? "" : "given");
        member.numbers.push_back(parse<double>(member.problem[column]).value_or(0));
      }
      by_key[key].push_back(std::move(member));
    }
    return each_of(by_key | std::views::values, [](auto& group) { return std::move(group); });
  }

  // NOLINTNEXTLINE(misc-no-recursion): it halves the members.
  static void arrange_as_tree(std::span<Member> members) {
    if (members.size() < 2) return;
    const auto along = [](std::size_t axis) {
      return [axis](const Member& each) { return each.numbers[axis]; };
    };
    const std::size_t widest =
        std::ranges::max(indices(0, members[0].numbers.size()), {}, [&](std::size_t axis) {
          const auto [least, most] = std::ranges::minmax_element(members, {}, along(axis));
          return lookup::ratio(least->numbers[axis], most->numbers[axis]);
        });
    const std::size_t middle = members.size() / 2;
    std::ranges::stable_sort(members, {}, along(widest));
    members[middle].axis = static_cast<int>(widest);
    arrange_as_tree(members.first(middle));
    arrange_as_tree(members.subspan(middle + 1));
  }

  int constant_of(const lookup::Number& number) {
    const auto [known, is_new] = constant_places_.try_emplace({number.is_real, number.whole, number.real},
                                                              size_as_int(tables_->constants));
    if (is_new) tables_->constants.push_back(number);
    return known->second;
  }

  lookup::Step step_to_push(const Expression& condition, const Expression::Term& term) {
    if (term.form == Expression::Term::Form::operand)
      return {lookup::Action::field,
              static_cast<int>(index_of(tables_->number_columns, condition.operands[term.operands[0]].name))};
    const auto* whole = std::get_if<std::int64_t>(&term.constant);
    return {lookup::Action::constant,
            constant_of(whole != nullptr ? lookup::number(static_cast<long long>(*whole))
                                         : lookup::number(std::get<double>(term.constant)))};
  }

  // A Formula has no chains of comparisons, and no text. Returns the first step and the end.
  std::pair<int, int> steps_of(const std::string& text) {
    const auto [known, is_new] = step_places_.try_emplace(text);
    if (!is_new) return known->second;
    std::vector<lookup::Step>& steps = tables_->steps;
    const Expression condition = read_condition(text);
    std::vector<int> starts;
    for (std::size_t size = 0; const Expression::Step& step : condition.program) {
      using enum Expression::Action;
      starts.push_back(size_as_int(steps));
      if (step.action == negate)
        steps.push_back({lookup::Action::constant, constant_of(lookup::number(-1LL))});
      steps.push_back(step.action == push ? step_to_push(condition, condition.terms[step.argument])
                                          : lookup::Step{action_of(step), static_cast<int>(step.argument)});
      if (step.action != negate && step.action != invert) size = step.action == push ? size + 1 : size - 1;
      tables_->stack_size = std::max(tables_->stack_size, size + 1);
    }
    starts.push_back(size_as_int(steps));
    for (lookup::Step& step : steps | std::views::drop(starts[0])) {
      if (step.action > lookup::Action::field)
        step.argument =
            step.action >= lookup::Action::or_else ? starts[static_cast<std::size_t>(step.argument)] : 0;
    }
    return known->second = {starts.front(), starts.back()};
  }

  // Returns the place in `options` of each of the cover's configurations that has a time in the group.
  std::map<std::size_t, int> add_options(const std::vector<Member>& members, const Cover& cover,
                                         const std::vector<int>& choices) {
    struct Use {
      std::set<std::string_view> rules;
      double gain = 0;
      std::string condition;
    };
    std::map<std::size_t, Use> uses;
    for (const Member& member : members) {
      for (const auto& [choice, time] : *member.options) {
        uses[choice].rules.insert(cover.workload->row_of(time)["rules"]);
        uses[choice].gain += 1 / time.slowdown;
        forget_blocks_that_differ(choices[choice], cover.workload->row_of(time));
      }
    }
    auto order = each_of(uses, [](const auto& each) { return each.first; });
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t choice) { return uses[choice].gain; });
    std::map<std::size_t, int> places;
    for (const std::size_t choice : order) {
      uses[choice].condition =
          any_condition(uses[choice].rules, *members[0].problem.row, tables_->number_columns).text();
      const auto [first, end] = steps_of(uses[choice].condition);
      places[choice] = size_as_int(tables_->options);
      tables_->options.push_back({choices[choice], first, end, cover.chosen[choice]->is_suspect});
    }
    for (const Member& member : members) {
      const std::size_t own = member.options->front().choice;
      tables_->winners[static_cast<std::size_t>(member.winner)].condition =
          cover.chosen[own]->is_suspect ? "0" : uses[own].condition;
    }
    tables_->most_options = std::max(tables_->most_options, order.size());
    return places;
  }

  // `cover` is null for problems that are unsolved.
  void add_group(std::vector<Member>& members, const Cover* cover, const std::vector<int>& choices) {
    LookupTables& tables = *tables_;
    const int first_entry = size_as_int(tables.entries), first_option = size_as_int(tables.options);
    const StatedProblem example = members[0].problem;
    for (const std::string& column : tables.text_columns) tables.texts.push_back(example[column]);
    for (const std::string& column : tables.number_columns)
      tables.emphases.push_back(example[column].empty() ? 0 : 1);
    const auto places =
        cover != nullptr ? add_options(members, *cover, choices) : std::map<std::size_t, int>();
    arrange_as_tree(members);
    for (const Member& member : members) {
      const int first_loss = size_as_int(tables.losses);
      for (std::size_t i = 0; cover != nullptr && i < std::min(member.options->size(), max_losses); ++i) {
        const auto& [choice, time] = (*member.options)[i];
        tables.losses.push_back(
            {places.at(choice), static_cast<float>(std::round(1e3 * std::log(time.slowdown)) / 1e3)});
      }
      tables.entries.push_back({member.winner, member.axis, first_loss, size_as_int(tables.losses)});
      append(tables.numbers, member.numbers);
    }
    tables.groups.push_back({first_entry, size_as_int(tables.entries), first_option,
                             size_as_int(tables.options), cover != nullptr});
  }

  LookupTables* tables_;
  Strings tuning_;
  std::map<std::string, int> choice_of_key_;
  std::map<std::tuple<bool, long long, double>, int> constant_places_;
  std::map<std::string, std::pair<int, int>> step_places_;
};

}  // namespace

LookupTables::LookupTables(std::span<const Cover> covers, const ExportedFields& exported,
                           std::span<const Row* const> failures, std::span<const std::size_t> held_out)
    : fields(&exported),
      unsolved(each_of(failures, [](const Row* row) { return StatedProblem{row, true}; })) {
  for (const ExportedField& field : exported.problem)
    (field.is_number() ? number_columns : text_columns).push_back(field.column);
  if (number_columns.empty())
    number_columns.emplace_back();  // A tree needs an axis, even one that no problem has.
  TableBuilder builder(*this);
  for (const Cover& cover : covers) builder.add(cover, held_out);
  builder.finish();
}

std::optional<std::size_t> LookupTables::choose(const StatedProblem& problem) const {
  const auto wanted_texts = each_of(text_columns, [&](const std::string& column) {
    return problem[column].empty() ? std::nullopt : std::optional(problem[column]);
  });
  const auto wanted_numbers = each_of(number_columns, [&](const std::string& column) {
    const auto whole = parse<long long>(problem[column]);
    return whole ? lookup::field(whole) : lookup::field(parse<double>(problem[column]));
  });
  std::vector<lookup::Number> stack(stack_size);
  std::vector<float> gains(most_options);
  const lookup::Tables tables{size_as_int(groups),
                              size_as_int(text_columns),
                              size_as_int(number_columns),
                              groups.data(),
                              texts.data(),
                              emphases.data(),
                              entries.data(),
                              numbers.data(),
                              losses.data(),
                              options.data(),
                              steps.data(),
                              constants.data()};
  const lookup::Query query{wanted_texts.data(), wanted_numbers.data(), stack.data(), gains.data()};
  const int choice = lookup::Search(tables, query).choose();
  return choice < 0 ? std::nullopt : std::optional<std::size_t>(choice);
}

}  // namespace warpsweep
