#include "syntax/keys.hpp"

#include <algorithm>

namespace warpsweep {
namespace {

constexpr std::size_t max_fields = 1000;

// In braces, YAML takes `size:1` for one key, and cuts `1,000` or `a, b` into keys without values.
void check_is_whole(const Node::Entry& entry) {
  if (!entry.value->is(Node::Type::empty)) return;
  const std::string& key = entry.key->text;
  const auto closes_more = [&](char open, char close) {
    return std::ranges::count(key, close) > std::ranges::count(key, open);
  };
  if (closes_more('(', ')') || closes_more('<', '>'))
    refuse(entry.key->where,
           "a comma cut {} off the value before it; inside {{ }}, put such a value in quotes", quote(key));
  if (key.find(':') != std::string::npos)
    refuse(entry.key->where, "{} needs a space after the ':'", quote(key));
  if (!key.empty() && key[0] >= '0' && key[0] <= '9') {
    refuse(entry.key->where,
           "a comma cut {} off the value before it; put a list in [ ], and write numbers without commas",
           quote(key));
  }
}

}  // namespace

Fields::Fields(const Node* map, std::string_view what, const Naming& name_of, Mistakes& mistakes) {
  if (map == nullptr || map->is(Node::Type::empty)) return;
  if (!map->is(Node::Type::map) || map->entries.size() > max_fields) {
    mistakes.add(
        {map->where, fmt::format("{} must be up to {} entries of `key: value`, with a space after each ':'",
                                 what, max_fields)});
    return;
  }
  for (const Node::Entry& entry : map->entries) {
    mistakes.attempt([&] {
      check_is_whole(entry);
      std::string name = name_of(*entry.key);
      if (const Field* earlier = find(name); earlier != nullptr && !entry.merged) {
        refuse(entry.key->where, "{} is given twice, first at {}; keep one", quote(name),
               earlier->key->where.text());
      } else if (earlier == nullptr && !name.empty()) {
        fields_.push_back({std::move(name), entry.key, entry.value});
      }
    });
  }
}

Fields::Fields(const Node* map, std::string_view what, const Strings& names, Mistakes& mistakes)
    : Fields(map, what, [&](const Node& key) { return choose(names, key, "key"); }, mistakes) {}

const Field* Fields::find(std::string_view name) const {
  const auto found = std::ranges::find(fields_, name, &Field::name);
  return found == fields_.end() ? nullptr : &*found;
}

const Node* Fields::operator[](std::string_view name) const {
  const Field* field = find(name);
  return field == nullptr ? nullptr : field->value;
}

Fields Fields::over(const Fields& defaults) const {
  Fields both = *this;
  for (const Field& field : defaults.fields_) {
    if (find(field.name) == nullptr) both.fields_.push_back(field);
  }
  return both;
}

void Fields::erase(std::string_view name) {
  std::erase_if(fields_, [&](const Field& field) { return field.name == name; });
}

const std::string& choose(const Strings& names, const Node& node, std::string_view what) {
  const std::string& typed = node.as_text(fmt::format("a {}", what));
  if (const auto index = find_name(names, trim(typed))) return names[*index];
  if (typed.find(',') != std::string::npos)
    refuse(node.where, "{} is read as a single {}; to give several, put them in [ ]", quote(typed), what);
  refuse(node.where, "unknown {} {}; {}", what, quote(typed), suggest(names, typed));
}

}  // namespace warpsweep
