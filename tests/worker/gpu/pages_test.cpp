#include "worker/gpu/pages.hpp"

#include "model/clock.hpp"
#include "support/sandbox.hpp"
#include "worker/gpu/compare.hpp"

namespace warpsweep::test {

TEST_CASE("pages: allocations are zeroed and apart, inside a reserve, past its end and once it is dropped") {
  constexpr std::size_t mebibyte = 1 << 20;
  for (const bool is_dropped : {false, true}) {
    reserve_pages_during(20 * mebibyte, [] { sleep_seconds(0.01); });
    std::vector<Allocation> all;
    for (const std::size_t bytes :
         {3 * mebibyte + 1, std::size_t{5}, 2 * mebibyte, 7 * mebibyte, 9 * mebibyte}) {
      const Region region = all.emplace_back(Place::pageable, bytes).region();
      CHECK(holds_only(region, std::byte{0}));
      set_bytes(region, static_cast<std::byte>(all.size()));
      if (is_dropped && all.size() == 3) drop_reserved_pages();
    }
    // Freeing one leaves its neighbours alone.
    for (std::size_t i = 0; i < all.size(); all[i++] = {})
      CHECK(holds_only(all[i].region(), static_cast<std::byte>(i + 1)));
  }
}

}  // namespace warpsweep::test
