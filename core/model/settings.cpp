#include "model/settings.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {

std::string Settings::text() const {
  const Settings usual;
  Strings words;
  if (precision != usual.precision) words.push_back(fmt::format("precision={:.9g}%", 100 * precision));
  if (max_time != usual.max_time) words.push_back(fmt::format("max_time={:.9g}s", max_time));
  if (samples != usual.samples) words.push_back(fmt::format("samples={}", samples));
  if (!transfers) words.emplace_back("transfers=false");
  if (timeout != usual.timeout) words.push_back(fmt::format("timeout={:.9g}s", timeout));
  return join(words, " ");
}

}  // namespace warpsweep
