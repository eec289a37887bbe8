// Stands in for libFuzzer: runs a fuzzer once on each file of the folder that its argument names.
#include <cstdint>

#include "system/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape): an abort fails the test.
  if (count != 2 || std::filesystem::is_empty(words[1])) return 1;
  for (const auto& seed : std::filesystem::directory_iterator(words[1])) {
    const std::string text = warpsweep::read_file(seed);
    LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
  }
  return 0;
}
