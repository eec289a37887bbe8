#include "syntax/mistakes.hpp"

#include "model/error.hpp"

namespace warpsweep {

constexpr std::size_t max_mistakes = 50;

std::string_view lasting(std::string origin) {
  static std::set<std::string> all;
  return *all.insert(std::move(origin)).first;
}

std::string Location::text() const {
  return is_in_option() ? std::string(origin) : fmt::format("{}:{}:{}", origin, line, column);
}

void refuse_name(const Location& where, std::string_view message, const Strings& names,
                 std::string_view typed) {
  throw Mistake{where, fmt::format("{}; {}", message, suggest(names, typed)),
                nearest_name(names, typed).value_or("")};
}

void Mistakes::add(Mistake mistake) {
  ++gaps_;
  note(std::move(mistake));
}

void Mistakes::note(Mistake mistake) {
  // A default is read again for each sweep that takes it.
  const bool repeated = std::ranges::any_of(found_, [&](const Mistake& each) {
    return each.message == mistake.message && each.where.text() == mistake.where.text();
  });
  if (!repeated) found_.push_back(std::move(mistake));
  if (found_.size() == max_mistakes) throw_if_any();
}

void Mistakes::throw_if_any() const {
  if (found_.empty()) return;
  std::vector<Mistake> sorted = found_;
  std::ranges::stable_sort(sorted, {},
                           [](const Mistake& each) { return std::pair(each.where.line, each.where.column); });
  Strings lines =
      each_of(sorted, [](const auto& each) { return each.where.text() + ": error: " + each.message; });
  if (sorted.size() == max_mistakes) lines.push_back(fmt::format("stopped after {} errors", max_mistakes));
  throw LocatedError("{}", join(lines, "\n"));
}

}  // namespace warpsweep
