// Each command takes the words after its name.
#pragma once

#include "model/error.hpp"
#include "model/text.hpp"

namespace warpsweep {

ExitStatus run_command(const Names& words);
ExitStatus plan_command(const Names& words);
ExitStatus plugins_command(const Names& words);
ExitStatus devices_command(const Names& words);
ExitStatus new_command(const Names& words);
ExitStatus check_command(const Names& words);
ExitStatus merge_command(const Names& words);
ExitStatus best_command(const Names& words);
ExitStatus compare_command(const Names& words);
ExitStatus report_command(const Names& words);

}  // namespace warpsweep
