#include "worker/problem/hints.hpp"

#include <cstring>

#include "worker/gpu/elements.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t small_output_bytes = 4 << 20;

// The element `place` of an output has another index than the reference's.
struct OtherIndex {
  std::size_t place, expected, actual;
};

std::vector<OtherIndex> first_other_indices(Region actual, Region expected, Element element) {
  constexpr std::size_t most = 16;
  const Allocation own = clone(actual, Place::pageable), right = clone(expected, Place::pageable);
  std::vector<OtherIndex> found;
  with_type(element, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const auto index_at = [](const Allocation& all, std::size_t i) {
        return static_cast<std::size_t>(static_cast<std::make_unsigned_t<T>>(all.region().as<T>()[i]));
      };
      for (std::size_t i = 0; i < actual.bytes / sizeof(T) && found.size() < most; ++i) {
        if (index_at(own, i) != index_at(right, i))
          found.push_back({i, index_at(right, i), index_at(own, i)});
      }
    }
  });
  return found;
}

// The index j in an output's element i stands for the input's element i * per_place + j * per_index.
struct Indexing {
  std::size_t per_place, per_index, indices;
};

bool is_tie(const OtherIndex& other, const Indexing& indexing, Region input, std::size_t item_bytes) {
  if (std::max(other.expected, other.actual) >= indexing.indices) return false;
  const auto item_at = [&](std::size_t index) {
    const std::size_t item = other.place * indexing.per_place + index * indexing.per_index;
    return clone(input.part(item * item_bytes, item_bytes), Place::pageable);
  };
  return std::memcmp(item_at(other.expected).region().data, item_at(other.actual).region().data,
                     item_bytes) == 0;
}

}  // namespace

// Sorting is slow, so any variant but the reference gets this hint only for small outputs.
std::string hint_at_order(const Workspace& workspace, std::size_t output, const MeasureRequest& request) {
  const Declaration& declaration = request.code.declaration;
  const std::string& name = workspace.problem().buffers()[output].name;
  const bool is_reference = request.variant.name == declaration.reference;
  if (find_named(declaration.variants, request.variant.name) == nullptr ||
      contains(request.variant.any_order, name) ||
      (!is_reference && workspace.problem().bytes(output) > small_output_bytes) ||
      compare_in_any_order(workspace, output).count != 0)
    return "";
  return fmt::format(
      "; {0} in the order of the values of {1}; if any order is right, give the variant `any_order: [{1}]`",
      is_reference ? "the reference differs from itself" : "it differs only", name);
}

// The indices may be into the whole of an input, or into each of its rows or columns.
std::string hint_at_ties(const Workspace& workspace, std::size_t output) {
  const Problem& problem = workspace.problem();
  const Buffer& indices = problem.buffers()[output];
  if (is_floating(indices.element) || indices.lanes != 1 || problem.bytes(output) > small_output_bytes)
    return "";
  const auto others =
      first_other_indices(workspace.working(output).region(), workspace.expected(output), indices.element);
  const std::size_t places = problem.arrays()[output].length;
  for (std::size_t i = 0; i < workspace.size() && !others.empty(); ++i) {
    const Buffer& input = problem.buffers()[i];
    const std::size_t items = problem.arrays()[i].length, each = items % places == 0 ? items / places : 0;
    if (!is_read(problem.role(i)) || !is_floating(input.element)) continue;
    for (const Indexing& indexing : {Indexing{0, 1, items}, {each, 1, each}, {1, places, each}}) {
      const auto ties = [&](const OtherIndex& other) {
        return is_tie(other, indexing, problem.input(i), input.item_bytes());
      };
      if (std::ranges::all_of(others, ties))
        return fmt::format(
            "; these are ties, since {} has the same value at both indices; break ties as the reference "
            "does, or make {} scratch and check the value that it points to",
            input.name, indices.name);
    }
  }
  return "";
}

std::string hint_at_scratch(const std::map<std::string, Region>& scratch, std::byte poison) {
  Strings names;
  for (const auto& [name, region] : scratch) {
    const std::size_t word = std::min<std::size_t>(region.bytes, 4);
    if (word != 0 && (holds_only(region.first(word), poison) ||
                      holds_only(region.part(region.bytes - word, word), poison)))
      names.push_back(name);
  }
  if (names.empty()) return "";
  return fmt::format(
      "; the launch did not write all of the scratch buffer {}, which is spoilt before each launch",
      join(names, " or "));
}

std::string hint_at_unfilled_integers(const Problem& problem) {
  Strings names;
  for (std::size_t i = 0; i < problem.buffers().size(); ++i) {
    const Buffer& buffer = problem.buffers()[i];
    if (!is_floating(buffer.element) && size_of(buffer.element) > 1 &&
        problem.filling(i) == Filling::default_range)
      names.push_back(buffer.name);
  }
  if (names.empty()) return "";
  return fmt::format(
      "; the input {} has no `fill`, so it holds any value of its type; if it holds indices or counts, give "
      "it their range",
      join(names, " or "));
}

}  // namespace warpsweep
