#include "worker/gpu/pages.hpp"

#include <sys/mman.h>

#include <atomic>
#include <system_error>
#include <thread>

#include "model/chunks.hpp"
#include "system/host.hpp"
#include "system/parallel.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t page = 4096, huge_page = std::size_t{2} << 20;

std::span<char> reserve;  // Its start has been touched.

// A large mapping is rounded up to whole huge pages, so that it can be cut from the reserve and freed alone.
std::size_t mapped_length(std::size_t bytes) {
  return bytes < huge_page ? std::max<std::size_t>(bytes, 1) : round_up(bytes, huge_page);
}

std::span<char> map_untouched(std::size_t length) {
  void* data = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) return {};
  if (length >= huge_page) madvise(data, length, MADV_HUGEPAGE);
  return {static_cast<char*>(data), length};
}

std::span<char> take_untouched(std::size_t length) {
  if (length < huge_page) return map_untouched(length);
  if (length <= reserve.size()) return std::exchange(reserve, reserve.subspan(length)).first(length);
  drop_reserved_pages();
  return map_untouched(length);
}

void touch(std::span<volatile char> pages) {
  for (std::size_t i = 0; i < pages.size(); i += page) pages[i] = 0;
}

}  // namespace

void* map_pages(std::size_t bytes) {
  const std::span<char> pages = take_untouched(mapped_length(bytes));
  parallel_ranges(pages.size(), huge_page,
                  [pages](std::size_t begin, std::size_t end) { touch(pages.subspan(begin, end - begin)); });
  return pages.data();
}

void unmap_pages(void* data, std::size_t bytes) { munmap(data, mapped_length(bytes)); }

// Two cores are left to the work that is waited for.
void reserve_pages_during(std::size_t bytes, const std::function<void()>& wait) {
  drop_reserved_pages();
  const std::span<char> pages = bytes < huge_page ? std::span<char>() : map_untouched(mapped_length(bytes));
  {
    std::atomic<std::size_t> next = 0;
    const auto touch_until = [&](const std::stop_token& stop) {
      free_this_thread();
      for (std::size_t at = 0; !stop.stop_requested() && (at = next.fetch_add(huge_page)) < pages.size();)
        touch(pages.subspan(at, huge_page));
    };
    std::vector<std::jthread> threads(
        std::min<std::size_t>(std::max(parallel_threads(), 3U) - 2, pages.size() / huge_page));
    try {
      for (std::jthread& thread : threads) thread = std::jthread(touch_until);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // A limit on threads leaves the work to those that there are.
    }
    wait();
    next = pages.size();
  }
  reserve = pages;
}

void drop_reserved_pages() {
  if (!reserve.empty()) munmap(reserve.data(), reserve.size());
  reserve = {};
}

}  // namespace warpsweep
