// Facts about this machine and this installation.
#pragma once

#include "system/files.hpp"

namespace warpsweep {

std::string host_name();
std::string cpu_model(const fs::path& root = "/");  // `root` holds proc.
// The cores that this process was started with. With OMP_PROC_BIND, loading a plugin that uses OpenMP pins
// the main thread to one of them, and new threads inherit that.
unsigned usable_cores();
// Lets the calling thread run on all of those cores again.
void free_this_thread();
std::string environment_variable(const char* name);  // Empty if unset.
std::vector<std::string> environment_entries();      // Each is NAME=VALUE.
std::string utc_now();                               // "2026-01-31T12:00:00Z"

// A letter and sixteen digits that no other call gives, on any machine.
std::string unique_name(char letter);

// What can still be allocated and touched without a process being killed: the least that the machine and
// this process's control groups have left. `root` holds proc and sys.
std::uint64_t available_memory(const fs::path& root = "/");

// The folder that holds bin, include, lib, libexec and share. The build tree is laid out alike.
fs::path installation();

}  // namespace warpsweep
