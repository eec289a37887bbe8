// Hands the winners to an application, as JSON or as a C++ header.
#pragma once

#include "analysis/best.hpp"
#include "system/files.hpp"

namespace warpsweep {

// A plugin's winners as typed fields, from which both forms of export are written.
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

// The file's ending chooses its form. Throws InputError for another ending, or for a file that is there
// already and is no export.
void export_winners(const fs::path& path, const Rows& rows, std::span<const Contest> contests,
                    const Axes& axes);

}  // namespace warpsweep
