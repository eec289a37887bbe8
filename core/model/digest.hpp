// The column `expected`, which tells whether two files' rows were checked against the same outputs.
//
// An output without a tolerance has a hash. A hash is of no use for one with a tolerance, since a reference
// that adds with atomics differs in its last bits from run to run, and so has sums instead, each with the
// margin that the tolerance gives it. Each element goes into one of a few sums with a random sign, so errors
// within the tolerance mostly cancel, and a margin grows only with the root of the length. One more sum, of
// the magnitudes, shows a small error that all elements share.
#pragma once

#include <cstdint>

#include "model/text.hpp"

namespace warpsweep {

struct Digest {
  struct Sum {
    double value = 0, margin = 0;
  };
  static constexpr std::size_t lanes = 8;

  std::string name;
  std::uint64_t elements = 0;
  bool is_sorted = false;  // A variant may give the elements in any order.
  std::string hash;        // Empty if the output has a tolerance.
  // The sum of the magnitudes, and then the signed sum of each lane that has an element. An exact output may
  // have none.
  std::vector<Sum> sums;
};

// One word for each output, as in "y:1024::h0123456789abcdef:" or "y:2:sorted::3.5~1e-06/1.5~5e-07/-2~5e-07".
std::string to_string(const std::vector<Digest>& digests);

// The names of the outputs that differ between two such cells. A cell that cannot be read differs from none.
Strings changed_outputs(std::string_view before, std::string_view after);

}  // namespace warpsweep
