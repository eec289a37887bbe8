#include "declared/scope.hpp"

namespace warpsweep {

ItemGroup item_group_of(const std::string& buffer, const Declaration& declaration, const Point& point,
                        const std::filesystem::path& folder) {
  const std::string column = declaration.plugin.divider()->column();
  const auto length_for = [&](std::uint64_t items) -> std::uint64_t {
    Point changed = point;
    changed.cells[column] = std::to_string(items);
    try {
      return Scope(declaration, changed, folder).length(buffer);
    } catch (const InputError&) {
      return 0;  // The formula has no whole value there.
    }
  };
  const std::uint64_t items = parse<std::uint64_t>(point[column]).value_or(0), length = length_for(items);
  constexpr std::uint64_t every_size_up_to = 64, largest = 1 << 20;
  for (std::uint64_t group = 1; group <= largest; group += group < every_size_up_to ? 1 : group) {
    const std::uint64_t each = length_for(group);
    if (each != 0 && items / group * each <= length && length <= ceil_div(items, group) * each &&
        length_for(2 * group) == 2 * each && length_for(3 * group) == 3 * each)
      return {group, each};
  }
  return {};
}

std::string why_not_divisible(const DeclaredVariant& variant, const Declaration& declaration) {
  for (const DeclaredBuffer& buffer : declaration.buffers) {
    if (!buffer.symbol.empty() && is_written(find_named(declaration.plugin.buffers, buffer.name)->role))
      return fmt::format(
          "each chunk would have a variable {} of its own, so give {} no `symbol`, and pass it as an "
          "argument",
          buffer.symbol, buffer.name);
  }
  const Parameter& divider = *declaration.plugin.divider();
  Strings varying{divider.column()};
  const auto varies = [&](const Expression& expression) {
    return std::ranges::any_of(expression.operands,
                               [&](const auto& each) { return contains(varying, each.name); });
  };
  // One length may be computed from another, so each round can find more.
  for (std::size_t round = 0; round < declaration.buffers.size(); ++round) {
    for (const DeclaredBuffer& buffer : declaration.buffers) {
      if (std::ranges::any_of(buffer.shape, varies)) add_missing(varying, {buffer.name});
    }
  }
  std::vector<std::variant<std::string, Expression>> compiled;
  for (const DeclaredLaunch& launch : variant.launches) {
    append(compiled, launch.kernel.pieces);
    for (const auto& each : launch.defines) append(compiled, each.second.pieces);
  }
  if (std::ranges::none_of(compiled, [&](const auto& piece) {
        return std::holds_alternative<Expression>(piece) && varies(std::get<Expression>(piece));
      }))
    return "";
  return fmt::format(
      "variant {1} uses {0}, or a length that depends on it, in a template argument or a macro. That value "
      "differs from chunk to chunk, so pass {0} as an argument",
      divider.name, variant.name);
}

}  // namespace warpsweep
