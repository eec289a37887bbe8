#include <map>

#include "model/data_types.hpp"
#include "worker/gpu/anywhere.cuh"
#include "worker/gpu/margins.hpp"
#include "worker/gpu/values.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t neighbours = 32;

struct NoteMove {
  Margin* moves;
  Elements nudged, expected;
  double whole_below;

  // A real that is a small whole number both times is an index or a count, which no rounding moves.
  __host__ __device__ bool is_whole(double value) const {
    return fabs(value) < whole_below && value == floor(value);
  }

  __host__ __device__ void operator()(std::size_t i) const {
    const double distance = fabs(nudged[i] - expected[i]);
    if (is_finite(distance) && distance > size_of_margin(moves[i]) &&
        !(is_whole(nudged[i]) && is_whole(expected[i])))
      moves[i] = margin_of(distance);
  }
};

// The values of a group of neighbours. The last group also has those that are left over.
template <class T>
struct SortedList {
  T values[2 * neighbours];
  int size = 0;

  __host__ __device__ void insert(T value, bool unless_known) {
    int place = size;
    while (place > 0 && values[place - 1] > value) --place;
    if (unless_known && place > 0 && values[place - 1] == value) return;
    for (int i = size++; i > place; --i) values[i] = values[i - 1];
    values[place] = value;
  }
};

// The values are sorted and distinct. Of fewer than four, any might be an outlier.
__host__ __device__ double spread_of(const double* values, std::size_t count) {
  return count < 4 ? 0 : values[count - 1 - count / 4] - values[count / 4];
}

struct Settle {
  Margin* margins;
  Elements expected;
  std::size_t groups;
  double step;  // Zero if there are no moves.
  double share;
  double whole_spread;
  double sum_share, sum_epsilon;  // Of the type in which sums are kept.

  __host__ __device__ void operator()(std::size_t group) const {
    constexpr int fewest_moves = 8;  // Fewer are more likely unlike results than a sample of one kind.
    const std::size_t first = group * neighbours,
                      end = group + 1 == groups ? expected.count : first + neighbours;
    SortedList<double> values;
    SortedList<Margin> moves;
    for (std::size_t i = first; i < end; ++i) {
      if (is_finite(expected[i])) values.insert(expected[i], true);
      if (margins[i] != 0) moves.insert(margins[i], false);
    }
    const double spread =
        larger(whole_spread, spread_of(values.values, static_cast<std::size_t>(values.size)));
    const double usual_move = moves.size < fewest_moves ? 0 : size_of_margin(moves.values[moves.size / 2]);
    for (std::size_t i = first; i < end; ++i) {
      const double size = fabs(expected[i]), move = larger(size_of_margin(margins[i]), usual_move);
      margins[i] = is_finite(size) ? margin_of(margin(size, move, spread)) : 0;
    }
  }

  __host__ __device__ double margin(double size, double move, double spread) const {
    const double by_values = larger(size / 2, spread);
    if (step == 0) return share * by_values + sum_share * size;
    // A result that jumps, as those of a compaction do when one more element is kept, moves far beyond its
    // rounding. A few results may also have cancelled, with no others to show their usual size.
    constexpr double most_cancelling = 64;
    const double terms =
        expected.count < neighbours ? move / step : smaller(move / step, most_cancelling * by_values);
    // A sum of n terms of one sign is sqrt(n) times its `terms`, and its relative error grows with sqrt(n)
    // too.
    const double of_long_sum = terms == 0 ? sum_share : smaller(sum_share, sum_epsilon * size / terms);
    // The last part is for a result that a ReLU has cut to zero in every run.
    return share * terms + of_long_sum * size + sum_share / 10 * whole_spread;
  }
};

// The place in some_values() of each distinct finite value.
std::map<double, std::size_t> distinct_values(Region region, Element element) {
  std::map<double, std::size_t> places;
  for (std::size_t place = 0; const double value : some_values(region, element)) {
    if (is_finite(value)) places.emplace(value, place);
    ++place;
  }
  return places;
}

}  // namespace

void note_moves(Region moves, Region nudged, Region expected, Element element) {
  const std::span all = moves.as<Margin>();
  for_each_index(moves.place, all.size(),
                 NoteMove{all.data(),
                          {nudged, element},
                          {expected, element},
                          std::ldexp(1, facts_of(element).fraction_bits - 3)});
}

void settle_margins(Region moves, Region expected, Element element, double step, double share) {
  std::vector<double> sorted;
  for (const auto& [value, place] : distinct_values(expected, element)) sorted.push_back(value);
  const bool is_double = element == Element::f64;
  const Settle settle{moves.as<Margin>().data(),
                      {expected, element},
                      std::max<std::size_t>(moves.as<Margin>().size() / neighbours, 1),
                      holds_only(moves, std::byte{0}) ? 0 : step,
                      share,
                      spread_of(sorted.data(), sorted.size()),
                      facts_of(is_double ? Element::f64 : Element::f32).rounding.share,
                      is_double ? DBL_EPSILON / 2 : FLT_EPSILON / 2};
  for_each_index(moves.place, settle.groups, settle, 1 << 8);
}

double typical_margin(Region margins, Region expected, Element element) {
  const std::vector<double> codes = some_values(margins, Element::u16);
  std::vector<double> found;
  for (const auto& [value, place] : distinct_values(expected, element))
    found.push_back(size_of_margin(static_cast<Margin>(codes[place])));
  std::sort(found.begin(), found.end());
  return found.empty() ? 0 : found[(found.size() - 1) / 2];
}

}  // namespace warpsweep
