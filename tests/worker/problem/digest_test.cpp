// The column `expected`, and the verdict `changed` that `compare` takes from it.
#include <cfloat>

#include "support/references.hpp"
#include "support/rows.hpp"
#include "worker/problem/digests.hpp"

namespace warpsweep::test {
namespace {

template <class T>
std::string digest_text(std::vector<T> values, Element element, Tolerance allowed = {}) {
  Digest digest =
      digest_of({reinterpret_cast<std::byte*>(values.data()), values.size() * sizeof(T)}, element, allowed);
  digest.name = "y";
  return to_string({digest});
}

template <class T>
bool has_changed(const std::vector<T>& before, const std::vector<T>& after, Element element,
                 Tolerance allowed = {}) {
  return !changed_outputs(digest_text(before, element, allowed), digest_text(after, element, allowed))
              .empty();
}

std::vector<float> random_reals(std::size_t count, float scale, std::mt19937& random) {
  std::vector<float> values(count);
  for (float& value : values) value = scale * std::uniform_real_distribution<float>(-1, 1)(random);
  return values;
}

}  // namespace

TEST_CASE("expected: one wrong element in a million is noticed in an exact output, wherever it is") {
  std::mt19937 random(1);
  std::vector<std::int32_t> values(1'000'000);
  for (std::int32_t& value : values) value = static_cast<std::int32_t>(random());
  const std::string before = digest_text(values, Element::i32);
  CHECK(changed_outputs(before, digest_text(values, Element::i32)).empty());
  for (int trial = 0; trial < 40; ++trial) {
    std::int32_t& value = values[trial == 0 ? 0 : trial == 1 ? values.size() - 1 : random() % values.size()];
    value ^= 1;
    CHECK(changed_outputs(before, digest_text(values, Element::i32)) == Strings{"y"});
    value ^= 1;
  }
  CHECK(has_changed<float>({1, 2}, {1, 2.0000002F}, Element::f32));
  for (const std::size_t length : {1, 1024, 2500}) {
    for (const float value : {0.0F, NAN})
      CHECK_FALSE(has_changed(std::vector(length, value), std::vector(length, -value), Element::f32));
  }
}

TEST_CASE("expected: outputs that differ within their tolerance have not changed, at any length and scale") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 600; ++trial) {
    const float scale = std::pow(10.0F, static_cast<float>(random() % 40) - 20);
    const std::vector<float> values =
        random_reals(1 + random() % (trial % 2 == 0 ? 20 : 3000), scale, random);
    const Tolerance allowed = trial % 3 == 0 ? Tolerance{0, 1e-3} : Tolerance{1e-4 * scale, 1e-6};
    std::vector<float> moved = values;
    for (float& value : moved) {
      const double sign = trial % 5 == 0 || random() % 2 == 0 ? 1 : -1;
      value += static_cast<float>(0.99 * sign * (allowed.absolute + allowed.relative * std::abs(value)));
    }
    CHECK_MESSAGE(!has_changed(values, moved, Element::f32, allowed), "trial ", trial);
  }
}

TEST_CASE("expected: the usual mistakes are noticed in outputs with a tolerance, at any length and scale") {
  std::mt19937 random(3);
  for (const std::size_t length : {2, 100, 100'000}) {
    for (const float scale : {1e-20F, 1.0F, 1e12F}) {
      CAPTURE(fmt::format("{} values up to {}", length, scale));
      const std::vector<float> values = random_reals(length, scale, random);
      const auto notices = [&](const auto& mistake) {
        std::vector<float> after = values;
        mistake(after);
        return has_changed(values, after, Element::f32, Tolerance{1e-4 * scale, 1e-6});
      };
      CHECK(notices([](auto& all) { std::ranges::reverse(all); }));
      CHECK(notices([](auto& all) { all.back() = NAN; }));
      CHECK(notices([](auto& all) { all.pop_back(); }));
      CHECK(notices([](auto& all) { std::fill(all.end() - std::ssize(all) / 50 - 1, all.end(), 0); }));
      CHECK(notices([](auto& all) { std::ranges::for_each(all, [](float& each) { each *= 1.01F; }); }));
    }
  }
  std::vector<float> masked = random_reals(1000, 1, random);
  masked[5] = -FLT_MAX;
  std::vector<float> changed = masked;
  changed[13] += 1;
  CHECK(has_changed(masked, changed, Element::f32, {1e-4, 1e-6}));
}

TEST_CASE(
    "expected: an edit that breaks the reference along with the variant is `changed`, and fails the gate") {
  const Sandbox box;
  const auto run_with_stride = [&](int stride, const char* output) {
    box.write("own.cu", fmt::format(R"(#include <warpsweep/plugin.hpp>
WARPSWEEP_PLUGIN(own, "") {{
  auto x = plugin.input<float>("x", 1 << 18);
  auto y = plugin.output<float>("y", 1).tolerance({{.relative = 1e-4}});
  auto total = [=](const warpsweep::Host& at) {{
    at[y][0] = 0;
    for (int i = 0; i < 1 << 18; i += {}) at[y][0] += at[x][i];
  }};
  plugin.reference(total);
  plugin.cpu_variant("cpu", total);
}})",
                                    stride));
    box.write("s.yaml", "plugin: own.cu");
    REQUIRE_STATUS(box.run({"run", "s.yaml", "-o", output}), 0);
  };
  run_with_stride(1, "old.csv");
  run_with_stride(8, "new.csv");
  const Result compared = box.run(split("compare old.csv new.csv"));
  REQUIRE_STATUS(compared, 1);
  CHECK_CONTAINS(compared.out, "1 changed");
  CHECK_CONTAINS(compared.out, "the reference gives other values for y");
  CHECK(only(csv_of(box, split("compare old.csv new.csv --allow-changed --csv")))["verdict"sv] == "changed");
}

TEST_CASE("expected: --allow-changed hides no slowdown, and other inputs or an old file are no change") {
  const Sandbox box;
  const auto verdict = [&](const Cells& before, double time, const std::string& options = "") {
    write_rows(box.path("old.csv"), {timed_row("a", 100, before)});
    write_rows(box.path("new.csv"), {timed_row("a", time, {{"expected", "y:1::h2:"}})});
    const Result result = box.run(split("compare old.csv new.csv --csv " + options));
    return fmt::format("{} {}", only(parse_csv(result.out))["verdict"sv], result.status);
  };
  CHECK(verdict({{"expected", "y:1::h1:"}}, 200) == "changed 1");
  CHECK(verdict({{"expected", "y:1::h1:"}}, 200, "--allow-changed") == "slower 1");
  CHECK(verdict({{"expected", "y:1::h1:"}, {"status", "wrong"}}, 100) == "changed 1");
  CHECK(verdict({{"expected", "renamed:1::h1:"}}, 100) == "changed 1");
  CHECK(verdict({{"expected", "y:1::h1:"}, {"problem", "q0000000000000001"}}, 100) == "same 0");
  CHECK(verdict({}, 100) == "same 0");
  write_rows(box.path("old.csv"), {timed_row("other", 100, {{"expected", "y:1::h1:"}})});
  REQUIRE_STATUS(box.run(split("compare old.csv new.csv --allow-lost")), 1);
}

TEST_CASE("reference: the default build computes it, in any order of the points") {
  check_default_build_is_the_reference(false);
}

}  // namespace warpsweep::test
