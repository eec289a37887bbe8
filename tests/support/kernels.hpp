// Plain kernels for the tests of declared plugins, and their data.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

// scale<T, FACTOR>(x, y, n) and twice(x, y, n).
extern const char* const scale_source;

// simple() and tiled(), as a beginner writes them: without const, and with a plain #define SIDE.
extern const char* const first_product_source;

// A sweep of scale.cu, in which each of `changes` replaces a piece of text.
std::string scale_sweep(const Cells& changes = {});

// The sweep file of a shipped example.
fs::path example(const std::string& name, const char* ending = ".yaml");

// Checks what `explain` says of each pair of experiments/causes, whose rows are in out.csv.
void check_causes_of_shipped_pairs(const Sandbox& box);

// Checks that no row has a caveat about its outputs or their check.
void check_no_doubt_of_outputs(const Rows& rows);

// The contents of a .npy file of one dimension.
template <class T>
std::string npy(const char* type, const std::vector<T>& values, std::size_t count = 0) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}\n",
                                         type, count != 0 ? count : values.size());
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

// Writes a compressed archive, as numpy.savez_compressed does.
void write_npz(const fs::path& path, const Cells& arrays);

}  // namespace warpsweep::test
