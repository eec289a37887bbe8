// The toolkit and the architectures that the build chooses. Scripts stand in for nvidia-smi and nvcc.
#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

struct Machine : Sandbox {
  // Without `gpus`, nvidia-smi fails as it does on a login node.
  Machine(const std::string& nvcc, const std::string& driver, const std::string& gpus,
          const char* label = "CUDA Version") {
    const char* known = nvcc.starts_with("13") ? "75 80 86 89 90 100 120" : "50 60 70 75 80 86 89 90";
    add_program("nvcc",
                fmt::format("[ $1 = --version ] && echo 'release {0}, V{0}.1' || printf 'compute_%s\\n' {1}",
                            nvcc, known));
    add_program("nvidia-smi", gpus.empty()
                                  ? "exit 9"
                                  : fmt::format("[ $# = 0 ] && echo '| {}: {} |' || printf '%s\\n' {}", label,
                                                driver, gpus));
    environment = {{"PATH", path("bin").string() + ":" + environment_variable("PATH")},
                   {"CUDA_HOME", path()}};
  }

  void add_program(const char* name, const std::string& line) const {
    fs::permissions(write(fs::path("bin") / name, "#!/bin/sh\n" + line), fs::perms::owner_all);
  }

  Result run_plainly(const Strings& words) const {
    Strings all = split("env -u CUDAARCHS -u CUDACXX -u CONDA_OVERRIDE_CUDA");
    all.insert(all.end(), words.begin(), words.end());
    return execute(all);
  }

  // What CMake compiles for, or its complaint.
  std::string architectures(const std::string& variable = "CUDACXX=") const {
    write("ask.cmake", "cmake_minimum_required(VERSION 3.25)\ninclude(\"" SOURCE_FOLDER
                       "/cmake/architectures.cmake\")\nmessage(\"${CMAKE_CUDA_ARCHITECTURES}\")");
    return join(split(trim(run_plainly({variable, "cmake", "-P", "ask.cmake"}).err)), " ");
  }

  // "own" if the scripts take the machine's nvcc, and otherwise what they ask of conda.
  std::string toolkit(const std::string& variables = "") const {
    const Result result = run_plainly(
        {"bash", "-euo", "pipefail", "-c",
         variables + "\nsource '" SOURCE_FOLDER "/scripts/lib.sh'\n"
                     "if find_nvcc; then echo own; else conda_environment | grep -o 'cuda-version.*'; fi"});
    return std::string(trim(result.out + result.err));
  }
};

}  // namespace

TEST_CASE("toolkit: the default architectures suit both nvcc and the GPUs") {
  CHECK(Machine("12.4", "", "").architectures() == "70-real;80-real;90");
  CHECK(Machine("13.0", "", "").architectures() == "75-real;80-real;90");
  CHECK(Machine("13.0", "13.0", "9.0 8.6 9.0").architectures() == "90;86");
  CHECK(Machine("12.4", "12.4", "7.0 8.9").architectures("CUDACXX=nvcc -ccbin g++") == "70;89");
  CHECK(Machine("12.4", "13.0", "12.0").architectures() == "90");
  CHECK(Machine("13.0", "13.0", "6.1 8.0").architectures() == "80");
  CHECK_CONTAINS(Machine("13.0", "13.0", "7.0").architectures(), "sm_70.");
  CHECK_CONTAINS(Machine("11.8", "12.4", "8.0").architectures(), "11.8.");
}

TEST_CASE("toolkit: the scripts take one that suits the driver and the GPUs") {
  const std::string any = "cuda-version>=12.1,<14";
  CHECK(Machine("13.0", "", "").toolkit() == "own");
  CHECK(Machine("12.8", "12.4", "8.0").toolkit() == "own");
  CHECK(Machine("11.8", "", "").toolkit() == any);
  CHECK(Machine("11.8", "13.0", "9.0").toolkit() == any + ",<=13.0");
  CHECK(Machine("13.0", "12.4", "8.0").toolkit() == any + ",<=12.4");
  CHECK(Machine("13.0", "13.0", "8.0 7.0").toolkit() == any + ",<=12.9");
  CHECK(Machine("13.0", "", "").toolkit("CONDA_OVERRIDE_CUDA=12.2") == any + ",<=12.2");
  CHECK(Machine("13.0", "", "").toolkit("CUDAARCHS='70-real;80'") == any + ",<=12.9");
  CHECK(Machine("11.8", "13.3", "9.0", "CUDA UMD Version").toolkit() == any + ",<=13.3");
  CHECK(Machine("12.4", "13.0", "12.0").toolkit() == any + ",<=13.0");
  CHECK(Machine("12.8", "13.0", "12.0 10.0").toolkit() == "own");
  CHECK(Machine("12.8", "13.0", "10.3").toolkit() == any + ",<=13.0");
  CHECK_CONTAINS(Machine("11.8", "11.8", "8.0").toolkit(), "The driver runs CUDA up to 11.8");
}

}  // namespace warpsweep::test
