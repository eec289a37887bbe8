// A cubin says nothing of a struct's members. This works them out from the source's text, for plain structs.
#pragma once

#include "syntax/cpp.hpp"

namespace warpsweep {

// A number, a pointer, or a struct, an array or a vector of such things.
struct Layout {
  std::string name;  // Only a struct's members have one.
  std::string type;  // Only numbers and pointers have one. Its aliases are resolved.
  std::size_t offset = 0, bytes = 0, alignment = 1;  // The offset is from the start of what holds it.
  std::vector<Layout> parts;

  // The number or pointer that starts at this byte, with the name of the innermost member that holds it.
  std::optional<Layout> leaf_at(std::size_t byte) const;
};

class SourceTypes {
 public:
  explicit SourceTypes(std::string_view source);

  // It is empty for a type with a base class, a union, a bit field or a macro in it, or with a member whose
  // size depends on a template's parameter.
  std::optional<Layout> layout_of(std::string_view type) const { return place({std::string(type)}, 0, 0); }

 private:
  struct Member {
    std::string type, name;
    std::vector<std::size_t> extents;

    bool operator==(const Member&) const = default;
  };
  // An alias has one member, without a name. A type that is not plain has no members.
  using Members = std::vector<Member>;

  static Members members_in(std::span<const std::string_view> body);
  void define(std::string_view name, const Members& members);
  std::optional<Layout> place(Member member, std::size_t offset, int depth) const;

  std::map<std::string, Members, std::less<>> types_;  // By their names without namespaces.
};

}  // namespace warpsweep
