// Takes the probes that a sweep asks for: counters and energy. They come after all of a point's timing and
// checking, in a request of their own, so that they can change no time.
#pragma once

#include "worker/problem/trial.hpp"

namespace warpsweep {

// Adds the probes' columns to the measurement's outcome, or says there why it cannot.
void probe(Trial& trial, Measurement& measurement);

}  // namespace warpsweep
