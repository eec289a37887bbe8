#include <sched.h>

#include <thread>

#include "support/sandbox.hpp"

namespace warpsweep::test {

TEST_CASE("host: Arm CPUs of different designs have different names") {
  const Sandbox box;
  box.write("proc/cpuinfo",
            "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd4f\n");
  CHECK(cpu_model(box.path()) == "Arm CPU (implementer 0x41, part 0xd4f)");
  box.write("proc/cpuinfo", "model\t\t: 1\nmodel name\t: AMD EPYC 7763\n");
  CHECK(cpu_model(box.path()) == "AMD EPYC 7763");
}

TEST_CASE("host: a thread that OpenMP has pinned still counts all cores, and can get them back") {
  const unsigned cores = usable_cores();
  if (cores == 1) return skip("this needs two cores");
  std::thread([&] {
    cpu_set_t own{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &own);
    CHECK(sched_setaffinity(0, sizeof(own), &own) == 0);
    CHECK(usable_cores() == cores);
    free_this_thread();
    sched_getaffinity(0, sizeof(own), &own);
    CHECK(CPU_COUNT(&own) == cores);
  }).join();
}

TEST_CASE("host: no program of warpsweep links OpenMP, which would pin it before it starts") {
  for (const char* name : {"bin/warpsweep", "libexec/warpsweep/warpsweep-worker"}) {
    const Result linked = Sandbox().execute({"ldd", installation() / name});
    CHECK_CONTAINS(linked.out, "libc.so");
    CHECK(linked.out.find("omp.so") == std::string::npos);
  }
}

}  // namespace warpsweep::test
