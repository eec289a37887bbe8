// Memory in its three places, and untimed ways to move bytes between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace warpsweep {

// Pinned memory is mapped too, so kernels can use it at the same address.
enum class Place : std::uint8_t { pageable, pinned, device };

struct Region {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
  Place place = Place::pageable;

  bool on_device() const { return place == Place::device; }
  Region part(std::size_t offset, std::size_t length) const { return {data + offset, length, place}; }
  Region first(std::size_t length) const { return part(0, length); }

  template <class T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(data), bytes / sizeof(T)};
  }
};

// How often a region comes in memory, and how far it is from the start of one to that of the next.
struct Repeats {
  std::size_t count = 1, stride = 0;
};

std::uint64_t free_bytes(Place place);
// Skips the point unless `place` has that much room. Linux would kill a process that used more host memory
// than there is.
void require_room(Place place, double bytes);

// Whether so many bytes more would still leave half of what is free.
bool has_room_to_spare(Place place, double bytes);

// The driver wipes freed device memory in the background, which would slow a kernel that is being timed.
void wait_until_freed_memory_is_wiped();
void note_freed_on_device(std::size_t bytes);  // An Allocation does this itself.

// Owns a region. Pageable memory is zeroed, and its pages are touched. Skips the point if there is no room.
class Allocation {
 public:
  Allocation() = default;
  Allocation(Place place, std::size_t bytes);
  Allocation(Allocation&& other) noexcept : region_(std::exchange(other.region_, {})) {}
  Allocation& operator=(Allocation&& other) noexcept {
    std::swap(region_, other.region_);
    return *this;
  }
  ~Allocation();

  Region region() const { return region_; }
  explicit operator bool() const { return region_.data != nullptr; }

 private:
  Region region_;
};

// Device memory that is kept for the next loan, since freeing gigabytes would delay the next series. Any
// allocation that needs the room gets it back. L2 keeps no lines of it for an earlier borrower.
class Loan {
 public:
  explicit Loan(std::size_t bytes);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  Region region() const { return memory_.region().first(bytes_); }

 private:
  Allocation memory_;  // It may be much longer than was asked for.
  std::size_t bytes_;
};

// Both are ordered with the work on the worker's stream if they touch device memory. Between host regions
// they run at once, so the GPU must be done with those.
void copy(Region from, Region to);
void set_bytes(Region region, std::byte value);

Allocation clone(Region region, Place place);

template <class T>
T value_at(Region region, std::size_t index = 0) {
  T value{};
  copy(region.part(index * sizeof(T), sizeof(T)), {reinterpret_cast<std::byte*>(&value), sizeof(T)});
  return value;
}

// Memory between two guards, which show a write past either end.
class GuardedBuffer {
 public:
  static constexpr std::size_t usual_guard_bytes = 4096;

  // Guards with different `salt` differ, so copying past the end from one buffer to another shows too.
  GuardedBuffer(Place place, std::size_t bytes, std::size_t guard_bytes, std::size_t salt);

  Region region() const { return whole_.region().part(guard_.size(), bytes_); }
  Region with_guards() const { return whole_.region(); }
  double alloc_us() const { return alloc_us_; }
  // Where the first changed guard byte is, counted from the region's start.
  std::optional<std::int64_t> breach() const;
  // Puts this byte in place of both guards, or without one restores them.
  void cover_guards(std::optional<std::byte> value) const;
  // Gives up its contents, without the guards.
  Allocation release() { return guard_.empty() ? std::move(whole_) : clone(region(), region().place); }

 private:
  std::size_t bytes_;
  std::vector<std::byte> guard_;
  Allocation whole_;
  double alloc_us_ = 0;
};

}  // namespace warpsweep
