#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

std::vector<pid_t> children_of(pid_t parent);
bool is_alive(pid_t id);
// The rows so far of a run that is going on.
std::size_t rows_so_far(const Sandbox& box);

// A copy of the program whose second and later workers start with this line of shell.
fs::path program_with_later_workers(const Sandbox& box, const std::string& line);

}  // namespace warpsweep::test
