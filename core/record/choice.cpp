#include "record/choice.hpp"

#include "model/error.hpp"

namespace warpsweep {
namespace {

std::string lines_for(const Strings& symbols) {
  constexpr std::size_t max_shown = 30;
  std::string text;
  for (const std::string& symbol : symbols | std::views::take(max_shown))
    text += "\n  " + printable(SymbolName(symbol).signature(), 600);
  return symbols.size() > max_shown ? fmt::format("{}\n  and {} more", text, symbols.size() - max_shown)
                                    : text;
}

}  // namespace

LaunchChoice::Match LaunchChoice::match_of(const SymbolName& kernel) const {
  if (kernel.is(typed_)) return Match::whole;
  if (kernel.stem == typed_ || kernel.stem.ends_with("::" + typed_)) return Match::stem;
  return has_text(kernel.signature(), typed_) ? Match::part : Match::none;
}

bool LaunchChoice::consider(const SymbolName& kernel) {
  const Match match = match_of(kernel);
  const std::scoped_lock lock(mutex_);
  if (match > Match::part) best_ = std::max(best_, match);
  return match != Match::none;
}

Interest LaunchChoice::interest_in(const LaunchAhead& launch, std::map<std::string, std::size_t>& launches) {
  const Match match = match_of(SymbolName(launch.symbol));
  const std::scoped_lock lock(mutex_);
  Seen& seen = launched_[launch.symbol];
  seen.match = match;
  best_ = std::max(best_, match);
  if (match == Match::none || match < best_) return Interest::none;
  if (launch.is_captured) {
    seen.was_captured = true;
    return Interest::later;
  }
  const std::size_t count = ++launches[launch.symbol];
  seen.most_launches = std::max(seen.most_launches, count);
  if (!taken_.empty() && launched_[taken_].match == match) return Interest::none;
  if (count < launch_) return Interest::later;
  taken_ = launch.symbol;
  return Interest::hold;
}

bool LaunchChoice::is_taken(const std::string& symbol) {
  const std::scoped_lock lock(mutex_);
  return taken_ == symbol;
}

void LaunchChoice::require_one() const {
  Strings all, matching;
  for (const auto& [symbol, seen] : launched_) {
    all.push_back(symbol);
    if (seen.match == best_ && best_ != Match::none) matching.push_back(symbol);
  }
  if (matching.size() > 1)
    throw InputError("{} kernels match {}; give more of one's name:{}", matching.size(), quote(typed_),
                     lines_for(matching));
  if (matching.empty())
    throw InputError(
        "the application has not launched {}, unless it did so inside a graph, which cannot be recorded{}{}",
        quote(typed_), all.empty() ? "" : ". It has launched:", lines_for(all));
  if (taken_ == matching[0]) return;

  const Seen& seen = launched_.at(matching[0]);
  const std::string name = printable(SymbolName(matching[0]).name, 200);
  if (seen.was_captured && seen.most_launches == 0)
    throw InputError("{} is launched only inside a graph, which cannot be recorded", name);
  throw InputError("there is no launch {} of {}, which is launched {}{}", launch_, name,
                   counted(seen.most_launches, "time"), seen.was_captured ? " outside a graph" : "");
}

}  // namespace warpsweep
