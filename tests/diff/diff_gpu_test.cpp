#include "support/checkout.hpp"

namespace warpsweep::test {

TEST_CASE("diff: declared kernels are held against their old outputs, with or without a reference") {
  const Sandbox box;
  const auto write_kernel = [&](int steps, const char* value) {
    box.write("new/chain.cu", fmt::format(R"(__global__ void chain(const float* x, float* y, int n) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (const auto start = clock64(); clock64() - start < {};) {{}}
  if (i < n) y[i] = {};
}})",
                                          steps, value));
  };
  for (const char* reference : {"  reference: chain\n", ""}) {
    write_kernel(10'000, "2 * x[i]");
    box.write("new/s.yaml", fmt::format(R"(plugin:
  source: chain.cu
  parameters: {{n: 4099}}
  buffers: {{x: {{type: float, length: n}}, y: {{type: float, length: n, role: output}}}}
  variants: {{chain: {{arguments: [x, y, n], items: n}}}}
{})",
                                        reference));
    fs::copy(box.path("new"), box.path("old"),
             fs::copy_options::overwrite_existing | fs::copy_options::recursive);
    write_kernel(20'000, "x[i] + x[i]");
    const Row slower = only(diff_of(box, "new/s.yaml old", 1));
    CHECK(slower["verdict"sv] == "slower");
    CHECK(slower["timing"] == "steady");
    write_kernel(10'000, "i == 4098 ? 0 : 2 * x[i]");
    CHECK(only(diff_of(box, "new/s.yaml old", 1))["verdict"sv] == "changed");
  }
  // Only the audit's negative inputs show this one.
  write_kernel(10'000, "2 * fabsf(x[i])");
  CHECK(only(diff_of(box, "new/s.yaml old --threshold 5%", 1))["verdict"sv] == "changed");
}

}  // namespace warpsweep::test
