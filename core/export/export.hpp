// Hands configurations to an application, as JSON, as a C++ header or as a Python module. docs/exporting.md
// describes each. A user's text reaches the two languages only as an escaped string or a plain identifier.
#pragma once

#include <deque>

#include "cover/tables.hpp"
#include "system/files.hpp"

namespace warpsweep {

struct PluginExport : Immovable {
  PluginExport(const Rows& rows, std::span<const Cover> covers,
               const Axes& axes);  // The covers are of one plugin.

  std::string plugin;
  ExportedFields fields;
  LookupTables tables;
};

using Exports = std::deque<PluginExport>;

// Each text starts with its mark, by which a later export knows that it may replace the file.
std::string as_json(const Exports& plugins);
std::string as_header(const Exports& plugins);
std::string as_python(const Exports& plugins);
inline constexpr std::string_view json_mark = "{\n  \"warpsweep_winners\"",
                                  header_mark = "// Written by `warpsweep best --export`.",
                                  python_mark = "# Written by `warpsweep best --export`.";

// The prefixes of columns stay, since a bare name may be a keyword, or a macro of the kernel's.
std::string identifier_of(std::string_view text);

// The file's ending chooses its form. Throws InputError for another ending, or for a file that is there
// already and is no export.
void export_covers(const fs::path& path, const Rows& rows, std::span<const Cover> covers, const Axes& axes);

}  // namespace warpsweep
