#include "support/compilers.hpp"

namespace warpsweep::test {
namespace {

void stand_in_for_nvcc(Sandbox& box, const std::string& lines) {
  box.write("nvcc", fmt::format("#!/bin/sh\n[ -f warpsweep_main.cu ] || exit 0\nBOX='{}'\n{}\n",
                                box.path().string(), lines));
  fs::permissions(box.path("nvcc"), fs::perms::owner_all);
  box.environment["CUDACXX"] = box.path("nvcc");
}

}  // namespace

FakeCompiler::FakeCompiler(const std::string& line) {
  write("own.cu", "N");
  stand_in_for_nvcc(*this,
                    fmt::format("N=$(sed -n 's/^#define N //p' warpsweep_main.cu)\n{}\ncp '{}' product", line,
                                fixture("cpu_faults").string()));
}

EditedPlugin::EditedPlugin(const std::string& before, const std::string& after) {
  write_source(1);
  write_header(1);
  write_input(1);
  stand_in_for_nvcc(*this, fmt::format(R"sh({}
version=$(cc -E -P -MD -MF read.d -x c "$BOX/own.cu" | tr -cd 0-9)
{}
LC_ALL=C sed "s/version=00/version=$version/" '{}' >product)sh",
                                       before, after, fixture("edited").string()));
}

void EditedPlugin::write_source(int digit) const {
  write("own.cu", fmt::format("#define QUOTED(name) #name\n{} TILE\n#include QUOTED(own.h)\n", digit));
}

void EditedPlugin::write_header(int digit) const { write("own.h", fmt::format("{}\n", digit)); }

void EditedPlugin::write_input(int digit) const { write("data.bin", std::to_string(digit)); }

}  // namespace warpsweep::test
