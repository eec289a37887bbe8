#include "benchmarks/growth.hpp"

#include "support/workers.hpp"
#include "worker/gpu/memory.hpp"

namespace warpsweep::test {

void watch_growth(const std::string& what, const Sandbox& box, std::size_t points, bool on_gpu) {
  const auto run = box.start({"run", "s.yaml", "-o", "out.csv", "--quiet"});
  REQUIRE(eventually([&] { return rows_so_far(box) > 20; }));
  const double row_bytes = static_cast<double>(split(box.read("out.csv"), '\n').at(20).size());

  std::vector<std::array<double, 4>> holdings;
  for (const double share : {0.1, 0.9}) {
    REQUIRE(eventually(
        [&] {
          return static_cast<double>(fs::file_size(box.path("out.csv"))) >
                 share * row_bytes * static_cast<double>(points);
        },
        300));
    const auto megabytes = [](pid_t id, std::size_t field) {
      return std::stod(split(read_file(fmt::format("/proc/{}/statm", id))).at(field)) * 4096 / 1e6;
    };
    const std::vector<pid_t> children = children_of(run->id());
    const pid_t worker = *std::ranges::find_if(children, [](pid_t id) {
      return read_file(fmt::format("/proc/{}/comm", id)).starts_with("warpsweep-work");
    });
    const auto files = std::distance(fs::directory_iterator(fmt::format("/proc/{}/fd", worker)), {});
    // Pinned memory shows in the size of the address space.
    holdings.push_back({megabytes(run->id(), 1) + megabytes(worker, 1), megabytes(worker, 0),
                        on_gpu ? -static_cast<double>(free_bytes(Place::device)) / 1e6 : 0,
                        static_cast<double>(files)});
  }
  REQUIRE(run->wait_for(std::chrono::minutes(5)).value().succeeded());
  std::array<double, 4> growth{};
  std::ranges::transform(holdings[1], holdings[0], growth.begin(), std::minus());
  report(what,
         fmt::format("resident {:+.1f} MB, mapped {:+.1f} MB, device {:+.1f} MB, files {:+}", growth[0],
                     growth[1], growth[2], growth[3]),
         "flat: 5 MB, and no files", std::ranges::max(growth) <= 5 && growth[3] <= 0);
}

}  // namespace warpsweep::test
