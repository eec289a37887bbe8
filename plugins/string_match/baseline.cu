// A position a thread, compared byte by byte. Matches are appended in whatever order the threads arrive.
#include "job.hpp"

namespace string_match {
namespace {

__global__ void match_positions(Job job) {
  const Position position = warpsweep::thread_index();
  if (position >= job.starts() || !job.matches_at(position)) return;
  const std::size_t slot = atomicAdd(reinterpret_cast<unsigned long long*>(job.count), 1);
  if (slot < job.positions.size()) job.positions[slot] = position;
}

}  // namespace

void run_baseline(const warpsweep::Gpu& at, const Job& job) {
  warpsweep::check(cudaMemsetAsync(job.count, 0, sizeof(*job.count), at.stream));
  match_positions<<<at.grid_for(job.starts()), at.block, 0, at.stream>>>(job);
}

}  // namespace string_match
