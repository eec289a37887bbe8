// An axis with the values that a sweep gives it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "model/plan.hpp"
#include "sweep/axis_types.hpp"

namespace warpsweep {

constexpr std::uint64_t most_combinations = 100'000'000;
constexpr std::uint64_t most_sampled_combinations = 1'000'000'000'000'000'000;

// A list of codes, in which an evenly spaced run takes no more room than one code.
class Codes {
 public:
  Codes() = default;
  explicit Codes(Code only) { add(only); }

  void add(Code first, std::int64_t step = 0, std::uint64_t count = 1);
  std::uint64_t size() const { return size_; }
  Code operator[](std::uint64_t index) const;
  bool contains(Code code) const;

 private:
  struct Run {
    std::uint64_t start;  // The index of `first`.
    Code first;
    std::int64_t step;
    std::uint64_t count;
  };
  std::vector<Run> runs_;
  std::uint64_t size_ = 0;
};

struct Axis {
  AxisType type;
  Codes values;
  Location where;
};

class AxisReader {
 public:
  // `folder` is the sweep file's. Paths in points are relative to it.
  AxisReader(TextPool& pool, std::filesystem::path folder, Mistakes& mistakes)
      : pool_(&pool), folder_(std::move(folder)), mistakes_(&mistakes) {}

  // The axis, or for `block` its three. Mistakes are noted, and leave their values out.
  std::vector<Axis> read(const AxisType& type, const Node& values);
  // The one value that the plugin gives it, which may be no_value.
  Axis fallback(const AxisType& type, const Location& where);
  Code read_one(const AxisType& type, const Node& node);

 private:
  std::vector<Axis> read_blocks(const Node& values);
  void read_range(const AxisType& type, const Node& range, Codes& codes);
  Code read_list(const AxisType& type, const Node& node);
  Code read_file(const Node& node);
  Code read_define(const Node& node);

  TextPool* pool_;
  std::filesystem::path folder_;
  Mistakes* mistakes_;
};

}  // namespace warpsweep
