// Single values as people type them. Each function throws a Mistake that says what would be right.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/descriptor.hpp"
#include "syntax/document.hpp"

namespace warpsweep {

// `unit` is what the number counts; only "bytes" admits a suffix such as MiB.
std::int64_t read_integer(const Node& node, std::string_view unit = "");
double read_real(const Node& node);  // "5%" is 0.05.
double read_seconds(const Node& node);
bool read_boolean(const Node& node);
Dimensions read_block(const Node& node);

constexpr std::int64_t max_block_extent = 1 << 20;  // So that a block's threads fit 64 bits.

// A node with other text at the same place, to read a part of its value.
Node with_text(const Node& node, std::string_view text);

}  // namespace warpsweep
