// Finds the configuration for a problem, from the tables of tables.hpp. What stands inside the namespace is
// copied into every exported header, so it is C++17 that any compiler can evaluate as a constant. A forecast
// runs this same code, and export/lookup.py does the same in Python.
#pragma once

#include <climits>
#include <cmath>
#include <optional>
#include <string_view>

namespace warpsweep::lookup {

// ---- The rules ----

struct Number {
  long long whole = 0;
  double real = 0;  // An integer has its value here too.
  bool is_real = false;
};

constexpr Number number(long long whole) { return {whole, static_cast<double>(whole), false}; }
constexpr Number number(double real) { return {0, real, true}; }

// A condition is a program for a stack machine. The first three actions and the last two have an argument.
enum class Action : unsigned char {
  constant,
  field,
  invert,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  power,
  shift,
  least,
  greatest,
  ceil_div,
  less,
  at_most,
  greater,
  at_least,
  equal,
  unequal,
  or_else,
  and_then
};

struct Step {
  Action action;
  int argument;
};

// These return nothing for an overflow or a division by zero, with which no rule holds.
using Integer = std::optional<long long>;

constexpr Integer product(long long left, long long right) {
  if ((left | right) >= 0 && (left | right) <= INT_MAX) return left * right;
  if (left == 0 || right == 0) return 0;
  const bool overflows = (left > 0) == (right > 0)
                             ? (left > 0 ? left > LLONG_MAX / right : left < LLONG_MAX / right)
                             : (left > 0 ? right < LLONG_MIN / left : left < LLONG_MIN / right);
  return overflows ? Integer() : Integer(left * right);
}

constexpr Integer power(long long base, long long exponent) {
  long long result = 1;
  for (; exponent > 0; exponent /= 2) {
    const Integer next = product(result, exponent % 2 != 0 ? base : 1),
                  square = product(base, exponent > 1 ? base : 1);
    if (!next || !square) return {};
    result = *next;
    base = *square;
  }
  return exponent < 0 ? Integer() : Integer(result);
}

constexpr Integer on_integers(Action action, long long left, long long right) {
  switch (action) {
    case Action::add:
      return (right > 0 ? left > LLONG_MAX - right : left < LLONG_MIN - right) ? Integer()
                                                                               : Integer(left + right);
    case Action::subtract:
      return (right < 0 ? left > LLONG_MAX + right : left < LLONG_MIN + right) ? Integer()
                                                                               : Integer(left - right);
    case Action::multiply: return product(left, right);
    case Action::power: return power(left, right);
    case Action::shift: {
      const Integer factor = left == 0 && right > 0 ? Integer(1) : power(2, right);
      return factor ? product(left, *factor) : factor;
    }
    case Action::least: return left < right ? left : right;
    case Action::greatest: return left < right ? right : left;
    default: break;
  }
  if (right == 0) return {};
  if (right == -1) return action == Action::remainder ? Integer(0) : product(left, right);
  if (action == Action::remainder) return left % right;
  return left / right +
         (action == Action::ceil_div && left % right != 0 && (left < 0) == (right < 0) ? 1 : 0);
}

constexpr std::optional<double> on_reals(Action action, double left, double right) {
  if (right == 0 && (action == Action::divide || action == Action::remainder || action == Action::ceil_div))
    return {};
  switch (action) {
    case Action::add: return left + right;
    case Action::subtract: return left - right;
    case Action::multiply: return left * right;
    case Action::divide: return left / right;
    case Action::remainder: return std::fmod(left, right);
    case Action::power: return std::pow(left, right);
    case Action::shift: return left * std::exp2(right);
    case Action::least: return right < left ? right : left;
    case Action::greatest: return left < right ? right : left;
    default: return std::ceil(left / right);
  }
}

template <class Value>
constexpr bool compare(Action action, Value left, Value right) {
  switch (action) {
    case Action::less: return left < right;
    case Action::at_most: return left <= right;
    case Action::greater: return left > right;
    case Action::at_least: return left >= right;
    default: return (left == right) == (action == Action::equal);
  }
}

// Puts the result in place of `left`, unless there is none.
constexpr bool operate(Action action, Number& left, const Number& right) {
  const bool is_real = left.is_real || right.is_real;
  if (action >= Action::less) {
    left = number(
        (is_real ? compare(action, left.real, right.real) : compare(action, left.whole, right.whole)) ? 1LL
                                                                                                      : 0LL);
    return true;
  }
  if (!is_real) {
    const Integer result = on_integers(action, left.whole, right.whole);
    left = number(result.value_or(0));
    return result.has_value();
  }
  left = number(on_reals(action, left.real, right.real).value_or(HUGE_VAL));
  return left.real > -HUGE_VAL && left.real < HUGE_VAL;
}

// ---- The tables ----

// The problems that have the same texts. Their entries form a k-d tree, with the root in the middle.
struct Group {
  int first_entry, end_entry;
  int first_option, end_option;  // The most useful comes first.
  bool is_solved;                // If not, nothing may be returned for its problems.
};

struct Entry {
  int winner;                // Its index in `winners`.
  int axis;                  // The number by which it divides the entries on either side.
  int first_loss, end_loss;  // The configuration that serves it comes first.
};

// A configuration, and the condition under which a problem of its group may have it.
struct Option {
  int choice;  // Its index in `choices`.
  int first_step, end_step;
  bool is_suspect;  // It has gone wrong for some problem, so it is only for those that it has passed.
};

// The logarithm of a configuration's slowdown on one problem.
struct Loss {
  int option;
  float loss;
};

struct Tables {
  int group_count, text_count, number_count;
  const Group* groups;
  const std::string_view* texts;  // For each group, the device first. An empty one matches any.
  const int* emphases;  // For each group and number, how much it counts. Zero if the group lacks it.
  const Entry* entries;
  const double* numbers;  // For each entry.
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

struct Query {
  const std::optional<std::string_view>* texts;
  const Field* numbers;
  Number* stack;  // Room for the deepest condition.
  float* gains;   // A zero for each option of the largest group.
};

inline constexpr int neighbour_count = 4;
inline constexpr float unknown_loss = 0.25F;  // What a configuration is taken to lose where it has no time.

constexpr double ratio(double one, double other) {
  if (one > 0 && other > 0) return (one > other ? one : other) / (one > other ? other : one);
  if (one < 0 && other < 0) return one < other ? one / other : other / one;
  return one == other ? 1 : 2 + (one > other ? one - other : other - one);
}

// NOLINTBEGIN(misc-no-recursion): the trees are balanced.
class Search {
 public:
  constexpr Search(const Tables& tables, const Query& query) : tables_(tables), query_(query) {}

  // The nearest problem whose winner may serve the wanted one, as an index in `winners`, or -1.
  constexpr int nearest() {
    is_plain_ = true;
    return find(1) ? tables_.entries[near_[0].entry].winner : -1;
  }

  // The allowed configuration that has lost the least on the nearest problems, as an index in `choices`, or
  // -1.
  constexpr int choose() {
    if (!find(neighbour_count)) return -1;
    const Group& group = tables_.groups[near_[0].group];
    if (near_[0].distance == 1 && allows(own_option(near_[0].entry), near_[0]))
      return tables_.options[own_option(near_[0].entry)].choice;

    float* const gains = query_.gains;
    for (int i = 0; i < found_; ++i) {
      const auto nearness = static_cast<float>(near_[0].distance / near_[i].distance);
      const Entry& entry = tables_.entries[near_[i].entry];
      for (int at = entry.first_loss; at < entry.end_loss && near_[i].group == near_[0].group; ++at)
        gains[tables_.losses[at].option - group.first_option] +=
            nearness * nearness * (unknown_loss - tables_.losses[at].loss);
    }
    constexpr float refused = -1e30F;
    for (;;) {
      int best = 0;
      for (int i = 1; i < group.end_option - group.first_option; ++i)
        best = gains[i] > gains[best] ? i : best;
      if (gains[best] == refused) return -1;
      if (allows(group.first_option + best, {HUGE_VAL, near_[0].group, near_[0].entry}))
        return tables_.options[group.first_option + best].choice;
      gains[best] = refused;
    }
  }

 private:
  struct Neighbour {
    double distance = 0;  // The product of the ratios of the numbers. It is 1 for the same problem.
    int group = 0, entry = 0;
  };

  constexpr int own_option(int entry) const {
    return tables_.losses[tables_.entries[entry].first_loss].option;
  }

  // A number that is left out has the neighbour's value.
  constexpr Number value_of(int axis, int entry) const {
    const Field& wanted = query_.numbers[axis];
    if (wanted.is_given) return wanted.value;
    const double tuned = tables_.numbers[entry * tables_.number_count + axis];
    return wanted.value.is_real || tuned >= 0x1p63 ? number(tuned) : number(static_cast<long long>(tuned));
  }

  constexpr bool allows(int index, const Neighbour& near) const {
    const Option& option = tables_.options[index];
    if (option.is_suspect && near.distance != 1) return false;
    Number* const stack = query_.stack;
    int size = 0;
    for (int at = option.first_step; at < option.end_step;) {
      const auto [action, argument] = tables_.steps[at++];
      if (action <= Action::field) {
        stack[size++] =
            action == Action::constant ? tables_.constants[argument] : value_of(argument, near.entry);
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

  constexpr double along(int axis, int group, double tuned) const {
    const int emphasis =
        query_.numbers[axis].is_given ? tables_.emphases[group * tables_.number_count + axis] : 0;
    if (emphasis == 0) return 1;
    const double once = ratio(query_.numbers[axis].value.real, tuned);
    double result = once;
    for (int i = 1; i < emphasis && !is_plain_; ++i) result *= once;
    return result;
  }

  constexpr bool is_nearer(const Neighbour& one, const Neighbour& other) const {
    if (one.distance != other.distance) return one.distance < other.distance;
    return tables_.entries[one.entry].winner < tables_.entries[other.entry].winner;
  }

  constexpr void offer(const Neighbour& near) {
    if (found_ == wanted_ && !is_nearer(near, near_[found_ - 1])) return;
    if (is_plain_ && tables_.groups[near.group].is_solved && !allows(own_option(near.entry), near)) return;
    int at = found_ < wanted_ ? found_++ : found_ - 1;
    for (; at > 0 && is_nearer(near, near_[at - 1]); --at) near_[at] = near_[at - 1];
    near_[at] = near;
  }

  constexpr void walk(int group, int first, int end) {
    while (first < end) {
      const int middle = first + (end - first) / 2, axis = tables_.entries[middle].axis;
      const double* const tuned = tables_.numbers + middle * tables_.number_count;
      const double wanted = query_.numbers[axis].value.real;
      const bool is_below = wanted < tuned[axis];
      walk(group, is_below ? first : middle + 1, is_below ? middle : end);
      // No positive number on the other side is nearer than the middle, and any other is beyond 2 + wanted.
      const double farthest = found_ == wanted_ ? near_[found_ - 1].distance : HUGE_VAL;
      if (wanted > 0 && tuned[axis] > 0 && 2 + wanted > farthest &&
          along(axis, group, tuned[axis]) > farthest)
        return;
      double distance = 1;
      for (int i = 0; i < tables_.number_count; ++i) distance *= along(i, group, tuned[i]);
      offer({distance, group, middle});
      (is_below ? first : end) = is_below ? middle + 1 : middle;
    }
  }

  constexpr bool has_text(int group, int text) const {
    const std::string_view tuned = tables_.texts[group * tables_.text_count + text];
    return !query_.texts[text] || tuned.empty() || *query_.texts[text] == tuned;
  }

  // Walks the groups that have the wanted texts, and returns whether there are any.
  constexpr bool walk_groups(bool are_solved, bool on_any_device) {
    bool has_any = false;
    for (int group = 0; group < tables_.group_count; ++group) {
      bool matches = tables_.groups[group].is_solved == are_solved;
      for (int text = on_any_device ? 1 : 0; matches && text < tables_.text_count; ++text)
        matches = has_text(group, text);
      if (matches) walk(group, tables_.groups[group].first_entry, tables_.groups[group].end_entry);
      has_any = has_any || matches;
    }
    return has_any;
  }

  constexpr bool is_unsolved(bool on_any_device) const {
    Search search(tables_, query_);
    search.walk_groups(false, on_any_device);
    return search.found_ != 0 && search.near_[0].distance == 1;
  }

  // Another device's problems are taken only if the wanted device has none.
  constexpr bool find(int count) {
    wanted_ = count;
    const bool is_foreign = !walk_groups(true, false);
    if (is_foreign) walk_groups(true, true);
    if (found_ == 0 || (is_foreign && is_unsolved(false))) return false;
    return near_[0].distance == 1 || !is_unsolved(is_foreign);
  }

  const Tables& tables_;
  const Query& query_;
  bool is_plain_ =
      false;  // It goes by the plain ratios, and takes only the problems whose winners are allowed.
  int wanted_ = 1, found_ = 0;
  Neighbour near_[neighbour_count]{};  // The nearest comes first.
};
// NOLINTEND(misc-no-recursion)

}  // namespace warpsweep::lookup
