// A sweep's `compile` key, sorted by how each part can reach the compiler safely. nvcc hands its arguments to
// a shell and splits them at commas, so no path and no macro's value may be among them.
#pragma once

#include "compile/targets.hpp"
#include "model/declaration.hpp"
#include "system/files.hpp"

namespace warpsweep {

struct Flags {
  Strings options;  // Only characters that mean nothing to a shell.
  Defines defines;
  std::vector<fs::path> include_folders, pre_includes;
  std::vector<fs::path> library_folders;
  Strings libraries;                    // For the linker: -lNAME, or a file.
  std::vector<fs::path> library_files;  // The libraries that are the user's own files.
  std::vector<fs::path> option_files;   // What --options-file names, in the flags or in nvcc's variables.
  Targets targets;
};

// `further` is the point's value of the axis `flags`. Throws InputError.
Flags read_flags(const PluginSource& source, const std::string& further = "");

// Whether a macro of the flags is set before the headers that the compiler includes by itself, as NDEBUG must
// be. One such as T or width comes after them, since it would break them.
bool comes_before_headers(std::string_view macro);

}  // namespace warpsweep
