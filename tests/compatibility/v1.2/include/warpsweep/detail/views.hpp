// The `at` that each step receives: a view of the point, cheap to copy. `at[parameter]` is its value and
// `at[buffer]` its elements.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <type_traits>

#include "warpsweep/detail/elements.hpp"
#include "warpsweep/detail/handles.hpp"
#include "warpsweep/detail/stop.hpp"

namespace warpsweep {

template <class Integer>
__host__ __device__ constexpr Integer divide_up(Integer count, std::type_identity_t<Integer> each) {
  return count / each + (count % each != 0 ? 1 : 0);
}

// What every step can see.
class View {
 public:
  explicit View(warpsweep_call* call) : call_(call) {}

  template <class T>
  bool has(Parameter<T> parameter) const {
    return call_->values[parameter.index].is_set != 0;
  }

  template <class T>
  T operator[](Parameter<T> parameter) const {
    if (!has(parameter)) fail("parameter '" + parameter.declared().name + "' has no value in this step");
    const warpsweep_value& value = call_->values[parameter.index];
    if constexpr (std::is_same_v<T, Text>) {
      return {static_cast<const char*>(value.data), value.length};
    } else if constexpr (std::is_same_v<T, List>) {
      return {static_cast<const std::int64_t*>(value.data), value.length};
    } else if constexpr (std::is_same_v<T, File>) {
      return {static_cast<const char*>(value.data)};
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(value.real);
    } else {
      return static_cast<T>(value.integer);
    }
  }

  template <class T>
  Span<T> operator[](Buffer<T> buffer) const {
    const warpsweep_array& array = call_->arrays[buffer.index];
    return {static_cast<T*>(array.data), array.length};
  }

  // Where this chunk of a pipelined job starts among the items. It is zero for a whole job.
  std::size_t first_item() const {
    return call_->struct_size > offsetof(warpsweep_call, first_item) ? call_->first_item : 0;
  }

 protected:
  template <class T>
  Span<T> allocate(std::size_t count) const {
    const std::size_t bytes = count > SIZE_MAX / sizeof(T) ? SIZE_MAX : count * sizeof(T);
    void* data = call_->scratch(call_, bytes);
    if (data == nullptr) skip("");  // The host has said why.
    return {static_cast<T*>(data), count};
  }

  warpsweep_call* call_;
};

enum class Role : std::uint8_t {
  absent = WARPSWEEP_ABSENT,
  input = WARPSWEEP_INPUT,
  output = WARPSWEEP_OUTPUT,
  in_out = WARPSWEEP_IN_OUT
};

// Shapes a problem before anything is allocated. `at[buffer]` has a size but no data.
class Resolve : public View {
 public:
  using View::View;

  // For derived parameters. Text must outlive the step, as a literal does.
  template <class T>
  void set(Parameter<T> parameter, std::type_identity_t<T> to) const {
    warpsweep_value& value = derived(parameter);
    value.is_set = 1;
    if constexpr (std::is_same_v<T, Text> || std::is_same_v<T, List>) {
      value.data = to.data();
      value.length = to.size();
    } else if constexpr (std::is_floating_point_v<T>) {
      value.real = to;
    } else {
      value.integer = static_cast<std::int64_t>(to);
    }
  }
  template <class T>
  void set_default(Parameter<T> parameter, std::type_identity_t<T> to) const {
    if (!has(parameter)) set(parameter, to);
  }
  // The parameter does not apply to this problem: its cell stays empty, and a sweep that gives it several
  // values gets no extra points from them.
  template <class T>
  void clear(Parameter<T> parameter) const {
    derived(parameter).is_set = 0;
  }

  template <class T>
  void set_length(Buffer<T> buffer, std::size_t length) const {
    call_->arrays[buffer.index].length = length;
  }
  template <class T>
  void set_role(Buffer<T> buffer, Role role) const {
    call_->arrays[buffer.index].role = static_cast<std::uint64_t>(role);
  }
  // Sets how many bytes of this buffer the job must read and write. By default each input counts as read
  // once, and each output as written once.
  template <class T>
  void set_traffic(Buffer<T> buffer, double bytes_read, double bytes_written) const {
    call_->arrays[buffer.index].bytes_read = bytes_read;
    call_->arrays[buffer.index].bytes_written = bytes_written;
  }
  void set_items(double items) const { call_->items = items; }
  void set_operations(double operations) const { call_->operations = operations; }

 private:
  template <class T>
  warpsweep_value& derived(Parameter<T> parameter) const {
    if ((parameter.declared().flags & WARPSWEEP_DERIVED) == 0) {
      fail("resolve changes parameter '" + parameter.declared().name + "': declare it with .derived()");
    }
    return call_->values[parameter.index];
  }
};

// A step on the CPU: fill, reference, check, answer, or a CPU variant.
class Host : public View {
 public:
  using View::View;

  std::uint64_t seed() const { return call_->seed; }
  std::size_t threads() const { return call_->threads; }

  // A key for random_bits and random_value that differs with the seed and with `stream`.
  std::uint64_t random_key(std::uint64_t stream) const { return detail::random_key(seed(), stream); }

  // Calls `body(begin, end)` on all cores, on ranges that cover [0, count) and start at multiples of `grain`.
  template <class Body>
  void parallel_ranges(std::size_t count, std::size_t grain, const Body& body) const {
    struct Work {
      const Body& body;
      std::exception_ptr error;
      bool failed;
    } work{body, nullptr, false};
    const auto run = [](void* data, std::uint64_t begin, std::uint64_t end) {
      Work& shared = *static_cast<Work*>(data);
      try {
        shared.body(begin, end);
      } catch (...) {
        if (!__atomic_test_and_set(&shared.failed, __ATOMIC_RELAXED)) shared.error = std::current_exception();
      }
    };
    call_->parallel_for(count, grain, run, &work);
    if (work.error) std::rethrow_exception(work.error);
  }

  // Calls `body(i)` for each i in [0, count). A thread takes at least `grain` of them, so raise that if a
  // short loop is not worth waking threads for.
  template <class Body>
  void parallel_for(std::size_t count, const Body& body, std::size_t grain = 1) const {
    parallel_ranges(count, grain, [&body](std::size_t begin, std::size_t end) {
      const Body local = body;  // No store can alias a local copy, so the loop can be vectorised.
      for (std::size_t i = begin; i < end; ++i) local(i);
    });
  }

  // Gives `data` the values of random_value for this seed and `stream`.
  template <class T>
  void fill_random(Span<T> data, std::uint64_t stream) const {
    const std::uint64_t key = random_key(stream);
    parallel_ranges(data.size(), 1 << 14, [=](std::size_t begin, std::size_t end) {
      detail::fill_random(data.data(), key, begin, end);
    });
  }

  // Uninitialised host memory that lasts for the point. Only while a CPU variant prepares.
  template <class T>
  Span<T> scratch(std::size_t count) const {
    return allocate<T>(count);
  }
};

// A step on the GPU. `at[buffer]` is memory that kernels can use, in whichever mode the point has.
class Gpu : public View {
 public:
  explicit Gpu(warpsweep_call* call)
      : View(call),
        block(call->block[0], call->block[1], call->block[2]),
        stream(static_cast<cudaStream_t>(call->stream)),
        multiprocessors(call->multiprocessors) {}

  dim3 block;
  cudaStream_t stream;
  unsigned multiprocessors;

  unsigned threads() const { return block.x * block.y * block.z; }

  // Clears an output on the stream. A launch that adds to an output must call this first, since outputs are
  // filled with garbage before a checked launch. An output that all chunks of a pipelined job share is
  // cleared only by the first.
  template <class T>
  void zero(Buffer<T> output) const {
    if (first_item() != 0 && output.declared().table.group_items == 0) return;
    check(cudaMemsetAsync((*this)[output].data(), 0, (*this)[output].size_bytes(), stream));
  }

  // The warps of a block, for a kernel that works in whole ones. Skips the point for any other block.
  unsigned whole_warps() const {
    if (threads() % 32 != 0) skip("needs a block of whole warps: a multiple of 32 threads");
    return threads() / 32;
  }

  // A grid of `block` with a thread for each of x * y * z items. Skips the point if no grid is that large.
  dim3 grid_for(std::size_t x, std::size_t y = 1, std::size_t z = 1) const {
    return grid_of(divide_up(x, block.x), divide_up(y, block.y), divide_up(z, block.z));
  }

  // The same from numbers of blocks.
  static dim3 grid_of(std::size_t x, std::size_t y = 1, std::size_t z = 1) {
    if (x > INT32_MAX || y > UINT16_MAX || z > UINT16_MAX) {
      skip("needs a grid of " + detail::spell(x) + "x" + detail::spell(y) + "x" + detail::spell(z) +
           " blocks; the largest is 2147483647x65535x65535");
    }
    const auto at_least_one = [](std::size_t count) { return count == 0 ? 1 : static_cast<unsigned>(count); };
    return {at_least_one(x), at_least_one(y), at_least_one(z)};
  }

  // Uninitialised device memory that lasts for the point. Only while a variant prepares, or in a reference.
  template <class T>
  Span<T> scratch(std::size_t count) const {
    return allocate<T>(count);
  }
};

}  // namespace warpsweep
