#pragma once

#include "worker/problem/problem.hpp"

namespace warpsweep {

// Skips a point that asks for pipelined copies and cannot have them.
void require_divisible(const Descriptor& plugin, const Point& point);

// The chunks of a point's job, and each buffer's part in them. A job that is not pipelined is one chunk.
class Division {
 public:
  // Ends the point as `wrong` if a buffer is declared to divide, but its length cannot be cut evenly.
  Division(const Plugin& plugin, const Point& point, const Problem& problem);

  std::size_t size() const { return chunks_.size(); }
  std::uint64_t first_item(std::size_t chunk) const { return chunks_[chunk].first; }
  Point point(std::size_t chunk) const;  // It has the chunk's number of items.
  bool divides(std::size_t buffer) const { return groupings_[buffer].has_value(); }
  // What a chunk sees of any copy of a buffer.
  Region part(Region whole, std::size_t buffer, std::size_t chunk) const;

 private:
  Point point_;
  std::optional<std::string> divider_;  // Its column.
  std::vector<std::optional<Grouping>> groupings_;
  std::vector<Stretch> chunks_{1};
};

}  // namespace warpsweep
