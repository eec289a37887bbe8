// Compiling on other people's machines: old toolkits, unknown GPUs, full disks and damaged caches.
#include "compile/builds.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

const std::string small_plugin = R"(#include <warpsweep/plugin.hpp>
WARPSWEEP_PLUGIN(own, "") {
  plugin.answer([](const warpsweep::Host&) { return std::string("fine"); });
  plugin.cpu_variant("cpu", [](const warpsweep::Host&) {});
})";

}  // namespace

TEST_CASE(
    "machines: a full TMPDIR stops the run without a row, and a build that is cut short is made again") {
  Sandbox box;
  box.environment["WARPSWEEP_CACHE"] = box.path("own-cache");
  box.write("own.cu", "// N\n" + small_plugin + "\n#ifdef N\n#endif\n");
  box.write("s.yaml", "plugin: own.cu\naxes: {variant: cpu, define.N: 1}");
  REQUIRE_STATUS(box.run({"plan", "s.yaml"}), 0);

  for (const fs::directory_entry& entry : fs::directory_iterator(box.path("own-cache")))
    fs::resize_file(entry, entry.file_size() / 2);
  const Result again = box.run({"plan", "s.yaml"});
  REQUIRE_STATUS(again, 0);
  CHECK_CONTAINS(again.err, "compiling own.cu");

  if (!box.can_mount()) return skip("this needs mount namespaces");
  fs::create_directory(box.path("small"));
  for (const char* size : {"64k", "3m"}) {
    const Result full = box.in_own_mounts(
        R"(mount -t tmpfs -o size=$1 none small && TMPDIR=$PWD/small "$0" run s.yaml -o out.csv)", {size});
    REQUIRE_STATUS(full, 3);
    CHECK_CONTAINS(full.err, "set TMPDIR");
    CHECK((!box.has("out.csv") || box.rows().empty()));
  }
}

TEST_CASE("machines: an nvcc that is too old, or does not know the GPU, is named as the cause") {
  Sandbox box;
  box.write("own.cu", small_plugin);
  const PluginSource source{{library_code(box.path("own.cu"))}};
  Builds on_a_future_gpu(open_library, [] { return Device{.architecture = 990}; }, [](std::string_view) {});
  CHECK_THROWS_WITH_AS(on_a_future_gpu.library({&source}),
                       doctest::Contains("cannot compile for this GPU, which is sm_990"), MachineError);

  fs::permissions(box.write("nvcc", "#!/bin/sh\necho 'release 11.8, V11.8.89'"), fs::perms::owner_all);
  box.environment["CUDACXX"] = box.path("nvcc");
  const Result old = box.sweep("plugin: own.cu");
  REQUIRE_STATUS(old, 3);
  CHECK_CONTAINS(old.err, "needs CUDA 12 or later");
}

TEST_CASE("machines: -arch=native means the GPU in use, which is in the build's key") {
  const Flags flags = read_flags({.flags = {"-arch=native"}});
  CHECK(flags.options.empty());
  CHECK(flags.targets.empty());
}

}  // namespace warpsweep::test
