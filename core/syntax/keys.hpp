// Single values as people type them, and the keys of a map. What is wrong is reported as a Mistake that says
// what would be right.
#pragma once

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
inline Node with_text(const Node& node, std::string_view text) {
  return {Node::Type::text, node.where, std::string(trim(text))};
}

struct Field {
  std::string name;  // In its own spelling, not the file's.
  const Node* key;
  const Node* value;
};

// The keys of a map, matched to the names that may stand there.
class Fields {
 public:
  // `name_of` gives the name that a key means, or nothing to pass over it, or throws a Mistake. A mistyped
  // key stands for the one that was meant, unless that is given too.
  using Naming = std::function<std::string(const Node& key)>;

  Fields() = default;
  // A null or empty node has no fields. `what` names the map in messages.
  Fields(const Node* map, std::string_view what, const Naming& name_of, Mistakes& mistakes);
  Fields(const Node* map, std::string_view what, const Strings& names, Mistakes& mistakes);

  const std::vector<Field>& all() const { return fields_; }
  const Field* find(std::string_view name) const { return find_named(fields_, name); }
  const Node* operator[](std::string_view name) const;  // Null if it is not given.

  // Takes from `defaults` the fields that this lacks.
  Fields over(const Fields& defaults) const;
  void erase(std::string_view name);

 private:
  std::vector<Field> fields_;
};

// The one of `names` that a node's text means. `what` is their kind, such as "variant".
const std::string& choose(const Strings& names, const Node& node, std::string_view what);

}  // namespace warpsweep
