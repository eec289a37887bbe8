// What a declared variant launches at one point. All of it is plain data that is worked out without a GPU,
// and the worker only fills in the addresses.
#pragma once

#include "declared/module.hpp"
#include "declared/tensor_map.hpp"
#include "syntax/cpp.hpp"

namespace warpsweep {

struct Argument {
  // A place in the bytes that is to hold the address of a buffer.
  struct Pointer {
    std::size_t offset;
    Address address;
  };
  // A place that is to hold a tensor map, or the address of one in device memory.
  struct Map {
    std::size_t offset;
    bool by_pointer;
    TensorMap map;
  };

  std::vector<std::byte> bytes;
  std::vector<Pointer> pointers;
  std::vector<Map> maps;
};

struct Launch {
  Module::Kernel kernel;
  Dimensions grid, block;
  std::optional<Dimensions> cluster;
  std::uint64_t shared_bytes = 0;
  bool is_cooperative = false, is_dependent = false;
  std::vector<Argument> arguments;

  // Launches with equal texts run the same machine code in the same way.
  std::string text() const;
};

inline constexpr std::string_view advice_on_grid_sync =
    "the kernel seems to synchronise its whole grid, which needs `cooperative: true`";

// `module` is the one that was built for this launch. Throws ArgumentError, InputError, and PointEnded for a
// value that exceeds a limit. `admit` may end the point before the arguments are worked out, which need have
// no value then.
Launch launch_of(const DeclaredLaunch& declared, const Module& module, Scope& scope,
                 const std::function<void(const Launch&)>& admit = {});

// `value` is the index of the wrong one among the launch's values. It is empty if the number of arguments is
// wrong.
struct ArgumentError {
  std::optional<std::size_t> value;
  std::string message;
};

// The size of a pointer or of a single number, and zero for any other type.
std::size_t known_size_of(const CppType& type);
bool can_point_to(const CppType& pointer, const Buffer& buffer);
// The size of a number that is placed at this byte: four, or less at the argument's end.
std::size_t word_at(std::size_t byte, std::size_t argument_bytes);

// Throws ArgumentError for a pointer or a tensor map that exceeds a limit.
void check_pointers(const DeclaredLaunch& launch, Scope& scope);
// Throws ArgumentError unless each argument suits the parameter that the kernel really has there.
void match_arguments(const DeclaredLaunch& launch, const Module::Kernel& kernel, const Scope& scope);
// Throws ArgumentError unless the buffer has the element type of the variable that it is copied to, or is a
// file of bytes.
void match_symbol(const DeclaredBuffer& buffer, const Module& module, const Scope& scope);

}  // namespace warpsweep
