#include <warpsweep/detail/elements.hpp>

#include "worker/gpu/anywhere.cuh"
#include "worker/gpu/values.hpp"

namespace warpsweep {
namespace {

// Has `make(results)` fill an array at `place`, and returns that on the host.
template <class T, class Make>
std::vector<T> gathered(Place place, std::size_t count, const Make& make) {
  std::vector<T> results(count);
  if (place != Place::device) {
    make(results.data());
    return results;
  }
  const Allocation on_device(place, count * sizeof(T));
  make(on_device.region().as<T>().data());
  copy(on_device.region(), {reinterpret_cast<std::byte*>(results.data()), count * sizeof(T)});
  return results;
}

// Part p has the elements from p * part_stride on, at distances of `stride`.
struct MeasureParts {
  Elements values;
  std::size_t part_length, part_stride, stride;
  Extent* parts;

  __host__ __device__ void operator()(std::size_t part) const {
    Extent found;
    for (std::size_t taken = 0, i = part * part_stride; taken < part_length && i < values.count;
         ++taken, i += stride) {
      const double value = values[i];
      if (is_finite(value)) {
        found = {found.finite + 1, found.not_finite, smaller(found.lowest, value),
                 larger(found.highest, value)};
      } else {
        ++found.not_finite;
      }
    }
    parts[part] = found;
  }
};

// One value is taken from each stretch, at a random place, so as not to keep to one column of a matrix.
struct Pick {
  Elements values;
  std::size_t stretch;
  double* picked;

  __host__ __device__ void operator()(std::size_t i) const {
    picked[i] = values[i * stretch + random_bits(0, i) % stretch];
  }
};

struct Nudge {
  Elements values;
  double step, lowest, highest;
  std::uint64_t key;

  __host__ __device__ void operator()(std::size_t i) const {
    const double value = values[i];
    const double within_one = static_cast<double>(static_cast<std::int64_t>(random_bits(key, i))) * 0x1p-63;
    if (is_finite(value)) values.set(i, smaller(larger(value * (1 + step * within_one), lowest), highest));
  }
};

struct Distort {
  Elements values;
  Distortion distortion;
  double largest;
  std::uint64_t key;

  __host__ __device__ void operator()(std::size_t i) const {
    using Sign = Distortion::Sign;
    const auto [sign, offset, factor, one_in] = distortion;
    const double value = values[i];
    const std::uint64_t bits = random_bits(key, i);
    const bool is_end = one_in != 1 && (i == 0 || i + 1 == values.count);
    const bool is_negative =
        sign == Sign::own ? value < 0
                          : sign == Sign::negative || (sign == Sign::random && !is_end && bits >> 63 != 0);
    const double size = is_end ? largest * factor
                               : (fabs(value) + offset * largest) *
                                     (static_cast<std::uint32_t>(bits) % one_in == 0 ? factor : 1);
    if (is_finite(value)) values.set(i, is_negative ? -size : size);
  }
};

}  // namespace

// A core reads one stretch of memory, and the threads of a GPU read neighbouring elements.
Extent extent_of(Region region, Element element) {
  const Elements values(region, element);
  const std::size_t parts =
      std::min<std::size_t>(region.on_device() ? values.count / 256 : values.count >> 16, 1 << 14) + 1;
  const std::size_t length = (values.count + parts - 1) / parts;
  const auto measure = [&](Extent* found) {
    for_each_index(region.place, parts,
                   region.on_device() ? MeasureParts{values, length, 1, parts, found}
                                      : MeasureParts{values, length, length, 1, found},
                   1);
  };
  Extent total;
  for (const Extent& part : gathered<Extent>(region.place, parts, measure))
    total = {total.finite + part.finite, total.not_finite + part.not_finite,
             std::min(total.lowest, part.lowest), std::max(total.highest, part.highest)};
  return total;
}

std::vector<double> some_values(Region region, Element element) {
  const Elements values(region, element);
  const std::size_t stretch = values.count / 4096 + 1, count = values.count / stretch;
  return gathered<double>(region.place, count, [&](double* picked) {
    for_each_index(region.place, count, Pick{values, stretch, picked});
  });
}

void nudge(Region region, Element element, double step, const Extent& extent, std::uint64_t key) {
  const Elements values(region, element);
  for_each_index(region.place, values.count, Nudge{values, step, extent.lowest, extent.highest, key});
}

void distort(Region region, Element element, const Distortion& distortion, std::uint64_t key) {
  const Elements values(region, element);
  for_each_index(region.place, values.count,
                 Distort{values, distortion, extent_of(region, element).largest_magnitude(), key});
}

}  // namespace warpsweep
