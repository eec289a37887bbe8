// Runs the kernels of kernels.cu on the CPU, one thread after another.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace warpsweep::test {

// The application takes one order and a replay the other, since a GPU keeps to none.
enum class BlockOrder : std::uint8_t { rising, falling };

struct HostKernel {
  std::vector<std::pair<std::size_t, std::size_t>> parameters;  // The offset and the size of each.
  std::function<void(unsigned blocks, unsigned threads, void** arguments, BlockOrder order)> run;
};

// Both are by symbol.
const std::map<std::string, HostKernel>& host_kernels();
const std::map<std::string, std::span<std::byte>>& host_variables();

}  // namespace warpsweep::test
