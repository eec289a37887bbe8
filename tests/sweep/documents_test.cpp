// The reference page's examples, and the schema.
#include <regex>

#include "support/sandbox.hpp"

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

TEST_CASE("schema: the shipped experiments are valid and mistakes are not") {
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
  for (const char* yaml :
       {"plugin: aray_sum", "plugin: array_sum\naxes: {sise: 1}", "plugin: bitmap\naxes: {op: [nand]}",
        "plugin: bitmap\nsweeps: [{axes: {width: 1}}]", "sweeps: [{plugin: mangle, exclude: [{key: soon}]}]",
        "plugin: bitmap\nmeasure: {time: 1}"}) {
    CHECK_CONTAINS(box.execute({python, "-c", validate, box.write("bad.yaml", yaml)}).err, "ValidationError");
  }
}

}  // namespace warpsweep::test
