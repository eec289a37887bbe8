// Finds the memory that a launch can reach, by following whatever looks like a pointer.
#pragma once

#include "record/capture.hpp"

namespace warpsweep {

// Fills in the pointers of the recording's arguments, and its buffers. It writes no file.
//
// A pool such as PyTorch's puts many arrays into one block, so a block is cut wherever an argument points to
// a place at which an allocator could have started an array. Throws InputError and MachineError.
void find_buffers(RecordedLaunch& recording, const GivenCubin& cubin, const HeldLaunch& held,
                  const AgentLink& link, std::uint64_t max_bytes);

// Throws InputError if the files of these buffers would have more bytes.
void require_at_most(std::uint64_t max_bytes, const std::vector<RecordedBuffer>& buffers);

}  // namespace warpsweep
