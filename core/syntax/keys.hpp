// The keys of a map, matched to the names that may stand there.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "syntax/document.hpp"

namespace warpsweep {

struct Field {
  std::string name;  // In its own spelling, not the file's.
  const Node* key;
  const Node* value;
};

class Fields {
 public:
  // `name_of` gives the name that a key means, or nothing to pass over it, or throws a Mistake.
  using Naming = std::function<std::string(const Node& key)>;

  Fields() = default;
  // A null or empty node has no fields. `what` names the map in messages.
  Fields(const Node* map, std::string_view what, const Naming& name_of, Mistakes& mistakes);
  Fields(const Node* map, std::string_view what, const Strings& names, Mistakes& mistakes);

  const std::vector<Field>& all() const { return fields_; }
  const Field* find(std::string_view name) const;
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
