// What the recorder makes of bytes whose meaning it has to work out.
#include <cstring>

#include "record/element_guess.hpp"
#include "record/sweep_writer.hpp"
#include "support/application.hpp"
#include "support/machine_code.hpp"

namespace warpsweep::test {
namespace {

template <class T>
std::string bytes_of_number(T number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

// Any bits, the extremes, and the numbers that programs really pass.
std::string random_bytes(std::size_t count, std::mt19937_64& random) {
  std::string bytes;
  while (bytes.size() < count) {
    const double real =
        std::ldexp(static_cast<double>(random() % 2001) / 1000 - 1, static_cast<int>(random() % 140) - 70);
    const Strings choices{bytes_of_number(random()),
                          bytes_of_number(real),
                          bytes_of_number(static_cast<float>(real)),
                          bytes_of_number(static_cast<std::int64_t>(random() % 5) - 2),
                          bytes_of_number(INT64_MIN),
                          bytes_of_number(INT64_MAX),
                          bytes_of_number(-0.F),
                          bytes_of_number(1e10F),
                          bytes_of_number(1e17)};
    bytes += choices[random() % choices.size()];
  }
  return bytes.substr(0, count);
}

std::string sample_of(Element element, const std::function<Value(std::size_t)>& value) {
  std::string sample;
  for (std::size_t i = 0; i < 2000; ++i) {
    const std::vector<std::byte> bytes = bytes_of(value(i), element);
    sample.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  return sample;
}

}  // namespace

TEST_CASE("record: any bytes of any argument read back from the sweep file to the bit") {
  const ApplicationBox box;
  const std::string parameters =
      "bool size, char x, unsigned char X, short block, int min, unsigned null, long e, unsigned long f, "
      "float g, double h, "
      "__half i, int2 j, Odd k, Wide l, Kind m, float* n, real o";
  const std::string source = fmt::format(
      "#include <cuda_fp16.h>\nstruct Odd {{ char c[7]; }}; struct Wide {{ double d[5]; }}; enum Kind {{ one "
      "}}; using real = double;\n"
      "__global__ void mangled({0}, int* y) {{}}\nextern \"C\" __global__ void bare({0}, int* y) {{}}\n",
      parameters);
  box.write("kernels.cu", source);
  box.compile(recorded_cubin, {});
  for (const char* name : {"y.bin", "y.expected.bin"}) box.write(name, "abcd");
  const std::string image = box.read(recorded_cubin);
  const GivenCubin cubin(image, "");

  std::mt19937_64 random(1);
  for (std::size_t turn = 0; turn < 24; ++turn) {
    const GivenCubin::Kernel& kernel = cubin.kernels.at(turn % 2);
    const bool has_source = turn % 4 >= 2;
    const SourceFacts declared(has_source ? source : "");
    HeldLaunch held{.shape = {{1, 1, 1}, {32, 1, 1}}};
    for (const Module::Part& part : kernel.parts) held.arguments.push_back(random_bytes(part.bytes, random));
    held.arguments.back() = bytes_of_number(std::uint64_t{0x7f1234560000});
    RecordedLaunch recording = begin_recording(box.path(), cubin, kernel.symbol, declared, held);
    recording.arguments.back().pointers = {{0, 0x7f1234560000}};
    recording.buffers = {
        {.name = "y", .address = 0x7f1234560000, .bytes = 4, .is_needed = true, .first_change = 0}};
    write_sweep(recording, {.source = has_source ? "kernels.cu" : ""});

    INFO(box.read(recorded_sweep));
    BuiltSweep built(box, recorded_sweep);
    REQUIRE(built.size() == (has_source ? 2 : 1));
    for (std::size_t point = 0; point < built.size(); ++point) {
      const Launch launch = built.launch(point);
      for (std::size_t i = 0; i + 1 < held.arguments.size(); ++i)
        CHECK_MESSAGE(
            std::ranges::equal(launch.arguments.at(i).bytes, std::as_bytes(std::span(held.arguments[i]))), i);
    }
  }
}

TEST_CASE("record: data without a type is taken for reals only if it looks like them") {
  std::mt19937_64 random(1);
  for (const char* name : {"__half", "__nv_bfloat16", "float", "double"}) {
    const Element element = find_data_type(name)->element;
    for (const double deviation : {0.02, 1.0, 300.0}) {
      std::normal_distribution normal(0.0, deviation);
      CHECK(guess_element_type(sample_of(element, [&](auto) { return normal(random); })) == name);
      CHECK(guess_element_type(sample_of(element, [&](auto) { return std::max(0.0, normal(random)); })) ==
            name);
    }
  }
  CHECK(guess_element_type(sample_of(Element::f64, [](std::size_t i) { return static_cast<double>(i); })) ==
        "double");
  CHECK(guess_element_type(sample_of(Element::f32, [](std::size_t i) { return static_cast<double>(i); })) ==
        "float");
  for (const Element element : {Element::u8, Element::i32, Element::i64}) {
    CHECK(guess_element_type(sample_of(element, [&](auto) { return static_cast<std::int64_t>(random()); })) ==
          "uint8_t");
    CHECK(guess_element_type(sample_of(
              element, [&](auto) { return static_cast<std::int64_t>(random() % 100'000); })) == "uint8_t");
  }
  CHECK(guess_element_type(
            sample_of(Element::f32, [](std::size_t i) { return static_cast<double>(i % 997); })) == "float");
  std::string structs;
  for (int i = 1; i < 500; ++i)
    structs += bytes_of_number(std::array{0.3F * static_cast<float>(i), 1.1F, 2.7F}) + bytes_of_number(i);
  CHECK(guess_element_type(structs) == "uint8_t");
  CHECK(guess_element_type(bytes_of_number(324) + std::string(252, '\0')) == "uint8_t");
  CHECK(guess_element_type(sample_of(Element::i32, [](std::size_t) { return std::int64_t{16'000}; })) ==
        "uint8_t");
  CHECK(guess_element_type(std::string(64, '\0')) == "uint8_t");
}

}  // namespace warpsweep::test
