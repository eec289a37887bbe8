// Runs the kernels of kernels.cu on the CPU, one thread after another.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace warpsweep::test {

struct HostKernel {
  std::vector<std::pair<std::size_t, std::size_t>> parameters;  // The offset and the size of each.
  std::function<void(unsigned blocks, unsigned threads, void** arguments)> run;
};

// Both are by symbol.
const std::map<std::string, HostKernel>& host_kernels();
const std::map<std::string, std::span<std::byte>>& host_variables();

}  // namespace warpsweep::test
