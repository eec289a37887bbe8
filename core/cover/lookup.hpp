// Finds the configuration for a problem, from the tables of tables.hpp. What stands inside the namespace is
// copied into every exported header, so it is C++17 that any compiler can evaluate as a constant. A forecast
// runs this same code, and export/lookup.py does the same in Python.
#pragma once

#include <string_view>

#include "cover/lookup_arithmetic.hpp"

namespace warpsweep::lookup {

// ---- The tables ----

// The problems that have the same texts. Their entries form a k-d tree, with the root in the middle.
struct Group {
  int first_entry, end_entry;
  int first_option, end_option;  // The most useful comes first.
  int emphasis;                  // How many times its product counts in a distance.
  double slack;                  // Neighbours that are nearer than this count almost alike.
  bool is_solved;                // If not, nothing may be returned for its problems.
};

// One number in one group.
struct Axis {
  int weight;    // How many times it counts in a distance. It is zero if the group's problems lack it.
  int exponent;  // In the product of numbers along which the group's times change the most.
};

struct Entry {
  int winner;                // Its index in `winners`.
  int split;                 // The coordinate by which it divides the entries on either side.
  int first_loss, end_loss;  // The configuration that serves it comes first.
};

// A configuration, and the condition under which a problem of its group may have it.
struct Option {
  int choice;  // Its index in `choices`.
  int first_step, end_step;
  bool is_suspect;  // It has gone wrong for some problem, so it is only for those that it has passed.
};

// The logarithm of a configuration's slowdown on one problem, which is flattened above 1.
struct Loss {
  int option;
  float loss;
};

struct Tables {
  const double* units;  // For each number, a power of two below all of its values but zero.
  const Group* groups;
  const std::string_view* texts;  // For each group, the device first. An empty one matches any.
  const Axis* axes;               // For each group.
  const Entry* entries;
  const double* numbers;      // For each entry.
  const double* coordinates;  // For each entry, the logarithms of its numbers, and then that of the product.
  const Loss* losses;
  const Option* options;
  const Step* steps;
  const Number* constants;
};

// ---- Looking up ----

struct Field {
  Number value;
  bool is_given = false;
};

template <class Value>
constexpr Field field(const std::optional<Value>& wanted) {
  return {number(wanted.value_or(0)), wanted.has_value()};
}

struct Coordinate {
  double value = 0;
  double weight = 0;  // In a distance.
  double bound = 0;   // A distance is at least this times the difference in this coordinate.
  double gap = 0;  // What this coordinate adds to the distance of any entry of the present subtree, at least.
};

// What an option has saved on the neighbours, beside a configuration of which nothing is known.
struct Tally {
  double gain = 0, weight = 0;
};

struct Query {
  const std::optional<std::string_view>* texts;
  const Field* numbers;
  Coordinate* coordinates;  // Room for one more than there are numbers.
  Number* stack;            // Room for the deepest condition.
  Tally* tallies;           // An empty one for each option of the largest group.
};

inline constexpr int neighbour_count = 4;
inline constexpr int leaf_size = 8;    // So few entries are not divided further.
inline constexpr int max_losses = 16;  // For each entry. The others are too slow to be chosen near it.
// What a configuration is taken to lose if no neighbour has a time for it, and how much that guess counts
// beside the nearest neighbour.
inline constexpr double unknown_loss = 0.25, unknown_weight = 0.1;

// As a maximum it compiles without a branch. GCC makes one of a test of the sign, which is often
// mispredicted.
constexpr double magnitude(double value) { return value > -value ? value : -value; }

// To base 2, of the number in units, and with its sign. It is zero up to one unit.
constexpr double logarithm(double value, double unit) {
  double rest = magnitude(value) / unit;
  int octaves = 0;
  if (!(rest > 1)) return 0;
  for (; rest >= 256 && octaves < 1024; octaves += 8) rest /= 256;
  for (; rest > 1.4142135623730951 && octaves < 1024; ++octaves) rest /= 2;
  const double z = (rest - 1) / (rest + 1), square = z * z;
  const double series =
      1 + square * (1.0 / 3 + square * (1.0 / 5 + square * (1.0 / 7 + square * (1.0 / 9 + square / 11))));
  return (value < 0 ? -1 : 1) * (octaves + 2.8853900817779268 * z * series);
}

// How much a neighbour counts beside the nearest.
constexpr double weight_of(double distance, double least, double slack) {
  const double nearness = (least + slack) / (distance + slack);
  return nearness * nearness;
}

// `Sizes` has a group_count, a text_count and a number_count. In an export they are constants.
// NOLINTBEGIN(misc-no-recursion): the trees are balanced.
template <class Sizes>
class Search {
 public:
  constexpr Search(const Sizes& sizes, const Tables& tables, const Query& query)
      : sizes_(sizes), tables_(tables), query_(query) {}

  // The nearest problem whose winner may serve the wanted one, as an index in `winners`, or -1.
  constexpr int nearest() {
    wants_winner_ = true;
    return find() ? tables_.entries[near_[0].entry].winner : -1;
  }

  // The allowed configuration that has lost the least on the nearest problems, as an index in `choices`, or
  // -1.
  constexpr int choose() {
    wanted_ = neighbour_count;
    if (!find()) return -1;
    const Neighbour& first = near_[0];
    if (first.is_same && allows(own_option(first), first)) return tables_.options[own_option(first)].choice;

    const Group& group = tables_.groups[first.group];
    Tally* const tallies = query_.tallies;
    tally_neighbours();
    constexpr double refused = -1e300;
    for (;;) {
      int best = 0;
      for (int i = 1; i < group.end_option - group.first_option; ++i)
        best = tallies[i].gain > tallies[best].gain ? i : best;
      if (tallies[best].gain <= refused) return -1;
      if (allows(group.first_option + best, first)) return tables_.options[group.first_option + best].choice;
      tallies[best].gain = refused;
    }
  }

 private:
  struct Neighbour {
    double distance = 0;
    int group = 0, entry = 0;
    bool is_same = false;  // It is the wanted problem.
  };

  constexpr int own_option(const Neighbour& other) const {
    return tables_.losses[tables_.entries[other.entry].first_loss].option;
  }

  // Gives each option its mean gain. A neighbour on which it was not tried says nothing of it, since the
  // rules may forbid it there and not here. If its list of losses is full, an option that is missing was
  // among the slowest, and counts with unknown_loss.
  constexpr void tally_neighbours() const {
    const Group& group = tables_.groups[near_[0].group];
    double common_weight = unknown_weight;
    for (int i = 0; i < found_; ++i) {
      if (near_[i].group != near_[0].group) continue;
      const double weight = weight_of(near_[i].distance, near_[0].distance, group.slack);
      const Entry& entry = tables_.entries[near_[i].entry];
      const bool is_full = entry.end_loss - entry.first_loss == max_losses;
      if (is_full) common_weight += weight;
      for (int at = entry.first_loss; at < entry.end_loss; ++at) {
        Tally& tally = query_.tallies[tables_.losses[at].option - group.first_option];
        tally.gain += weight * (unknown_loss - static_cast<double>(tables_.losses[at].loss));
        if (!is_full) tally.weight += weight;
      }
    }
    for (int i = 0; i < group.end_option - group.first_option; ++i)
      query_.tallies[i].gain /= query_.tallies[i].weight + common_weight;
  }

  // A number that is left out has the neighbour's value.
  constexpr Number value_of(int axis, const Neighbour& other) const {
    const Field& wanted = query_.numbers[axis];
    if (wanted.is_given) return wanted.value;
    const double tuned = tables_.numbers[other.entry * sizes_.number_count + axis];
    return wanted.value.is_real || tuned >= 0x1p63 ? number(tuned) : number(static_cast<long long>(tuned));
  }

  constexpr bool allows(int index, const Neighbour& other) const {
    const Option& option = tables_.options[index];
    if (option.is_suspect && !(other.is_same && index == own_option(other))) return false;
    Number* const stack = query_.stack;
    int size = 0;
    for (int at = option.first_step; at < option.end_step;) {
      const auto [action, argument] = tables_.steps[at++];
      if (action <= Action::field) {
        stack[size++] = action == Action::constant ? tables_.constants[argument] : value_of(argument, other);
      } else if (action == Action::invert) {
        stack[size - 1] = number(stack[size - 1].real == 0 ? 1LL : 0LL);
      } else if (action < Action::or_else) {
        --size;
        if (!operate(action, stack[size - 1], stack[size])) return false;
      } else if ((stack[size - 1].real != 0) == (action == Action::or_else)) {
        stack[size - 1] = number(action == Action::or_else ? 1LL : 0LL);
        at = argument;
      } else {
        --size;
      }
    }
    return stack[0].real != 0;
  }

  constexpr bool is_nearer(const Neighbour& one, const Neighbour& other) const {
    if (one.distance != other.distance) return one.distance < other.distance;
    return tables_.entries[one.entry].winner < tables_.entries[other.entry].winner;
  }

  // Logarithms are rounded, so only the numbers themselves tell that a problem is the wanted one.
  constexpr void offer(double distance, int group, int entry) {
    bool is_same = distance < 1e-6;
    for (int axis = 0; is_same && axis < sizes_.number_count; ++axis)
      is_same = query_.coordinates[axis].weight == 0 ||
                query_.numbers[axis].value.real == tables_.numbers[entry * sizes_.number_count + axis];
    const Neighbour offered{is_same ? 0 : distance + 1e-9, group, entry, is_same};
    if (found_ == wanted_ && !is_nearer(offered, near_[found_ - 1])) return;
    if (wants_winner_ && !allows(own_option(offered), offered)) return;
    int at = found_ < wanted_ ? found_++ : found_ - 1;
    for (; at > 0 && is_nearer(offered, near_[at - 1]); --at) near_[at] = near_[at - 1];
    near_[at] = offered;
    if (found_ == wanted_) reach_ = near_[found_ - 1].distance + 1e-9;
  }

  constexpr void visit(int group, int entry) {
    const int count = sizes_.number_count + 1;
    double distance = 0;
    for (int i = 0; i < count; ++i)
      distance += query_.coordinates[i].weight *
                  magnitude(query_.coordinates[i].value - tables_.coordinates[entry * count + i]);
    if (distance <= reach_) offer(distance, group, entry);
  }

  // No entry from `first` to `end` is nearer than `least`.
  constexpr void walk(int group, int first, int end, double least) {
    if (end - first <= leaf_size) {
      for (int entry = first; entry < end; ++entry) visit(group, entry);
      return;
    }
    const int middle = first + (end - first) / 2, split = tables_.entries[middle].split;
    Coordinate& wanted = query_.coordinates[split];
    const double offset = wanted.value - tables_.coordinates[middle * (sizes_.number_count + 1) + split];
    walk(group, offset < 0 ? first : middle + 1, offset < 0 ? middle : end, least);

    const double gap = wanted.weight * magnitude(offset), outer_gap = wanted.gap;
    if (least - outer_gap + gap > reach_ || wanted.bound * magnitude(offset) > reach_) return;
    visit(group, middle);
    wanted.gap = gap;
    walk(group, offset < 0 ? middle + 1 : first, offset < 0 ? end : middle, least - outer_gap + gap);
    wanted.gap = outer_gap;
  }

  constexpr void set_coordinates(int group) {
    double combined = 0;
    bool has_factors = true;
    for (int i = 0; i < sizes_.number_count; ++i) {
      const Axis& axis = tables_.axes[group * sizes_.number_count + i];
      const double weight = axis.weight == 0 || !query_.numbers[i].is_given ? 0
                            : wants_winner_                                 ? 1
                                                                            : axis.weight;
      query_.coordinates[i] = {logarithm(query_.numbers[i].value.real, tables_.units[i]), weight, weight, 0};
      combined += axis.exponent * query_.coordinates[i].value;
      has_factors = has_factors && (axis.exponent == 0 || weight != 0);
    }
    // The differences in the factors add up to at least that in the product.
    const double emphasis = has_factors && !wants_winner_ ? tables_.groups[group].emphasis : 0;
    query_.coordinates[sizes_.number_count] = {combined, emphasis, has_factors ? emphasis + 1 : 0, 0};
  }

  constexpr bool has_text(int group, int text) const {
    const std::string_view tuned = tables_.texts[group * sizes_.text_count + text];
    return !query_.texts[text] || tuned.empty() || *query_.texts[text] == tuned;
  }

  // Walks the groups that have the wanted texts, and returns whether there are any.
  constexpr bool walk_groups(bool are_solved, bool on_any_device) {
    bool has_any = false;
    for (int group = 0; group < sizes_.group_count; ++group) {
      bool matches = tables_.groups[group].is_solved == are_solved;
      for (int text = on_any_device ? 1 : 0; matches && text < sizes_.text_count; ++text)
        matches = has_text(group, text);
      if (!matches) continue;
      has_any = true;
      set_coordinates(group);
      walk(group, tables_.groups[group].first_entry, tables_.groups[group].end_entry, 0);
    }
    return has_any;
  }

  constexpr bool is_unsolved(bool on_any_device) const {
    Search search(sizes_, tables_, query_);
    search.reach_ = 1e-6;
    search.walk_groups(false, on_any_device);
    return search.near_[0].is_same;
  }

  // Another device's problems are taken only if the wanted device has none.
  constexpr bool find() {
    const bool is_foreign = !walk_groups(true, false);
    if (is_foreign) walk_groups(true, true);
    if (found_ == 0 || (is_foreign && is_unsolved(false))) return false;
    return near_[0].is_same || !is_unsolved(is_foreign);
  }

  Sizes sizes_;
  const Tables& tables_;
  const Query& query_;
  bool wants_winner_ =
      false;  // It goes by the numbers alone, and takes only a problem whose winner is allowed.
  int wanted_ = 1, found_ = 0;
  Neighbour near_[neighbour_count]{};  // The nearest comes first.
  double reach_ = 1e300;               // No farther problem can become one of them.
};
// NOLINTEND(misc-no-recursion)

}  // namespace warpsweep::lookup
