// Cuts the output into chains. job.hpp explains them.
#include <algorithm>
#include <array>

#include "job.hpp"

namespace mangle {
namespace {

constexpr unsigned narrowest_tile = 4096;
// The shared memory that a block gets without an opt-in, less that of the kernel's barrier.
constexpr unsigned most_shared_bytes = (48 << 10) - 128;

constexpr unsigned stretch_of(unsigned tile_bytes) { return margin_before + tile_bytes + margin_after; }

// The orbit of a range of bytes under i -> (i + shift) mod size, for `height` steps. Each image is a floor.
struct Tower {
  std::size_t first, width, height;
};

// The window of a top floor is read a second time from memory, so tall towers are better. But cutting stops
// once one tower is narrow. The other's top floor then nearly leads back to its own first, which L2 holds,
// and more cuts would scatter short floors over many pages. A tower of one floor reads every byte twice, so
// there the limit for being narrow is much lower.
bool is_worth_cutting(const Tower& wider, const Tower& other) {
  constexpr std::size_t tall = 128;
  const std::size_t narrow = (wider.height == 1 ? 4 : 128) * narrowest_tile;
  return std::min(wider.height, other.height) < tall && other.width >= narrow;
}

// Two towers that cover the output between them. Each step of Euclid's algorithm cuts a piece off the wider
// one, and puts it on the other.
std::array<Tower, 2> towers_of(const Job& job) {
  Tower left{0, job.size - job.shift, 1}, right{0, job.shift, 1};
  while (true) {
    Tower& wider = left.width > right.width ? left : right;
    Tower& other = left.width > right.width ? right : left;
    if (!is_worth_cutting(wider, other)) break;
    wider.width -= other.width;
    other.height += wider.height;
  }
  right.first = left.width;
  return {left, right};
}

class Planner {
 public:
  Planner(const Job& job, ChainShape shape, unsigned tile_bytes)
      : job_(job), shape_(shape), tile_bytes_(tile_bytes) {}

  // A tower is climbed in strips, since memory is fastest when it is read in order. A low one gets a strip
  // that fits into L2 whole.
  void add_tower(const Tower& tower) {
    constexpr std::size_t mebibyte = 1 << 20, low = 32;
    const std::size_t bytes = tower.height <= low ? 4 * mebibyte / tower.height : 2 * mebibyte;
    const std::size_t strip = warpsweep::divide_up(bytes, tile_bytes_) * tile_bytes_;
    for (std::size_t done = 0; done < tower.width; done += strip)
      add_strip({tower.first + done, std::min(strip, tower.width - done), tower.height});
  }

  std::vector<Chain> take_chains() { return std::move(chains_); }

 private:
  void add_strip(const Tower& strip) {
    std::size_t first = strip.first;
    for (std::size_t floor = 0; floor < strip.height; floor += shape_.most_tiles) {
      const auto tiles =
          static_cast<unsigned>(std::min<std::size_t>(shape_.most_tiles, strip.height - floor));
      for (std::size_t done = 0; done < strip.width; done += tile_bytes_)
        add_chain({(first + done) % job_.size,
                   static_cast<unsigned>(std::min<std::size_t>(tile_bytes_, strip.width - done)), tiles});
      for (unsigned tile = 0; tile < tiles; ++tile) first = job_.shifted(first);
    }
  }

  // The chain is broken at each tile that cannot be staged.
  void add_chain(const Chain& whole) {
    const auto has_room = [&](std::size_t first) {
      return first >= margin_before && first + whole.bytes + line_bytes + margin_after <= job_.size;
    };
    bool goes_on = false;
    for (std::size_t tile = 0, first = whole.first; tile < whole.tiles; ++tile, first = job_.shifted(first)) {
      const bool is_staged = has_room(first) && has_room(job_.shifted(first));
      if (is_staged && !goes_on) chains_.push_back({first, whole.bytes, 0});
      if (is_staged) ++chains_.back().tiles;
      if (!is_staged) add_unstaged_tile(first, first + whole.bytes);
      goes_on = is_staged;
    }
  }

  void add_unstaged_tile(std::size_t first, std::size_t end) {
    const bool wraps = end >= job_.size;
    add_unstaged(line_of(first), wraps ? job_.size : line_of(end));
    if (wraps) add_unstaged(0, line_of(end - job_.size));
  }

  void add_unstaged(std::size_t first, std::size_t end) {
    for (; first < end; first += shape_.most_unstaged_bytes)
      chains_.push_back(
          {first, static_cast<unsigned>(std::min<std::size_t>(shape_.most_unstaged_bytes, end - first)), 0});
  }

  Job job_;
  ChainShape shape_;
  unsigned tile_bytes_;
  std::vector<Chain> chains_;
};

}  // namespace

Plan plan_chains(const Job& job, ChainShape shape) {
  const std::array<Tower, 2> towers = towers_of(job);
  const std::size_t tallest = std::max(towers[0].height, towers[1].height);
  const unsigned stretches = 1 + static_cast<unsigned>(std::min<std::size_t>(shape.most_tiles, tallest));
  unsigned tile_bytes = narrowest_tile;
  while (2 * tile_bytes <= shape.most_tile_bytes &&
         stretches * stretch_of(2 * tile_bytes) <= most_shared_bytes)
    tile_bytes *= 2;

  Planner planner(job, shape, tile_bytes);
  for (const Tower& tower : towers) planner.add_tower(tower);
  return {planner.take_chains(), stretch_of(tile_bytes), stretches * stretch_of(tile_bytes)};
}

}  // namespace mangle
