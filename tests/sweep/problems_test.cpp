// The key `problems`.
#include "support/planning.hpp"
#include "support/searches.hpp"

namespace warpsweep::test {
namespace {

Planned plan_problems(const std::string& problems, const PlanOptions& options = {}) {
  return plan_toy("plugin: toy\naxes: {variant: flat}\nproblems: " + problems, options);
}

// Each point's size, n, alpha and weight.
Strings problems_in(const Plan& plan) {
  return each_of(indices(0, plan.size()), [&](std::size_t i) {
    const Point point = plan.point(i);
    const std::optional<double>* weight = plan.sweeps[0].weights.back().find(point);
    return fmt::format("{} {} {} {}", point["size"], point["param.n"], point["param.alpha"],
                       weight != nullptr && *weight ? fmt::to_string(**weight) : "-");
  });
}

std::string mistake_in(const std::string& problems) {
  try {
    plan_problems(problems);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace

TEST_CASE("problems: each mapping is one problem, and what it leaves out has its default") {
  CHECK(problems_in(plan_problems("[{size: 1KiB, n: 2}, {N: 3}, {size: 8, alpha: 2}]").plan) ==
        Strings{"1024 2 0.5 -", "1024 3 0.5 -", "8 4 2 -"});
  CHECK(problems_in(plan_problems("[{n: 2}, {n: 3}, {n: 2}]").plan) ==
        Strings{"1024 2 0.5 2", "1024 3 0.5 1"});
  CHECK(problems_in(
            plan_problems("[{size: 1, n: 2}, {size: 1, n: 3}, {size: 2, n: 3}]", {.sets = {"n=7"}}).plan) ==
        Strings{"1 7 0.5 -", "2 7 0.5 -"});
}

TEST_CASE("problems: names that differ in case are one column only if they mean one parameter") {
  const Sandbox box;
  const Plan plan = plan_toy(fmt::format(R"(plugin:
  source: '{}'
  parameters: {{M: 1, m: 2}}
  variants: {{scale: {{arguments: [null, null, M + m], grid: 1}}}}
problems: [{{M: 3}}, {{m: 4}}, {{M: 5, m: 6}}])",
                                         box.write("k.cu", "").string()))
                        .plan;
  CHECK(each_of(indices(0, plan.size()), [&](std::size_t i) {
          return fmt::format("{} {}", plan.point(i)["param.M"], plan.point(i)["param.m"]);
        }) == Strings{"3 2", "1 4", "5 6"});
  CHECK(problems_in(plan_problems("[{n: 2, weight: 5}, {param.n: 3, Weight: 7}]").plan) ==
        Strings{"1024 2 0.5 5", "1024 3 0.5 7"});
  CHECK_CONTAINS(mistake_in("[{n: 2, N: 3}]"), "the column 'n' twice");
}

TEST_CASE("problems: the weights outlast a --set of a column") {
  const Planned planned = plan_problems(
      "[{size: 1, n: 2, weight: 5}, {size: 1, n: 3, weight: 2}, {size: 2, weight: 1}]", {.sets = {"n=7"}});
  CHECK(problems_in(planned.plan) == Strings{"1 7 0.5 7", "2 7 0.5 1"});
}

TEST_CASE("problems: a CSV file is read as people save it") {
  const Sandbox box;
  // NOLINTBEGIN(bugprone-suspicious-missing-comma)
  for (const char* text :
       {"size,n,alpha,weight\n1000,2,0.25,3\n16,4,1.5,0.5\n",
        "\xEF\xBB\xBF Size , N , Alpha , Weight \r\n\r\n1000, 2, 0.25, 3\r\n16, , 1.5, 0.5",
        "sep=;\nsize;n;alpha;weight;\n1000;2;0,25;3;\n;;;;\n16,0;4;1,5;0,5;\n",
        ",size,n,alpha,weight\n0,1000.0,2.0,0.25,1\n1,16.0,4.0,1.5,0.5\n,size,n,alpha,weight\n0,1000,2,0.25,"
        "2\n",
        "\"\"\t\"size\"\t\"n\"\t\"alpha\"\t\"weight\"\n\"1\"\t1e+03\t2\t0.25\t3\n\"2\"\t16\tNA\t1.5\t0.5\n",
        "# param.n,x-layer,weight,size,alpha\n2,\"up, down\",3,1k,25%\n4,7,0.5,2^4,1.5\n"}) {
    INFO(std::string(text));
    const Planned planned = plan_problems(box.write("shapes.csv", text));
    CHECK(problems_in(planned.plan) == Strings{"1000 2 0.25 3", "16 4 1.5 0.5"});
    CHECK(planned.warnings.empty());
  }
  // NOLINTEND(bugprone-suspicious-missing-comma)
  CHECK_CONTAINS(plan_problems(box.write("shapes.csv", "layer,n\nup,3\n")).warnings.at(0),
                 "leaving out a column");
}

TEST_CASE("problems: a mistake is named with its place") {
  const Sandbox box;
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"size,n\n1,2\n\"1,024\",2\n", "shapes.csv:3:1: error: '1,024' may have a decimal comma"},
           {"size,n\n1.05E+06,2\n", "may have rounded"},
           {"size;n\n1.024;2\n", "shapes.csv:2:1: error"},
           {"size,n\n1,2,3\n", "has 3 cells, and the header, which must be the first line, has 2"},
           {"size,n\n1,\"2\n", "the closing quote is missing"},
           {"size,alpah\n1,2\n", "did you mean 'alpha'"},
           {"size,calls\n1,2\n", "'calls' is no parameter"},
           {"size,Size\n1,2\n", "twice"},
           {"size,tx\n1,2\n", "tx is no part of the problem"},
           {"size,weight\n1,-2\n", "a weight must be"},
           {"size,weight\n1,2\n2,\n", "has no weight"},
           {"weight\n1\n", "no column"},
           {"size,n\n", "has no problem"},
           {"\xFF\xFEs", "UTF-16"}})
    CHECK_CONTAINS(mistake_in(box.write("shapes.csv", text)), message);
  CHECK_CONTAINS(mistake_in("nowhere.csv"), "nowhere.csv");
  CHECK_CONTAINS(mistake_in("[3]"), "an entry of `problems`");
  CHECK_CONTAINS(mistake_in("[{variant: flat}]"), "give it in one place");
}

TEST_CASE("problems: rows follow the weights as they are now") {
  const Sandbox box;
  const auto weights = [&](const char* table) {
    box.write("shapes.csv", table);
    return column(box.resume(valley_sweep("", "variant: tiled, scale: 1") + "problems: shapes.csv"),
                  "weight");
  };
  CHECK(weights("size\n1\n2\n") == Strings{"", ""});
  const Strings runs = column(box.rows(), "run");
  CHECK(weights("size,weight\n1,5\n2,0.5\n") == Strings{"5", "0.5"});
  CHECK(weights("size,weight\n1,7\n") == Strings{"7", "0"});
  CHECK(column(box.rows(), "run") == runs);
}

}  // namespace warpsweep::test
