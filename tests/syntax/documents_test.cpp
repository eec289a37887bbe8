// The reference page's examples, and the schema.
#include <nlohmann/json.hpp>
#include <regex>

#include "support/sandbox.hpp"
#include "sweep/declaration.hpp"
#include "sweep/schema.hpp"

namespace warpsweep::test {

TEST_CASE("docs: each example of sweep-files.md has the points that it says and run writes as many rows") {
  const std::string page = read_file(fs::path(SOURCE_FOLDER) / "docs/sweep-files.md");
  const std::regex example("```yaml\n(# ([0-9]+) points\n)?([^`]*)```");
  Strings counts;
  for (std::sregex_iterator each(page.begin(), page.end(), example), end; each != end; ++each) {
    const Sandbox box;
    box.write("s.yaml", each->str(3));
    const Result result = box.run({"plan", "s.yaml", "--count"});
    CHECK_MESSAGE(result.out + result.err == each->str(2) + "\n", each->str(3));
    counts.push_back(each->str(2));

    const Rows rows = box.measure(each->str(3), 0, {"--device", "cpu", "--set", "size=16384,20000"});
    CHECK(box.run({"plan", "s.yaml", "--count", "--device", "cpu", "--set", "size=16384,20000"}).out ==
          fmt::format("{}\n", rows.size()));
  }
  REQUIRE(counts.size() >= 4);
  CHECK(counts[0] == "101");
}

TEST_CASE("schema: the shipped experiments and the files of `new` are valid, and mistakes are not") {
  const Sandbox box;
  const char* validate =
      "import json, sys, jsonschema, yaml\n"
      "jsonschema.validate(yaml.safe_load(open(sys.argv[1])), json.load(open('schema.json')))";
  const char* python = "/usr/bin/python3";
  if (!fs::exists(python) || box.execute({python, "-c", "import jsonschema, yaml"}).status != 0) {
    return skip("needs python3-jsonschema and python3-yaml");
  }
  box.write("schema.json", box.run({"plugins", "--schema"}).out);
  for (const auto& file : fs::recursive_directory_iterator(fs::path(SOURCE_FOLDER) / "experiments")) {
    if (file.path().extension() == ".yaml")
      REQUIRE_STATUS(box.execute({python, "-c", validate, file.path()}), 0);
  }
  const fs::path launches = fs::path(SOURCE_FOLDER) / "tests/fuzz/sweep_seeds/launches.yaml";
  REQUIRE_STATUS(box.execute({python, "-c", validate, launches}), 0);
  box.write("k.cu", "__global__ void k(float* y, int n) { if (threadIdx.x < n) y[threadIdx.x] = 1; }");
  for (const char* command : {"new demo", "new draft --from k.cu"}) {
    REQUIRE_STATUS(box.run(split(command)), 0);
    const std::string name = split(command)[1], file = fmt::format("{0}/{0}.yaml", name);
    CHECK(box.read(file).starts_with("# yaml-language-server: $schema=sweep.schema.json\n"));
    const char* beside = R"(cd "$0" && cp sweep.schema.json schema.json && exec "$@")";
    REQUIRE_STATUS(box.execute({"sh", "-c", beside, name, python, "-c", validate, box.path(file)}), 0);
    const Result faulty = box.execute({"sh", "-c", beside, name, python, "-c", validate,
                                       box.write("bad.yaml", box.read(file) + "mesure: {}")});
    CHECK_CONTAINS(faulty.err, "ValidationError");
  }
  for (const char* yaml :
       {"plugin: aray_sum", "plugin: array_sum\naxes: {sise: 1}", "plugin: bitmap\naxes: {op: [nand]}",
        "plugin: bitmap\nsweeps: [{axes: {width: 1}}]", "sweeps: [{plugin: mangle, exclude: [{key: soon}]}]",
        "plugin: bitmap\nmeasure: {time: 1}", "plugin: {source: k.cu}",
        "plugin: {source: k.cu, variants: {a: {kernal: k}}}", "plugin: k.cu\ncompile: {compiler: gcc}",
        "plugin: {source: k.cu, variants: {a: {cooperative: 3}}}",
        "plugin: {source: k.cu, variants: {a: {arguments: [{tensor_map: x, box: [8], swizle: 32}]}}}",
        "plugin: {source: k.cu, variants: {a: {}}, buffers: {x: {type: float, fill: {mean: 0, sigma: 1}}}}",
        "plugin: {source: k.cu, variants: {a: {}}, buffers: {x: {type: int, role: out}}}"}) {
    CHECK_CONTAINS(box.execute({python, "-c", validate, box.write("bad.yaml", yaml)}).err, "ValidationError");
  }
}

TEST_CASE("plan: a sample gives the real size of its space, and memory follows the points that are kept") {
  const Sandbox box;
  box.write("s.yaml",
            "plugin: array_sum\naxes: {variant: grid2d, size: {from: 1, to: 1000}, width: {from: 1, to: "
            "147}}\nrequire: size <= 500\nsample: 2000");
  const std::string summary = box.run({"plan", "s.yaml"}).out;
  CHECK_CONTAINS(summary, "2000 points from 147000 combinations");
  CHECK(std::regex_search(summary, std::regex("about 7[0-7]000 of those are valid")));

  // Under this limit, there is no room to remember a million problems.
  box.write("s.yaml",
            "plugin: mangle\naxes: {variant: tuned, size: {from: 1, to: 10^6}}\nrequire: size % 10^5 == 0");
#ifndef __SANITIZE_ADDRESS__
  CHECK(box.execute({"sh", "-c", "ulimit -d 150000 && exec \"$0\" plan s.yaml --count", program()}).out ==
        "10\n");
#endif
}

}  // namespace warpsweep::test
