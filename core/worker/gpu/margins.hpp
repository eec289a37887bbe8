// The automatic tolerance gives each element of an output a margin of its own.
//
// A result's rounding error follows the size of the terms from which it is made. Its own size says little,
// since the terms may cancel, and that of the other elements says less. The terms show in how far the result
// moves when each input is nudged at random. So the reference runs a few more times, and an element's margin
// is a share of its largest move, divided by the step of the nudges.
//
// Among millions of elements, some barely move by chance. So an element is taken to move at least as far as
// the median of its neighbours. Where the reference cannot run again, or nothing has moved, the spread of the
// expected values stands in for the moves. That is the range between the quartiles of their distinct values,
// which neither a few large values nor a mask that is repeated can widen.
#pragma once

#include "worker/gpu/compare.hpp"

namespace warpsweep {

// Raises each of the `moves`, which are Margins, to the distance between `nudged` and `expected`. All three
// are in one place.
void note_moves(Region moves, Region nudged, Region expected, Element element);

// Turns the moves into margins. `step` is that of the nudges, and `share` is usually the element's own.
void settle_margins(Region moves, Region expected, Element element, double step, double share);

// The median margin of the elements with distinct values.
double typical_margin(Region margins, Region expected, Element element);

}  // namespace warpsweep
