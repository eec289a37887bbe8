#include "cover/conditions.hpp"

#include "syntax/parser.hpp"

namespace warpsweep {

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

// A row has an empty cell if its sweep has no rule on the problem. That must not lift the rules of another
// sweep file.
Formula any_condition(const std::set<std::string_view>& cells, const Row& problem, const Strings& open) {
  std::optional<Formula> any;
  for (const std::string_view cell : cells) {
    if (cell.empty()) continue;
    const Expression condition = read_condition(cell);
    const Formula own = Formula::of(condition, [&](std::size_t operand) {
      const std::string& column = condition.operands[operand].name;
      return contains(open, column) ? Formula::named(column)
                                    : Formula(value_in(Kind::define, problem[column]));
    });
    any = any ? any->either(own) : own;
  }
  const Formula always(std::int64_t{1});
  return always.both(any.value_or(always));  // This makes a constant 0 or 1.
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
  std::map<const Workload::Candidate*, std::map<std::string_view, std::set<std::string_view>>> cells;
  std::erase_if(gaps, [&](const Gap& gap) {
    if ((*gap.candidate->example)["rules"].empty()) return false;
    auto& [candidate, by_kind] = *cells.try_emplace(gap.candidate).first;
    if (by_kind.empty()) {
      for (const Workload::Time& time : candidate->times)
        by_kind[kinds[time.problem]].insert(workload.row_of(time)["rules"]);
    }
    const auto own = by_kind.find(kinds[gap.problem]);
    return own == by_kind.end() ||
           any_condition(own->second, *workload.problems[gap.problem]->winner, {}).text() != "1";
  });
  return gaps;
}

}  // namespace warpsweep
