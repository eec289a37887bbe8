// What every kernel family must pass.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

// The start of a sweep that checks and hardly times.
inline const std::string quick = "measure: {timing: single, samples: 1, transfers: false, audit: false}\n";

// Small sizes, primes, and both sides of the edges of vectors, warps, blocks and tiles.
inline const std::string awkward_sizes =
    "1,2,15,16,17,31,33,127,1023,1025,4095,4097,16383,16384,16385,65537,262147,1000003";

// Runs a sweep on awkward blocks in each memory mode. Every row must be ok, or skipped for the variant's own
// limits, and each variant must have run. `options` may set those axes again.
void check_awkward_blocks(const std::string& yaml, const Strings& options = {});
// The same on awkward sizes too.
void check_awkward_cases(const std::string& yaml, const Strings& options = {});

// The elements of a buffer that `--save-buffers saved` wrote for a row.
template <class T>
std::vector<T> saved(const Sandbox& box, const Row& row, const std::string& buffer) {
  const std::string file = box.read(fs::path("saved") / row["point"] / (buffer + ".npy"));
  constexpr std::size_t header = 128;
  std::vector<T> values((file.size() - header) / sizeof(T));
  std::copy(file.begin() + header, file.end(), reinterpret_cast<char*>(values.data()));
  return values;
}

// Real texts, each with a word that cannot overlap itself and the count of it that grep gives.
struct RealText {
  std::string name, word;
  fs::path path;
  std::string matches;
};
// Unpacks Debian's dict-gcide and bowtie-examples, from under WARPSWEEP_SAMPLES if that is set. Skips the
// test and returns nothing if they are not there.
std::vector<RealText> real_texts(const Sandbox& box);

// Sweeps that every variant must get right, without `variant`. They serve the CPU tests and the GPU tests.
std::string string_match_cases();
std::string subset_sum_cases();

}  // namespace warpsweep::test
