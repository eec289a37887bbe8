#include "sweep/axis.hpp"

#include <cmath>

#include "arrays/npy.hpp"
#include "model/data_types.hpp"
#include "syntax/cpp.hpp"
#include "syntax/keys.hpp"

namespace warpsweep {
namespace {

constexpr std::uint64_t max_listed_values = 100'000;  // Values that one range may spell out.

template <class Number, class Read>
Number within_limits(const AxisType& type, const Node& node, const Read& read) {
  const Number value = read(node);
  if (!type.minimum.empty() && value < read(with_text(node, type.minimum)))
    refuse(node.where, "{} must be at least {}, not {}", type.name, type.minimum, value);
  if (!type.maximum.empty() && value > read(with_text(node, type.maximum)))
    refuse(node.where, "{} must be at most {}, not {}", type.name, type.maximum, value);
  return value;
}

std::int64_t integer_of(const AxisType& type, const Node& node) {
  if (type.unit == boolean_unit) return node.text == "1" || (node.text != "0" && read_boolean(node)) ? 1 : 0;
  const auto value = within_limits<std::int64_t>(
      type, node, [&](const Node& each) { return read_integer(each, type.unit); });
  if (value < min_integer) refuse(node.where, "{} must be at least {}", type.name, min_integer);
  return value;
}

double real_of(const AxisType& type, const Node& node) {
  return within_limits<double>(type, node, read_real);
}

struct Range {
  const Node &from, &to;
  const Node *step, *times;
  Location where;
};

void add_integers(const AxisType& type, const Range& range, ValueList& ids) {
  const std::int64_t from = integer_of(type, range.from), to = integer_of(type, range.to);
  if (range.times != nullptr) {
    const std::int64_t factor = read_integer(*range.times);
    if (factor < 2 || from < 1 || to < from)
      refuse(range.where, "`times` needs a factor of 2 or more, and 1 <= from <= to");
    for (__int128_t value = from; value <= to; value *= factor) ids.add(static_cast<ValueId>(value));
    return;
  }
  const std::int64_t step = range.step != nullptr ? read_integer(*range.step, type.unit) : 1;
  const __int128_t distance = __int128_t{to} - from;
  if (step == 0 || distance * step < 0)
    refuse(range.where, "steps of {} never lead from {} to {}", step, from, to);
  const __int128_t count = distance / step + 1;
  if (count + ids.size() > max_sampled_combinations)
    refuse(range.where, "this axis has more than 10^18 values");
  ids.add(from, step, static_cast<std::uint64_t>(count));
}

// Steps of 0.1 then pass through 0.3, and end on `to`.
std::string rounded_to_12_digits(double value) {
  return fmt::format("{}", parse<double>(fmt::format("{:.12g}", value)).value_or(value));
}

void add_reals(const AxisType& type, const Range& range, ValueList& ids, ValuePool& pool) {
  const double from = real_of(type, range.from), to = real_of(type, range.to);
  const bool multiplies = range.times != nullptr;
  const double by = multiplies ? read_real(*range.times) : range.step != nullptr ? read_real(*range.step) : 1;
  const double steps = multiplies ? std::log(to / from) / std::log(by) : (to - from) / by;
  if (!(steps >= 0) || (multiplies && by <= 0))
    refuse(range.where, "this range never leads from {} to {}", from, to);
  if (steps + static_cast<double>(ids.size()) >= max_listed_values)
    refuse(range.where, "ranges of real numbers may give an axis up to {} values", max_listed_values);
  for (int i = 0; i <= steps + 1e-9; ++i) {
    const double value = multiplies ? from * std::pow(by, i) : from + i * by;
    const bool is_zero = !multiplies && std::abs(value) < 1e-9 * std::abs(by);
    ids.add(pool.add(rounded_to_12_digits(is_zero ? 0 : value)));
  }
}

}  // namespace

std::vector<Axis> AxisReader::read(const AxisType& type, const Node& values) {
  if (values.as_list().empty())
    mistakes_->add(values.where, "{} has no values; give one, or leave it out", type.name);
  if (type.name == "block") return read_blocks(values);

  const auto is_list = [](const Node* node) { return node->is(Node::Type::list); };
  const bool one_list =
      type.kind == Kind::list && !values.as_list().empty() && std::ranges::none_of(values.items, is_list);
  Axis axis{type, {}, values.where};
  for (const Node* item : one_list ? std::vector{&values} : values.as_list()) {
    mistakes_->attempt([&] {
      if (item->is(Node::Type::map) && type.kind != Kind::list) {
        read_range(type, *item, axis.values);
      } else {
        axis.values.add(read_one(type, *item));
      }
    });
  }
  return {axis};
}

void AxisReader::add_rounded(Axis& axis) {
  const std::uint64_t count = axis.type.kind == Kind::real ? axis.values.size() : 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    const ValueId rounded = pool_->add(rounded_to_12_digits(*parse<double>(pool_->text(axis.values[i]))));
    if (rounded != axis.values[i]) axis.values.add(rounded);
  }
}

Axis AxisReader::default_axis(const AxisType& type, const Location& where) {
  if (type.default_value.empty() || type.kind == Kind::define) return {type, ValueList(no_value), where};
  const Node node{Node::Type::text, where, type.default_value};
  try {
    return {type, ValueList(read_one(type, node)), where};
  } catch (const Mistake& mistake) {
    refuse(where, "the plugin's default for {} is faulty: {}", type.name, mistake.message);
  }
}

// "3 -4" is a subtraction, but is typed like two numbers. "3 - 4" and "3-4" are not.
void AxisReader::warn_of_missing_comma(const Node& number) {
  const Strings words = split(number.text);
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool has_sign = words[i].size() > 1 && words[i].find_first_of("+-") == 0;
    if (!has_sign || std::isalnum(static_cast<unsigned char>(words[i - 1].back())) == 0) continue;
    add_missing(*warnings_,
                {fmt::format("{}: {} is worked out as one number; if it is two, put a comma between them",
                             number.where.text(), quote(number.text))});
  }
}

ValueId AxisReader::read_one(const AxisType& type, const Node& node) {
  if (type.kind == Kind::integer || type.kind == Kind::real) warn_of_missing_comma(node);
  if (type.column == flags_column) return read_flags(node);
  switch (type.kind) {
    case Kind::integer: return integer_of(type, node);
    case Kind::real: return pool_->add(fmt::format("{}", real_of(type, node)));
    case Kind::choice: return pool_->add(choose(type.choices, node, type.name));
    case Kind::list: return read_list(type, node);
    case Kind::file: return read_file(node);
    case Kind::define: return read_define(node);
    case Kind::type:
      require_cpp_name(trim(node.as_text("a type")), "a type", node.where);
      return pool_->add(usual_type_name(trim(node.text)));
    case Kind::text: break;
  }
  if (node.as_text("text").empty())
    refuse(node.where, "{} is empty; give it some text, or leave it out", type.name);
  return pool_->add(node.text);
}

std::vector<Axis> AxisReader::default_block(const Location& where) {
  const Descriptor any_plugin;
  const AxisTypes types(any_plugin);
  return each_of(block_columns,
                 [&](const auto& column) { return default_axis(types.named(column, where), where); });
}

std::vector<Axis> AxisReader::read_blocks(const Node& values) {
  std::vector<Axis> axes = default_block(values.where);
  for (Axis& axis : axes) axis.values = {};
  for (const Node* item : values.as_list()) {
    mistakes_->attempt([&] {
      Dimensions block;
      if (item->is(Node::Type::map)) {
        read_range(axes[0].type, *item, axes[0].values);
      } else {
        block = read_block(*item);
        axes[0].values.add(static_cast<ValueId>(block.x));
      }
      const std::uint64_t added = axes[0].values.size() - axes[1].values.size();
      axes[1].values.add(static_cast<ValueId>(block.y), 0, added);
      axes[2].values.add(static_cast<ValueId>(block.z), 0, added);
    });
  }
  return axes;
}

void AxisReader::read_range(const AxisType& type, const Node& range, ValueList& ids) {
  if (type.kind == Kind::choice || type.kind == Kind::text || type.kind == Kind::file ||
      type.kind == Kind::type) {
    refuse(range.where, "{} takes no range; list its values, with quotes round text that has {{ or ': '",
           type.name);
  }
  const Fields fields(&range, "a range", names_of(range_keys), *mistakes_);
  if (fields["from"] == nullptr || fields["to"] == nullptr ||
      (fields["step"] != nullptr && fields["times"] != nullptr)) {
    refuse(range.where, "a range is {{from: A, to: B}}, with either `step: N` or `times: N`");
  }
  const Range parts{*fields["from"], *fields["to"], fields["step"], fields["times"], range.where};
  if (type.kind == Kind::real) {
    add_reals(type, parts, ids, *pool_);
  } else {
    add_integers(type, parts, ids);
  }
}

ValueId AxisReader::read_list(const AxisType& type, const Node& node) {
  // A results file has a list with spaces, so that is read too.
  const Strings words = split(node.text);
  const bool spaced = !words.empty() && std::ranges::all_of(words, [](const auto& word) {
    return parse<ValueId>(word).has_value();
  });
  ValueList ids;
  for (const Node* item : node.as_list()) {
    if (spaced) {
      for (const std::string& word : words) ids.add(integer_of(type, with_text(node, word)));
    } else if (item->is(Node::Type::map)) {
      read_range(type, *item, ids);
    } else {
      warn_of_missing_comma(*item);
      ids.add(integer_of(type, *item));
    }
  }
  if (ids.size() == 0 || ids.size() > max_listed_values)
    refuse(node.where, "{} needs 1 to {} integers", type.name, max_listed_values);
  return pool_->add(
      join(each_of(indices(0, ids.size()), [&](auto i) { return std::to_string(ids[i]); }), " "));
}

// One value may be several flags, or none.
ValueId AxisReader::read_flags(const Node& node) {
  Strings words;
  for (const Node* item : node.as_list()) append(words, split(item->as_text("flags")));
  if (words.empty()) return no_value;
  if (!words[0].starts_with('-'))
    refuse(node.where, "{} is not a flag, which starts with '-'; write \"\" for none", quote(words[0]));
  return pool_->add(join(words, " "));
}

ValueId AxisReader::read_file(const Node& node) {
  fs::path path = node.as_text("a file's path");
  std::error_code error;
  const bool from_option = node.where.is_in_option();
  if (from_option && path.is_relative())
    path = fs::proximate(path.parent_path() / ".", folder_ / ".", error) / path.filename();
  const fs::path full = folder_ / path;
  const fs::path file = ArrayName(full).file;
  if (!fs::is_regular_file(file, error) || node.text.find('\0') != std::string::npos)
    refuse(node.where, "{} is not a file{}", quote(full.lexically_normal().string()),
           from_option ? "" : "; paths here start from the sweep file's folder");
  // Past a symbolic link, "dir/.." is not where it seems, and must stay as typed.
  const fs::path tidy = path.lexically_normal();
  return pool_->add((fs::equivalent(ArrayName(folder_ / tidy).file, file, error) ? tidy : path).string());
}

// An integer in any of its spellings is that number. Anything else goes to the compiler as it is, and so does
// what C gives another type or value: 1e3, 0xFFFFFFFF, or 1/3 beside a real.
ValueId AxisReader::read_define(const Node& node) {
  const std::string_view text = trim(node.as_text("a number or text"));
  if (text.empty() || printable(text) != text || text.ends_with('\\') || has_text(text, "/*"))
    refuse(node.where, "a define's value must be one line of code, not {}", quote(text));
  const bool only_digits = text.find_first_not_of("0123456789,") == std::string_view::npos;
  const bool is_hexadecimal = lower(text).starts_with("0x");
  const bool is_real = !is_hexadecimal && text.find_first_of("./eE") != std::string_view::npos;
  const bool has_no_letters = text.find_first_not_of("0123456789^*+-<_() ") == std::string_view::npos;
  try {
    if (!is_real) {
      const std::int64_t number = read_integer(node, "bytes");
      if (!is_hexadecimal || number <= INT32_MAX) return pool_->encode(Kind::integer, std::to_string(number));
    }
  } catch (const Mistake&) {
    if (only_digits || has_no_letters) throw;
  }
  return pool_->add(text);
}

}  // namespace warpsweep
