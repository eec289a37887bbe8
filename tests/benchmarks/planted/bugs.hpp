// The bugs that can be planted in the kernels of this folder. Each kernel takes one as an argument, and is
// right with `none`. The numbers are those of the sweep's parameter `bug`.
#pragma once

namespace planted {

enum Bug : unsigned char {
  none,
  lost_tail,               // A loop or a grid leaves out what does not fill a whole step.
  lost_first,              // It starts at 1.
  one_short,               // It ends one too early.
  one_too_far,             // It ends one too late.
  unguarded_tile,          // A tile is loaded without a bounds check, and only its other factor is zeroed.
  missing_barrier,         // Between writing shared memory and reading it.
  missing_second_barrier,  // Between reading it and writing it again.
  short_shuffle,           // A warp's reduction starts at 8.
  lost_warp,               // A block's reduction leaves out its last warp.
  unset_shared,            // It reads shared memory that nothing has written.
  unset_output,            // It adds to an output, or to scratch, that it has not cleared.
  stale_counter,           // A counter is not set back for the next launch.
  cached_value,            // What the first launch has worked out from an input is kept.
  narrow_sum,              // The running sum has the next narrower type.
  wrong_stride,            // Another extent, or a padded one, is taken for the stride.
  wrong_index,             // A neighbour's element is read.
  swapped,                 // Two operands, or two directions, change places.
  wrong_scale,             // A factor is left out, or is the wrong one.
  wrong_divisor,           // It divides by n - 1 for n, or by the padded length.
  lost_term,               // A bias, a mean or a corner is left out.
  lost_epsilon,            // Nothing is added under the root.
  wrong_edge,              // The border, or the mask, is off by one.
  zero_maximum,            // A maximum starts from 0.
  no_shift,                // The maximum is not subtracted before the exponential.
  no_rescaling,            // The running sums are not scaled when the maximum grows.
  flushed,                 // Small results become zero.
  overflow,                // An intermediate value overflows for large inputs.
  lost_update,             // Threads add to one place without an atomic.
};

constexpr const char* bug_names[] = {
    "none",          "lost_tail",      "lost_first",      "one_short",
    "one_too_far",   "unguarded_tile", "missing_barrier", "missing_second_barrier",
    "short_shuffle", "lost_warp",      "unset_shared",    "unset_output",
    "stale_counter", "cached_value",   "narrow_sum",      "wrong_stride",
    "wrong_index",   "swapped",        "wrong_scale",     "wrong_divisor",
    "lost_term",     "lost_epsilon",   "wrong_edge",      "zero_maximum",
    "no_shift",      "no_rescaling",   "flushed",         "overflow",
    "lost_update"};
static_assert(sizeof(bug_names) / sizeof(bug_names[0]) == lost_update + 1);

}  // namespace planted
