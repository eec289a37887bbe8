#include "support/references.hpp"

namespace warpsweep::test {

void check_default_build_is_the_reference(bool on_gpu) {
  const Sandbox box;
  box.write("own.cu", std::string(R"(#include <warpsweep/plugin.hpp>
#ifndef STEP
#define STEP 4
#endif
__host__ __device__ void add_twelve(const int* x, int* y) {
  *y = 0;
  for (int i = 0; i < 12 / STEP * STEP; ++i) *y += x[i] % 100 + 100;
}
__global__ void kernel(const int* x, int* y) { add_twelve(x, y); }
WARPSWEEP_PLUGIN(own, "") {
  auto x = plugin.input<int>("x", 12);
  auto y = plugin.output<int>("y", 1);)") +
                          (on_gpu ? R"(
  auto launch = [=](const warpsweep::Gpu& at) { kernel<<<1, 1, 0, at.stream>>>(at[x].data(), at[y].data()); };
  plugin.gpu_reference(launch);
  plugin.gpu_variant("baseline", launch).own_block();
})"
                                  : R"(
  auto add = [=](const warpsweep::Host& at) { add_twelve(at[x].data(), at[y].data()); };
  plugin.reference(add);
  plugin.cpu_variant("baseline", add);
})"));
  for (const std::string steps : {"5, 6, 4", "6, 4, 5"}) {
    const Rows rows =
        box.measure("plugin: own.cu\nmeasure: {samples: 3}\naxes: {define.STEP: [" + steps + "]}", 1);
    REQUIRE(rows.size() == 3);
    for (const Row& row : rows) CHECK(is_timed(row.status()) == (row["define.STEP"] != "5"));
  }
}

}  // namespace warpsweep::test
