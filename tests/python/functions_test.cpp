// Python functions as variants, references and fills. They get NumPy's arrays, so no GPU is needed.
#include "support/kernels.hpp"
#include "support/python.hpp"

namespace warpsweep::test {
namespace {

// A sweep in which each of these functions takes x and returns y. The first is the reference.
std::string returning(const std::string& functions, const std::string& rest = "") {
  const Strings variants = each_of(split(functions), [](const std::string& name) {
    return fmt::format("{0}: {{function: {0}, arguments: [x], returns: y, arrays: numpy}}", name);
  });
  return functions_of_floats(join(variants)) + "measure: {samples: 6, timeout: 0.2}\n" + rest;
}

Row of_function(const Rows& rows, const char* name) { return only(rows, {{"variant", name}}); }

}  // namespace

TEST_CASE("python: a function may write or return its outputs, and the winner is audited") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", R"(import time, numpy
def baseline(x): time.sleep(0.002); return 2 * x
def writes(x, y): numpy.add(x, x, out=y)
def both(x, y): return numpy.add(x, x, out=y)
def strided(x): return numpy.repeat(2 * x, 2)[::2]
)");
  const Rows rows = box.measure(functions_of_floats(R"(
    baseline: {function: baseline, arguments: [x], returns: y, arrays: numpy},
    writes: {function: writes, arguments: [x, y], arrays: numpy},
    both: {function: both, arguments: [x, y], returns: [y], arrays: numpy},
    strided: {function: strided, arguments: x, returns: y, arrays: NumPy})"));
  CHECK(column(rows, "status") == Strings{"unchecked", "ok", "ok", "ok"});
  CHECK(column(rows, "memory") == Strings(4, ""));
  CHECK(number(rows[0], "kernel_us") >= 2000);
  CHECK(number(rows[1], "checked") > 1);
  CHECK_FALSE(has_text(rows[2]["message"], "copying"));
  CHECK_CONTAINS(rows[3]["message"], "the time includes copying the result to y");
  CHECK(only(rows, {{"audit", "passed"}})["variant"] != "baseline");
  CHECK_FALSE(box.has("__pycache__"));
}

TEST_CASE("python: a function that does not do all of the work is wrong") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", R"(import numpy
def baseline(x): return 2 * x
def empty(x): return numpy.empty_like(x)
def short(x):
    part = numpy.empty_like(x)
    numpy.add(x[:-1], x[:-1], out=part[:-1])
    return part.copy()
kept = {}
def remembers(x): return kept.setdefault("own", 2 * x)
def copies(x): return kept.setdefault("copy", 2 * x).copy()
def wider(x): return 2 * x.astype(float)
def shorter(x): return 2 * x[1:]
)");
  const Rows rows = box.measure(returning("baseline empty short remembers wider shorter"), 1);
  CHECK(column(rows, "status") == Strings{"unchecked", "wrong", "wrong", "wrong", "wrong", "wrong"});
  CHECK_CONTAINS(of_function(rows, "short")["message"], "y[999]");
  CHECK_CONTAINS(of_function(rows, "remembers")["message"], "passed on its first launch");
  CHECK(of_function(rows, "wider")["message"] == "wider returns float64, but y holds float32");
  CHECK(of_function(rows, "shorter")["message"] == "shorter returns the shape [999], but y has [1000]");
  const Row audited = only(box.measure(returning("baseline copies", "axes: {variant: copies}"), 1));
  CHECK(audited["audit"] == "failed");
}

TEST_CASE("python: an exception, a crash and a hang each cost one row") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", R"(import os, sys, time
def baseline(x): return 2 * x
def inner(): raise ValueError("no\ngood")
def raises(x): inner()
def crashes(x): os.abort()
def exits(x): sys.exit(3)
def hangs(x): time.sleep(9)
def forgets(x): pass
def scribbles(x): x *= 2; return x
def starves(x): raise MemoryError
def compiles(x, seconds=[0.5]): time.sleep(seconds.pop() if seconds else 0); return x + x
)");
  const Rows rows =
      box.measure(returning("baseline raises crashes exits hangs forgets scribbles starves compiles"), 1);
  CHECK(column(rows, "status") ==
        Strings{"unchecked", "failed", "failed", "failed", "timeout", "failed", "failed", "skipped", "ok"});
  CHECK(rows[1]["message"] == "k.py:4 in raises > k.py:3 in inner: ValueError: no good");
  CHECK_CONTAINS(rows[2]["message"], "signal 6");
  CHECK_CONTAINS(rows[3]["message"], "SystemExit: 3");
  CHECK(rows[5]["message"] == "forgets returns nothing for y, and not a NumPy array");
  CHECK_CONTAINS(rows[6]["message"], "read-only");
}

TEST_CASE("python: arguments, keywords and buffers have the types that Python code expects") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("table.txt", "7");
  box.write("k.py", R"(def show(*arguments, **keywords):
    text = lambda each: f"{each.dtype}{list(each.shape)}" if hasattr(each, "nbytes") else repr(each)
    *arguments, table = arguments
    raise Exception(" ".join([*map(text, arguments), open(table).read(), str(sorted(keywords.items()))]))
)");
  const Row row = only(box.measure(R"(plugin:
  python: k.py
  parameters: {n: 3, scale: 2.0, T: double, causal: true, table: {file: table.txt}}
  buffers:
    a: {type: T, shape: [n, 2]}
    b: {type: float4, length: n}
    c: {type: bool, length: 0}
    d: {type: complex64, length: n, role: in-out}
    e: {type: int, length: 2 * tile, role: scratch}
  variants:
    all:
      function: show
      arrays: numpy
      arguments: [a, b, c, d, e, n + 1, scale, T, causal, false, null, 1 / 2.0, tile, table]
      tuning: {tile: 4, fast: false, mode: quick, A: half}
)",
                                   1));
  CHECK_CONTAINS(
      row["message"],
      "float64[3, 2] float32[3, 4] bool[0] complex64[3] int32[8] 4 2.0 dtype('float64') True False None "
      "0.5 4 7 [('A', dtype('float16')), ('fast', False), ('mode', 'quick')]");
}

TEST_CASE("python: a function works in place, has scratch, and returns several outputs") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", R"(def baseline(x): return x + 1, (x > 0).sum(dtype="int32")
def in_place(x, count, spare):
    spare += x > 0
    count[0] = spare.sum()
    x += 1
def one(x): return x + 1
)");
  const Rows rows = box.measure(R"(plugin:
  python: k.py
  buffers:
    x: {type: float, length: 99, role: in-out}
    count: {type: int, length: 1, role: output}
    spare: {type: int, length: 99, role: scratch, fill: 0}
  variants:
    baseline: {function: baseline, arguments: x, returns: [x, count], arrays: numpy}
    in_place: {function: in_place, arguments: [x, count, spare], arrays: numpy}
    one: {function: one, arguments: x, returns: [x, count], arrays: numpy}
  reference: baseline
)",
                                1);
  CHECK(column(rows, "status") == Strings{"unchecked", "ok", "failed"});
  CHECK_CONTAINS(rows[1]["message"], "the time includes filling spare");
  CHECK(rows[2]["message"] == "one returns 1 value, and `returns` names x, count");
}

TEST_CASE("python: a fill gets what it names, follows the seed, and must fit its buffer") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", R"(import numpy
def shuffled(n, rng): return rng.permutation(n)
def unseeded(shape): return numpy.random.randint(0, 1000, shape)
def ranks(x, unused=None): return x.argsort()
def halves(n): return numpy.arange(n) / 2
def huge(n): return numpy.full(n, 2**40)
def few(): return [1, 2]
def baseline(x, order): return x[order]
def take(x, order): return x.take(order)
)");
  const auto sweep = [](const char* fill, const char* axes = "") {
    return functions_of_floats(
               "baseline: {function: baseline, arguments: [x, order], returns: y, arrays: numpy}, "
               "take: {function: take, arguments: [x, order], returns: y, arrays: numpy}",
               fmt::format("order: {{type: int, length: n, fill: {{function: {}}}}}", fill)) +
           fmt::format("axes: {{variant: take, {}}}", axes);
  };
  for (const char* fill : {"shuffled", "unseeded", "ranks"}) {
    const auto orders = [&] {
      const Rows rows = box.measure(sweep(fill, "seed: [1, 2]"), 0, {"--save-buffers", "saved"});
      CHECK(column(rows, "audit") == Strings(2, "passed"));
      return each_of(
          rows, [&](const Row& row) { return hash_file(box.path("saved") / row["point"] / "order.npy"); });
    };
    const Strings first = orders();
    CHECK(first[0] != first[1]);
    CHECK(orders() == first);
  }
  CHECK(only(box.measure(sweep("halves"), 1))["message"] ==
        "the fill of order has failed: halves returns 0.5, which is no value of int32");
  CHECK_CONTAINS(only(box.measure(sweep("huge"), 1))["message"], "1099511627776, which is no value of int32");
  CHECK_CONTAINS(only(box.measure(sweep("few"), 1))["message"], "the shape [2], but order has [1000]");
}

TEST_CASE("python: a function races a C++ plugin's variants, and its tuning is searched") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", R"(import time
def floor(x, least, delay):
    if delay != 3: time.sleep(0.005)
    x.clip(least, out=x)
)");
  const std::string plugin = fmt::format(
      "plugin: {{extends: in_place, python: k.py, variants: {{mine: {{function: floor, arguments: [y], "
      "arrays: numpy, tuning: {{least: 0.0, delay: 3}}}}}}}}\nmeasure: {{samples: 6}}\n");
  const Rows raced = box.measure(plugin + "axes: {variant: [cpu, mine], least: [0.0, 0.5]}", 1);
  CHECK(column(raced, "status") == Strings{"ok", "ok", "wrong"});
  box.measure(plugin + "axes: {variant: mine, delay: {from: 0, to: 9}}\nsearch: {points: 10}");
  CHECK(only(parse_csv(box.run({"best", "out.csv", "--csv"}).out))["param.delay"] == "3");
}

TEST_CASE("python: a mistake in the sweep file is named at its place, before anything is measured") {
  const PythonBox box;
  if (box.lacks_python()) return;
  box.write("k.py", "def twice(x): return 2 * x\ndef rows(m): pass\nsize = 3");
  const auto check_refused = [&](const std::string& variant, const char* message, const char* buffer = "") {
    const Result result =
        box.sweep(functions_of_floats("baseline: {arrays: numpy, " + variant + "}", buffer));
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, message);
    CHECK_CONTAINS(result.err, *buffer == 0 ? "sweep.yaml:8:" : "sweep.yaml:7:");
    CHECK_FALSE(box.has("out.csv"));
  };
  check_refused("function: twise, arguments: x, returns: y",
                "k.py has no function 'twise'; did you mean 'twice'?");
  check_refused("fuction: twice, arguments: x, returns: y", "did you mean 'function'?");
  check_refused("arguments: x, returns: y", "variant baseline needs a `function`");
  check_refused("function: size, arguments: x, returns: y", "size is no function, but of type int");
  check_refused("function: twice(x), returns: y", "its arguments go under `arguments`");
  check_refused("function: twice, arguments: [x, y]", "twice(x) cannot be called with (x, y)");
  check_refused("function: twice, arguments: x, returns: y, tuning: {tile: 1}", "with (x, tile=...)");
  check_refused("function: twice, arguments: x", "add y to its `arguments`, or give it `returns: y`");
  check_refused("function: twice, arguments: x, returns: x", "unknown output 'x'");
  check_refused("function: twice, arguments: x, returns: [y, y]", "y is returned twice");
  check_refused("function: twice, arguments: x + 1, returns: y", "slice it in Python");
  check_refused("function: twice, arguments: threads, returns: y", "threads applies only to kernels");
  check_refused("function: twice, arguments: x, returns: y, grid: 1", "'grid'");
  check_refused("function: twice, arguments: x, returns: y",
                "rows takes 'm', but a fill can only take n, x, shape",
                "z: {type: int, length: 1, fill: {function: rows}}");
}

}  // namespace warpsweep::test
