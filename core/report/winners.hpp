// A plugin's winners as typed fields, from which both forms of export are written.
#pragma once

#include "analysis/axes.hpp"
#include "analysis/best.hpp"

namespace warpsweep {

struct PluginWinners {
  struct Field {
    enum class Type : std::uint8_t { integer, real, text };

    std::string column;
    Type type;
  };

  std::string plugin;
  std::vector<const Contest*> contests;
  // A row of each problem, device, cache state and memory mode in which rows went wrong and none has a time.
  std::vector<const Row*> unsolved;
  // A parameter of the problem is in both, since the application may need it to launch the winner.
  std::vector<Field> problem, configuration;
};

// A row's value for a field. Where a variant chooses its own block, that is the block which it launched.
std::string exported_value(const Row& row, const std::string& column);

std::vector<PluginWinners> winners_by_plugin(const Rows& rows, std::span<const Contest> contests,
                                             const Axes& axes);

// The self-contained header that docs/search.md describes.
std::string as_header(const std::vector<PluginWinners>& plugins);
inline constexpr std::string_view header_mark = "// Written by `warpsweep best --export`.";

}  // namespace warpsweep
