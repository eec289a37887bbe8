#include "model/settings.hpp"

#include <fmt/format.h>

namespace warpsweep {

std::string Setting::text(const Settings& settings) const {
  if (type == Type::percentage) return fmt::format("{:.9g}%", 100 * (settings.*std::get<0>(member)));
  if (type == Type::seconds) return fmt::format("{:.9g}s", settings.*std::get<0>(member));
  if (type == Type::count) return fmt::to_string(settings.*std::get<1>(member));
  if (type == Type::boolean) return fmt::to_string(settings.*std::get<2>(member));
  if (type == Type::time_kind) return name_of(settings.*std::get<4>(member));
  const std::optional<Strings>& names = settings.*std::get<3>(member);
  return names && !names->empty() ? join(*names, "+") : fmt::to_string(names.has_value());
}

std::string Settings::text() const {
  static const Settings defaults;
  Strings words;
  for (const Setting& setting : setting_table) {
    if (std::visit([this](auto member) { return this->*member != defaults.*member; }, setting.member))
      words.push_back(fmt::format("{}={}", setting.name, setting.text(*this)));
  }
  return join(words, " ");
}

std::string SearchSettings::text() const {
  Strings words;
  if (points != 0) words.push_back(std::to_string(points));
  if (seconds != 0) words.push_back(fmt::format("{}s", seconds));
  if (by != By::kernel) words.push_back(name_of(by));
  return join(words, " ");
}

}  // namespace warpsweep
