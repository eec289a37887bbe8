#include "compile/builds.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

// A library in the folder "plugins", from C.
void build(const Sandbox& box, const std::string& name, const std::string& code,
           const Strings& options = {}) {
  box.write("plugins/code.c", "#include <stdlib.h>\n#include <warpsweep/abi.h>\n" + code);
  Strings words{"cc",
                "-shared",
                "-fPIC",
                "-I",
                installation() / "include",
                "plugins/code.c",
                "-o",
                "plugins/" + name + ".so"};
  words.insert(words.end(), options.begin(), options.end());
  REQUIRE_STATUS(box.execute(words), 0);
}

std::string plain_c(const std::string& from = "step", const std::string& to = "step") {
  std::string code = read_file(fs::path(SOURCE_FOLDER) / "tests/fixtures/plain_c.c");
  return code.replace(code.rfind(from), from.size(), to);
}

}  // namespace

TEST_CASE("plugins: one in plain C works") {
  check_all(Sandbox().measure("plugin: plain_c\naxes: {step: [-2, 5]}"), "ok");
}

TEST_CASE("plugins: each bad library is refused with its cause and stops no other") {
  const Sandbox box;
  box.write("plugins/text.so", "no library");
  build(box, "stranger", "int unrelated;");
  build(box, "future", plain_c("WARPSWEEP_ABI_VERSION", "99"));
  build(box, "incomplete", "void absent(void); void call(void) { absent(); }\n" + plain_c());
  build(box, "reserved", plain_c("\"step\"", "\"Block\""));
  build(box, "crashing", "__attribute__((constructor)) static void crash(void) { abort(); }");
  build(box, "one", plain_c("\"plain_c\"", "\"twin\""));
  build(box, "other", plain_c("\"plain_c\"", "\"twin\""));
  build(box, "zealous", plain_c("\"plain_c\"", "\"good\""));

  const Result listing = box.run({"plugins", "--plugin-path", "plugins"});
  REQUIRE_STATUS(listing, 0);
  CHECK_CONTAINS(listing.out, "good");
  for (const auto& [name, cause] :
       Cells{{"text", "cannot be loaded"},
             {"stranger", "does not export warpsweep_entry"},
             {"future", "built for plugin ABI 99, and this warpsweep knows up to ABI 1"},
             {"incomplete", "undefined symbol: absent"},
             {"reserved", "'Block' is named like a built-in axis"},
             {"crashing", "signal 6 (Aborted) while loading the plugin"},
             {"twin", "two plugins are named 'twin'"}}) {
    CHECK_CONTAINS(listing.err, cause);
    const Result result = box.sweep("plugin: " + name, {"--plugin-path", "plugins"});
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, cause);
  }
  check_all(box.measure("plugin: good", 0, {"--plugin-path", "plugins"}), "ok");
}

TEST_CASE("resume: a changed plugin makes rows stale and a rebuild does not") {
  const Sandbox box;
  const auto run_of = [&](const std::string& code, const Strings& options) {
    build(box, "built", code, options);
    REQUIRE_STATUS(box.sweep("plugin: plugins/built.so"), 0);
    return std::string(only(box.rows())["run"]);
  };
  const std::string first = run_of(plain_c(), {});
  CHECK(run_of("/* Only a comment is new. */\n" + plain_c(), {"-g"}) == first);
  CHECK(run_of(plain_c("i == 0 ? 0", "i < 1 ? 0 * y[0] + (call->seed > 99)"), {}) != first);
  const auto calling = [](const std::string& function) {
    return "#include <ctype.h>\nint use(int c) { return (" + function + ")(c); }\n" + plain_c();
  };
  const std::string one = run_of(calling("toupper"), {"-fno-builtin"});
  CHECK(run_of(calling("tolower"), {"-fno-builtin"}) != one);
}

TEST_CASE("compile: the build's hash follows the user's own libraries") {
  const Sandbox box;
  const PluginSource source{{library_code(box.write("a.cu", ""))}, {"-L."}, {"own", "part.o"}, box.path()};
  std::set<std::string> hashes;
  for (const auto& [archive, object] : {std::pair("1", "1"), {"2", "1"}, {"2", "2"}, {"2", "2"}}) {
    box.write("libown.a", archive);
    box.write("part.o", object);
    hashes.insert(SourceFile(source.codes[0].file, source, {}).hash);
  }
  CHECK(hashes.size() == 3);
}

}  // namespace warpsweep::test
