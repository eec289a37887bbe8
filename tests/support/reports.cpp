#include "support/reports.hpp"

namespace warpsweep::test {

bool make_report(const Sandbox& box, Strings words) {
  words.insert(words.begin(), {"env", "PYTHONWARNINGS=default", program(), "report"});
  const Result result = box.execute(words);
  if (has_text(result.err, "a report needs Python")) {
    skip("no Python with pandas, Matplotlib, Plotly and Jinja2");
    return false;
  }
  REQUIRE_STATUS(result, 0);
  CHECK_MESSAGE(!has_text(result.err, "Warning"), result.err);
  return true;
}

std::string figures_of(const Sandbox& box, const std::string& page) {
  return box.execute({"sh", "-c", R"(grep -o 'xml;base64,[^"]*' "$0" | cut -c12- | base64 -d)", page}).out;
}

std::optional<Result> browse(const Sandbox& box, const std::string& script, const Strings& arguments) {
  const std::string python = python_with("selenium");
  if (python.empty() ||
      box.execute({"sh", "-c", "command -v chromium && command -v chromedriver"}).status != 0) {
    skip("no chromium, chromedriver or Selenium");
    return std::nullopt;
  }
  const fs::path tests = SOURCE_FOLDER "/tests";
  Strings words{"env", "PYTHONPATH=" + (tests / "report").string(), python, "-B", tests / script};
  append(words, arguments);
  return box.execute(words);
}

}  // namespace warpsweep::test
