#include "worker/timing/traffic.hpp"

namespace warpsweep {

JobTraffic traffic_of(const Problem& problem, const std::vector<Region>& used) {
  JobTraffic all;
  for (std::size_t i = 0; i < used.size(); ++i) {
    const warpsweep_array& array = problem.arrays()[i];
    const auto once = static_cast<double>(used[i].bytes);
    Traffic& traffic = used[i].on_device() ? all.on_device : all.on_host;
    if (is_read(problem.role(i))) traffic.read += array.bytes_read < 0 ? once : array.bytes_read;
    if (is_written(problem.role(i))) traffic.written += array.bytes_written < 0 ? once : array.bytes_written;
  }
  return all;
}

}  // namespace warpsweep
