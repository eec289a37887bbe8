#include "worker/problem/division.hpp"

namespace warpsweep {

void require_divisible(const Descriptor& plugin, const Point& point) {
  if (point.is_pipelined() && plugin.divider() == nullptr)
    end_point(Status::skipped,
              "the plugin does not say how its buffers divide, which pipelined copies need; that takes "
              "plugin.divide() in C++, or `divide` in a sweep file");
  for (const Buffer& buffer : plugin.buffers) {
    if (!point.is_pipelined() && point.memory_of(buffer.name) == Memory::pipelined)
      end_point(Status::skipped, "memory.{} is pipelined, which needs `memory: pipelined` too", buffer.name);
  }
}

Division::Division(const Plugin& plugin, const Point& point, const Problem& problem)
    : point_(point), groupings_(problem.buffers().size()) {
  if (!point.is_pipelined()) return;
  const Parameter* divider = plugin.descriptor().divider();
  const std::uint64_t items = parse<std::uint64_t>(point[divider->column()]).value_or(0);
  if (items == 0) return;
  divider_ = divider->column();

  std::vector<Grouping> dividing;
  for (std::size_t i = 0; i < groupings_.size(); ++i) {
    const ItemGroup group = plugin.item_group(i);
    const std::uint64_t length = problem.arrays()[i].length;
    if (group.items == 0 || length == 0) continue;
    const std::uint64_t groups = ceil_div(items, group.items);
    if (group.elements == 0 && length % groups != 0)
      end_point(Status::wrong,
                "the plugin declares that buffer {} divides with {}, but "
                "its {} elements are not a multiple of {}",
                problem.buffers()[i].name, divider->name, length, groups);
    const std::uint64_t elements = group.elements != 0 ? group.elements : length / groups;
    groupings_[i] = dividing.emplace_back(group.items, elements * problem.buffers()[i].item_bytes());
  }
  chunks_ = cut_into_chunks(items, dividing, parse<std::uint64_t>(point[chunks_column]));
}

Point Division::point(std::size_t chunk) const {
  Point own = point_;
  if (divider_) own.cells[*divider_] = std::to_string(chunks_[chunk].count);
  return own;
}

Region Division::part(Region whole, std::size_t buffer, std::size_t chunk) const {
  if (!groupings_[buffer]) return whole;
  const auto [first, count] = groupings_[buffer]->bytes_of(chunks_[chunk]);
  // A length such as n / 4 has no elements for the items of a last group that is not full.
  return whole.part(first, std::min<std::uint64_t>(count, whole.bytes - std::min(first, whole.bytes)));
}

}  // namespace warpsweep
