#include "model/digest.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/split.hpp>
#include <cmath>

#include "model/chunks.hpp"

namespace warpsweep {
namespace {

// It has the digits that matter beside its margin, and the margin is rounded up.
std::string sum_text(const Digest::Sum& sum) {
  const double digits = std::ceil(std::log10(std::abs(sum.value) / sum.margin)) + 3;
  return fmt::format("{:.{}g}~{:.2g}", sum.value, digits < 17 ? static_cast<int>(std::max(digits, 1.0)) : 17,
                     1.1 * sum.margin);
}

std::optional<Digest> parse_digest(const std::string& word) {
  Strings parts;
  boost::split(parts, word, [](char c) { return c == ':'; });
  const auto elements = parts.size() == 5 ? parse<std::uint64_t>(parts[1]) : std::nullopt;
  if (!elements) return std::nullopt;
  Digest digest{parts[0], *elements, parts[2] == "sorted", parts[3]};
  for (const std::string& sum : split(parts[4], '/')) {
    const auto value = parse<double>(sum.substr(0, sum.find('~'))),
               margin = parse<double>(sum.substr(sum.find('~') + 1));
    if (!value || !margin) return std::nullopt;
    digest.sums.push_back({*value, *margin});
  }
  return digest;
}

std::vector<Digest> parse_digests(std::string_view cell) {
  std::vector<Digest> digests;
  for (const std::string& word : split(cell)) {
    const std::optional<Digest> digest = parse_digest(word);
    if (!digest) return {};
    digests.push_back(*digest);
  }
  return digests;
}

// Errors within the tolerance cannot move a lane by more margins than the root of its length. Even if each
// element is off by all of its tolerance, the squares of the lanes' moves exceed 40 only once in 300,000
// times.
bool sums_differ(const Digest& one, const Digest& other) {
  constexpr double most_squares = 40;
  const auto move_of = [&](std::size_t i) {
    const double distance = std::abs(one.sums[i].value - other.sums[i].value);
    return distance == 0 ? 0 : distance / std::max(one.sums[i].margin, other.sums[i].margin);
  };
  if (move_of(0) > 1) return true;
  if (one.is_sorted != other.is_sorted) return false;
  const std::uint64_t lane_length = ceil_div(one.elements, Digest::lanes);
  double squares = 0;
  for (std::size_t i = 1; i < one.sums.size(); ++i) {
    const double square = move_of(i) * move_of(i);
    if (square > static_cast<double>(lane_length)) return true;
    squares += square;
  }
  return squares > most_squares;
}

bool differ(const Digest& one, const Digest& other) {
  if (one.elements != other.elements) return true;
  if (!one.hash.empty() && !other.hash.empty() && one.is_sorted == other.is_sorted)
    return one.hash != other.hash;
  return !one.sums.empty() && one.sums.size() == other.sums.size() && sums_differ(one, other);
}

}  // namespace

std::string to_string(const std::vector<Digest>& digests) {
  const auto word_of = [](const Digest& digest) {
    return fmt::format("{}:{}:{}:{}:{}", digest.name, digest.elements, digest.is_sorted ? "sorted" : "",
                       digest.hash, join(each_of(digest.sums, sum_text), "/"));
  };
  return join(each_of(digests, word_of), " ");
}

// An output that the old file lacks may have been renamed, and then has the old one's place.
Strings changed_outputs(std::string_view before, std::string_view after) {
  if (before == after) return {};
  const std::vector<Digest> old_digests = parse_digests(before), new_digests = parse_digests(after);
  Strings names;
  for (std::size_t i = 0; i < new_digests.size(); ++i) {
    const Digest* old = find_named(old_digests, new_digests[i].name);
    if (old == nullptr && i < old_digests.size() && find_named(new_digests, old_digests[i].name) == nullptr)
      old = &old_digests[i];
    if (old != nullptr && differ(*old, new_digests[i])) names.push_back(new_digests[i].name);
  }
  return names;
}

}  // namespace warpsweep
