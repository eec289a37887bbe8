// How a module is imported, and what makes its rows stale.
#include "support/checkout.hpp"
#include "support/cluster.hpp"
#include "support/python.hpp"

namespace warpsweep::test {
namespace {

const std::string one_function =
    functions_of_floats("baseline: {function: scale, arguments: x, returns: y, arrays: numpy}") +
    "measure: {samples: 6}\n";

}  // namespace

TEST_CASE(
    "python: rows go stale with the module, the files that it uses, and the versions of its libraries") {
  PythonBox box;
  if (box.lacks_python()) return;
  Cells files{{"k.py", R"(import ctypes, importlib, numpy, pathlib, sys
sys.path.insert(0, str(pathlib.Path(__file__).parent / "far"))
import beside, elsewhere, installed, own, torch
numpy.loadtxt("weights.txt")
ctypes.CDLL("./library.so")
from package import part
factor = int(pathlib.Path(__file__).with_name("factor.txt").read_text())
def scale(x):
    import late
    importlib.import_module("named")
    return factor * x
)"},
              {"beside.py", "import deeper\n"},
              {"deeper.py", ""},
              {"far/elsewhere.py", ""},
              {"package/__init__.py", ""},
              {"package/part.py", "def unused():\n    from . import sibling\n"},
              {"package/sibling.py", ""},
              {"late.py", ""},
              {"named.py", ""},
              {"weights.txt", "1"},
              {"library.so", read_file(installation() / "libexec/warpsweep/no-driver.so")},
              {"site/own.py", ""},
              {"factor.txt", "2"},
              {"site/torch/__init__.py", "__version__ = '2.11'\n"},
              {"site/triton/__init__.py", "__version__ = '3.6'\n"}};
  for (const auto& [name, text] : files) box.write(name, text);
  box.write("site/installed.py", "");
  box.write("site/installed-1.dist-info/RECORD", "installed.py,,\ninstalled-1.dist-info/METADATA,,");
  box.write("site/installed-1.dist-info/METADATA", "Name: installed\nVersion: 1");
  box.environment["PYTHONPATH"] = box.path("site");
  std::string run(only(box.measure(one_function))["run"]);
  const auto is_measured_again = [&] {
    return std::exchange(run, only(box.resume(one_function))["run"]) != run;
  };

  box.write("unrelated.py", "1");
  box.write("site/installed.py", "1");
  box.write("site/torch/__init__.py", files["site/torch/__init__.py"] + "# Only its version counts.");
  CHECK_FALSE(is_measured_again());
  for (const auto& [name, text] : files) {
    box.write(name, text + (name.starts_with("site/t") ? "__version__ += '.1'" : "\n"));
    const bool has_counted = is_measured_again();
    CHECK_MESSAGE(has_counted, name);
  }
  CHECK_CONTAINS(box.read("out.meta.json"), "torch 2.11.1, triton 3.6.1");
}

TEST_CASE("python: rows go stale with the files that only a call opens") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", R"(import functools, numpy, pathlib
@functools.cache
def factor(): return float(numpy.loadtxt("a factor.txt"))
def scale(x): return factor() * x
def ramp(n): return numpy.full(n, int(pathlib.Path("start.txt").read_text()))
)");
  const std::string sweep =
      functions_of_floats("baseline: {function: scale, arguments: x, returns: y, arrays: numpy}",
                          "z: {type: float, length: n, fill: {function: ramp}}") +
      "measure: {samples: 6}\naxes: {n: [10, 20]}";
  const Cells files{{"a factor.txt", "2"}, {"start.txt", "3"}};
  for (const auto& [name, text] : files) box.write(name, text);
  Strings runs = column(box.measure(sweep), "run");
  CHECK(column(box.resume(sweep), "run") == runs);
  for (const auto& [name, text] : files) {
    box.write(name, text + "0");
    const Strings before = std::exchange(runs, column(box.resume(sweep), "run"));
    CHECK_MESSAGE(std::ranges::equal(before, runs, std::not_equal_to()), name);
  }
  box.write("a factor.txt", "4");
  REQUIRE_STATUS(box.sweep(sweep, {"--set", "n=10"}), 0);
  CHECK(only(box.rows(), {{"outdated", "code"}})["param.n"] == "20");
}

TEST_CASE("python: merge does not pick between rows whose calls opened different versions of a file") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", "def scale(x): return int(open(f'{len(x)}.txt').read()) * x");
  box.write("s.yaml", R"(plugin:
  python: k.py
  parameters: {n: 8}
  buffers: {x: {type: float, length: n}, y: {type: float, length: n, role: output}}
  variants: {baseline: {function: scale, arguments: x, returns: y, arrays: numpy}}
measure: {samples: 6})");
  const auto merge_with_a_run_of = [&](const std::string& lengths) {
    REQUIRE_STATUS(box.run({"run", "s.yaml", "--set", "n=" + lengths, "-o", "new.csv", "--fresh"}), 0);
    return box.run({"merge", "old.csv", "new.csv", "-o", "out.csv"});
  };
  box.write("8.txt", "2");
  box.write("9.txt", "3");
  REQUIRE_STATUS(box.run({"run", "s.yaml", "--set", "n=9", "-o", "old.csv"}), 0);
  REQUIRE_STATUS(merge_with_a_run_of("8,9"), 0);
  CHECK(box.rows("old.csv").at(0)["opened"] != only(box.rows(), {{"param.n", "9"}})["opened"]);
  box.write("9.txt", "4");
  const Result refused = merge_with_a_run_of("9");
  REQUIRE_STATUS(refused, 2);
  CHECK_CONTAINS(refused.err, "different versions of a file that Python opened");
}

TEST_CASE("python: a file parameter that a call opens outdates only its own rows") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", "def scale(x, table): return int(open(table).read()) * x");
  const std::string sweep = R"(plugin:
  python: k.py
  parameters: {table: {file: a.txt}}
  buffers: {x: {type: float, length: 9}, y: {type: float, length: 9, role: output}}
  variants: {baseline: {function: scale, arguments: [x, table], returns: y, arrays: numpy}}
measure: {samples: 6}
axes: {table: [a.txt, b.txt]})";
  box.write("a.txt", "1");
  box.write("b.txt", "2");
  const Strings before = column(box.measure(sweep), "run");
  box.write("a.txt", "3");
  const Strings after = column(box.resume(sweep), "run");
  CHECK(after.at(0) != before.at(0));
  CHECK(after.at(1) == before.at(1));
}

TEST_CASE("python: a module whose edits would go unseen is refused") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", "def scale(x): return __import__('fac' + 'tors').of_x * x");
  box.write("factors.py", "of_x = 2");
  CHECK_CONTAINS(
      only(box.measure(one_function, 1))["message"],
      "factors.py was imported in a way that planning cannot follow; import it at the top of k.py");
}

TEST_CASE("python: a function can end its own children, and no process outlives a killed run") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", R"(import multiprocessing, subprocess, time
def scale(x):
    child = subprocess.Popen(["sleep", "9"])
    child.terminate()
    assert child.wait() < 0
    fork = multiprocessing.get_context("fork").Process(target=time.sleep, args=[9])
    fork.start()
    time.sleep(0.02)
    while fork.is_alive(): fork.terminate()
    assert fork.exitcode < 0
    return x
)");
  CHECK(only(box.measure(one_function))["status"] == "unchecked");

  box.write("k.py", "import os, time\nos.symlink(f'/proc/{os.getpid()}/fd/3', 'own')\ntime.sleep(60)");
  const auto run = box.start(split("run sweep.yaml"));
  REQUIRE(eventually([&] { return box.has("own"); }));
  run->kill();
  CHECK(eventually([&] {
    std::error_code gone;
    return !fs::exists(box.path("own"), gone);
  }));
}

TEST_CASE("python: a module may lie in a package, or have the name of a standard one") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("my ops/ops/__init__.py", "");
  box.write("my ops/ops/factors.py", "two = 2");
  box.write("my ops/ops/k.py", "from .factors import two\nimport ops.factors\ndef scale(x): return two * x");
  box.write("copy.py", "\xEF\xBB\xBFimport copy\r\ndef scale(x): return copy.deepcopy(x)\r\n");
  for (const char* module : {"my ops/ops/k.py", "copy.py"}) {
    std::string sweep = one_function;
    CHECK(only(box.measure(sweep.replace(sweep.find("k.py"), 4, module)))["status"] == "unchecked");
  }
}

TEST_CASE("python: what keeps a module from being imported is named, with its remedy") {
  PythonBox box;
  if (box.lacks_python()) return;
  const auto check_refused = [&](const char* module, int status, const char* message) {
    box.write("k.py", module);
    const Result result = box.sweep(one_function);
    REQUIRE_STATUS(result, status);
    CHECK_CONTAINS(result.err, message);
  };
  check_refused("\ndef scale(x)", 2, "k.py cannot be imported: k.py:2: SyntaxError");
  check_refused("1 / 0", 2, "k.py:1 in <module>: ZeroDivisionError");
  check_refused("import os; os.abort()", 2, "Python was killed by signal 6 (Aborted) while it imported k.py");
  box.write("helper.py", "");
  check_refused("import helpr", 2, "did you mean 'helper'?");
  check_refused("import no_such_package", 3, "-m pip install no_such_package`, or name another Python");
  box.environment["WARPSWEEP_PYTHON"] = box.path("no-python");
  check_refused("", 3, "install it, or name one in WARPSWEEP_PYTHON");
  box.environment["WARPSWEEP_PYTHON"] = "false";
  check_refused("", 3, "false exited with status 1");
}

TEST_CASE("python: diff gives the old module its own imports") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("sweep.yaml", one_function);
  box.write("k.py", "def scale(x):\n    import factors\n    return factors.of_x * x");
  box.write("factors.py", "of_x = 2");
  commit(box, {"sweep.yaml", "k.py", "factors.py"});
  CHECK(only(diff_of(box, "sweep.yaml --threshold 300%", 0))["verdict"sv] == "same");
  box.write("factors.py", "of_x = 3");
  CHECK(only(diff_of(box, "sweep.yaml --threshold 300%", 1))["verdict"sv] == "changed");
}

TEST_CASE("python: a Slurm task runs the modules as they were submitted") {
  const std::string python = python_with("numpy");
  if (python.empty()) return skip("no Python has numpy");
  if (!Cluster::can_start()) return;
  Cluster cluster;
  cluster.environment["WARPSWEEP_PYTHON"] = python;
  cluster.write("sweep.yaml", one_function + "axes: {n: [10, 20]}");
  cluster.write("k.py", "from factors import of_x\ndef scale(x): return of_x * x");
  cluster.write("factors.py", "of_x = 2");
  REQUIRE_STATUS(cluster.submit(2, {"--", "--hold"}), 0);
  for (const char* name : {"k.py", "factors.py"}) cluster.write(name, "raise Exception");
  REQUIRE_STATUS(cluster.login({"scontrol", "release", cluster.array_job()}), 0);
  cluster.drain();
  CHECK(column(cluster.rows(), "status") == Strings(2, "unchecked"));
}

}  // namespace warpsweep::test
