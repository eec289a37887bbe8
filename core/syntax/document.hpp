// YAML as a tree of untyped text. What a value means is up to the axis or key that it belongs to.
#pragma once

#include <cstdint>
#include <deque>

#include "syntax/mistakes.hpp"

namespace warpsweep {

constexpr std::size_t max_file_bytes = 1 << 20;
constexpr std::size_t max_nodes = 1'000'000;

struct Node {
  enum class Type : std::uint8_t { empty, text, list, map };
  struct Entry {
    const Node* key;
    const Node* value;
    bool merged;  // It came by `<<`, so an entry before it may override it.
  };

  Type type = Type::empty;
  Location where;
  std::string text;
  std::vector<const Node*> items;
  std::vector<Entry> entries;

  bool is(Type other) const { return type == other; }
  // Its items if it is a list, none if it is empty, and otherwise itself alone.
  std::vector<const Node*> as_list() const;
  // Its text. `wanted` says what is expected, for the error if it has none.
  const std::string& as_text(std::string_view wanted) const;
};

// Owns the nodes of the texts that it has parsed.
class Documents {
 public:
  // Throws a Mistake for the first fault after which nothing more can be read.
  const Node& parse_file(std::string name, std::string_view text, Mistakes& mistakes);
  // The same for an option, whose errors have no line.
  const Node& parse_option(std::string option, std::string_view text, Mistakes& mistakes);

 private:
  const Node& parse(Location start, std::string_view text, Mistakes& mistakes);

  std::deque<Node> nodes_;
};

}  // namespace warpsweep
