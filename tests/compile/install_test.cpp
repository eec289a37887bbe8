#include "support/pages.hpp"

namespace warpsweep::test {
namespace {

void build_and_run(const Sandbox& box, const fs::path& warpsweep, const std::string& option) {
  REQUIRE_STATUS(box.execute({"cmake", "-S", "demo", "-B", "built", "-G", "Ninja", option}), 0);
  REQUIRE_STATUS(box.execute({"cmake", "--build", "built", "--parallel", std::to_string(usable_cores())}), 0);
  CHECK_CONTAINS(box.execute({"ninja", "-C", "built", "-t", "commands", "demo"}).out, " -O3 ");
  box.write("s.yaml", "plugin: demo");
  REQUIRE_STATUS(box.execute({warpsweep, "run", "s.yaml", "--plugin-path", "built", "--device", "auto"}), 0);
  check_all(box.rows("results/s.csv"), "ok");
}

}  // namespace

TEST_CASE("install: the archive works wherever it is unpacked and is a CMake package") {
  const Sandbox box;
  REQUIRE_STATUS(
      box.execute({"cpack", "--config", installation() / "CPackConfig.cmake", "-B", box.path("packed")}), 0);
  REQUIRE_STATUS(
      box.execute({"sh", "-c",
                   "mkdir 'a b' && tar -xf packed/*.tar.gz --strip-components 1 -C 'a b' && rm -r packed"}),
      0);
  const fs::path warpsweep = box.path("a b/bin/warpsweep");
  CHECK_CONTAINS(box.execute({warpsweep, "plugins", "bitmap"}).out,
                 box.path("a b/lib/warpsweep/plugins").string());
  // Nothing that finds files may know where the tree was built. Its libraries may lie in build-env.
  const std::string build_folder = "\\Q" + installation().string() + "\\E(?!-env/)";
  REQUIRE_STATUS(box.execute({"grep", "-rlP", build_folder, "a b/bin", "a b/libexec", "a b/lib/cmake"}), 1);
  check_links(box.path("a b/share/doc/warpsweep"));

  REQUIRE_STATUS(box.execute({warpsweep, "new", "demo"}), 0);
  REQUIRE_STATUS(box.execute({warpsweep, "run", "demo/demo.yaml", "--device", "auto"}), 0);
  check_all(box.rows("results/demo.csv"), "ok");
  build_and_run(box, warpsweep, "-DCMAKE_PREFIX_PATH=" + box.path("a b").string());
}

TEST_CASE("install: a project can fetch warpsweep from a git URL, and run it") {
  const Sandbox box;
  const char* publish =
      R"(mkdir origin && cd "$0" && cp -r CMakeLists.txt cmake core scripts "$OLDPWD/origin" && cd "$OLDPWD/origin" &&
      git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.org commit -qm all)";
  REQUIRE_STATUS(box.execute({"sh", "-c", publish, SOURCE_FOLDER}), 0);
  REQUIRE_STATUS(box.run({"new", "demo"}), 0);
  box.write("demo/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(demo LANGUAGES CXX CUDA)
include(FetchContent)
FetchContent_Declare(warpsweep GIT_REPOSITORY ${ORIGIN} GIT_TAG main)
FetchContent_MakeAvailable(warpsweep)
warpsweep_add_plugin(demo demo.cu))");
  const fs::path fetched = box.path("built/_deps/warpsweep-build/bin/warpsweep");
  build_and_run(box, fetched, "-DORIGIN=file://" + box.path("origin").string());
  for (const std::string& command :
       split(box.execute({"ninja", "-C", "built", "-t", "commands", "warpsweep_cli"}).out, '\n')) {
    if (command.ends_with(".cxx") || command.ends_with(".cpp")) CHECK_CONTAINS(command, " -O2 ");
  }
  REQUIRE_STATUS(box.execute({fetched, "run", "demo/demo.yaml", "--device", "auto"}), 0);
  check_all(box.rows("results/demo.csv"), "ok");
}

}  // namespace warpsweep::test
