#include "support/exports.hpp"

#include "export/export.hpp"

namespace warpsweep::test {

Strings exported_choices(const Sandbox& box, const std::string& plugin, const std::vector<Cells>& problems,
                         const std::string& column, const Strings& options) {
  for (const char* file : {"tuned.hpp", "tuned.py"}) {
    Strings words{"best", "out.csv", "--export", file};
    append(words, options);
    REQUIRE_STATUS(box.run(words), 0);
  }
  std::string cpp, python;
  for (const Cells& problem : problems) {
    Strings members, keywords;
    for (const auto& [name, value] : problem) {
      members.push_back(fmt::format("p.{} = {};", identifier_of(name), value));
      keywords.push_back(fmt::format("{}={}", axis_name(name), value));
    }
    cpp += fmt::format("  p = {{}}; {} show(p);\n", join(members, " "));
    python += fmt::format("show({})\n", join(keywords));
  }
  box.write("choices.cpp", fmt::format(R"(#include <iostream>
#include "tuned.hpp"
using namespace tuned_{};
void show(const Problem& p) {{ choose(p) ? std::cout << choose(p)->{} << '\n' : std::cout << "none\n"; }}
int main() {{
  Problem p;
{}}})",
                                       plugin, identifier_of(column), cpp));
  box.write("choices.py", fmt::format(R"(from tuned import tuned_{} as tuned
def show(**problem): print((tuned.choose(**problem) or {{}}).get("{}", "none"))
{})",
                                      plugin, axis_name(column), python));
  // An overflow in the header's own arithmetic stops the program.
  REQUIRE_STATUS(box.execute(split("c++ -std=c++17 -ftrapv -Wall -Wextra -Werror choices.cpp -o choices")),
                 0);
  const Result in_cpp = box.execute({box.path("choices")}),
               in_python = box.execute(split("python3 -B choices.py"));
  REQUIRE_STATUS(in_cpp, 0);
  REQUIRE_STATUS(in_python, 0);
  const Strings chosen = split(in_cpp.out, '\n');
  REQUIRE(chosen.size() == problems.size());
  CHECK(split(in_python.out, '\n') == chosen);
  return chosen;
}

}  // namespace warpsweep::test
