#include "analysis/doubts.hpp"

#include "model/digest.hpp"

namespace warpsweep {
namespace {

constexpr std::string_view doubt_opening = "the reference may be at fault";

// The variants that agree with another against the reference, or none if the reference has support.
NameSet dissenters_among(const std::vector<const Row*>& rows) {
  constexpr std::size_t most_of_a_variant = 8;
  std::map<std::string_view, std::set<std::string_view>> outputs;
  std::string_view reference;
  for (const Row* each : rows) {
    const Row& row = *each;
    if (row["actual"].empty() || row["variant"] == row["reference"]) continue;
    reference = row["reference"];
    auto& own = outputs[row["variant"]];
    // A few wrong elements do not show in a digest, so two such outputs would seem to agree.
    if (own.size() < most_of_a_variant && !changed_outputs(row["expected"], row["actual"]).empty())
      own.insert(row["actual"]);
  }
  if (std::ranges::any_of(rows, [&](const Row* row) {
        return row->status() == Status::ok && (*row)["variant"] != reference;
      }))
    return {};
  NameSet found;
  for (const auto& [variant, own] : outputs) {
    for (const auto& [other, theirs] : outputs) {
      for (const std::string_view digest : own) {
        const auto agrees = [&](std::string_view each) { return changed_outputs(digest, each).empty(); };
        if (variant != other && std::ranges::any_of(theirs, agrees)) found.emplace(variant);
      }
    }
  }
  return found;
}

// Takes any earlier doubt out of the caveats and the message, and adds a new one if there are dissenters.
Row with_doubt(const Row& row, const NameSet& dissenters) {
  Outcome outcome{.message = std::string(row["message"])};
  if (const std::size_t start = outcome.message.find(doubt_opening); start != std::string::npos) {
    const std::size_t end = outcome.message.find(';', start), from = start - std::min<std::size_t>(start, 2);
    outcome.message.erase(from, end == std::string::npos ? end : end - from + (start == 0 ? 2 : 0));
  }
  Strings caveats = split(row["caveats"]);
  std::erase(caveats, name_of(Caveat::doubtful_reference));
  outcome.set("caveats", join(caveats, " "));
  if (!dissenters.empty())
    outcome.add_caveat(Caveat::doubtful_reference,
                       fmt::format("{}, since {} agree with each other and not with it", doubt_opening,
                                   join(Strings(dissenters.begin(), dissenters.end()), " and ")));
  outcome.cells["message"] = outcome.message;
  return row.with(outcome.cells);
}

}  // namespace

std::map<std::size_t, Row> revise_doubts(const Rows& rows) {
  std::map<std::string_view, std::vector<const Row*>> problems;
  for (const Row& row : rows) {
    if (!row["actual"].empty() || row.has(Caveat::doubtful_reference)) problems[row["problem"]];
  }
  for (std::size_t i = 0; i < rows.size() && !problems.empty(); ++i) {
    const auto found = problems.find(rows[i]["problem"]);
    if (found != problems.end() && !rows[i].is_outdated()) found->second.push_back(&rows[i]);
  }
  std::map<std::size_t, Row> revised;
  for (const auto& [problem, own] : problems) {
    const NameSet dissenters = dissenters_among(own);
    for (const Row* row : own) {
      const bool is_party =
          is_timed(row->status()) || (dissenters.contains((*row)["variant"]) && !(*row)["actual"].empty());
      const bool is_in_doubt = !dissenters.empty() && is_party;
      if (is_in_doubt != row->has(Caveat::doubtful_reference))
        revised.emplace(row - rows.data(), with_doubt(*row, is_in_doubt ? dissenters : NameSet()));
    }
  }
  return revised;
}

std::optional<std::string> doubt_warning(const Rows& rows) {
  std::set<std::string_view> problems;
  NameSet variants;
  for (const Row& row : rows) {
    if (row.is_outdated() || row["actual"].empty() || !row.has(Caveat::doubtful_reference)) continue;
    problems.insert(row["problem"]);
    variants.emplace(printable(row["variant"]));
  }
  if (problems.empty()) return std::nullopt;
  return fmt::format(
      "{} for {}, since {} agree with each other and not with it; no winner is named there until you have "
      "corrected them or chosen another reference",
      doubt_opening, counted(problems.size(), "problem"),
      join(Strings(variants.begin(), variants.end()), " and "));
}

}  // namespace warpsweep
