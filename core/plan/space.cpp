#include "plan/space.hpp"

namespace warpsweep {
namespace {

const Axis* variant_axis(const AxisGroup& group) {
  return find_where(group, [](const Axis& axis) { return axis.type.name == "variant"; });
}

std::uint64_t saturated_product(std::uint64_t left, std::uint64_t right) {
  return static_cast<std::uint64_t>(
      std::min(__uint128_t{left} * right, __uint128_t{max_sampled_combinations} + 1));
}

}  // namespace

Space::Space(const Sweep& sweep, const Variant& variant, ValueId listed, const Plan& plan, const Held& held,
             std::vector<Filter>& filters)
    : digits_(1),
      point_(plan.columns.size(), no_value),
      memory_position_(plan.position_of("memory")),
      variant_position_(plan.position_of("variant")),
      variant_(plan.pool->add(variant.name)) {
  const Descriptor& plugin = sweep.plugin;
  point_[plan.position_of("plugin")] = plan.pool->add(plugin.name);
  point_[variant_position_] = listed;
  for (std::size_t i = 0; const std::uint64_t extent : {variant.block.x, variant.block.y, variant.block.z}) {
    if (variant.block_dimensions != 0)
      point_[plan.position_of(block_columns[i++])] = static_cast<ValueId>(extent);
  }
  for (const auto& [column, value] : variant.tuning)
    point_[plan.position_of(column)] = plan.pool->encode(plugin.parameter_in(column)->kind, value);
  for (const Buffer& buffer : plugin.buffers) {
    const std::size_t position = plan.position_of(memory_prefix.add_to(buffer.name));
    if (variant.on_gpu && !buffer.resident && position < point_.size()) like_memory_.push_back(position);
  }
  for (std::size_t i = 0; i < point_.size(); ++i) point_[i] = held[i].value_or(point_[i]);

  std::size_t problem_digits = 1;
  for (const AxisGroup& group : sweep.axes.groups) {
    add_digit(group, variant, listed, plan, held);
    if (std::ranges::any_of(group, [](const Axis& axis) { return !axis.type.tuning; }))
      problem_digits = digits_.size();
  }
  for (Digit& digit : digits_) {  // A column that follows `memory` is set with it.
    const auto memory = std::ranges::find(digit.columns, memory_position_, &Column::position);
    if (memory == digit.columns.end()) continue;
    const ValueList* modes = memory->values;
    for (const std::size_t position : like_memory_) digit.columns.push_back({position, modes});
  }
  for (std::size_t i = digits_.size(); i-- > 0;) {
    digits_[i].weight = size_;
    size_ = saturated_product(size_, digits_[i].size);
  }
  per_problem_ = digits_[problem_digits - 1].weight;
  place_filters(filters);
}

void Space::add_digit(const AxisGroup& group, const Variant& variant, ValueId listed, const Plan& plan,
                      const Held& held) {
  Digit digit;
  std::vector<std::pair<const ValueList*, ValueId>> settled;  // Zipped axes whose values are known already.
  for (const Axis& axis : group) {
    if (!affects(axis.type, variant) || (axis.values.size() == 1 && axis.values[0] == no_value)) continue;
    const std::size_t position = plan.position_of(axis.type.column);
    if (position == variant_position_) {
      settled.emplace_back(&axis.values, listed);
    } else if (!held[position]) {
      digit.columns.push_back({position, &axis.values});
      std::erase(like_memory_, position);
    } else if (*held[position] != no_value && !axis.type.derived) {
      settled.emplace_back(&axis.values, *held[position]);
    }
  }
  if (digit.columns.empty()) return;
  digit.size = group[0].values.size();
  if (!settled.empty()) {
    for (std::uint64_t row = 0; row < digit.size; ++row) {
      if (std::ranges::all_of(settled, [&](const auto& each) { return (*each.first)[row] == each.second; }))
        digit.rows.push_back(row);
    }
    digit.size = digit.rows.size();
  }
  digits_.push_back(std::move(digit));
}

// The walk sets the axes in the order in which rules name them, so each rule cuts as early as it can. None is
// decided before one that precedes it in the file, so an earlier one can guard a later one.
void Space::place_filters(std::vector<Filter>& filters) {
  for (const Digit& digit : digits_) set(digit, 0);
  const auto never_changes = [](const Digit& digit) { return digit.size == 1; };
  digits_.erase(std::remove_if(digits_.begin() + 1, digits_.end(), never_changes), digits_.end());

  auto unplaced = digits_.begin() + 1;
  for (Filter& filter : filters) {
    if (filter.timing == Filter::Timing::after_resolve) continue;
    const auto is_read = [&](const Column& column) {
      return std::ranges::count(filter.positions, column.position) != 0;
    };
    unplaced = std::stable_partition(unplaced, digits_.end(), [&](const Digit& digit) {
      return std::ranges::any_of(digit.columns, is_read);
    });
    (unplaced - 1)->filters.push_back(&filter);
  }
  for (std::size_t i = digits_.size() - 1; i > 0; --i)
    digits_[i - 1].below = saturated_product(digits_[i].below, digits_[i].size);
}

Filter* Space::set(const Digit& digit, std::uint64_t value) {
  const std::uint64_t row = digit.rows.empty() ? value : digit.rows[value];
  for (const Column& column : digit.columns) point_[column.position] = (*column.values)[row];
  const auto failed = std::ranges::find_if(
      digit.filters, [&](const Filter* filter) { return !filter->passes_so_far(point_); });
  return failed == digit.filters.end() ? nullptr : *failed;
}

// NOLINTNEXTLINE(misc-no-recursion): a level for each axis with several values, of which there are under 30.
void Space::walk_from(std::size_t depth, std::uint64_t number, const Visit& visit) {
  if (depth == digits_.size()) return visit(point_, number);
  const Digit& digit = digits_[depth];
  for (std::uint64_t value = 0; value < digit.size; ++value) {
    if (Filter* filter = set(digit, value)) {
      filter->removed += digit.below;
    } else {
      walk_from(depth + 1, number + value * digit.weight, visit);
    }
  }
}

void Space::try_one(std::uint64_t number, const Visit& visit) {
  for (const Digit& digit : digits_) {
    if (Filter* filter = set(digit, number / digit.weight % digit.size)) {
      ++filter->removed;
      return;
    }
  }
  visit(point_, number);
}

std::optional<std::uint64_t> Space::find(const Digit& digit, std::span<const ValueId> point) {
  if (digit.columns.empty()) return 0;
  const auto [position, values] = digit.columns[0];
  for (auto row = values->find(point[position]); row; row = values->find(point[position], *row + 1)) {
    const auto matches = [&](const Column& each) { return (*each.values)[*row] == point[each.position]; };
    if (!std::ranges::all_of(digit.columns, matches)) continue;
    if (digit.rows.empty()) return row;
    if (const auto own = std::ranges::find(digit.rows, *row); own != digit.rows.end())
      return own - digit.rows.begin();
  }
  return std::nullopt;
}

bool Space::has(std::span<const ValueId> point) {
  if (point[variant_position_] != variant_) return false;
  for (const Digit& digit : digits_) {
    const std::optional<std::uint64_t> value = find(digit, point);
    if (!value || set(digit, *value) != nullptr) return false;
  }
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (point[i] != point_[i] && i != variant_position_) return false;
  }
  return true;
}

// Where zipped axes match no row together, those that lack the value differ, or else all of them.
std::vector<std::size_t> Space::differences(std::span<const ValueId> point) {
  std::vector<ValueId> nearest = point_;
  nearest[variant_position_] = variant_;
  std::vector<std::size_t> found;
  for (const Digit& digit : digits_) {
    const std::size_t before = found.size();
    const bool matches = find(digit, point).has_value();
    for (const auto& [position, values] : digit.columns) {
      nearest[position] = point[position];
      if (!matches && !values->contains(point[position])) found.push_back(position);
    }
    if (!matches && found.size() == before) append(found, each_of(digit.columns, &Column::position));
  }
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (point[i] != nearest[i]) found.push_back(i);
  }
  return found;
}

ValueList Space::values_at(std::size_t position) const {
  for (const Digit& digit : digits_) {
    const auto column = std::ranges::find(digit.columns, position, &Column::position);
    if (column != digit.columns.end()) return *column->values;
  }
  return ValueList(position == variant_position_ ? variant_ : point_[position]);
}

ValueId encode_cell(const Descriptor& plugin, const std::string& column, std::string_view text,
                    ValuePool& pool) {
  const Parameter* parameter = plugin.parameter_in(column);
  const bool may_be_integer =
      define_prefix.starts(column) ||
      (parameter != nullptr ? parameter->kind == Kind::integer : type_of(column) == CellType::integer);
  return pool.encode(may_be_integer ? Kind::integer : Kind::text, text);
}

std::vector<Space> spaces_of(const Sweep& sweep, bool cpu_only, const Plan& plan, const Held& held,
                             std::vector<Filter>& filters) {
  const Descriptor& plugin = sweep.plugin;
  const auto group = std::ranges::find_if(sweep.axes.groups, variant_axis);
  if (group == sweep.axes.groups.end()) return {};
  const ValueList& given = variant_axis(*group)->values;
  const bool has_gpu_variant = std::ranges::any_of(plugin.variants, &Variant::on_gpu);

  std::vector<ValueId> listed;
  for (std::uint64_t i = 0; i < given.size(); ++i) {
    if (given[i] != no_value && std::ranges::count(listed, given[i]) == 0) listed.push_back(given[i]);
  }
  for (const Variant& variant : plugin.variants) {
    if (given[0] == no_value && (variant.on_gpu || !has_gpu_variant))
      listed.push_back(plan.pool->add(variant.name));
  }

  std::vector<Space> spaces;
  for (const ValueId id : listed) {
    const Variant& named = plugin.variant(plan.pool->text(id));
    for (const Variant& variant : plugin.variants) {
      const bool runs = cpu_only && named.on_gpu ? !variant.on_gpu : &variant == &named;
      if (runs) spaces.emplace_back(sweep, variant, id, plan, held, filters);
    }
  }
  return spaces;
}

}  // namespace warpsweep
