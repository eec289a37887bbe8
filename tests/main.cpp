#include "support/sandbox.hpp"

int main(int count, char** words) {
  // These tests must behave alike with a GPU and without.
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  return warpsweep::test::run_tests(count, words);
}
