// Launches through the driver API, with all that a declaration can ask of one.
#pragma once

#include "declared/launches.hpp"
#include "worker/gpu/driver.hpp"

namespace warpsweep {

// Skips the point if the launch exceeds a limit of the kernel or of the GPU. It also makes the opt-in for
// more than 48 KiB of shared memory.
void require_launch_fits(const Launch& launch, CUfunction function);
// `arguments` has the address of each one's bytes.
CUresult queue_launch(const Launch& launch, CUfunction function, CUstream stream, void** arguments);

// `start` is the address that the map's own start stands for.
CUtensorMap encode(const TensorMap& map, void* start);

}  // namespace warpsweep
