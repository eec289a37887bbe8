#include "support/families.hpp"

namespace warpsweep::test {
namespace {

// --profile allocates without guards, so the sanitizer sees each buffer's true end.
Result sanitize(const char* tool, const std::string& yaml) {
  const Sandbox box;
  box.write("s.yaml", yaml);
  return box.execute({"compute-sanitizer", "--tool", tool, "--error-exitcode", "9", "--target-processes",
                      "all", program(), "run", "s.yaml", "--profile"});
}

}  // namespace

TEST_CASE("sanitizer: memcheck and racecheck find nothing in the families") {
  if (Sandbox().execute({"sh", "-c", "command -v compute-sanitizer"}).status != 0)
    return skip("needs compute-sanitizer");
  const std::string yaml = R"(
axes: {block: [5, 96], size: [1, 33, 4099, 20011]}
sweeps:
  - {plugin: array_sum, axes: {width: 100}}
  - {plugin: bitmap, axes: {op: [and, not, scan], operands: 3}}
  - {plugin: mangle, axes: {corpus: random}}
  - {plugin: mangle, axes: {variant: tuned, size: 5000011, key: [1001, 2500000], block: 1024}}
  - {plugin: mangle, axes: {variant: tuned, size: 2^25 + 11, key: 1.8e9, block: 128}}
  - {plugin: string_match, axes: {corpus: [dna, repeat], planted: 5000, pattern: [aa, aaaaaaaaaaa, GATTACAGATTxA]}}
  - {plugin: string_match, axes: {variant: tuned, size: 150011, block: [96, 1024], corpus: dna, pattern: [A, ACA, ACGT, ACGTA, GATTACAGATT]}}
  - {plugin: string_match, axes: {variant: tuned, size: 800011, block: 96, corpus: dna, pattern: ACGT}}
  - {plugin: string_match, axes: {variant: tuned, size: 20000, block: 96, text: )" +
                           std::string(2900, 'a') + "b, pattern: " + std::string(3000, 'a') + R"(b}}
  - {plugin: subset_sum, axes: {variant: tuned, size: [26, 27], block: 96}}
  - {plugin: subset_sum, axes: {task: [search, table], size: [1, 5, 17]}}
)";
  for (const char* tool : {"memcheck", "racecheck"}) {
    const Result result = sanitize(tool, yaml);
    REQUIRE_STATUS(result, 0);
    CHECK_CONTAINS(result.out, "0 errors");
  }
  // This text is loaded with a hint to L2, and is too long for racecheck.
  CHECK_CONTAINS(sanitize("memcheck", "plugin: mangle\naxes: {variant: tuned, size: 2^29 + 5}").out,
                 "SUMMARY: 0 errors");
  CHECK_CONTAINS(sanitize("memcheck", "plugin: gpu_faults\naxes: {fault: overrun}").out,
                 "Invalid __global__ write");
}

}  // namespace warpsweep::test
