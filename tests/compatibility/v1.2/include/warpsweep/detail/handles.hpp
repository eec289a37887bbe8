// What declaring a parameter, a buffer or a variant returns. Lambdas capture handles by value. Their
// methods refine the declaration, and can be chained.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "warpsweep/detail/declarations.hpp"
#include "warpsweep/detail/span.hpp"

namespace warpsweep {

// The values of parameters that are not numbers or choices.
using Text = std::string_view;
using List = Span<const std::int64_t>;
struct File {
  const char* path;
};

namespace detail {

template <class Number>
std::string spell(Number number) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof(text), number).ptr};
}

struct Handle {
  Declarations* declarations;
  std::size_t index;
};

}  // namespace detail

template <class T>
struct Parameter : detail::Handle {
  // Allows the values from `minimum` to `maximum`, inclusive. Any other value is an error in the sweep file.
  Parameter range(T minimum, T maximum) const {
    declared().minimum = detail::spell(minimum);
    declared().maximum = detail::spell(maximum);
    return *this;
  }
  Parameter unit(const char* name) const {
    declared().unit = name;
    return *this;
  }
  // Marks a tuning parameter, which changes how the job is done but not its answer. It applies to the named
  // variants, or to all if none is named.
  Parameter tunes(std::initializer_list<const char*> variants = {}) const {
    declared().flags |= WARPSWEEP_TUNING;
    for (const char* variant : variants) detail::append_word(declared().variants, variant);
    return *this;
  }
  // Lets the plugin's resolve step set or clear this parameter.
  Parameter derived() const {
    declared().flags |= WARPSWEEP_DERIVED;
    return *this;
  }
  // It has no value unless the sweep or resolve gives one.
  Parameter without_default() const {
    declared().fallback.clear();
    return *this;
  }

  operator Length() const {
    static_assert(std::is_integral_v<T>, "only an integer parameter can be a length");
    declared().flags |= WARPSWEEP_LENGTH;
    Length length = index;
    length.postfix[0].kind = detail::Term::Kind::parameter;
    return length;
  }

  detail::ParameterDeclaration& declared() const { return declarations->parameters[index]; }
};

struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

// T is const for an input.
template <class T>
struct Buffer : detail::Handle {
  using Element = std::remove_const_t<T>;

  // An element is right if |actual - expected| <= absolute + relative * |expected|. The default is exact.
  Buffer tolerance(Tolerance allowed) const {
    declared().table.absolute = allowed.absolute;
    declared().table.relative = allowed.relative;
    declared().table.automatic_tolerance = 0;
    return *this;
  }
  // Each element gets a tolerance of its own, from how far the reference's result moves with its inputs.
  Buffer automatic_tolerance() const {
    tolerance({}).declared().table.automatic_tolerance = 1;
    return *this;
  }
  // `write(const Host& at, Span<Element> data)` replaces the random values. Buffers fill in declared order.
  template <class Write>
  Buffer fill(Write write) const {
    declared().fill = [write, self = Buffer<Element>{*this}](const auto& at) { write(at, at[self]); };
    return *this;
  }
  // Where the sweep sets `file`, the buffer is that raw or NumPy file, and has its length. For an output, the
  // file holds the expected values.
  Buffer from(Parameter<File> file) const {
    declared().file = file.declared().name;
    declared().file_parameter = static_cast<std::ptrdiff_t>(file.index);
    return *this;
  }
  // `length(const Host& at)` sizes this output once the inputs exist.
  template <class Count>
  Buffer length_after_fill(Count length) const {
    declared().length_after_fill = length;
    return *this;
  }
  // Only the first `count[0]` elements of this output are checked and downloaded.
  Buffer used(Buffer<std::uint64_t> count) const {
    declared().used = count.declared().name;
    return *this;
  }
  // A small control buffer: in device memory in every mode, and left out of the transfer times.
  Buffer resident() const {
    declared().table.resident = 1;
    return *this;
  }

  detail::BufferDeclaration& declared() const { return declarations->buffers[index]; }
};

template <class T>
using Input = Buffer<const T>;
template <class T>
using Output = Buffer<T>;

// A buffer of any type, for lists of them.
struct AnyBuffer {
  template <class T>
  AnyBuffer(Buffer<T> buffer) : index(buffer.index) {}

  std::size_t index;
};

struct Variant : detail::Handle {
  Variant help(const char* text) const {
    declared().help = text;
    return *this;
  }
  // The default block. The variant takes blocks of as many dimensions as are given here.
  Variant block(unsigned x, unsigned y = 0, unsigned z = 0) const {
    warpsweep_variant& table = declared().table;
    table.block_dimensions = 1 + (y != 0 ? 1 : 0) + (z != 0 ? 1 : 0);
    table.block[0] = x;
    table.block[1] = y;
    table.block[2] = z;
    return *this;
  }
  // The variant chooses its block, as a library call does; the `block` axis leaves it alone.
  Variant own_block() const {
    declared().table.block_dimensions = 0;
    return *this;
  }
  // This variant may write the elements of `output` in any order.
  template <class T>
  Variant any_order(Output<T> output) const {
    detail::append_word(declared().any_order, output.declared().name);
    return *this;
  }

  detail::VariantDeclaration& declared() const { return declarations->variants[index]; }
};

}  // namespace warpsweep
