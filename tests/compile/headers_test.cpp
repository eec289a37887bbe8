// A build is never served once anything that went into it has changed.
#include "compile/toolchain.hpp"
#include "support/compilers.hpp"
#include "support/kernels.hpp"

namespace warpsweep::test {
namespace {

// Each line finds its header in a way that no scan of the text can follow, or in a folder that the sweep does
// not name.
constexpr const char* hidden_includes = R"(#define QUOTED(name) #name
#define NAMED(name) QUOTED(name)
#include NAMED(computed.h)
/* A comment comes first. */ #include "commented.h"
#inc\
lude "continued.h"
#include <optional/optioned.h>
#include <appended.h>
#include <system.h>
)";

struct HiddenHeaders : Sandbox {
  HiddenHeaders() {
    for (const std::string& header : headers) write(header, "");
    write("options.txt", "-I" + path("options").string());
    environment["NVCC_APPEND_FLAGS"] = "-I" + path("appended").string();
    environment["CPLUS_INCLUDE_PATH"] = path("system");
  }

  Strings headers = split(
      "computed.h commented.h continued.h options/optional/optioned.h appended/appended.h system/system.h");
  std::string flags =
      fmt::format("compile: {{flags: ['--options-file={}']}}\n", path("options.txt").string());
};

void write_program(const Sandbox& box, const fs::path& name, const std::string& lines) {
  fs::permissions(box.write(name, "#!/bin/sh\n" + lines), fs::perms::owner_all);
}

}  // namespace

TEST_CASE("headers: a plugin is compiled and measured again, however it has found the header that changed") {
  const HiddenHeaders box;
  box.write("own.cu", std::string(hidden_includes) + R"(#include <warpsweep/plugin.hpp>
#ifndef VALUE
#define VALUE 0
#endif
WARPSWEEP_PLUGIN(own, "") {
  plugin.answer([](const warpsweep::Host&) { return std::to_string(VALUE); });
  plugin.cpu_variant("cpu", [](const warpsweep::Host&) {});
})");
  const auto answer = [&] { return std::string(only(box.resume("plugin: own.cu\n" + box.flags))["answer"]); };
  CHECK(answer() == "0");
  int value = 0;
  for (const std::string& header : box.headers) {
    box.write(header, fmt::format("#undef VALUE\n#define VALUE {}\n", ++value));
    CHECK_MESSAGE(answer() == std::to_string(value), header);
  }
  box.write("newer/optional/optioned.h", "");
  box.write("options.txt", "-I" + box.path("newer").string());
  const Result with_new_options = box.sweep("plugin: own.cu\n" + box.flags);
  CHECK_CONTAINS(with_new_options.err, "replacing 1 row");
  const Result unchanged = box.sweep("plugin: own.cu\n" + box.flags);
  CHECK_CONTAINS(unchanged.err, "1 row reused");
  CHECK(unchanged.err.find("compiling") == std::string::npos);
}

TEST_CASE("headers: NVRTC says which headers it has read") {
  const Sandbox box;
  box.write("scale.cu",
            std::string("#define QUOTED(name) #name\n#include QUOTED(computed.h)\n") + scale_source);
  box.write("sweep.yaml", scale_sweep());
  box.write("computed.h", "#ifndef __CUDACC_RTC__\n#error only for NVRTC\n#endif\n");
  REQUIRE_STATUS(box.run(split("plan sweep.yaml")), 0);
  box.write("computed.h", "#error edited\n");
  const Result edited = box.run(split("plan sweep.yaml"));
  REQUIRE_STATUS(edited, 2);
  CHECK_CONTAINS(edited.err, "edited");
}

TEST_CASE("headers: one that only some defines lead to outdates the rows of those alone") {
  const Sandbox box;
  box.write("own.cu", R"(#include <warpsweep/plugin.hpp>
#define QUOTED(name) #name
#define NAMED(name) QUOTED(name)
#ifndef METHOD
#define METHOD usual
#endif
#include NAMED(METHOD.cuh)
WARPSWEEP_PLUGIN(own, "") {
  auto y = plugin.output<int>("y", 1);
  plugin.reference([=](const warpsweep::Host& at) { at[y][0] = 1; });
  plugin.cpu_variant("cpu", [=](const warpsweep::Host& at) { at[y][0] = value; });
})");
  for (const char* header : {"usual.cuh", "fast.cuh"}) box.write(header, "constexpr int value = 1;");
  const std::string sweep = "plugin: own.cu\naxes: {define.METHOD: [usual, fast]}\nmeasure: {samples: 1}";
  const Rows before = box.resume(sweep);
  box.write("fast.cuh", "constexpr int value = 2;");
  CHECK(column(box.resume(sweep, 0, {"--set", "define.METHOD=usual"}), "outdated") == Strings{"", "code"});
  const Rows after = box.resume(sweep, 1);
  CHECK(column(after, "status") == split("ok wrong"));
  CHECK(after[0]["run"] == before[0]["run"]);
}

TEST_CASE(
    "headers: a file that is edited and restored during one compile leaves no other code in the cache") {
  for (const std::string file : {"own.cu", "own.h"}) {
    const EditedPlugin box(
        fmt::format(
            R"([ -f "$BOX/stash" ] || {{ cp "$BOX/{0}" "$BOX/stash"; sed -i s/1/7/ "$BOX/{0}"; stashed=1; }})",
            file),
        fmt::format(R"([ -z "$stashed" ] || cp "$BOX/stash" "$BOX/{}")", file));
    const std::string sweep = "plugin: own.cu\naxes: {data: data.bin, variant: a}\nmeasure: {samples: 1}";
    CHECK(only(box.resume(sweep))["answer"] == "111");
    CHECK(box.has("stash"));
    CHECK(only(box.resume(sweep, 0, {"--fresh"}))["answer"] == "111");
  }
}

TEST_CASE("libraries: a built plugin is measured again when a shared library of its own is rebuilt") {
  const Sandbox box;
  const auto build_library = [&](int error) {
    box.write("step.c", fmt::format("long step_error(void) {{ return {}; }}", error));
    REQUIRE_STATUS(box.execute(split("cc -shared -fPIC step.c -o libstep.so")), 0);
  };
  build_library(0);
  std::string source = read_file(fs::path(SOURCE_FOLDER) / "tests/fixtures/plain_c.c");
  source.insert(source.find("y[i - 1]"), "step_error() + ");
  box.write("own.c", "long step_error(void);\n" + source);
  Strings link = split("cc -shared -fPIC own.c -o own.so -L. -lstep -Wl,-rpath,$ORIGIN -I");
  link.push_back(installation() / "include");
  REQUIRE_STATUS(box.execute(link), 0);

  const std::string sweep = "plugin: ./own.so\nmeasure: {samples: 1}";
  check_all(box.resume(sweep), "ok");
  CHECK_CONTAINS(box.sweep(sweep).err, "1 row reused");
  build_library(1);
  check_all(box.resume(sweep, 1), "wrong");
}

TEST_CASE("toolchain: Debian's nvcc names its folders without quotes") {
  const Sandbox box;
  box.write("lib/libnvrtc.so", "");
  write_program(box, "nvcc",
                fmt::format("echo 'release 12.4, V12.4.131'\necho '#$ LIBRARIES=  -L{0}/stubs -L{0}' >&2",
                            box.path("lib").string()));
  setenv("CUDACXX", box.path("nvcc").c_str(), 1);
  const Toolchain found = find_toolchain();
  unsetenv("CUDACXX");
  CHECK(found.nvrtc == box.path("lib/libnvrtc.so"));
  CHECK(found.library_folders.size() == 1);
}

TEST_CASE("toolchain: for a Blackwell GPU, an nvcc that knows it is taken before the one on the path") {
  const Sandbox box;
  write_program(box, "old/nvcc", "echo 'release 12.4, V12.4.131'");
  write_program(box, "new/bin/nvcc", "echo 'release 12.8, V12.8.61'");
  const std::string path = environment_variable("PATH");
  setenv("PATH", (box.path("old").string() + ":" + path).c_str(), 1);
  setenv("CUDA_HOME", box.path("new").c_str(), 1);
  unsetenv("CUDACXX");
  CHECK(find_toolchain(90).version == "12.4.131");
  CHECK(find_toolchain(120).version == "12.8.61");
  setenv("PATH", path.c_str(), 1);
  unsetenv("CUDA_HOME");
}

}  // namespace warpsweep::test
