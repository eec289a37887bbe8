#include "support/sandbox.hpp"

int main(int count, char** words) {
  using namespace warpsweep;
  const bool only_lists = contains(Strings(words + 1, words + count), "--list-test-cases");
  if (!only_lists && !test::has_gpu()) {
    std::puts("skipped: these tests need a GPU");
    return test::skipped_status;
  }
  return test::run_tests(count, words);
}
