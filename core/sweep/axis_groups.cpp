#include "sweep/axis_groups.hpp"

namespace warpsweep {
namespace {

const std::string& column_of(const Axis& axis) { return axis.type.column; }

ValueList& values_in(AxisGroup& group, std::string_view column) {
  return std::ranges::find(group, column, column_of)->values;
}

class GroupReader {
 public:
  GroupReader(const AxisTypes& types, AxisReader values, Mistakes& mistakes)
      : types_(&types), values_(std::move(values)), mistakes_(&mistakes) {}

  AxisGroups read(const Fields& axes, const Node* zips, AxisGroup problems, const Location& where) {
    read_.where = where;
    for (const Field& field : axes.all()) {
      if (contains(block_columns, field.name) && axes["block"] != nullptr)
        mistakes_->add(field.key->where, "give either `block` or its parts `block.x`, `block.y`, `block.z`");
      read_.has_block_parts = read_.has_block_parts || contains(block_columns, field.name);
      group_of_[field.name] = given_.size();
      given_.push_back(values_.read(types_->named(field.name, field.key->where), *field.value));
    }
    if (zips != nullptr) mistakes_->attempt([&] { read_zips(*zips); });
    for (const Axis& axis : problems) group_of_[axis.type.name] = given_.size();
    given_.push_back(std::move(problems));
    order_groups();
    std::erase_if(read_.groups, [](const AxisGroup& group) { return group[0].values.size() == 0; });
    return std::move(read_);
  }

 private:
  void read_zips(const Node& zips) {
    const bool flat = !zips.items.empty() && zips.items[0]->is(Node::Type::text);
    for (const Node* zip : flat ? std::vector{&zips} : zips.as_list()) {
      if (zip->items.size() < 2) refuse(zip->where, "a zip is a list of two or more axes, as in [[m, n]]");
      std::optional<std::size_t> first;
      for (const Node* item : zip->items) {
        const std::string name = types_->named(trim(item->as_text("an axis")), item->where).name;
        if (!group_of_.contains(name))
          refuse(item->where, "{} is zipped, but has no values under `axes`", name);
        if (contains(zipped_, name))
          refuse(item->where, "{} is zipped twice; put all that move with it in one list", name);
        zipped_.push_back(name);
        if (!first) first = group_of_[name];
        if (*first != group_of_[name]) join_groups(*first, name, item->where);
      }
    }
  }

  void join_groups(std::size_t target, const std::string& name, const Location& where) {
    AxisGroup& into = given_[target];
    AxisGroup& from = given_[group_of_[name]];
    if (from[0].values.size() != into[0].values.size())
      refuse(where, "zipped axes need equally many values, but {} has {} and {} has {}", into[0].type.name,
             into[0].values.size(), name, from[0].values.size());
    append(into, std::exchange(from, {}));
    group_of_[name] = target;
  }

  // In the plugin's order and not the file's, so that moving a key changes no plan and no sample.
  void order_groups() {
    std::vector<AxisType> order = types_->all();
    for (const auto& each : group_of_) {
      if (!contains(names_of(order), each.first)) order.push_back(types_->named(each.first, read_.where));
    }
    const auto rank = [](const AxisType& type) {
      return !type.tuning ? 0 : type.name.starts_with("memory") ? 1 : is_build_column(type.column) ? 2 : 3;
    };
    std::ranges::stable_sort(order, {}, rank);
    for (const AxisType& type : order) {
      if (const auto found = group_of_.find(type.name); found != group_of_.end()) {
        if (!given_[found->second].empty()) read_.groups.push_back(std::exchange(given_[found->second], {}));
        continue;
      }
      const bool is_part = contains(block_columns, type.name);
      if (type.name == "block" && !read_.has_block_parts)
        read_.groups.push_back(values_.default_block(read_.where));
      if (type.name == "block" || (is_part && !read_.has_block_parts) || type.kind == Kind::define ||
          memory_prefix.starts(type.name) || type.column == chunks_column || type.column == flags_column)
        continue;
      mistakes_->attempt([&] { read_.groups.push_back({values_.default_axis(type, read_.where)}); });
    }
  }

  const AxisTypes* types_;
  AxisReader values_;
  Mistakes* mistakes_;
  AxisGroups read_;
  std::vector<AxisGroup> given_;
  Strings zipped_;
  std::map<std::string, std::size_t> group_of_;
};

}  // namespace

AxisGroups read_axis_groups(const Fields& axes, const Node* zips, AxisGroup problems, const Location& where,
                            const AxisTypes& types, AxisReader values, Mistakes& mistakes) {
  return GroupReader(types, std::move(values), mistakes).read(axes, zips, std::move(problems), where);
}

AxisGroup* AxisGroups::group_with(std::string_view column) {
  return find_where(
      groups, [&](const AxisGroup& group) { return std::ranges::count(group, column, column_of) != 0; });
}

Strings AxisGroups::texts_of(std::string_view column, const ValuePool& pool) {
  AxisGroup* group = group_with(column);
  if (group == nullptr) return {};
  const ValueList& values = values_in(*group, column);
  return each_of(indices(0, values.size()), [&](std::size_t i) { return pool.spell(values[i]); });
}

bool AxisGroups::asks_for_pipelining(ValuePool& pool) {
  AxisGroup* with_memory = group_with("memory");
  return with_memory != nullptr && values_in(*with_memory, "memory").contains(pool.add("pipelined"));
}

bool AxisGroups::tie_chunks_to_memory(ValuePool& pool) {
  constexpr std::uint64_t max_rows = 1'000'000;
  AxisGroup* with_chunks = group_with(chunks_column);
  AxisGroup* with_memory = group_with("memory");
  if (with_chunks == nullptr || with_memory == nullptr) return true;
  const AxisGroup inner = with_chunks != with_memory ? std::exchange(*with_chunks, {}) : AxisGroup();
  const std::uint64_t outer_rows = with_memory->at(0).values.size(),
                      inner_rows = inner.empty() ? 1 : inner[0].values.size();
  if (__uint128_t{outer_rows} * inner_rows > max_rows)
    refuse(where, "memory, chunks and the axes that are zipped with them have over 10^6 combinations");

  AxisGroup joined = *with_memory;
  append(joined, inner);
  const AxisGroup given = joined;
  for (Axis& axis : joined) axis.values = {};
  const ValueList& modes = values_in(*with_memory, "memory");
  const ValueId pipelined = pool.add("pipelined");
  for (std::uint64_t outer = 0; outer < outer_rows; ++outer) {
    // Axes that are zipped with `chunks` keep their values in the other modes.
    const bool is_pipelined = modes[outer] == pipelined;
    for (std::uint64_t row = 0; row < (is_pipelined || inner.size() > 1 ? inner_rows : 1); ++row) {
      for (std::size_t i = 0; i < joined.size(); ++i) {
        const bool applies = is_pipelined || column_of(given[i]) != chunks_column;
        joined[i].values.add(applies ? given[i].values[i < with_memory->size() ? outer : row] : no_value);
      }
    }
  }
  const bool has_effect = modes.contains(pipelined);
  *with_memory = std::move(joined);
  std::erase_if(groups, [](const AxisGroup& group) { return group.empty(); });
  return has_effect;
}

}  // namespace warpsweep
