// Pageable memory. Touching fresh pages takes as long as filling them, so all cores do it, in huge pages
// where the kernel has them, and if possible while the host has nothing else to do.
#pragma once

#include <cstddef>
#include <functional>

namespace warpsweep {

// The pages are zeroed and touched. It is null if the system refuses them.
void* map_pages(std::size_t bytes);
void unmap_pages(void* data, std::size_t bytes);

// Touches up to so many bytes for as long as `wait` runs, and keeps them for the next large mappings.
void reserve_pages_during(std::size_t bytes, const std::function<void()>& wait);
void drop_reserved_pages();

}  // namespace warpsweep
