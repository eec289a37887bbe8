#include "cover/conditions.hpp"

#include "syntax/parser.hpp"

namespace warpsweep {
namespace {

using RuleTexts = std::vector<std::string_view>;

// The parts that a Formula's outermost `and` joins.
RuleTexts rules_in(std::string_view cell) {
  constexpr std::string_view conjunction = " and ";
  RuleTexts rules;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < cell.size(); ++at) {
    depth += cell[at] == '(' ? 1 : cell[at] == ')' ? -1 : 0;
    if (depth != 0) continue;
    if (cell.substr(at).starts_with(" or ")) return {cell};
    if (!cell.substr(at).starts_with(conjunction)) continue;
    rules.push_back(cell.substr(start, at - start));
    start = at + conjunction.size();
  }
  rules.push_back(cell.substr(start));
  return rules;
}

Formula formula_at(const Expression& rule, const Row& problem, const Strings& open) {
  return Formula::of(rule, [&](std::size_t operand) {
    const std::string& column = rule.operands[operand].name;
    return contains(open, column) ? Formula::named(column) : Formula(value_in(Kind::define, problem[column]));
  });
}

// A constant becomes 0 or 1.
Formula truth_of(const Formula& formula) { return Formula(std::int64_t{1}).both(formula); }

}  // namespace

Expression read_condition(std::string_view text) {
  try {
    auto [expression, tokens, comparisons, is_quantity] = parse_expression(tokenise(text, {}), text, {});
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].type != Token::Type::name) continue;
      if (!is_identity_column(tokens[i].text)) refuse({}, "{} is no column", quote(tokens[i].text));
      expression.terms[i] = {Expression::Term::Form::operand, {}, {expression.operands.size()}};
      expression.operands.push_back({tokens[i].text});
    }
    return expression;
  } catch (const Mistake& mistake) {
    throw InputError(
        "a cell of the column `rules` has been changed: {}; run the sweep again, which restores it",
        mistake.message);
  }
}

bool reads_as_real(std::string_view condition, const std::string& column) {
  const std::string mark = Formula::named_real(column).text();
  for (std::size_t at = condition.find(mark); at != std::string_view::npos;
       at = condition.find(mark, at + 1)) {
    if (const std::string_view rest = condition.substr(at + mark.size());
        rest.empty() || has_text(" ),", rest.substr(0, 1)))
      return true;
  }
  return false;
}

// A row has an empty cell if its sweep has no rule on the problem. Such a row must not allow every problem,
// which would lift the rules of other sweep files. So it adds an alternative only if those rules forbid its
// own problem, and that alternative keeps each rule that its problem meets.
AllowedProblems::AllowedProblems(std::span<const Row* const> rows) {
  std::map<std::string_view, std::set<std::string_view>> cells_of_file;
  for (const Row* row : rows) {
    if (!(*row)["rules"].empty()) cells_of_file[(*row)["sweep"]].insert((*row)["rules"]);
  }
  std::map<std::string_view, Expression> parsed;
  const auto holds_for = [&](std::string_view rule, const Row& row) {
    if (!parsed.contains(rule)) parsed.emplace(rule, read_condition(rule));
    return truth_of(formula_at(parsed.at(rule), row, {})).text() == "1";
  };
  const auto rules_of = [&](const Row& row) {
    const std::string_view own = row["rules"];
    RuleTexts rules{own.empty() ? "1" : own};
    for (const auto& [file, cells] : cells_of_file) {
      for (const std::string_view cell : cells) {
        if (!own.empty() && (file == row["sweep"] || cell == own)) continue;
        append(rules, those_of(rules_in(cell), [&](std::string_view rule) { return holds_for(rule, row); }));
      }
    }
    return rules;
  };
  for (const Row* row : rows) {
    if (!(*row)["rules"].empty()) alternatives_.insert(rules_of(*row));
  }
  const auto stated = alternatives_;
  for (const Row* row : rows) {
    const auto allows_it = [&](const RuleTexts& rules) {
      return std::ranges::all_of(rules, [&](std::string_view rule) { return holds_for(rule, *row); });
    };
    if ((*row)["rules"].empty() && !stated.empty() && std::ranges::none_of(stated, allows_it))
      alternatives_.insert(rules_of(*row));
  }
}

Formula AllowedProblems::condition(const Row& problem, const Strings& open) const {
  const auto formula_of = [&](std::string_view rule) {
    return formula_at(read_condition(rule), problem, open);
  };
  std::optional<Formula> any;
  for (const RuleTexts& rules : alternatives_) {
    Formula all = formula_of(rules[0]);
    for (const std::string_view rule : rules | std::views::drop(1)) all = all.both(formula_of(rule));
    any = any ? any->either(all) : all;
  }
  return truth_of(any.value_or(Formula(std::int64_t{1})));
}

// A condition holds only among the problems that have the same texts as its row.
std::vector<Gap> allowed_gaps(const Workload& workload, std::vector<Gap> gaps) {
  const auto texts_of = [&](std::size_t problem) {
    const Row& row = *workload.problems[problem]->winner;
    const Strings tuning = split(row["tunes"]);
    std::string texts;
    for (const auto& [column, cell] : row.point().cells) {
      if (!contains(tuning, column) && !parse<double>(cell)) texts.append(cell).push_back('\0');
    }
    return texts;
  };
  const Strings kinds = each_of(indices(0, workload.problems.size()), texts_of);
  std::map<const Workload::Candidate*, std::map<std::string_view, AllowedProblems>> allowed;
  std::erase_if(gaps, [&](const Gap& gap) {
    if ((*gap.candidate->example)["rules"].empty()) return false;
    auto& [candidate, by_kind] = *allowed.try_emplace(gap.candidate).first;
    if (by_kind.empty()) {
      std::map<std::string_view, std::vector<const Row*>> rows_of_kind;
      for (const Workload::Time& time : candidate->times)
        rows_of_kind[kinds[time.problem]].push_back(&workload.row_of(time));
      for (const auto& [kind, rows] : rows_of_kind) by_kind.try_emplace(kind, rows);
    }
    const auto own = by_kind.find(kinds[gap.problem]);
    return own == by_kind.end() ||
           own->second.condition(*workload.problems[gap.problem]->winner, {}).text() != "1";
  });
  return gaps;
}

}  // namespace warpsweep
