#pragma once

#include <cstdint>

namespace warpsweep {

constexpr std::uint64_t ceil_div(std::uint64_t whole, std::uint64_t part) {
  return whole / part + (whole % part != 0 ? 1 : 0);
}

}  // namespace warpsweep
