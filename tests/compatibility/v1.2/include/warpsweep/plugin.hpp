// All that a C++ plugin includes. A plugin declares its parameters, its buffers, the right answer and its
// variants; warpsweep allocates, copies, checks and times.
//
//   WARPSWEEP_PLUGIN(twice, "y = 2 * x") {
//     auto n = plugin.size("elements", 1 << 20);
//     auto x = plugin.input<float>("x", n);
//     auto y = plugin.output<float>("y", n);
//     plugin.reference([=](const warpsweep::Host& at) { ... at[y][i] = 2 * at[x][i] ... });
//     plugin.gpu_variant("plain", [=](const warpsweep::Gpu& at) {
//       twice<<<at.grid_for(at[n]), at.block, 0, at.stream>>>(at[x], at[y]);
//     });
//   }
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <utility>

#include "warpsweep/detail/prebuilt.hpp"
#include "warpsweep/detail/views.hpp"

#ifdef WARPSWEEP_USES_PREBUILT
#define WARPSWEEP_TABLE(...) warpsweep::detail::prebuilt_table(warpsweep_declare, __VA_ARGS__)
#else
#include "warpsweep/detail/entry.hpp"
#define WARPSWEEP_TABLE(...) \
  warpsweep::detail::Entry<warpsweep::Plugin, warpsweep_declare>::table(__VA_ARGS__)
#endif

namespace warpsweep {

#ifdef __CUDACC__
// This thread's place along x in the grid, and the number of threads along x. Both can pass 2^32.
__device__ inline std::size_t thread_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline std::size_t thread_count() { return std::size_t{gridDim.x} * blockDim.x; }
#endif

class Plugin {
 public:
  explicit Plugin(detail::Declarations& declarations) : declared_(&declarations) {}

  // ---- Parameters. Each is an axis of the sweep, and part of the problem unless it `tunes`. ----

  // The `size` axis.
  Parameter<std::size_t> size(const char* unit, std::size_t fallback) {
    return parameter("size", fallback, "").unit(unit).range(1, INT64_MAX);
  }

  // An integer or a real number of the default's type.
  template <class T>
    requires(std::is_arithmetic_v<T> && !std::is_same_v<T, bool>)
  Parameter<T> parameter(const char* name, T fallback, const char* help) {
    const auto added = add<T>(name, std::is_integral_v<T> ? WARPSWEEP_INTEGER : WARPSWEEP_REAL, help);
    added.declared().fallback = detail::spell(fallback);
    if constexpr (sizeof(T) < sizeof(std::int64_t)) {
      added.range(std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max());
    } else if constexpr (std::is_unsigned_v<T>) {
      added.range(0, INT64_MAX);
    }
    return added;
  }

  // One of `choices`, the first by default. Its value is the name, or an enum with the same order.
  template <class T = Text>
  Parameter<T> choice(const char* name, std::initializer_list<const char*> choices, const char* help) {
    const auto added = add<T>(name, WARPSWEEP_CHOICE, help);
    for (const char* each : choices) detail::append_word(added.declared().choices, each);
    if (choices.size() != 0) added.declared().fallback = *choices.begin();
    return added;
  }

  // Text, a list of integers and a file have no value unless a default or the sweep gives one.
  Parameter<Text> text(const char* name, const char* fallback, const char* help) {
    const auto added = add<Text>(name, WARPSWEEP_TEXT, help);
    added.declared().fallback = fallback;
    return added;
  }
  Parameter<List> list(const char* name, std::initializer_list<std::int64_t> fallback, const char* help) {
    const auto added = add<List>(name, WARPSWEEP_LIST, help);
    for (const std::int64_t each : fallback)
      detail::append_word(added.declared().fallback, detail::spell(each));
    return added;
  }
  Parameter<File> file(const char* name, const char* help) { return add<File>(name, WARPSWEEP_FILE, help); }

  // By default, a macro that a sweep sets as define.<name> tunes every variant. define_tunes() limits it to
  // some variants, and define_changes_problem() says that it changes the right answer.
  void define_tunes(const char* name, std::initializer_list<const char*> variants, const char* help = "") {
    add<Text>(name, WARPSWEEP_DEFINE, help).tunes(variants);
  }
  void define_changes_problem(const char* name, const char* help = "") {
    add<Text>(name, WARPSWEEP_DEFINE, help);
  }

  // ---- Buffers. Inputs hold seeded random values unless they have a fill or a file. ----

  template <class T>
  Input<T> input(const char* name, const Length& length = 0) {
    return {buffer<T>(name, WARPSWEEP_INPUT, length)};
  }
  template <class T>
  Output<T> output(const char* name, const Length& length = 0) {
    return buffer<T>(name, WARPSWEEP_OUTPUT, length);
  }
  // Changed in place. It is restored before each launch.
  template <class T>
  Output<T> in_out(const char* name, const Length& length = 0) {
    return buffer<T>(name, WARPSWEEP_IN_OUT, length);
  }

  // Allows `memory: pipelined`. `items` counts independent items, and `buffers` divide with them: each has
  // the same number of elements for each group of `group_items` items. A variant then runs once for each
  // chunk, and sees the chunk's number of items and its part of these buffers. It sees the other buffers
  // whole.
  template <class T>
  void divide(Parameter<T> items, std::initializer_list<AnyBuffer> buffers, std::size_t group_items = 1) {
    static_assert(std::is_integral_v<T>, "only an integer parameter can count items");
    items.declared().flags |= WARPSWEEP_DIVIDES;
    for (const AnyBuffer& buffer : buffers) declared_->buffers[buffer.index].table.group_items = group_items;
  }

  // ---- The problem. ----

  // Derives defaults, lengths and the job's size, or refuses the parameters with fail() or skip().
  void resolve(detail::Function<void, const Resolve&> step) { declared_->resolve = std::move(step); }
  // Writes the right outputs, which start zeroed. skip() says that this problem has no reference.
  void reference(detail::Function<void, const Host&> step) { declared_->reference = std::move(step); }
  // The same by a trusted GPU call. Where there is a GPU it is used instead.
  void gpu_reference(detail::Function<void, const Gpu&> step) { declared_->gpu_reference = std::move(step); }
  // Judges the outputs where there is no reference, with wrong() or skip().
  void check(detail::Function<void, const Host&> step) { declared_->check = std::move(step); }
  // The row's `answer`: a short text read from the outputs.
  void answer(detail::Function<std::string, const Host&> step) { declared_->answer = std::move(step); }

  // ---- Variants. A step that returns nothing is the timed launch. A step that returns a lambda prepares,
  // untimed, and the lambda is the launch. ----

  // Takes 1D blocks, 256 by default, unless `block` or `own_block` says otherwise.
  template <class Step>
  Variant gpu_variant(const char* name, Step step) {
    return variant<Gpu>(name, WARPSWEEP_GPU, std::move(step)).block(256);
  }
  template <class Step>
  Variant cpu_variant(const char* name, Step step) {
    return variant<Host>(name, WARPSWEEP_CPU, std::move(step));
  }

 private:
  template <class T>
  Parameter<T> add(const char* name, std::uint32_t kind, const char* help) {
    detail::ParameterDeclaration& added = detail::append(declared_->parameters, name);
    added.help = help;
    added.kind = kind;
    return {{declared_, declared_->parameters.size() - 1}};
  }

  template <class T>
  Buffer<T> buffer(const char* name, std::uint32_t role, const Length& length) {
    const Buffer<T> handle{{declared_, declared_->buffers.size()}};
    detail::BufferDeclaration& added = detail::append(declared_->buffers, name);
    added.table.type = detail::element_type<T>();
    added.table.role = role;
    added.length = length;
    added.fill_random = [handle](const Host& at) { at.fill_random(at[handle], handle.index); };
    return handle;
  }

  template <class At, class Step>
  Variant variant(const char* name, std::uint32_t processor, Step step) {
    detail::VariantDeclaration& added = detail::append(declared_->variants, name);
    added.table.processor = processor;
    added.prepare = [step = std::move(step)](warpsweep_call* call) -> Launch {
      const At at(call);
      if constexpr (std::is_void_v<std::invoke_result_t<const Step&, const At&>>) {
        return [&step, at] { step(at); };
      } else {
        return step(at);
      }
    };
    return {{declared_, declared_->variants.size() - 1}};
  }

  detail::Declarations* declared_;
};

}  // namespace warpsweep

// Defines the plugin `name`. A function body follows, in which `plugin` is a warpsweep::Plugin.
#define WARPSWEEP_PLUGIN(name, description)                               \
  static void warpsweep_declare(warpsweep::Plugin& plugin);               \
  extern "C" WARPSWEEP_EXPORT const warpsweep_plugin* warpsweep_entry() { \
    return WARPSWEEP_TABLE(#name, description);                           \
  }                                                                       \
  static void warpsweep_declare(warpsweep::Plugin& plugin)
