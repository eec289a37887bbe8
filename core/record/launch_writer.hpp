// Writes the keys of a recorded variant that describe its launch: the arguments, the block and the grid.
#pragma once

#include "model/data_types.hpp"
#include "record/recording.hpp"

namespace warpsweep {

using BufferTypes = std::map<std::string, const DataType*>;  // By the buffers' names.

// The template arguments that the variant `source` tunes, with the values that the application gave them.
using RecordedTuning = std::vector<std::pair<std::string, std::string>>;

struct WrittenLaunch {
  std::string for_binary, for_source;  // Whole lines. Only the second may name a struct's members.
  Strings parameters;                  // The entries that those need under `parameters`.
  Strings doubts;                      // Why it may not give the application's results.
};

WrittenLaunch write_launch(const RecordedLaunch& recording, const BufferTypes& types,
                           const RecordedTuning& tuning);

}  // namespace warpsweep
